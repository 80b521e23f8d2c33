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
	"github.com/pinfloat/pinfloat/internal/host/release"
	"github.com/pinfloat/pinfloat/pkg/lookup"
)

// Sidecar runs the plugin on the working folder, which is in a copy of the repository that it may write to.
// Its settings are the operator's, and no app can change them.
type Sidecar struct {
	// HasPolicy says that it names one, so that the default file does not apply.
	HasPolicy bool
	// KustomizeOptions go to kustomize build.
	KustomizeOptions []string
	// Offline and Timeout bind the fetching of a chart and of its dependencies.
	Offline bool
	Timeout time.Duration
	// Hosts and Connect serve a chart in a repository, as under --render.
	Hosts   []lookup.Host
	Connect lookup.Connect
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
	root, rest := folder.Dir(), filepath.Clean("/"+sourcePath)
	for filepath.Dir(rest) != rest && filepath.Base(rest) == filepath.Base(root) {
		root, rest = filepath.Dir(root), filepath.Dir(rest)
	}
	if folder, err = checkout.Open(root); err != nil {
		return folder, err
	}
	if filepath.Dir(rest) != rest {
		folder = folder.AsPart(rest, "Argo CD sends only that much under --plugin-use-manifest-generate-paths, "+
			"so add the file to the app's annotation "+generatePathsAnnotation)
	}
	return folder.Enter(".")
}

// Render adds the app's manifests to inputs.
func (s *Sidecar) Render(ctx context.Context, plugin *Plugin, inputs Inputs) error {
	recipe, err := plugin.recipe(ctx, s.fetch, ClusterFromEnvironment(), s.KustomizeOptions)
	if err != nil {
		return err
	}
	return recipe.render(ctx, s, inputs)
}

// fetch keeps a chart for the sidecar's later runs, in the same cache as --render.
func (s *Sidecar) fetch(ctx context.Context, remote helm.Remote) (checkout.Folder, error) {
	cache, err := helm.DefaultCacheFolder()
	if err != nil {
		return checkout.Folder{}, err
	}
	tools, err := release.NewTools(ctx, release.Settings{
		Cache: cache, Offline: s.Offline, Timeout: s.Timeout, Hosts: s.Hosts, Connect: s.Connect,
	})
	if err != nil {
		return checkout.Folder{}, err
	}
	defer tools.Close()
	ctx, stop := s.startFetching(ctx)
	defer stop()
	renderer := release.Renderer{Tools: tools}
	return renderer.Fetch(ctx, remote)
}

// startFetching gives what is left of the deadline. stop adds the time since to FetchTime.
func (s *Sidecar) startFetching(ctx context.Context) (_ context.Context, stop func()) {
	start := time.Now()
	ctx, cancel := context.WithTimeout(ctx, s.Timeout-s.FetchTime)
	return ctx, func() {
		cancel()
		s.FetchTime += time.Since(start)
	}
}

// Build renders a kustomization.
func (s *Sidecar) Build(ctx context.Context, build kustomize.Build) ([]byte, error) {
	return build.Run(ctx)
}

// Template renders a chart. As Argo CD does, it builds the dependencies only if one is missing.
func (s *Sidecar) Template(ctx context.Context, template helm.Template) ([]byte, error) {
	if err := template.Chart.ConfineTree(template.Chart.Path(".")); err != nil {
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
	ctx, stop := s.startFetching(ctx)
	defer stop()
	err := helm.BuildDependencies(ctx, chart, s.Offline)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("%w in %s; check the chart's repositories, commit the dependencies under charts, "+
			"or raise --timeout", ErrFetchTimeout, s.Timeout)
	}
	return err
}
