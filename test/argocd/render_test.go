package argocd

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/argoproj/argo-cd/v3/controller"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v3/reposerver/apiclient"
	"github.com/argoproj/argo-cd/v3/reposerver/cache"
	"github.com/argoproj/argo-cd/v3/reposerver/metrics"
	"github.com/argoproj/argo-cd/v3/reposerver/repository"
	"github.com/argoproj/argo-cd/v3/util/argo"
	cacheutil "github.com/argoproj/argo-cd/v3/util/cache"
	"github.com/argoproj/argo-cd/v3/util/git"
	"github.com/argoproj/gitops-engine/pkg/sync/hook"
	"github.com/argoproj/gitops-engine/pkg/sync/ignore"
	"github.com/sirupsen/logrus"
	"golang.org/x/tools/txtar"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"
)

const (
	kubeVersion      = "1.33.2"
	apiVersion       = "cluster.example/v1"
	kustomizeOptions = "--enable-helm"
)

// repoServer is the repo-server's own service, asked as the application controller asks it.
type repoServer struct{ *repository.Service }

func newRepoServer(t *testing.T) repoServer {
	t.Helper()
	logrus.SetLevel(logrus.FatalLevel)
	const limit = 1 << 30
	service := repository.NewService(metrics.NewMetricsServer(),
		cache.NewCache(cacheutil.NewCache(cacheutil.NewInMemoryCache(time.Hour)), time.Hour, time.Hour, time.Second),
		repository.RepoServerInitConstants{
			HelmManifestMaxExtractedSize: limit, HelmRegistryMaxIndexSize: limit, OCIManifestMaxExtractedSize: limit,
			OCIMediaTypes: []string{"application/vnd.cncf.helm.chart.content.v1.tar+gzip", bundleLayer},
		}, git.NoopCredsStore{}, t.TempDir())
	return repoServer{service}
}

func (s repoServer) generate(ctx context.Context, app v1alpha1.Application) (manifests []string, err error) {
	repositoryAt := func(_ context.Context, url, _ string) (*v1alpha1.Repository, error) {
		return &v1alpha1.Repository{Repo: url}, nil
	}
	spec := argo.NormalizeApplicationSpec(&app.Spec)
	references, err := argo.GetRefSources(ctx, spec.GetSources(), spec.Project, repositoryAt, nil)
	if err != nil {
		return nil, err
	}
	for _, source := range spec.GetSources() {
		response, err := s.GenerateManifest(ctx, &apiclient.ManifestRequest{
			Repo: &v1alpha1.Repository{Repo: source.RepoURL, EnableOCI: !strings.Contains(source.RepoURL, "://")}, Revision: source.TargetRevision, NoCache: true,
			AppName: app.InstanceName("argocd"), Namespace: spec.Destination.Namespace, ProjectName: spec.Project, ProjectSourceRepos: []string{"*"},
			ApplicationSource: &source, HasMultipleSources: spec.HasMultipleSources(), RefSources: references,
			KubeVersion: kubeVersion, ApiVersions: []string{apiVersion},
			KustomizeOptions: &v1alpha1.KustomizeOptions{BuildOptions: kustomizeOptions},
		})
		if err != nil {
			return nil, err
		}
		manifests = append(manifests, response.Manifests...)
	}
	return synced(manifests, spec.Destination.Namespace)
}

// namespacedButCRDs stands for the cluster, which says whether a kind has namespaces.
type namespacedButCRDs struct{}

func (namespacedButCRDs) IsNamespaced(kind schema.GroupKind) (bool, error) {
	return kind.Kind != "CustomResourceDefinition", nil
}

// synced returns the manifests that the controller's own functions keep.
func synced(manifests []string, namespace string) (kept []string, err error) {
	var objects []*unstructured.Unstructured
	texts := map[*unstructured.Unstructured]string{}
	for _, text := range manifests {
		object, err := v1alpha1.UnmarshalToUnstructured(text)
		if err != nil {
			return nil, err
		}
		objects, texts[object] = append(objects, object), text
	}
	objects, _, err = controller.DeduplicateTargetObjects(namespace, objects, namespacedButCRDs{})
	for _, object := range objects {
		if !ignore.Ignore(object) && !hook.Skip(object) {
			kept = append(kept, texts[object])
		}
	}
	return kept, err
}

// commitRepository returns a checkout of the test's repository, whose remote the apps name.
func commitRepository(t *testing.T, charts *chartServers) string {
	t.Helper()
	checkout, remote := t.TempDir(), t.TempDir()
	text, err := os.ReadFile("testdata/repository.txtar")
	must(t, err)
	addresses := strings.NewReplacer("GIT", "file://"+remote, "HTTP", charts.http.URL, "OCI", charts.oci.Listener.Addr().String())
	files, err := txtar.FS(txtar.Parse([]byte(addresses.Replace(string(text)))))
	must(t, err)
	must(t, os.CopyFS(checkout, files))
	run(t, checkout, "sh", "-ec", `git init -q && git add . && git -c user.name=t -c user.email=t@example.com commit -qm all
		git clone -q --bare . "$0" && git remote add origin "$0"`, remote)
	return checkout
}

func pipe(t *testing.T, folder, file, program string, args ...string) (stdout []byte) {
	t.Helper()
	input, err := os.Open(filepath.Join(folder, file))
	must(t, err)
	defer input.Close()
	command := exec.CommandContext(t.Context(), program, args...)
	command.Dir, command.Stdin, command.Stderr = folder, input, os.Stderr
	stdout, err = command.Output()
	must(t, err)
	return stdout
}

// canonical gives each object as JSON with sorted keys.
func canonical[T ~string | ~[]byte](t *testing.T, objects []T) (texts []string) {
	t.Helper()
	for _, object := range objects {
		text, err := yaml.YAMLToJSON([]byte(object))
		must(t, err)
		texts = append(texts, string(text))
	}
	slices.Sort(texts)
	return texts
}

func TestRenderGivesWhatTheRepoServerGives(t *testing.T) {
	// Argo CD 3.2 is made for Helm 3.
	charts := serveCharts(t)
	sidecar := start(t, "helm3", "SSL_CERT_FILE="+os.Getenv("SSL_CERT_FILE"))
	for name, value := range map[string]string{
		"HOME": t.TempDir(), "PATH": sidecar.home + ":" + programs + ":/usr/bin:/bin", "ARGOCD_PLUGINSOCKFILEPATH": sidecar.home,
		"ARGOCD_GPG_ENABLED": "false", "ARGOCD_LOG_LEVEL": "fatal", "KUBE_VERSION": kubeVersion, "KUBE_API_VERSIONS": apiVersion,
	} {
		t.Setenv(name, value)
	}
	checkout := commitRepository(t, charts)
	charts.publish(t, "helm", filepath.Join(checkout, "charts/web"), "1.0.0", "1.1.0", "1.2.0-rc.1", "2.0.0", "3.1", "3.1.5", "v4.0.0", "2026.01.05")
	// Packaging a chart would drop the file that its .helmignore names.
	charts.publishArchive(t, filepath.Join(checkout, "packed"), "5.0.0")
	charts.publishBundle(t, filepath.Join(checkout, "plain"), "bundle")

	var rendered map[string]struct {
		Objects []json.RawMessage
		Fault   string
	}
	must(t, json.Unmarshal(pipe(t, checkout, "apps.yaml", "releases", t.TempDir(), kustomizeOptions), &rendered))
	if changed := run(t, checkout, "git", "status", "--porcelain", "--ignored"); strings.TrimSpace(changed) != "!! later/local.yaml" {
		t.Errorf("rendering changed the checkout:\n%s", changed)
	}

	server := newRepoServer(t)
	apps := applicationsIn(t, checkout)
	if len(rendered) != len(apps) {
		t.Errorf("pinfloat found %d apps, want %d", len(rendered), len(apps))
	}
	for _, app := range apps {
		t.Run(app.Name, func(t *testing.T) {
			manifests, err := server.generate(t.Context(), app)
			ours := rendered[app.Name]
			if isRefused := strings.HasPrefix(app.Name, "refused"); isRefused != (err != nil) || isRefused != (ours.Fault != "") {
				t.Fatalf("the repo-server says %v, and pinfloat %q", err, ours.Fault)
			} else if isRefused {
				return
			}
			got, want := strings.Join(canonical(t, ours.Objects), "\n"), strings.Join(canonical(t, manifests), "\n")
			if strings.HasPrefix(app.Name, "plugin") {
				// The plugin meets all of its objects, also those that are never synced.
				kept, err := synced(canonical(t, ours.Objects), app.Spec.Destination.Namespace)
				must(t, err)
				got = withPolicyApplied(t, checkout, app, strings.Join(canonical(t, kept), "\n"))
			}
			if got != want || want == "" {
				t.Errorf("pinfloat gives\n%s\nand the repo-server\n%s", got, want)
			}
		})
	}
}

func applicationsIn(t *testing.T, checkout string) []v1alpha1.Application {
	t.Helper()
	var list v1alpha1.ApplicationList
	var child v1alpha1.Application
	must(t, yaml.UnmarshalStrict(pipe(t, checkout, "apps.yaml", "cat"), &list))
	must(t, yaml.UnmarshalStrict(pipe(t, checkout, "root/child.yaml", "cat"), &child))
	return append(list.Items, child)
}

// withPolicyApplied gives a plugin app's objects the images that pinfloat images predicts.
func withPolicyApplied(t *testing.T, checkout string, app v1alpha1.Application, objects string) string {
	t.Helper()
	text, err := json.Marshal(app)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(checkout, "app.json"), text, 0o644))
	var images []struct{ Image, Result string }
	must(t, json.Unmarshal(pipe(t, checkout, "app.json", "pinfloat", "images", "-o", "json"), &images))
	if len(images) != 1 || images[0].Image == images[0].Result {
		t.Fatalf("got %v, want one image that the app's policy changes", images)
	}
	return strings.ReplaceAll(objects, `"`+images[0].Image+`"`, `"`+images[0].Result+`"`)
}
