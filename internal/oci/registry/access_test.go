package registry

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"syscall"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

func TestTokenForManifestsAlone(t *testing.T) {
	server := testkit.NewRegistry(t, false, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.URL.Path == pingPath {
			return
		}
		tokenAuth(true)(w, r, next)
	})
	var references []string
	want := map[string]string{}
	for _, image := range []string{"app:1", "app:2", "app:3", "other:1"} {
		references = append(references, server.Host+"/"+image)
		want[server.Host+"/"+image] = server.Push(t, image)
	}
	client, home := newClient(t)
	testkit.WriteFile(t, home, ".docker/config.json", auths(server.Host, password))
	for reference, answer := range digests(t.Context(), t, client, references) {
		if answer.Digest != want[reference] {
			t.Errorf("%s: got %v", reference, answer)
		}
	}
	if tokens := server.Count("GET", "/token"); tokens != 2 {
		t.Errorf("got %d tokens for 2 repositories", tokens)
	}
	client, _ = newClient(t)
	wantFault(t.Context(), t, client, references[0], report.RegistryAuth, "refused the credentials")
}

// The transport is a fake: nothing here opens a connection.
func TestARealmThatGivesNoToken(t *testing.T) {
	for realm, want := range map[string]string{
		"http://auth.invalid/token":    "at auth.invalid is refused, since that realm is plain HTTP and the registry is not",
		"https://10.1.2.3/token":       "at 10.1.2.3 is refused, since that realm is a private address",
		"/token":                       "its realm is no valid URL",
		"https://auth.invalid/down":    "the token service of r.invalid at auth.invalid is unreachable",
		"https://auth.invalid/missing": "the token service of r.invalid at auth.invalid answered HTTP 404",
		"https://auth.invalid/page":    "the token service of r.invalid at auth.invalid gave no token",
	} {
		client, _ := newClient(t)
		client.settings.otherwise = fakeTransport(func(r *http.Request) (*http.Response, error) {
			recorder := httptest.NewRecorder()
			switch r.URL.Path {
			case pingPath:
				recorder.Header().Set(challengeHeader, fmt.Sprintf(`Bearer realm="%s?key=%s"`, realm, password))
				recorder.WriteHeader(http.StatusUnauthorized)
			case "/down":
				return nil, &net.OpError{Op: "dial", Net: "tcp", Err: syscall.ECONNREFUSED}
			case "/missing":
				recorder.WriteHeader(http.StatusNotFound)
			case "/page":
				fmt.Fprint(recorder, password)
			default:
				t.Errorf("%s was asked", r.URL)
			}
			response := recorder.Result()
			response.Request = r
			return response, nil
		})
		wantFault(t.Context(), t, client, "r.invalid/app:1", report.RegistryUnreachable, want)
	}
}
