package fetch_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/opencontainers/go-digest"

	"github.com/pinfloat/pinfloat/internal/build/fetch"
	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/testkit"
)

// chart returns an archive whose file build tells it from others of its version.
func chart(name, version, build string) []byte {
	return testkit.Archive(map[string]string{
		name + "/Chart.yaml": fmt.Sprintf("{name: %s, version: %q}", name, version), name + "/build": build,
	})
}

// repository serves versions of the chart web, with an ETag on its index.
type repository struct {
	*httptest.Server
	mutex    sync.Mutex
	archives map[string][]byte
	// answers has the path of each request, with "unchanged" for a conditional one that matched.
	answers []string
}

func newRepository(t *testing.T, middleware testkit.Middleware, versions ...string) *repository {
	t.Helper()
	r := &repository{archives: map[string][]byte{}}
	for _, version := range versions {
		r.publish(version, chart("web", version, "first"))
	}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if middleware == nil {
			r.serve(w, request)
		} else {
			middleware(w, request, http.HandlerFunc(r.serve))
		}
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *repository) publish(version string, archive []byte) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.archives[version] = archive
}

func (r *repository) serve(w http.ResponseWriter, request *http.Request) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	answer, content := request.URL.Path, string(r.archives[strings.Trim(request.URL.Path, "/.tgz")])
	if answer == "/index.yaml" {
		content = "apiVersion: v1\nentries:\n  web:\n"
		for _, version := range slices.Sorted(maps.Keys(r.archives)) {
			content += fmt.Sprintf("  - {version: %q, digest: %q, urls: [%q]}\n",
				version, digest.FromBytes(r.archives[version]).Encoded(), version+".tgz")
		}
		if w.Header().Set("ETag", fmt.Sprintf("%q", digest.FromString(content))); w.Header().Get("ETag") == request.Header.Get("If-None-Match") {
			answer = "unchanged"
		}
	}
	r.answers = append(r.answers, answer)
	http.ServeContent(w, request, "", time.Time{}, strings.NewReader(content))
}

// wantAnswers takes those since its last call.
func (r *repository) wantAnswers(t *testing.T, want ...string) {
	t.Helper()
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if !slices.Equal(r.answers, want) {
		t.Errorf("the repository answered %q, want %q", r.answers, want)
	}
	r.answers = nil
}

func pushChart(t *testing.T, registry *testkit.Registry, tag string, archive []byte) {
	t.Helper()
	image, err := mutate.AppendLayers(empty.Image, static.NewLayer(archive, "application/vnd.cncf.helm.chart.content.v1.tar+gzip"))
	testkit.Must(t, err)
	reference, err := name.ParseReference(registry.Host + "/web:" + tag)
	testkit.Must(t, err)
	testkit.Must(t, remote.Write(reference, image))
}

// newCache returns the settings of a user who has an empty cache, and has told Helm of no repository.
func newCache(t *testing.T) string {
	t.Helper()
	t.Setenv("HELM_REPOSITORY_CONFIG", filepath.Join(t.TempDir(), "repositories.yaml"))
	return t.TempDir()
}

// got returns the version and the build of what one run fetches, or else its error.
func got(t *testing.T, client *fetch.Client, from fetch.Remote) string {
	t.Helper()
	artifact, err := client.Fetch(t.Context(), from)
	if err != nil {
		return err.Error()
	}
	build, err := helm.NewArchive(artifact.Archive).ReadFile("build")
	if !errors.Is(err, fs.ErrNotExist) {
		testkit.Must(t, err)
	}
	return artifact.Version + " " + string(build)
}

func want(t *testing.T, got, part string) {
	t.Helper()
	if !strings.Contains(got, part) {
		t.Errorf("got %q, want %q", got, part)
	}
}
