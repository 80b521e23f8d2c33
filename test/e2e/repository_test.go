//go:build e2e

package e2e

import (
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

// exampleRepository is a folder of examples as a Git repository, with the test's servers in place of the made-up ones.
type exampleRepository struct {
	*shell
	registry *testkit.Registry
}

// newExampleRepository publishes the chart at 0.1.0 with the tag 1.4.2, and at 0.2.0 with 1.5.0.
func newExampleRepository(s *shell, folder string) exampleRepository {
	registry, charts := testkit.NewRegistry(s.t, false, nil), s.t.TempDir()
	server := httptest.NewServer(http.FileServer(http.Dir(charts)))
	s.t.Cleanup(server.Close)
	s.dir += "/examples/" + folder
	s.env = append(s.env, loopbackOnly(s.t)...)
	s.run("find . ../fleet -type f | xargs sed -i 's|ghcr.io|" + registry.Host + "|; s|https://charts.example.com|" + server.URL + "|'")
	s.run("charts=" + charts + `
helm package ../fleet/chart -d $charts
sed -i s/web:1.4.2/web:1.5.0/ ../fleet/chart/values.yaml
helm package ../fleet/chart -d $charts --version 0.2.0
helm repo index $charts`)
	s.run(startGit + " && git remote add cluster https://git.example.com/acme/deploy.git")
	return exampleRepository{s, registry}
}

const (
	deployedImages = "pinfloat images . -o list -p /dev/null"
	// listComponent adds the line that overlay prints.
	listComponent = "pinfloat overlay clusters/prod --component clusters/pins/prod | tail -1 | sed 's/^ *//' >> clusters/prod/kustomization.yaml"
	onMain        = "git switch --force-create main origin/main\nexport GITHUB_EVENT_NAME=schedule\n"
)

func TestTheFluxPage(t *testing.T) {
	withEachHelm(t, func(s *shell, _ string) {
		r := newExampleRepository(s, "flux")
		p := openHostPage(s, "Flux", r.registry)
		line := yamlUnder(t, p.page, "Deploy")
		r.registry.Push(t, "acme/web:1.4.2")
		p.follow("Lock the builds", "clusters/prod/kustomization.yaml", line)
		r.fails(p.ciJob(), "release-not-rewritten")
		r.run("echo '" + line + "' >> clusters/prod/kustomization.yaml")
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
	})
}

func TestTheArgoCDWorkflow(t *testing.T) {
	r := newExampleRepository(newShell(t, "helm4"), "argocd")
	w := newWorkflow(r.shell, "examples/argocd/update-images.yaml")
	api, worker, shop := r.registry.Push(t, "acme/api:2.1"), r.registry.Push(t, "acme/worker:0.9"), r.registry.Push(t, "acme/web:1.4.3")
	r.run("git push -q origin main\n" + onMain + w.script)
	w.wantCalls("create")
	r.run("git diff --name-only origin/main origin/update-images", "pinfloat.lock\nremote-chart/pinfloat.lock\n")
	r.run("pinfloat images . -o list", api, worker, shop)

	// An app goes, and only its entry goes with it.
	r.run("git rm -qr services/worker && git commit -qm drop && git push -q origin main\n" + onMain + w.script)
	w.wantCalls("create edit")
	r.run("git show origin/update-images:pinfloat.lock", api, "!"+worker)
}

func TestTheFluxWorkflow(t *testing.T) {
	r := newExampleRepository(newShell(t, "helm4"), "flux")
	w := newWorkflow(r.shell, "examples/flux/update-images.yaml")
	onSchedule := onMain + w.script
	onPush := "export GITHUB_EVENT_NAME=push\n" + w.script
	r.registry.Push(t, "acme/web:1.4.2")
	r.run("pinfloat lock . && " + listComponent + " && git add . && git commit -qm pin && git push -q origin main")

	first := r.registry.Push(t, "acme/web:1.4.2")
	r.run(onSchedule)
	w.wantCalls("create")
	r.run("git diff --name-only origin/main origin/update-images", "clusters/pins/prod/flux-system.apps.yaml\npinfloat.lock\n")
	r.run("cat $RUNNER_TEMP/body.md", "HelmRelease/shop/shop")
	r.run("git push -q origin origin/update-images:main\n" + onSchedule)
	w.wantCalls("create")
	r.run(deployedImages, first)

	// Another tool bumps the chart. Flux would stop that release until the workflow has added to it.
	bumped := r.registry.Push(t, "acme/web:1.5.0")
	r.run("git switch -qc renovate/shop && sed -i s/0.1.0/0.2.0/ apps/prod/release.yaml && git commit -qam bump && git push -q origin HEAD")
	r.fails("pinfloat check . >&2", "run pinfloat overlay again")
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

func TestTheReadmesListing(t *testing.T) {
	r := newExampleRepository(newShell(t, "helm4"), "flux")
	section := strings.ReplaceAll(testkit.Section(t, root+"/README.md", "See what a repository runs"), "ghcr.io", r.registry.Host)
	r.run("sed 's|ghcr.io/acme/ingestor:0.3|" + r.registry.Host + "/acme/web:1.4.2|' ../first-policy/pinfloat.lock > pinfloat.lock")
	got, want := r.run("exec 2>&1\n"+firstBlock(t, section, "sh")), strings.Split(section, "```")[3]
	if !slices.Equal(strings.Fields(got), strings.Fields(want)) {
		t.Errorf("the README has%sand the command gives\n%s", want, got)
	}
}

func TestAPullRequestThatBumpsAChart(t *testing.T) {
	const page = "docs/pull-requests.md"
	r := newExampleRepository(newShell(t, "helm4"), "flux")
	w := newJob(r.shell, "examples/pull-request.yaml", "check")
	r.env = append(r.env, "GITHUB_REPOSITORY=acme/deploy", "NUMBER=3", "GITHUB_STEP_SUMMARY="+r.bin+"/summary")
	old, bumped := r.registry.Push(t, "acme/web:1.4.2"), r.registry.Push(t, "acme/web:1.5.0")
	const bump = "git switch -qC bump main && sed -i s/0.1.0/0.2.0/ apps/prod/release.yaml && git commit -qam bump"

	r.run("echo > pinfloat.yaml && git commit -qam 'no rule' && git push -q origin main && " + bump)
	comment := firstBlock(t, testkit.ReadFile(t, root+"/"+page), "markdown")
	r.run(commandsUnder(t, page, "Show what will change"), strings.ReplaceAll(comment, "ghcr.io", r.registry.Host))
	r.run(commandsUnder(t, page, "Fail only on what is new"))

	// Under an overlay, the bump fails until it has its pins. The comment shows the new image all the same.
	r.run("git switch -q main && git revert --no-edit HEAD && pinfloat lock . && " + listComponent + " && git add . && git commit -qm pin && " + bump)
	r.fails("{ "+w.script+"; } >&2", "run pinfloat overlay again")
	w.wantCalls("POST repos/acme/deploy/issues/3/comments")
	r.run("cat $RUNNER_TEMP/comment.md", old+"` → `"+r.registry.Host+"/acme/web:1.5.0`")
	r.run("pinfloat lock . && pinfloat overlay clusters/prod --component clusters/pins/prod && git commit -qa --amend --no-edit\n" + w.script)
	w.wantCalls("POST repos/acme/deploy/issues/3/comments PATCH repos/acme/deploy/issues/comments/7")
	r.run("cat $GITHUB_STEP_SUMMARY", "web:1.5.0@"+bumped)
}
