// Package gitopstest runs the walk over releases on a checkout that a test describes, with no Helm and no network.
package gitopstest

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/Masterminds/semver/v3"
	udiff "github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/pinfloat/pinfloat/internal/build"
	"github.com/pinfloat/pinfloat/internal/build/fetch"
	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/build/rendercache"
	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/internal/testkit/helmstandin"
)

// Main is TestMain. It puts the stand-in for Helm first on the PATH.
func Main(m *testing.M) {
	// The race detector would sleep for a second whenever a command ends.
	if err := os.Setenv("GORACE", "atexit_sleep_ms=0"); err != nil {
		panic(err)
	}
	testscript.Main(m, map[string]func(){"helm": helmstandin.Main})
}

// Origin is the URL that stands for a test's checkout.
const Origin = "https://git.example/deploy"

// Checkout writes the files of a txtar text into a new Git checkout, and makes that the working folder.
// A name of the form "link -> target" gives a symbolic link.
func Checkout(t *testing.T, text string) {
	t.Helper()
	t.Chdir(filepath.Dir(testkit.WriteFile(t, t.TempDir(), "checkout/.keep", "")))
	t.Setenv("HELM_BIN", "")
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	for _, file := range txtar.Parse([]byte(text)).Files {
		if name, target, isLink := strings.Cut(file.Name, " -> "); isLink {
			testkit.Must(t, os.MkdirAll(filepath.Dir(name), 0o755))
			testkit.Must(t, os.Symlink(target, name))
		} else {
			testkit.WriteFile(t, ".", name, string(file.Data))
		}
	}
	Git(t, "init", "--quiet", "--initial-branch=main")
	Git(t, "remote", "add", "origin", Origin)
}

// Git runs a command in the working folder.
func Git(t *testing.T, args ...string) {
	t.Helper()
	args = append([]string{"-c", "user.name=test", "-c", "user.email=test@git.example"}, args...)
	if out, err := exec.CommandContext(t.Context(), "git", args...).CombinedOutput(); err != nil {
		t.Fatalf("git %v: %v: %s", args, err, out)
	}
}

// Builder takes a chart of any repository from the folder remote/NAME.
type Builder struct{ *build.Local }

// NewBuilder returns one for the working folder, which keeps its renders in the test's cache folder.
func NewBuilder(t *testing.T, kustomizeOptions ...string) Builder {
	t.Helper()
	return BuilderWith(t, rendercache.Open(filepath.Join(os.Getenv("XDG_CACHE_HOME"), "renders")), kustomizeOptions...)
}

// BuilderWith takes the cache, which may be nil.
func BuilderWith(t *testing.T, renders *rendercache.Cache, kustomizeOptions ...string) Builder {
	t.Helper()
	local := build.New(&fetch.Client{Offline: true},
		build.Options{Folders: []string{"."}, KustomizeOptions: kustomizeOptions, Renders: renders})
	t.Cleanup(func() { testkit.Must(t, local.Close()) })
	return Builder{local}
}

// Fetch tells what it was asked for in its caveat, unless the version is exact.
func (Builder) Fetch(_ context.Context, remote fetch.Remote) (fetch.Artifact, error) {
	name := path.Base(remote.String())
	if name == "unanswered" {
		return fetch.Artifact{}, fetch.ErrNoAnswer
	}
	files := map[string]string{}
	folder, err := source.Open(filepath.Join("remote", name))
	if err != nil {
		return fetch.Artifact{}, err
	}
	read, err := folder.Files(func(string, fs.FileInfo) bool { return false })
	for file, data := range read {
		files[name+"/"+file] = string(data)
	}
	artifact := fetch.Artifact{
		Archive: testkit.Archive(files), Digest: name, Manifest: "sha256:" + strings.Repeat("0123456789abcdef", 4),
		Version: remote.Version, IsChart: true,
	}
	if _, err := semver.StrictNewVersion(remote.Version); err != nil && !imageref.IsDigest(remote.Version) {
		artifact.Version = helm.Files(read).Version()
		artifact.Caveat = fmt.Sprintf("it asks for %s at %q", remote, remote.Version)
	}
	return artifact, err
}

// RunCases runs each .txtar file in testdata. It renders the releases in input.yaml, and wants what the file want says.
func RunCases(t *testing.T) {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || paths == nil {
		t.Fatalf("there are no cases: %v", err)
	}
	for _, path := range paths {
		text := testkit.ReadFile(t, path)
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			Checkout(t, text)
			for _, cache := range []string{"empty", "warm"} {
				walk := gitops.Walk{
					Builder: NewBuilder(t, "--enable-helm"), Kinds: gitops.Kinds,
					Cluster: helm.Cluster{KubeVersion: "v1.33.2-gke.100", APIVersions: []string{"of.cluster/v1"}},
				}
				got := Describe(t, walk, testkit.ReadFile(t, "input.yaml"))
				if want := testkit.ReadFile(t, "want"); got != want {
					t.Fatal(udiff.Unified("want", "got, while the cache is "+cache, want, got))
				}
			}
		})
	}
}

// Describe renders the releases in some manifests. It gives a line for each fault, caveat and object.
func Describe(t *testing.T, walk gitops.Walk, manifests string) string {
	t.Helper()
	results, err := walk.Render(t.Context(), []streams.Input{streams.NewInput("input.yaml", []byte(manifests))}, "")
	testkit.Must(t, err)
	var text strings.Builder
	for i, result := range results {
		for _, input := range result.Inputs {
			for _, o := range input.AllObjects("") {
				if i > 0 {
					fmt.Fprintf(&text, "%s: %s\n", result.ID.Name, describeObject(t, o))
				}
			}
		}
		renderings := result.Releases.Renderings
		byPlace := func(a, b checks.ReleaseID) int {
			return strings.Compare(fmt.Sprintf("%9d %s", a.Line, a.Name), fmt.Sprintf("%9d %s", b.Line, b.Name))
		}
		for _, id := range slices.SortedFunc(maps.Keys(renderings), byPlace) {
			if fault := renderings[id].Fault; fault != "" {
				fmt.Fprintf(&text, "%s fails: %s\n", id.Name, fault)
			}
			for _, caveat := range renderings[id].Caveats {
				fmt.Fprintf(&text, "%s is uncertain: %s\n", id.Name, caveat)
			}
		}
	}
	return text.String()
}

// describeObject gives the name, and as JSON whatever else the object has, unless it is a release.
func describeObject(t *testing.T, o *manifest.Object) string {
	t.Helper()
	name := manifest.FullName(o.Kind, o.Namespace, o.Name)
	rest, _ := o.Node.Data().(map[string]any)
	maps.Copy(rest, testkit.Get[map[string]any](rest, "metadata"))
	// Every object from Flux has these labels, which only a ConfigMap of this name shows.
	if labels := testkit.Get[map[string]any](rest, "labels"); o.Name != "origin" {
		maps.DeleteFunc(labels, func(key string, _ any) bool { return strings.Contains(key, ".toolkit.fluxcd.io/name") })
		if len(labels) == 0 {
			delete(rest, "labels")
		}
	}
	for _, key := range []string{"apiVersion", "kind", "metadata", "name", "namespace"} {
		delete(rest, key)
	}
	if len(rest) == 0 || strings.HasSuffix(o.Group, "argoproj.io") || strings.HasSuffix(o.Group, "fluxcd.io") {
		return name
	}
	text, err := json.Marshal(rest)
	testkit.Must(t, err)
	return name + " " + strings.ReplaceAll(string(text), `"`, "'")
}
