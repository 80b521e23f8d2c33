package argocd

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/source"
	"github.com/pinfloat/pinfloat/internal/host/helm"
)

// App is the application in the working folder.
type App struct {
	// Namespace is the app's destination.
	Namespace string
	// PolicyFiles are the app's own layers, inside the repository.
	PolicyFiles []string
	// FetchTime is how much of the sidecar's timeout rendering took.
	FetchTime time.Duration

	sidecar    Sidecar
	repository repository
	parameters parameters
}

// Sidecar is what the plugin's operator decides, and no app can.
type Sidecar struct {
	// HasPolicy says that it names one, so that the default file does not apply.
	HasPolicy bool
	// KustomizeOptions go to kustomize build.
	KustomizeOptions []string
	// Offline and Timeout bind the fetching of a chart's dependencies.
	Offline bool
	Timeout time.Duration
}

// Inputs takes the streams that an app renders.
type Inputs interface {
	Read(name string, stream io.Reader) error
}

// RenderError is a failure of Helm or kustomize, or of reading the app's files.
type RenderError struct{ error }

// IsRendering reports whether Argo CD started this process.
func IsRendering() bool { return os.Getenv("ARGOCD_APP_NAME") != "" }

// Open reads the environment that Argo CD gives a plugin.
func Open(sidecar Sidecar) (*App, error) {
	app := &App{Namespace: os.Getenv("ARGOCD_APP_NAMESPACE"), sidecar: sidecar}
	var err error
	if app.parameters, err = parseParameters(os.Getenv("ARGOCD_APP_PARAMETERS")); err != nil {
		return nil, err
	}
	if app.repository, err = findRepository(os.Getenv("ARGOCD_APP_SOURCE_PATH")); err != nil {
		return nil, err
	}
	names := app.parameters.policy
	if len(names) == 0 && !sidecar.HasPolicy {
		names = policy.DefaultFile()
	}
	for _, name := range names {
		path, err := app.repository.pathOf(name)
		if err == nil {
			err = app.repository.mustHold(path)
		}
		if err != nil {
			return nil, fmt.Errorf("policy: %w", err)
		}
		app.PolicyFiles = append(app.PolicyFiles, path)
	}
	app.parameters.valueFiles, err = app.repository.valueFiles(app.parameters.valueFiles)
	if err != nil {
		return nil, fmt.Errorf("valueFiles: %w", err)
	}
	return app, nil
}

// Confine fails if path leaves the repository.
func (a *App) Confine(path string) error { return a.repository.confine(path) }

// Render adds the app's manifests to inputs.
func (a *App) Render(ctx context.Context, inputs Inputs) error {
	// As in Argo CD, a kustomization wins over a chart in the same folder.
	isKustomization := slices.ContainsFunc(source.Kustomizations, exists)
	isChart := !isKustomization && exists(helm.ChartFile)
	if !isChart && a.parameters.forHelm != nil {
		return fmt.Errorf("the parameter %s applies only to a Helm chart, and this folder is not one",
			a.parameters.forHelm[0])
	}
	var name string
	var rendered []byte
	var err error
	switch {
	case isKustomization:
		name = "kustomize build"
		rendered, err = run(ctx, nil, "kustomize", append([]string{"build", "."}, a.sidecar.KustomizeOptions...)...)
	case isChart:
		name = "helm template"
		rendered, err = a.renderChart(ctx)
	default:
		return a.readFolder(inputs)
	}
	if err != nil {
		return err
	}
	return inputs.Read(name, bytes.NewReader(rendered))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// run returns a program's output. Its error leaves out the arguments, which may hold secret values.
func run(ctx context.Context, extraEnv []string, program string, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, program, args...)
	command.Env = append(os.Environ(), extraEnv...)
	// What the program started may outlive it, and keep its output open.
	command.WaitDelay = time.Second
	var stderr bytes.Buffer
	command.Stderr = &stderr
	out, err := command.Output()
	if err != nil {
		return nil, RenderError{
			fmt.Errorf("%s %s failed: %w\n%s", program, args[0], err, strings.TrimSpace(stderr.String())),
		}
	}
	return out, nil
}
