package argocd

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// followThePage goes through docs/argocd.md from its policy on, since the sidecar is running already.
func followThePage(m team) {
	page, err := os.ReadFile("../../docs/argocd.md")
	must(m.t, err)
	own := strings.NewReplacer("ghcr.io", m.servers.oci.Listener.Addr().String(), "https://git.example.com/acme/deploy.git", m.run("git remote get-url origin"))
	blockUnder := func(heading string) string {
		block := regexp.MustCompile("(?s)\n## " + heading + "\n.*?```\\w+\n(.*?)```").FindSubmatch(page)
		if block == nil {
			m.t.Fatalf("the page has no block under %q", heading)
		}
		return own.Replace(string(block[1]))
	}
	m.run("mkdir -p charts && cp -r examples/stale-digest/chart charts/ingest")
	for file, heading := range map[string]string{"charts/ingest/pinfloat.yaml": "Write a policy", "apps/ingest.yaml": "Name the plugin"} {
		must(m.t, os.WriteFile(filepath.Join(m.dir, file), []byte(blockUnder(heading)), 0o644))
	}
	_, ciJob, _ := strings.Cut(blockUnder("Check it in CI"), "run: ")
	var digests []string
	for range 2 {
		digests = append(digests, m.servers.pushImage("0.3"))
		m.run(blockUnder("Lock the builds") + blockUnder("Deploy"))
		m.sync("ingest")
		m.wantRollouts("ingest", digests...)
		m.run(ciJob)
	}
	m.await("pinfloat diff apps/ingest.yaml", digests[1])
}
