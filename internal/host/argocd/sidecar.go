package argocd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/pinfloat/pinfloat/internal/host/checkout"
	"github.com/pinfloat/pinfloat/internal/host/helm"
	"github.com/pinfloat/pinfloat/internal/host/kustomize"
)

// Sidecar runs the plugin on the working folder, which is in a copy of the repository that it may write to.
// Its settings are the operator's, and no app can change them.
type Sidecar struct {
	// HasPolicy says that it names one, so that the default file does not apply.
	HasPolicy bool
	// KustomizeOptions go to kustomize build.
	KustomizeOptions []string
	// Offline and Timeout bind the fetching of a chart's dependencies.
	Offline bool
	Timeout time.Duration
	// FetchTime is how much of that timeout rendering took.
	FetchTime time.Duration
}

// ErrFetchTimeout marks a chart repository that gave no answer in time.
var ErrFetchTimeout = errors.New("helm dependency build did not finish")

// IsRendering reports whether Argo CD started this process.
func IsRendering() bool { return os.Getenv(nameVariable) != "" }

// ClusterFromEnvironment reads the variables by which Argo CD describes the cluster to a plugin.
func ClusterFromEnvironment() helm.Cluster {
	return helm.Cluster{
		KubeVersion: os.Getenv(kubeVersionVariable),
		APIVersions: strings.FieldsFunc(os.Getenv(apiVersionsVariable), func(r rune) bool { return r == ',' }),
	}
}

// Open reads the environment that Argo CD gives a plugin.
func (s *Sidecar) Open() (*Plugin, error) {
	env := variables{}
	for _, assignment := range os.Environ() {
		name, value, _ := strings.Cut(assignment, "=")
		env[name] = value
	}
	all, err := decodeParameters(env["ARGOCD_APP_PARAMETERS"])
	if err != nil {
		return nil, err
	}
	folder, err := workingFolder(env[pathVariable])
	if err != nil {
		return nil, err
	}
	return openPlugin(folder, env, all, s.HasPolicy)
}

// workingFolder finds the root by climbing the app's source path. Argo CD may
// send only a part of the repository, so it climbs only while the names agree.
func workingFolder(sourcePath string) (checkout.Folder, error) {
	folder, err := checkout.Open(".")
	if err != nil {
		return folder, err
	}
	root := folder.Dir()
	for rest := filepath.Clean("/" + sourcePath); filepath.Dir(rest) != rest &&
		filepath.Base(rest) == filepath.Base(root); rest = filepath.Dir(rest) {
		root = filepath.Dir(root)
	}
	if folder, err = checkout.Open(root); err != nil {
		return folder, err
	}
	return folder.Enter(".")
}

// Render adds the app's manifests to inputs.
func (s *Sidecar) Render(ctx context.Context, plugin *Plugin, inputs Inputs) error {
	recipe, err := plugin.recipe(ClusterFromEnvironment(), s.KustomizeOptions)
	if err != nil {
		return err
	}
	return recipe.render(ctx, s, inputs)
}

// Build renders a kustomization.
func (s *Sidecar) Build(ctx context.Context, build kustomize.Build) ([]byte, error) {
	return build.Run(ctx)
}

// Template renders a chart. As Argo CD does, it builds the dependencies only if one is missing.
func (s *Sidecar) Template(ctx context.Context, template helm.Template) ([]byte, error) {
	if err := template.Chart.ConfineTree("."); err != nil {
		return nil, err
	}
	rendered, err := template.Run(ctx)
	if !helm.LacksDependencies(err) {
		return rendered, err
	}
	if err := s.buildDependencies(ctx, template.Chart); err != nil {
		return nil, err
	}
	return template.Run(ctx)
}

func (s *Sidecar) buildDependencies(ctx context.Context, chart checkout.Folder) error {
	start := time.Now()
	ctx, cancel := context.WithTimeout(ctx, s.Timeout)
	defer cancel()
	err := helm.BuildDependencies(ctx, chart, s.Offline)
	s.FetchTime = time.Since(start)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("%w in %s; check the chart's repositories, commit the dependencies under charts, "+
			"or raise --timeout", ErrFetchTimeout, s.Timeout)
	}
	return err
}
