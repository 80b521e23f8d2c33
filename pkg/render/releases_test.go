package render_test

import (
	"bytes"
	"errors"
	"os/exec"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/render"
	"github.com/pinfloat/pinfloat/pkg/report"
)

func TestWithReleasesServesACheckoutElsewhere(t *testing.T) {
	const app = `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: web}, spec: {source: {repoURL: "https://git.example/deploy", path: web}}}` + "\n"
	folder := t.TempDir()
	testkit.WriteFile(t, folder, "web/pod.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{image: 'web:1'}]}}")
	for _, args := range [][]string{{"init", "-q"}, {"remote", "add", "origin", "git@git.example:deploy"}} {
		testkit.Must(t, exec.CommandContext(t.Context(), "git", append([]string{"-C", folder}, args...)...).Run())
	}
	var plain render.Manifests
	testkit.Must(t, plain.Read("apps", strings.NewReader(app)))
	options := render.Options{Layers: []render.Layer{{Name: "policy", Text: []byte("images: [{match: web, tag: '2'}]")}}}
	whole, err := render.WithReleases(t.Context(), &plain, options, render.ReleaseOptions{Checkout: folder, Cache: t.TempDir()})
	testkit.Must(t, err)

	found, err := render.Check(t.Context(), whole, options)
	if !errors.Is(err, render.ErrFindings) || !found.Has(report.ReleaseNotRewritten) || found.Findings[0].Release != "Application/web" {
		t.Errorf("got %v and %v, want the release's image", err, found)
	}
	found, err = render.Check(t.Context(), &plain, options)
	if err != nil || len(found.Notes) == 0 || found.Notes[0].Check != report.ReleaseNotRendered {
		t.Errorf("got %v and %v, want the first manifests to stay without their releases", err, found)
	}
	output, err := render.Apply(t.Context(), whole, options)
	testkit.Must(t, err)
	var text bytes.Buffer
	testkit.Must(t, output.Write(&text))
	if text.String() != app {
		t.Errorf("Apply wrote %q, want only the input", &text)
	}
}
