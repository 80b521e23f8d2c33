package registry

import (
	"context"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/platform"
	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

const password = "hunter2"

// newClient hides the machine's own credentials, and returns the home folder that stands in.
func newClient(t testing.TB, registries ...lookup.Host) (*Client, string) {
	t.Helper()
	home := t.TempDir()
	t.Setenv("HOME", home)
	for _, variable := range []string{"DOCKER_CONFIG", "DOCKER_AUTH_CONFIG", "REGISTRY_AUTH_FILE", "XDG_RUNTIME_DIR", "HELM_REGISTRY_CONFIG", "HELM_CONFIG_HOME"} {
		t.Setenv(variable, "")
	}
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(home, ".config"))
	client, err := New(registries, "test")
	testkit.Must(t, err)
	return client, home
}

func digests(ctx context.Context, t testing.TB, client *Client, references []string) map[string]lookup.Answer {
	t.Helper()
	var requests []lookup.Request
	for _, reference := range references {
		requests = append(requests, lookup.Request{Kind: lookup.Digest, Reference: reference})
	}
	answers, err := client.Answer(ctx, requests)
	testkit.Must(t, err)
	byReference := map[string]lookup.Answer{}
	for i, reference := range references {
		byReference[reference] = answers[i]
	}
	return byReference
}

func wantDigest(t *testing.T, client *Client, reference, want string) {
	t.Helper()
	if got, fault := client.resolve(t.Context(), imageref.Parse(reference)); fault != nil || got.digest != want {
		t.Errorf("%s: got %q, %v; want %s", reference, got.digest, fault, want)
	}
}

func wantFault(ctx context.Context, t *testing.T, client *Client, reference, check, message string) {
	t.Helper()
	_, fault := client.resolve(ctx, imageref.Parse(reference))
	if fault == nil || fault.Check != check || !strings.Contains(fault.Message, message) || strings.Contains(fault.Message, password) {
		t.Errorf("%s: got %#v, want %s with %q and no password", reference, fault, check, message)
	}
}

// tokenAuth admits those who fetch a token, with the password if one is needed.
func tokenAuth(needsPassword bool) testkit.Middleware {
	return func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		_, given, _ := r.BasicAuth()
		switch {
		case r.URL.Path == "/token" && needsPassword && given != password:
			http.Error(w, "wrong password "+given, http.StatusUnauthorized)
		case r.URL.Path == "/token":
			fmt.Fprint(w, `{"token": "granted"}`)
		case r.Header.Get("Authorization") == "Bearer granted":
			next.ServeHTTP(w, r)
		default:
			w.Header().Set("WWW-Authenticate", `Bearer realm="http://`+r.Host+`/token",service="test"`)
			w.WriteHeader(http.StatusUnauthorized)
		}
	}
}

func auths(key, secret string) string {
	return fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, key, base64.StdEncoding.EncodeToString([]byte("me:"+secret)))
}

func TestRequestsAreFewAndBounded(t *testing.T) {
	var active, peak atomic.Int32
	full := make(chan struct{})
	var once sync.Once
	server := testkit.NewRegistry(t, false, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodHead {
			now := active.Add(1)
			defer active.Add(-1)
			if now > MaxPerHost {
				peak.Store(now)
			}
			// Holding requests until every slot is in use proves that they overlap.
			if now == MaxPerHost {
				once.Do(func() { time.AfterFunc(50*time.Millisecond, func() { close(full) }) })
			}
			select {
			case <-full:
			case <-r.Context().Done():
			}
		}
		tokenAuth(false)(w, r, next)
	})
	want := map[string]string{}
	var references []string
	for i := range 40 {
		image := fmt.Sprintf("repo%d:%d", i%5, i)
		want[server.Host+"/"+image] = server.Push(t, image)
		references = append(references, server.Host+"/"+image, server.Host+"/"+image)
	}
	client, _ := newClient(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	for reference, answer := range digests(ctx, t, client, references) {
		if answer.Digest != want[reference] {
			t.Errorf("%s: got %v", reference, answer)
		}
	}
	got := [4]int{server.Count("HEAD", "/manifests/"), server.Count("GET", "/v2/"), server.Count("GET", "/token"), int(peak.Load())}
	if got != [4]int{40, 1, 5, 0} {
		t.Errorf("HEADs, GETs, tokens and requests past the bound: got %v, want [40 1 5 0]", got)
	}
}

type withoutDigest struct{ http.ResponseWriter }

func (w withoutDigest) WriteHeader(status int) {
	w.Header().Del("Docker-Content-Digest")
	w.ResponseWriter.WriteHeader(status)
}

func TestIndexDigestAlsoWithoutHeader(t *testing.T) {
	server := testkit.NewRegistry(t, false, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		switch {
		case strings.Contains(r.URL.Path, "/bare/"):
			next.ServeHTTP(withoutDigest{w}, r)
		case strings.Contains(r.URL.Path, "/nohead/") && r.Method == http.MethodHead:
			w.WriteHeader(http.StatusMethodNotAllowed)
		case strings.Contains(r.URL.Path, "/portal/"):
			fmt.Fprint(w, "<html>Sign in</html>")
		default:
			next.ServeHTTP(w, r)
		}
	})
	client, _ := newClient(t)
	for _, image := range []string{"plain:1", "bare:1", "nohead:1"} {
		wantDigest(t, client, server.Host+"/"+image, server.Push(t, image, "linux/amd64", "linux/arm64"))
	}
	if gets := server.Count("GET", "/manifests/"); gets != 2 {
		t.Errorf("got %d GETs, want 2", gets)
	}
	wantFault(t.Context(), t, client, server.Host+"/portal:1", report.RegistryUnreachable, "no answer that a registry would")
}

func TestOnlyAManifestHasADigest(t *testing.T) {
	bodies := map[string]string{"empty": "", "object": "{}", "null": "null", "error": `{"errors": []}`, "version": `{"schemaVersion": 2}`}
	server := testkit.NewRegistry(t, false, func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
		w.Header().Set("Docker-Content-Digest", testkit.Digest("a"))
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, bodies[path.Base(r.URL.Path)])
	})
	client, _ := newClient(t)
	for tag := range bodies {
		wantFault(t.Context(), t, client, server.Host+"/app:"+tag, report.RegistryUnreachable, "is no manifest")
	}
}

func TestDetoursToAManifest(t *testing.T) {
	server := testkit.NewRegistry(t, false, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		hops, _ := strconv.Atoi(r.URL.RawQuery)
		switch {
		case strings.Contains(r.URL.Path, "/cache/") && r.Method == http.MethodHead:
			w.WriteHeader(http.StatusNotFound)
		case strings.Contains(r.URL.Path, "/moved/") && hops < maxHops-1:
			http.Redirect(w, r, fmt.Sprintf("%s?%d", r.URL.Path, hops+1), http.StatusFound)
		default:
			next.ServeHTTP(w, r)
		}
	})
	client, _ := newClient(t)
	for _, image := range []string{"cache:1", "moved:1"} {
		wantDigest(t, client, server.Host+"/"+image, server.Push(t, image))
	}
}

func TestPlatforms(t *testing.T) {
	server := testkit.NewRegistry(t, false, nil)
	server.Push(t, "many:1", "linux/arm64", "linux/arm/v7", "unknown/unknown")
	server.Push(t, "one:1", "linux/s390x")
	client, _ := newClient(t)
	for image, want := range map[string][]string{"many:1": {"linux/arm/v7", "linux/arm64"}, "one:1": {"linux/s390x"}} {
		if got, fault := client.Platforms(t.Context(), imageref.Parse(server.Host+"/"+image)); fault != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", image, got, fault)
		}
	}
	for wanted, want := range map[string]bool{"linux/arm": true, "linux/arm/v6": false, "linux/arm64/v8": true, "linux/amd64": false} {
		if platform.Offers([]string{"linux/arm/v7", "linux/arm64"}, wanted) != want {
			t.Errorf("%s: want %v", wanted, want)
		}
	}
}

func TestPrivateCA(t *testing.T) {
	server := testkit.NewRegistry(t, true, nil)
	digest, image := server.Push(t, "app:1"), server.Host+"/app:1"
	client, home := newClient(t)
	wantFault(t.Context(), t, client, image, report.RegistryCertificate, "caFile")
	ca := testkit.WriteFile(t, home, "ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Server.Certificate().Raw})))
	client, _ = newClient(t, lookup.Host{Name: server.Host, CAFile: ca})
	wantDigest(t, client, image, digest)
	if _, err := New([]lookup.Host{{Name: server.Host, CAFile: testkit.WriteFile(t, home, "empty.pem", "")}}, ""); err == nil {
		t.Error("a CA file without a certificate was accepted")
	}
}

func TestFaults(t *testing.T) {
	server := testkit.NewRegistry(t, false, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		switch {
		case strings.Contains(r.URL.Path, "/limited/"):
			w.Header().Set("Retry-After", "3600")
			w.WriteHeader(http.StatusTooManyRequests)
		case strings.Contains(r.URL.Path, "/blocked/"):
			w.WriteHeader(http.StatusPreconditionFailed)
		case strings.Contains(r.URL.Path, "/loop/"):
			http.Redirect(w, r, r.URL.Path, http.StatusTemporaryRedirect)
		case strings.Contains(r.URL.Path, "/broken/"):
			w.WriteHeader(http.StatusBadGateway)
		case strings.Contains(r.URL.Path, "/slow/"):
			<-r.Context().Done()
		default:
			next.ServeHTTP(w, r)
		}
	})
	client, _ := newClient(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	wantFault(ctx, t, client, server.Host+"/typo:1", report.ImageNotFound, "/typo:1 was not found")
	wantFault(ctx, t, client, server.Host+"/broken:1", report.RegistryUnreachable, "502")
	wantFault(ctx, t, client, server.Host+"/blocked:1", report.RegistryUnreachable, "by a policy of its own (HTTP 412)")
	wantFault(ctx, t, client, server.Host+"/loop:1", report.RegistryUnreachable, "redirects in a loop")
	if hops := server.Count("", "/loop/"); hops != maxHops {
		t.Errorf("got %d requests in a loop, want %d", hops, maxHops)
	}
	short, cancelShort := context.WithTimeout(ctx, 100*time.Millisecond)
	defer cancelShort()
	wantFault(short, t, client, server.Host+"/slow:1", report.RegistryTimeout, "--timeout")
	wantFault(ctx, t, client, server.Host+"/limited:1", report.RegistryRateLimit, "429")
	wantFault(ctx, t, client, server.Host+"/after-the-limit:1", report.RegistryRateLimit, "past the deadline")
	if asked := server.Count("", "after-the-limit"); asked != 0 {
		t.Error("a paused host was asked again")
	}
}

type fakeTransport func(*http.Request) (*http.Response, error)

func (f fakeTransport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// The transport is a fake: nothing here opens a connection.
func TestPlainHTTPOnlyWhereAllowed(t *testing.T) {
	const host = "10.1.2.3:5000"
	content := testkit.NewRegistry(t, false, nil)
	digest := content.Push(t, "app:1")
	var plainRequests atomic.Int32
	httpOnly := fakeTransport(func(r *http.Request) (*http.Response, error) {
		if r.URL.Scheme == "https" {
			return nil, http.ErrSchemeMismatch
		}
		plainRequests.Add(1)
		return content.RoundTrip(r)
	})
	client, _ := newClient(t)
	client.settings.otherwise = httpOnly
	wantFault(t.Context(), t, client, host+"/app:1", report.RegistryUnreachable, "mark it insecure")
	if plainRequests.Load() != 0 {
		t.Error("a private address was asked over plain HTTP")
	}
	client, _ = newClient(t, lookup.Host{Name: host, Insecure: true})
	client.settings.otherwise = httpOnly
	wantDigest(t, client, host+"/app:1", digest)
}

// BenchmarkResolve looks up 100 images, each in its own repository, at 50 ms a request.
// The goal is a sixth of the 5 s that they would take in series.
func BenchmarkResolve(b *testing.B) {
	for name, inner := range map[string]testkit.Middleware{
		"anonymous": func(w http.ResponseWriter, r *http.Request, next http.Handler) { next.ServeHTTP(w, r) },
		"token":     tokenAuth(false),
	} {
		b.Run(name, func(b *testing.B) {
			server := testkit.NewRegistry(b, false, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				time.Sleep(50 * time.Millisecond)
				inner(w, r, next)
			})
			var references []string
			for i := range 100 {
				image := fmt.Sprintf("repo%d:1", i)
				server.Push(b, image)
				references = append(references, server.Host+"/"+image)
			}
			for b.Loop() {
				client, _ := newClient(b)
				for _, answer := range digests(b.Context(), b, client, references) {
					if answer.Fault != nil {
						b.Fatal(answer.Fault)
					}
				}
			}
			b.ReportMetric(float64(server.Count("", ""))/float64(b.N), "requests/op")
		})
	}
}
