//go:build e2e

package e2e

import (
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/crane"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

// chartRepository serves a folder. Under /private it wants a login, and under /slow it never answers.
type chartRepository struct {
	folder string
	mutex  sync.Mutex
	paths  []string
}

func (c *chartRepository) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mutex.Lock()
	c.paths = append(c.paths, r.URL.Path)
	c.mutex.Unlock()
	switch _, password, _ := r.BasicAuth(); {
	case strings.HasPrefix(r.URL.Path, "/slow/"):
		<-r.Context().Done()
	case strings.HasPrefix(r.URL.Path, "/private/") && password != "hunter2":
		w.WriteHeader(http.StatusUnauthorized)
	default:
		http.FileServer(http.Dir(c.folder)).ServeHTTP(w, r)
	}
}

type chartsKey struct{}

// served COUNT SUFFIX wants that many requests to the chart repository so far whose path ends so.
func served(ts *testscript.TestScript, _ bool, args []string) {
	charts, _ := ts.Value(chartsKey{}).(*chartRepository)
	charts.mutex.Lock()
	defer charts.mutex.Unlock()
	count := 0
	for _, path := range charts.paths {
		if strings.HasSuffix(path, args[1]) {
			count++
		}
	}
	if strconv.Itoa(count) != args[0] {
		ts.Fatalf("the requests were %v, want %s of them", charts.paths, args[0])
	}
}

// digest VARIABLE IMAGE sets the variable to the digest of what the registry has.
func digest(ts *testscript.TestScript, _ bool, args []string) {
	found, err := crane.Digest(ts.Getenv("REGISTRY") + "/" + args[1])
	ts.Check(err)
	ts.Setenv(args[0], found)
}

// retag IMAGE TAG gives what the registry has one more tag.
func retag(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(crane.Tag(ts.Getenv("REGISTRY")+"/"+args[0], args[1]))
}

func TestReleaseScripts(t *testing.T) {
	for _, helm := range []string{"helm3", "helm4"} {
		t.Run(helm, func(t *testing.T) {
			path := strings.Join([]string{binFolder, filepath.Dir(tool(t, helm)), filepath.Dir(tool(t, "kustomize")), filepath.Dir(tool(t, "kubectl")), os.Getenv("PATH")}, string(os.PathListSeparator))
			proxy := loopbackOnly(t)
			params := testkit.Scripts(t, root, "releases")
			params.Cmds["served"], params.Cmds["digest"], params.Cmds["retag"] = served, digest, retag
			params.Cmds["reconcile"] = reconcile
			setUp := params.Setup
			params.Setup = func(env *testscript.Env) error {
				charts := &chartRepository{folder: filepath.Join(env.WorkDir, "served")}
				server := httptest.NewServer(charts)
				env.Defer(server.Close)
				secure := httptest.NewUnstartedServer(charts)
				secure.Config.ErrorLog = log.New(io.Discard, "", 0)
				secure.StartTLS()
				env.Defer(secure.Close)
				testkit.WriteFile(t, env.WorkDir, "ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: secure.Certificate().Raw})))
				env.Setenv("SECURE", secure.Listener.Addr().String())
				env.Values[chartsKey{}] = charts
				env.Vars = append(env.Vars, proxy...)
				env.Setenv("PATH", path)
				env.Setenv("CHARTS", server.URL)
				env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
				return setUp(env)
			}
			testscript.Run(t, params)
		})
	}
}

// A targetPath must give what Helm's own --set gives, since Flux uses Helm's parser.
func TestTargetPathActsAsSet(t *testing.T) {
	s := newShell(t, "helm4")
	s.write("web/Chart.yaml", "{apiVersion: v2, name: web, version: 0.1.0}")
	s.write("web/templates/pod.yaml", `{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: web, image: "web:{{ toJson .Values | sha256sum }}"}]}}`)
	s.run("git init -q && git remote add origin https://git.example/deploy")
	for _, c := range []struct{ path, text, flag, value string }{
		{path: "a", text: "plain text"}, {path: "a.b.c", text: "TRUE"}, {path: "a", text: "12"}, {path: "a", text: "-3"}, {path: "a", text: "012"},
		{path: "a", text: "0"}, {path: "a", text: "1.10"}, {path: "a.b", text: "null"}, {path: "a", text: ""}, {path: "a", text: "x=y\n"},
		{path: `a\.b/c.d`, text: `x\,y\\z`}, {path: "a[2].b", text: "1"}, {path: "a[0][1]", text: "x"}, {path: "a", text: "{x,1,false}"},
		{path: "a", text: "'12'", flag: "--set-string", value: "12"}, {path: "a", text: `"{1,true}"`, flag: "--set-string", value: "{1,true}"},
		{path: "a.b", text: `{"x": [1, 2]}\`, flag: "--set-literal", value: `{"x": [1, 2]}\`},
	} {
		if c.flag == "" {
			c.flag, c.value = "--set", c.text
		}
		s.write("release.yaml", fmt.Sprintf(`{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: own}, spec: {url: "https://git.example/deploy"}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: one}, data: {key: %q}}
---
{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web}, spec: {chart: {spec: {chart: web, sourceRef: {kind: GitRepository, name: own}}},
  valuesFrom: [{kind: ConfigMap, name: one, valuesKey: key, targetPath: %q, literal: %t}]}}`, c.text, c.path, c.flag == "--set-literal"))
		s.env = append(s.env, "ASSIGNMENT="+c.path+"="+c.value)
		want := s.run("helm template web web " + c.flag + ` "$ASSIGNMENT" | pinfloat images -o list`)
		if got := s.run("pinfloat images -o list release.yaml"); got != want || got == "" {
			t.Errorf("%s=%q: the values differ from those of %s", c.path, c.text, c.flag)
		}
	}
}
