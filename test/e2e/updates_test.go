//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

const updatesPage = "docs/updates.md"

// guardedFleet has staging under the page's minAge, and follows the page's commands.
type guardedFleet struct {
	fleet
	update, promote string
}

func newGuardedFleet(t *testing.T) guardedFleet {
	f := guardedFleet{newFleet(newShell(t, "crane", "helm3")), commandsUnder(t, updatesPage, "Deny a build"), commandsUnder(t, "docs/environments.md", "Promote")}
	f.write("base.yaml", f.policyUnder("Wait before taking a build"))
	return f
}

func (f guardedFleet) own(text string) string {
	return strings.ReplaceAll(text, "ghcr.io/acme/web", f.repository)
}

func (f guardedFleet) policyUnder(heading string) string {
	return f.own(yamlUnder(f.t, updatesPage, heading))
}

func (f guardedFleet) addToPolicy(text string) {
	f.write("base.yaml", testkit.ReadFile(f.t, f.dir+"/base.yaml")+text+"\n")
}

func (f guardedFleet) letDaysPass() {
	f.run(`sed -i 's/since: .*/since: "2020-01-01T00:00:00Z"/' staging.lock.seen`)
}

func digestIn(image string) string { return image[strings.IndexByte(image, '@')+1:] }

func TestAMaliciousRepush(t *testing.T) {
	f := newGuardedFleet(t)
	good := f.push("1.4.2", "aaa1111")
	f.run(f.update)

	// The attacker overwrites the release, and adds a new one.
	evil := f.push("1.4.2", "666")
	f.push("1.4.3", "666")
	body := f.run(strings.TrimSpace(f.update)+" -o markdown", "Waiting for", "1.4.3")
	if !strings.HasPrefix(body, "## Pushed again") || !strings.Contains(body, digestIn(evil)) {
		t.Errorf("the pull request does not start with the re-push:\n%s", body)
	}
	f.wantDeployed("staging", good)

	// The vendor moves one tag back, and the other to a clean build. Neither bad digest ripens.
	f.run("crane tag " + f.repository + "@" + digestIn(good) + " 1.4.2")
	clean := f.push("1.4.3", "bbb2222")
	f.letDaysPass()
	f.run(f.update, "its clock has started over", "!"+digestIn(evil))
	f.wantDeployed("staging", good)
	f.letDaysPass()
	f.run(f.update)
	f.wantDeployed("staging", clean)

	// A re-push that stays is an error, however old it is, until its digest is denied.
	f.addToPolicy(f.policyUnder("A tag that is pushed again"))
	evil = f.push("1.4.3", "667")
	for range 2 {
		f.fails(strings.TrimSpace(f.update)+" --keep-going >&2", "[tag-repushed]")
		f.letDaysPass()
	}
	f.addToPolicy("deny: [{digest: '" + digestIn(evil) + "', reason: a stranger pushed it}]")
	f.run(strings.TrimSpace(f.update)+" 2>&1", "a stranger pushed it", "is unchanged")
	f.wantDeployed("staging", clean)
}

func TestABadRelease(t *testing.T) {
	f := newGuardedFleet(t)
	good := f.push("1.4.2", "aaa1111")
	f.run(f.update + f.promote)
	bad := f.push("1.4.3", "bbb2222")
	f.run(f.update)
	f.letDaysPass()
	f.run(f.update)
	f.wantDeployed("staging", bad)

	// Once it is denied, it is neither rendered nor promoted, and status names the pod that still runs it.
	f.addToPolicy(f.policyUnder("Deny a build"))
	f.fails("helm template shop chart | pinfloat -p base.yaml -p staging.yaml", "it corrupts carts", "[image-denied]")
	f.fails(f.promote, "[image-denied]")
	f.write("pods.yaml", `{apiVersion: v1, kind: Pod, metadata: {name: shop-x7k2p}, spec: {containers: [{name: web, image: "`+bad+`"}]}}`)
	f.fails("pinfloat status -p base.yaml -p staging.yaml pods.yaml >&2", "Pod/shop-x7k2p", "it corrupts carts")

	f.run(f.update + f.promote)
	f.wantDeployed("staging", good)
	f.wantDeployed("prod", good)

	fix := f.push("1.4.4", "ccc3333")
	f.run(f.update, "waiting")
	f.run(f.own(commandsUnder(t, updatesPage, "Wait before taking a build")) + f.promote)
	f.wantDeployed("prod", fix)
}
