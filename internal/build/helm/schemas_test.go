package helm_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/pinfloat/pinfloat/internal/build/fetch"
	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/internal/testkit/gitopstest"
)

func TestMain(m *testing.M) { gitopstest.Main(m) }

// The stand-in for Helm fails on any schema that has the word refuses, which shows whether Helm has got it.
func TestHelmGetsOnlyASchemaThatItCanLoad(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); r.URL.Path != "/there.json" {
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(server.Close)
	t.Setenv("HELM_BIN", "")
	for _, c := range []struct {
		keys              string
		isOffline, isKept bool
	}{
		{`"$schema": "http://json-schema.org/draft-07/schema#", "$ref": "#/$defs/a"`, true, true},
		{`"$id": "URL/own.json", "$ref": "own.json#/$defs/a"`, true, true},
		{`"$ref": "URL/there.json"`, false, true},
		{`"$ref": "URL/there.json"`, true, false},
		{`"$id": "URL/own.json", "allOf": [{"\u0024ref": "there.json#/a"}]`, true, false},
		{`"$schema": "URL/there.json"`, true, false},
		{`"$ref": "URL/gone.json"`, false, false},
		{`"$ref": "file:///etc/schema.json"`, false, false},
	} {
		subchart := testkit.Archive(map[string]string{
			"db/Chart.yaml": "name: db", "db/values.schema.json": `{"title": "refuses", ` + strings.ReplaceAll(c.keys, "URL", server.URL) + "}",
		})
		files := helm.NewArchive(testkit.Archive(map[string]string{"web/Chart.yaml": "name: web", "web/charts/db.tgz": string(subchart)}))
		client, before := helm.NewClient(&fetch.Client{Offline: c.isOffline}), requests.Load()
		_, err := client.Template(t.Context(), helm.Template{Name: "web", Packaged: files})
		testkit.Must(t, client.Close())
		if (err != nil) != c.isKept || c.isOffline && requests.Load() != before {
			t.Errorf("%+v: %v, after %d requests", c, err, requests.Load()-before)
		}
	}
}
