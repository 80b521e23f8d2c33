package argocd

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argoproj/argo-cd/v3/applicationset/controllers/template"
	"github.com/argoproj/argo-cd/v3/applicationset/generators"
	"github.com/argoproj/argo-cd/v3/applicationset/utils"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v3/reposerver/apiclient"
	"github.com/sirupsen/logrus"
	"golang.org/x/tools/txtar"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	kubernetes "k8s.io/client-go/kubernetes/fake"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"
	"sigs.k8s.io/yaml"
)

// GetFiles and GetDirectories ask the repo-server as the ApplicationSet controller does.
func (s repoServer) GetFiles(ctx context.Context, url, revision, _, pattern string, _, _ bool) (map[string][]byte, error) {
	response, err := s.GetGitFiles(ctx, &apiclient.GitFilesRequest{Repo: &v1alpha1.Repository{Repo: url}, Revision: revision, Path: pattern})
	return response.GetMap(), err
}

func (s repoServer) GetDirectories(ctx context.Context, url, revision, _ string, _, _ bool) ([]string, error) {
	response, err := s.GetGitDirectories(ctx, &apiclient.GitDirectoriesRequest{Repo: &v1alpha1.Repository{Repo: url}, Revision: revision})
	return response.GetPaths(), err
}

func documentsOf(t *testing.T, folder, file string) []string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(folder, file))
	must(t, err)
	return strings.Split(strings.TrimPrefix(string(text), "---\n"), "\n---\n")
}

// expander returns Argo CD's own code for a set, in a cluster with the Secrets of clusters.yaml.
func expander(t *testing.T, checkout string) func(v1alpha1.ApplicationSet) ([]v1alpha1.Application, error) {
	t.Helper()
	scheme := runtime.NewScheme()
	must(t, corev1.AddToScheme(scheme))
	must(t, v1alpha1.AddToScheme(scheme))
	var secrets []runtime.Object
	for _, text := range documentsOf(t, checkout, "clusters.yaml") {
		secret := &corev1.Secret{}
		must(t, yaml.UnmarshalStrict([]byte(text), secret))
		secrets = append(secrets, secret)
	}
	project := &v1alpha1.AppProject{ObjectMeta: metav1.ObjectMeta{Name: "default", Namespace: "argocd"}}
	client := fake.NewClientBuilder().WithScheme(scheme).WithRuntimeObjects(secrets...).WithObjects(project).Build()
	all := generators.GetGenerators(t.Context(), client, kubernetes.NewClientset(secrets...), "argocd", newRepoServer(t), nil, generators.SCMConfig{})
	return func(set v1alpha1.ApplicationSet) ([]v1alpha1.Application, error) {
		apps, _, err := template.GenerateApplications(logrus.NewEntry(logrus.StandardLogger()), set, all, &utils.Render{}, client)
		return apps, err
	}
}

// described leaves out what changes nothing that is deployed.
func described(t *testing.T, apps []v1alpha1.Application) string {
	t.Helper()
	var texts [][]byte
	for _, app := range apps {
		app.TypeMeta, app.Finalizers = metav1.TypeMeta{}, nil
		text, err := json.Marshal(app)
		must(t, err)
		texts = append(texts, text)
	}
	return strings.Join(canonical(t, texts), "\n")
}

func TestSetsGiveWhatTheControllerGives(t *testing.T) {
	checkout, remote := t.TempDir(), t.TempDir()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("ARGOCD_GPG_ENABLED", "false")
	t.Setenv("GIT_ALLOW_PROTOCOL", "file")
	text, err := os.ReadFile("testdata/appsets.txtar")
	must(t, err)
	// A git generator reads its template's project.
	own := strings.NewReplacer("GIT", "file://"+remote, "\n    {metadata:", "\n    {spec: {project: default}, metadata:")
	files, err := txtar.FS(txtar.Parse([]byte(own.Replace(string(text)))))
	must(t, err)
	must(t, os.CopyFS(checkout, files))
	run(t, checkout, "sh", "-ec", `commit() { git -c user.name=t -c user.email=t@example.com commit -qm all; }
		git init -q && git add . ':!apps/later' && commit && git tag v1 && git add . && commit
		git clone -q --bare . "$0" && git remote add origin "$0" && mkdir apps/untracked`, remote)

	expand := expander(t, checkout)
	for _, text := range documentsOf(t, checkout, "sets.yaml") {
		var set v1alpha1.ApplicationSet
		must(t, yaml.UnmarshalStrict([]byte(text), &set))
		t.Run(set.Name, func(t *testing.T) {
			input := t.TempDir()
			must(t, os.WriteFile(filepath.Join(input, "set.yaml"), []byte(strings.Join(append(documentsOf(t, checkout, "clusters.yaml"), text), "\n---\n")), 0o644))
			file, err := filepath.Rel(checkout, filepath.Join(input, "set.yaml"))
			must(t, err)
			var rendered map[string]struct {
				Objects []v1alpha1.Application
				Fault   string
			}
			must(t, json.Unmarshal(pipe(t, checkout, file, filepath.Join(programs, "releases"), input), &rendered))
			apps, err := expand(set)
			ours := rendered[set.Name]
			if isRefused := strings.HasPrefix(set.Name, "refused"); isRefused != (err != nil) || isRefused != (ours.Fault != "") {
				t.Fatalf("Argo CD says %v, and pinfloat %q", err, ours.Fault)
			} else if isRefused {
				return
			}
			if got, want := described(t, ours.Objects), described(t, apps); got != want || want == "" {
				t.Errorf("pinfloat gives\n%s\nand Argo CD\n%s", got, want)
			}
		})
	}
}
