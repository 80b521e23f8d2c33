//go:build e2e

package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

func firstBlock(t *testing.T, page, language string) string {
	t.Helper()
	return testkit.Blocks(t, page, language)[0]
}

// commandsUnder returns the first shell block below a heading of a page.
func commandsUnder(t *testing.T, page, heading string) string {
	t.Helper()
	return firstBlock(t, testkit.Section(t, root+"/"+page, heading), "sh")
}

func yamlUnder(t *testing.T, page, heading string) string {
	t.Helper()
	return firstBlock(t, testkit.Section(t, root+"/"+page, heading), "yaml")
}

func followTheReadme(c cluster) {
	c.write("pinfloat.yaml", firstBlock(c.t, testkit.ReadFile(c.t, root+"/README.md"), "yaml"))
	c.run("cp -r examples/stale-digest/chart examples/first-policy/pinfloat.lock . && cp examples/first-policy/rendered.yaml chart/templates")
	c.run(commandsUnder(c.t, "README.md", "Deploy"))
	c.wantWebToHave("ghcr.io/acme/ingestor:0.3@sha256:6754af9632a2745e85c293e5aac0863370d9bd3330b9938c00cadfd215227d77")
	c.wantField("job/report-weekly", ".spec.ttlSecondsAfterFinished", "604800")
}

// hostPage is a reader of one host's page, whose images are in the test's registry.
type hostPage struct {
	*shell
	page     string
	registry *testkit.Registry
}

// openHostPage writes the page's policy.
func openHostPage(s *shell, host string, registry *testkit.Registry) hostPage {
	s.t.Helper()
	p := hostPage{s, "docs/" + strings.ToLower(host) + ".md", registry}
	s.write("pinfloat.yaml", strings.ReplaceAll(yamlUnder(s.t, p.page, "Write a policy"), "ghcr.io", registry.Host))
	return p
}

func (p hostPage) follow(heading string, wanted ...string) {
	p.t.Helper()
	p.run(commandsUnder(p.t, p.page, heading), wanted...)
}

// ciJob returns the page's commands for CI, or else the last step of its workflow.
func (p hostPage) ciJob() string {
	p.t.Helper()
	section := testkit.Section(p.t, root+"/"+p.page, "Check it in CI")
	if strings.Contains(section, "```sh") {
		return "{\n" + firstBlock(p.t, section, "sh") + "} >&2"
	}
	steps := stepsOf(p.t, firstBlock(p.t, section, "yaml"), "check")
	return "{\n" + steps[len(steps)-1].Run + "\n} >&2"
}

// deployTwoBuilds goes through the page for each of two builds of an image. Its CI job must then refuse a mistyped tag in file.
func (p hostPage) deployTwoBuilds(image, file string, wantDeployed func(pinned string)) {
	p.t.Helper()
	for range 2 {
		digest := p.registry.Push(p.t, image)
		p.follow("Lock the builds")
		p.follow("Deploy")
		wantDeployed(p.registry.Host + "/" + image + "@" + digest)
		p.run(p.ciJob())
	}
	_, tag, _ := strings.Cut(image, ":")
	p.run("sed -i.right 's/" + regexp.QuoteMeta(tag) + "/&-typo/' " + file)
	p.fails(p.ciJob(), "lock-missing")
	p.run("mv " + file + ".right " + file)
}

// withOwnChart gives the cluster's folder the chart whose values pin an old digest.
func (c cluster) withOwnChart() *testkit.Registry {
	registry := testkit.NewRegistry(c.t, false, nil)
	c.run("cp -r examples/stale-digest/chart . && sed -i s/ghcr.io/" + registry.Host + "/ chart/values.yaml")
	return registry
}

func (c cluster) wantWebToHave(image string) { c.wantField("deployment/web", firstImage, image) }

// followTheHelmPage goes on to the commands that other pages give for the same chart.
func followTheHelmPage(c cluster) {
	p := openHostPage(c.shell, "Helm", c.withOwnChart())
	p.deployTwoBuilds("acme/ingestor:0.3", "chart/values.yaml", c.wantWebToHave)
	c.run(commandsUnder(c.t, "docs/digests.md", "The lock file") + commandsUnder(c.t, "docs/digests.md", "verify"))
	c.write("platform.yaml", strings.ReplaceAll(yamlUnder(c.t, "docs/enforcing.md", "An enforced file"), "ghcr.io", p.registry.Host))
	c.run("rm pinfloat.yaml pinfloat.lock\n" + commandsUnder(c.t, "docs/enforcing.md", "An enforced file"))
}

func followTheHelmfilePage(c cluster) {
	c.add("helmfile")
	p := openHostPage(c.shell, "helmfile", c.withOwnChart())
	c.write("helmfile.yaml", yamlUnder(c.t, p.page, "Name the post-renderer"))
	p.deployTwoBuilds("acme/ingestor:0.3", "chart/values.yaml", c.wantWebToHave)
}

func followTheKustomizePage(s *shell) {
	s.add("kustomize")
	registry := testkit.NewRegistry(s.t, false, nil)
	s.write("overlays/prod/kustomization.yaml", "namespace: kustomize\nresources: [deployment.yaml]\n")
	s.run("kubectl create namespace kustomize && sed s/ghcr.io/" + registry.Host + "/ examples/kustomize/base/deployment.yaml > overlays/prod/deployment.yaml")
	const deployed = "kubectl get -n kustomize deployment/web -o yaml"
	p := openHostPage(s, "kustomize", registry)
	p.deployTwoBuilds("acme/web:1.4", "overlays/prod/deployment.yaml", func(pinned string) { s.run(deployed, pinned) })

	digest := registry.Push(s.t, "acme/web:1.4")
	p.follow("Lock the builds")
	p.follow("As an overlay")
	s.run(deployed, digest)

	s.write("overlays/prod/policy.yaml", strings.ReplaceAll(yamlUnder(s.t, p.page, "As a function"), "ghcr.io", registry.Host))
	s.run("echo 'transformers: [policy.yaml]' >> overlays/prod/kustomization.yaml")
	p.follow("As a function", "acme/web:1.5")
}

func TestTheHostPagesWorkflows(t *testing.T) {
	s := newShell(t, "actionlint")
	for _, host := range []string{"helm", "argocd", "flux"} {
		s.write(host+".yaml", yamlUnder(t, "docs/"+host+".md", "Check it in CI"))
		s.run("actionlint " + host + ".yaml")
	}
}
