package fetch_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pinfloat/pinfloat/internal/build/fetch"
	"github.com/pinfloat/pinfloat/internal/testkit"
)

func isArchive(r *http.Request) bool {
	return r.Method == http.MethodGet && (strings.HasSuffix(r.URL.Path, ".tgz") || strings.Contains(r.URL.Path, "/blobs/"))
}

func TestAFailureInPassingIsTriedAgain(t *testing.T) {
	cache := newCache(t)
	for name, fail := range map[string]func(http.ResponseWriter){
		"503":     func(w http.ResponseWriter) { w.WriteHeader(http.StatusServiceUnavailable) },
		"cut off": func(w http.ResponseWriter) { w.Header().Set("Content-Length", "9999"); w.WriteHeader(http.StatusOK) },
	} {
		for _, times := range []int32{1, 99} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				var left atomic.Int32
				middleware := func(w http.ResponseWriter, r *http.Request, next http.Handler) {
					if isArchive(r) && left.Add(-1) >= 0 {
						fail(w)
					} else {
						next.ServeHTTP(w, r)
					}
				}
				server, registry := newRepository(t, middleware), testkit.NewRegistry(t, false, middleware)
				server.publish("1.0.0", chart("web", "1.0.0", server.URL))
				pushChart(t, registry, "1.0.0", chart("web", "1.0.0", registry.Host))
				for _, address := range []string{server.URL, "oci://" + registry.Host} {
					left.Store(times)
					_, err := (&fetch.Client{Cache: cache}).Fetch(t.Context(), fetch.Chart(address, "web", "1.0.0"))
					if times == 1 && err != nil || times > 1 && !errors.Is(err, fetch.ErrNoAnswer) {
						t.Errorf("after %d failures of %s: %v", times, address, err)
					}
				}
			})
		}
	}
}

func TestWhatTheTimeoutsBound(t *testing.T) {
	const limit = time.Second
	cache := newCache(t)
	silent := newRepository(t, func(_ http.ResponseWriter, r *http.Request, _ http.Handler) { <-r.Context().Done() })
	slow := newRepository(t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		whole := httptest.NewRecorder()
		next.ServeHTTP(whole, r)
		for size := whole.Body.Len(); whole.Body.Len() > 0; time.Sleep(limit / 20) {
			_, _ = w.Write(whole.Body.Next(size/20 + 1))
			_ = http.NewResponseController(w).Flush()
		}
	}, "1.0.0")
	sound := newRepository(t, nil, "2.0.0")
	t.Run("a stated one ends all fetching", func(t *testing.T) {
		t.Parallel()
		client := &fetch.Client{Cache: t.TempDir(), Timeout: limit}
		want(t, got(t, client, fetch.Chart(slow.URL, "web", "1.0.0")), "no answer in 1s")
		want(t, got(t, client, fetch.Chart(sound.URL, "web", "2.0.0")), "no answer in 1s")
	})
	t.Run("the default ends only a server that is silent", func(t *testing.T) {
		t.Parallel()
		client := &fetch.Client{Cache: cache, Timeout: limit, IdleTimeout: limit}
		want(t, got(t, client, fetch.Chart(silent.URL, "web", "1.0.0")), "no answer in 1s")
		want(t, got(t, client, fetch.Chart(slow.URL, "web", "1.0.0")), "1.0.0 first")
	})
}

func TestALoginStaysWithItsRepository(t *testing.T) {
	cache := newCache(t)
	storage := newRepository(t, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Header.Get("Authorization") != "" {
			t.Error("another server has the login")
		}
		next.ServeHTTP(w, r)
	}, "1.0.0")
	server := newRepository(t, func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		if _, password, _ := r.BasicAuth(); password != "hunter2" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		http.Redirect(w, r, storage.URL+r.URL.Path, http.StatusFound)
	})
	web := fetch.Chart(server.URL, "web", "1.0.0")
	want(t, got(t, &fetch.Client{Cache: cache}, web), "HTTP 401")
	known := "repositories: [{name: charts, username: bot, password: hunter2, url: " + server.URL + "}]"
	testkit.Must(t, os.WriteFile(os.Getenv("HELM_REPOSITORY_CONFIG"), []byte(known), 0o600))
	want(t, got(t, &fetch.Client{Cache: cache}, web), "first")
}
