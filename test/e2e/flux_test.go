//go:build e2e

package e2e

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

// fluxRepository is examples/flux as a Git repository, with the test's servers in place of the made-up ones.
type fluxRepository struct {
	*shell
	registry *testkit.Registry
}

// newFluxRepository publishes the chart at 0.1.0 with the tag 1.4.2, and at 0.2.0 with 1.5.0.
func newFluxRepository(s *shell) fluxRepository {
	registry, charts := testkit.NewRegistry(s.t, false, nil), s.t.TempDir()
	server := httptest.NewServer(http.FileServer(http.Dir(charts)))
	s.t.Cleanup(server.Close)
	s.dir += "/examples/flux"
	s.env = append(s.env, loopbackOnly(s.t)...)
	s.run("sed -i 's|ghcr.io|" + registry.Host + "|; s|https://charts.example.com|" + server.URL + "|' pinfloat.yaml apps/prod/* ../fleet/chart/values.yaml")
	s.run("charts=" + charts + `
helm package ../fleet/chart -d $charts
sed -i s/web:1.4.2/web:1.5.0/ ../fleet/chart/values.yaml
helm package ../fleet/chart -d $charts --version 0.2.0
helm repo index $charts`)
	s.run(startGit)
	return fluxRepository{s, registry}
}

const deployedImages = "kustomize build deploy/prod | pinfloat images -o list -p /dev/null"

func TestTheFluxPage(t *testing.T) {
	withEachHelm(t, func(s *shell, _ string) {
		r := newFluxRepository(s)
		p := openHostPage(s, "Flux", r.registry)
		for range 2 {
			digest := r.registry.Push(t, "acme/web:1.4.2")
			p.follow("Lock the builds")
			p.follow("Deploy")
			r.run("git diff --exit-code origin/main && "+deployedImages, "acme/web:1.4.2@"+digest)
			r.run(p.ciJob())
		}
		digest := r.registry.Push(t, "acme/web:1.4.2")
		r.run(commandsUnder(t, "docs/repository.md", "Check every release"), digest)
		r.fails(p.ciJob(), "out of date")
	}, "kustomize")
}

func TestTheRepositoryWorkflow(t *testing.T) {
	r := newFluxRepository(newShell(t, "helm4", "kustomize"))
	w := newWorkflow(r.shell, "examples/flux/update-images.yaml")
	onSchedule := "git switch --force-create main origin/main\nexport GITHUB_EVENT_NAME=schedule\n" + w.script
	onPush := "export GITHUB_EVENT_NAME=push\n" + w.script
	r.run("git push -q origin main")

	first := r.registry.Push(t, "acme/web:1.4.2")
	r.run(onSchedule)
	w.wantCalls("create")
	r.run("git diff --name-only origin/main origin/images/prod", "deploy/prod/kustomization.yaml\npinfloat.lock\n")
	r.run("cat $RUNNER_TEMP/body.md", "HelmRelease/shop/shop")
	r.run("git push -q origin origin/images/prod:main\n" + onSchedule)
	w.wantCalls("create")
	r.run(deployedImages, first)

	// Another tool bumps the chart. Flux would refuse that branch until the workflow has added to it.
	bumped := r.registry.Push(t, "acme/web:1.5.0")
	r.run("git switch -qc renovate/shop && sed -i s/0.1.0/0.2.0/ apps/prod/release.yaml && git commit -qam bump && git push -q origin HEAD")
	r.fails("kustomize build deploy/prod", "run pinfloat overlay again")
	r.run(onPush)
	r.run("git show origin/renovate/shop:pinfloat.lock", bumped, "!"+first)
	r.run("git diff --exit-code origin/renovate/shop && "+deployedImages, "acme/web:1.5.0@"+bumped)

	// A second run adds nothing, even with a newer build, and a failing check pushes nothing.
	head := r.run("git rev-parse origin/renovate/shop")
	r.registry.Push(t, "acme/web:1.5.0")
	r.run(onPush)
	r.run("echo '  values: {image: \":cpu-latest\"}' >> apps/prod/release.yaml")
	r.fails(onPush, "image-valid")
	r.run("git rev-parse origin/renovate/shop", strings.TrimSpace(head))
	w.wantCalls("create")
}
