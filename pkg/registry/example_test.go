package registry_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/pinfloat/pinfloat/pkg/registry"
	"github.com/pinfloat/pinfloat/pkg/render"
)

// TestMain hides the machine's own logins.
func TestMain(m *testing.M) {
	os.Clearenv()
	os.Exit(m.Run())
}

func ExampleClient() {
	// This registry is open, and has no images.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v2/" {
			http.NotFound(w, r)
		}
	}))
	defer server.Close()

	var manifests render.Manifests
	pod := fmt.Sprintf(`{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{image: "%s/web:1"}]}}`, server.Listener.Addr())
	if err := manifests.Read("pod.yaml", strings.NewReader(pod)); err != nil {
		fmt.Println(err)
		return
	}
	options := render.Options{Connect: registry.Client{}.Connect, Timeout: time.Minute}
	listing, err := render.Verify(context.Background(), &manifests, options)
	fmt.Println(err, listing.Findings[0].Check)
	// Output: the manifests fail the policy image-not-found
}
