package render_test

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/registry"
	"github.com/pinfloat/pinfloat/pkg/render"
)

type brokenRegistry struct{}

func (brokenRegistry) Answer(context.Context, []lookup.Request) ([]lookup.Answer, error) {
	return nil, errors.New("broken")
}

func TestEachErrorIsOfOneKind(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("HOME", folder)
	server := testkit.NewRegistry(t, false, func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { w.WriteHeader(http.StatusForbidden) })
	live := "images: [{match: '*', mode: pin, resolve: live}]\nmirrors: [{from: ghcr.io, to: '" + server.Host + "'}]\n"
	realClient := func(o *render.Options) { o.Connect = registry.Client{}.Connect }
	for name, c := range map[string]struct {
		policy string
		adjust func(*render.Options)
		want   error
	}{
		"a wrong key":      {"image: []", realClient, render.ErrPolicy},
		"a contradiction":  {"images: [{match: a, repository: b}]", realClient, render.ErrPolicy},
		"no policy file":   {"", func(o *render.Options) { o.Layers = render.FileLayers(filepath.Join(folder, "gone")) }, render.ErrPolicy},
		"a damaged lock":   {"", func(o *render.Options) { o.LockFile = testkit.WriteFile(t, folder, "lock", "a: b") }, render.ErrPolicy},
		"no CA file":       {live + "registries: [{host: a.example, caFile: gone.pem}]", realClient, render.ErrPolicy},
		"a finding":        {"require: [{path: gone}]", realClient, render.ErrFindings},
		"a strict warning": {"images: [{match: '*'}]", func(o *render.Options) { o.Strict = true }, render.ErrFindings},
		"offline":          {live, func(*render.Options) {}, render.ErrFindings},
		"a refused login":  {live + "require: [{path: gone}]", realClient, render.ErrRegistry},
		"a broken client": {live, func(o *render.Options) {
			o.Connect = func([]lookup.Host) (lookup.Registry, error) { return brokenRegistry{}, nil }
		}, render.ErrRegistry},
	} {
		manifests, options := input(c.policy)
		c.adjust(&options)
		output, err := render.Apply(t.Context(), manifests, options)
		for _, kind := range []error{render.ErrPolicy, render.ErrFindings, render.ErrRegistry} {
			if errors.Is(err, kind) != errors.Is(c.want, kind) {
				t.Errorf("%s: got %v, want only %q", name, err, c.want)
			}
		}
		var out bytes.Buffer
		if output.Write(&out) == nil || out.Len() > 0 {
			t.Errorf("%s: the failed run wrote %q", name, &out)
		}
	}
}

func TestAFailedLockWritesNothing(t *testing.T) {
	manifests, options := input("images: [{match: '*', mode: pin}]\nrequire: [{path: gone}]")
	options.Connect = ownRegistry{}.connect
	if _, err := render.Lock(t.Context(), manifests, options, render.LockOptions{}); !errors.Is(err, render.ErrPolicy) {
		t.Errorf("without a lock file: got %v", err)
	}
	options.LockFile = filepath.Join(t.TempDir(), "lock")
	update, err := render.Lock(t.Context(), manifests, options, render.LockOptions{})
	changes, writeErr := update.Write(t.Context())
	if !errors.Is(err, render.ErrFindings) || writeErr == nil || changes != nil {
		t.Errorf("got %v, then %v and %v", err, changes, writeErr)
	}
}

func TestAFunctionConfigIsTheLastLayer(t *testing.T) {
	base, err := render.ParsePolicy("base", []byte(`images: [{match: app, mode: keep, tag: base}]`))
	testkit.Must(t, err)
	const list = `apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- {apiVersion: v1, kind: Pod, metadata: {name: p, namespace: ""}, spec: {containers: [{image: app}]}}
functionConfig: {kind: Policy, images: [{match: app, tag: config}]}
results: [{message: earlier}]
`
	// The second run shows that the first left the policy as it was.
	for _, c := range []struct {
		plainLists bool
		want       []string
	}{
		{false, []string{"{image: app:config}", "results: [{message: earlier}, {message: \"metadata.namespace is empty"}},
		{true, []string{"{image: app:base}", "results: [{message: earlier}]"}},
	} {
		out, _, err := render.Filter(t.Context(), strings.NewReader(list), render.Options{Policy: base, PlainLists: c.plainLists})
		for _, want := range c.want {
			if err != nil || !strings.Contains(string(out), want) {
				t.Errorf("%q is not in %s (%v)", want, out, err)
			}
		}
	}
}
