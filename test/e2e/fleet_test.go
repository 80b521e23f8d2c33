//go:build e2e

package e2e

import (
	"strings"
	"testing"
)

// fleet is examples/fleet as a Git repository, with a real registry in place of ghcr.io.
type fleet struct {
	*shell
	repository string
}

func newFleet(s *shell) fleet {
	host := startOpenRegistry(s.t)
	s.dir += "/examples/fleet"
	s.run("sed -i s/ghcr.io/" + host + "/ base.yaml chart/values.yaml")
	s.run(startGit)
	return fleet{s, host + "/acme/web"}
}

// push returns the reference that a pin of the new build has.
func (f fleet) push(tag, revision string) string {
	image := f.repository + ":" + tag
	f.run("tar cf ../layer.tar base.yaml && crane append -f ../layer.tar -t " + image)
	f.run("crane mutate --label org.opencontainers.image.revision=" + revision + " " + image)
	return image + "@" + strings.TrimSpace(f.run("crane digest "+image))
}

func (f fleet) wantDeployed(environment, image string) {
	f.t.Helper()
	f.run("helm template shop chart"+postRenderer("base.yaml")+" --post-renderer-args --policy="+environment+".yaml --post-renderer-args --offline", image)
}

func TestTheFleetWalkthrough(t *testing.T) {
	const page = "docs/environments.md"
	update, promote, review := commandsUnder(t, page, "Update staging"), commandsUnder(t, page, "Promote"), commandsUnder(t, page, "Review")
	withEachHelm(t, func(s *shell, _ string) {
		f := newFleet(s)
		first := f.push("1.4.2", "aaa1111")
		f.run(update + promote + "git add . && git commit -qm lock")
		f.wantDeployed("prod", first)

		patch := f.push("1.4.3", "bbb2222")
		f.push("1.5.0", "ccc3333")
		f.push("1.4.4-rc1", "ddd4444")
		f.run(update, `revision "aaa1111" -> "bbb2222"`)
		f.run("git diff && git commit -qam staging", "bbb2222", "!prod.lock")
		f.wantDeployed("staging", patch)
		f.wantDeployed("prod", first)

		// Staging has not run this one.
		f.push("1.4.4", "eee5555")
		f.run(promote)
		f.run(review, `-          image: "`+first, `+          image: "`+patch, "!+          imagePullPolicy")
		f.run("git commit -qam promote")
		f.wantDeployed("prod", patch)

		f.run("git revert --no-edit HEAD")
		f.wantDeployed("prod", first)
		f.wantDeployed("staging", patch)

		f.run(`sed -i 's/track: patch/track: "~1.4, !=1.4.4"/' base.yaml` + "\n" + update)
		f.wantDeployed("staging", patch)
	}, "crane")
}

func TestTheFleetWorkflow(t *testing.T) {
	f := newFleet(newShell(t, "crane", "helm4"))
	w := newWorkflow(f.shell, "examples/fleet/update-images.yaml")
	runFor := func(environment string) {
		f.run("git switch main\nexport ENVIRONMENT=" + environment + "\n" + w.script)
	}

	f.push("1.4.2", "aaa1111")
	runFor("staging")
	f.push("1.4.3", "bbb2222")
	runFor("staging")
	w.wantCalls("create edit")
	f.run("cat $RUNNER_TEMP/body.md", "`1.4.3`", "`bbb2222`", "`Deployment/shop`")

	f.run("git switch main && git merge origin/images/staging")
	runFor("staging")
	w.wantCalls("create edit")
	runFor("prod")
	w.wantCalls("create edit create")
	f.run("git show origin/images/prod:prod.lock | cmp - staging.lock")

	// One image that fails leaves the job red, and the others in the pull request. The sightings stay out of Git.
	f.run(`git switch main && sed -i 's/track: patch/&, minAge: 3d/' base.yaml && echo '  - {match: "*", mode: pin}' >> base.yaml
echo '        - {name: gone, image: "` + f.repository + `-gone:1"}' >> chart/templates/deployment.yaml && git commit -qam more`)
	f.push("1.4.4", "ccc3333")
	onSchedule := "export ENVIRONMENT=staging\n{ " + w.script + "; } >&2"
	f.fails(onSchedule, "image-not-found")
	w.wantCalls("create edit create")
	f.run(`sed -i 's/since: .*/since: "2020-01-01T00:00:00Z"/' staging.lock.seen`)
	f.fails(onSchedule, "image-not-found")
	w.wantCalls("create edit create edit")
	f.run("cat $RUNNER_TEMP/body.md && git ls-tree --name-only origin/images/staging", "`1.4.4`", "web-gone:1`: `image-not-found`", "!.seen")
}
