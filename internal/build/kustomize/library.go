package kustomize

import (
	"context"
	"fmt"
	"log"
	"os"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/pinfloat/pinfloat/internal/build/program"
)

// oneBuildAtATime guards the library's OpenAPI schema, which is global.
var oneBuildAtATime sync.Mutex

// library is one build's use of kustomize's library, with what that build has changed for the whole process.
type library struct {
	// isBuilding is false while an earlier build's reads are repeated, which needs no library.
	isBuilding   bool
	hasOwnSchema bool
	// restoreStderr is nil unless stderr is diverted. It returns what was printed meanwhile.
	restoreStderr func() string
}

// build returns at once if ctx ends, since the library cannot be stopped.
func (l *library) build(
	ctx context.Context, files filesys.FileSystem, dir string, options *krusty.Options,
) ([]byte, error) {
	var manifests []byte
	done := make(chan error, 1)
	go func() {
		oneBuildAtATime.Lock()
		defer oneBuildAtATime.Unlock()
		l.isBuilding = true
		hasPlugins := options.PluginConfig.PluginRestrictions == types.PluginRestrictionsNone
		if hasPlugins {
			l.divertStderr()
		}
		var err error
		manifests, err = run(files, dir, options)
		printed := l.restore()
		if err != nil {
			// A plugin says on stderr why it has failed. All else there is a warning.
			if !hasPlugins {
				printed = ""
			}
			err = program.NewFailure("kustomize build", err.Error()+"\n"+printed, err)
		}
		done <- err
	}()
	select {
	case err := <-done:
		return manifests, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func run(files filesys.FileSystem, dir string, options *krusty.Options) (_ []byte, err error) {
	defer failOnPanic(&err)
	resources, err := krusty.MakeKustomizer(options).Run(files, dir)
	if err != nil {
		return nil, err
	}
	return resources.AsYaml()
}

// failOnPanic is deferred, since the library panics on some malformed input, which must fail only one build.
func failOnPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = program.NewFailure("kustomize", "", fmt.Errorf("%v", cause))
	}
}

// prepareFor keeps a kustomization's schema from other builds, and warnings about its fields from the user.
func (l *library) prepareFor(k *types.Kustomization) {
	if !l.isBuilding {
		return
	}
	if len(k.OpenAPI) > 0 && !l.hasOwnSchema {
		l.hasOwnSchema = true
		openapi.ResetOpenAPI()
	}
	if warnings := k.CheckDeprecatedFields(); warnings != nil && len(*warnings) > 0 {
		l.divertStderr()
	}
}

// divertStderr is needed because the library prints straight to the process's stderr.
func (l *library) divertStderr() {
	if l.restoreStderr != nil {
		return
	}
	file, err := os.CreateTemp("", "pinfloat-")
	if err != nil {
		return
	}
	stderr, logged := os.Stderr, log.Writer()
	os.Stderr = file
	log.SetOutput(file)
	l.restoreStderr = func() string {
		os.Stderr = stderr
		log.SetOutput(logged)
		defer os.Remove(file.Name())
		defer file.Close()
		printed, _ := os.ReadFile(file.Name())
		return string(printed)
	}
}

func (l *library) restore() (printed string) {
	if l.hasOwnSchema {
		openapi.ResetOpenAPI()
	}
	if l.restoreStderr == nil {
		return ""
	}
	return l.restoreStderr()
}

// whileOthersBuild does slow work that needs no library, such as running Helm.
func (l *library) whileOthersBuild(work func()) {
	if l.isBuilding && !l.hasOwnSchema && l.restoreStderr == nil {
		oneBuildAtATime.Unlock()
		defer oneBuildAtATime.Lock()
	}
	work()
}
