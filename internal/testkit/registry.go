package testkit

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/random"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// Registry is an in-process registry on a free loopback port.
type Registry struct {
	Host   string
	Server *httptest.Server

	store    http.Handler
	mutex    sync.Mutex
	requests []string
	// unlisted has each repo:tag that listings leave out.
	unlisted sync.Map
	// ghosts has, by repository, a tag that is listed and cannot be pulled.
	ghosts sync.Map
}

// Middleware stands between a Registry's clients and its content.
type Middleware func(w http.ResponseWriter, r *http.Request, next http.Handler)

// NewRegistry starts a registry that the test's end stops. middleware may be nil.
func NewRegistry(t testing.TB, useTLS bool, middleware Middleware) *Registry {
	t.Helper()
	quiet := log.New(io.Discard, "", 0)
	r := &Registry{
		store: withReferrersIn("oci11", registry.New(registry.Logger(quiet), registry.WithReferrersSupport(true))),
	}
	r.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.mutex.Lock()
		r.requests = append(r.requests, request.Method+" "+request.URL.Path)
		r.mutex.Unlock()
		if middleware == nil {
			r.serve(w, request)
		} else {
			middleware(w, request, http.HandlerFunc(r.serve))
		}
	}))
	if r.Server.Config.ErrorLog = quiet; useTLS {
		r.Server.StartTLS()
	} else {
		r.Server.Start()
	}
	t.Cleanup(r.Server.Close)
	r.Host = r.Server.Listener.Addr().String()
	return r
}

// withReferrersIn leaves the referrers API only to repositories that have part in their names.
func withReferrersIn(part string, store http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if path := request.URL.Path; strings.Contains(path, "/referrers/") && !strings.Contains(path, part) {
			http.NotFound(w, request)
			return
		}
		store.ServeHTTP(w, request)
	})
}

func (r *Registry) serve(w http.ResponseWriter, request *http.Request) {
	if !strings.HasSuffix(request.URL.Path, "/tags/list") {
		r.store.ServeHTTP(w, request)
		return
	}
	recorder := httptest.NewRecorder()
	r.store.ServeHTTP(recorder, request)
	var list remote.Tags
	// An error's body gives an empty list, under the error's status.
	_ = json.Unmarshal(recorder.Body.Bytes(), &list)
	list.Tags = slices.DeleteFunc(list.Tags, func(tag string) bool {
		_, isUnlisted := r.unlisted.Load(list.Name + ":" + tag)
		return isUnlisted
	})
	if ghost, has := r.ghosts.Load(list.Name); has {
		list.Tags = append(list.Tags, fmt.Sprint(ghost))
	}
	w.WriteHeader(recorder.Code)
	_ = json.NewEncoder(w).Encode(list)
}

// Unlist leaves repo:tag out of listings. It can still be pulled.
func (r *Registry) Unlist(image string) { r.unlisted.Store(image, true) }

// AddGhost lists repo:tag, though the registry does not have it.
func (r *Registry) AddGhost(image string) {
	repository, tag, _ := strings.Cut(image, ":")
	r.ghosts.Store(repository, tag)
}

// Count is the number of requests whose "METHOD path" starts with method and holds part.
func (r *Registry) Count(method, part string) (count int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, request := range r.requests {
		if strings.HasPrefix(request, method) && strings.Contains(request, part) {
			count++
		}
	}
	return count
}

// RoundTrip reaches the content directly, past the middleware and the counts.
func (r *Registry) RoundTrip(request *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	if request = request.Clone(request.Context()); request.Body == nil {
		request.Body = http.NoBody
	}
	r.store.ServeHTTP(recorder, request)
	response := recorder.Result()
	response.Request = request
	return response, nil
}

// send makes a request about one manifest, which must succeed.
func (r *Registry) send(t testing.TB, method, repository, reference, manifest string) {
	t.Helper()
	request := httptest.NewRequestWithContext(t.Context(), method, "/v2/"+repository+"/manifests/"+reference,
		strings.NewReader(manifest))
	if manifest != "" {
		var stated struct{ MediaType string }
		Must(t, json.Unmarshal([]byte(manifest), &stated))
		request.Header.Set("Content-Type", stated.MediaType)
	}
	response := httptest.NewRecorder()
	r.store.ServeHTTP(response, request)
	if response.Code >= http.StatusMultipleChoices {
		t.Fatalf("%s %s %s: %s", method, repository, reference, response.Body)
	}
}

// Push stores a new build under repo:tag, and returns its digest.
func (r *Registry) Push(t testing.TB, image string, platforms ...string) string {
	t.Helper()
	return Push(t, r.Host+"/"+image, platforms, remote.WithTransport(r))
}

// Marks is what a build says of itself, in each place that can hold that. With Index it gets an index.
type Marks struct{ Index, Manifest, Labels map[string]string }

// PushMarked is Push for a build with annotations and labels.
func (r *Registry) PushMarked(t testing.TB, reference string, marks Marks) string {
	t.Helper()
	image, err := random.Image(16, 1)
	Must(t, err)
	image, err = mutate.Config(image, v1.Config{Labels: marks.Labels})
	Must(t, err)
	image, _ = mutate.Annotations(image, marks.Manifest).(v1.Image)
	var built artifact = image
	if marks.Index != nil {
		attestation := mutate.IndexAddendum{
			Add: empty.Image, Descriptor: v1.Descriptor{Platform: &v1.Platform{OS: "unknown", Architecture: "unknown"}},
		}
		index := mutate.AppendManifests(empty.Index, attestation, mutate.IndexAddendum{Add: image})
		built, _ = mutate.Annotations(index, marks.Index).(v1.ImageIndex)
	}
	return write(t, r.Host+"/"+reference, built, remote.WithTransport(r))
}

// Parts returns the digests of the manifest and the config that repo:tag has for a platform.
func (r *Registry) Parts(t testing.TB, image, platform string) (manifest, config string) {
	t.Helper()
	target, err := name.ParseReference(r.Host + "/" + image)
	Must(t, err)
	wanted, err := v1.ParsePlatform(platform)
	Must(t, err)
	found, err := remote.Image(target, remote.WithTransport(r), remote.WithPlatform(*wanted))
	Must(t, err)
	manifestDigest, err := found.Digest()
	Must(t, err)
	configDigest, err := found.ConfigName()
	Must(t, err)
	return manifestDigest.String(), configDigest.String()
}

// Push writes a new random image, or for several platforms an index, and returns its digest.
func Push(t testing.TB, reference string, platforms []string, options ...remote.Option) string {
	t.Helper()
	if platforms == nil {
		platforms = []string{"linux/amd64"}
	}
	var built artifact
	var index v1.ImageIndex = empty.Index
	for _, text := range platforms {
		platform, err := v1.ParsePlatform(text)
		Must(t, err)
		image, err := random.Image(16, 1)
		Must(t, err)
		config, err := image.ConfigFile()
		Must(t, err)
		config.OS, config.Architecture, config.Variant = platform.OS, platform.Architecture, platform.Variant
		image, err = mutate.ConfigFile(image, config)
		Must(t, err)
		built = image
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: platform}})
	}
	if len(platforms) > 1 {
		built = index
	}
	return write(t, reference, built, options...)
}

// artifact is an image or an index.
type artifact interface {
	remote.Taggable
	Digest() (v1.Hash, error)
}

func write(t testing.TB, reference string, built artifact, options ...remote.Option) string {
	t.Helper()
	target, err := name.ParseReference(reference)
	Must(t, err)
	Must(t, remote.Push(target, built, options...))
	digest, err := built.Digest()
	Must(t, err)
	return digest.String()
}
