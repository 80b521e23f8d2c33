package argocd

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// team is a checkout of a repository that a whole Argo CD deploys.
type team struct {
	shell
	servers *chartServers
}

// newTeam commits the examples and testdata/sync.txtar, with the test's servers in place of the made-up ones.
func newTeam(s shell, servers *chartServers) team {
	remote := "file://" + s.dir + "/origin"
	s.dir += "/checkout"
	must(s.t, os.CopyFS(filepath.Join(s.dir, "examples"), os.DirFS("../../examples")))
	archive, err := txtar.ParseFile("testdata/sync.txtar")
	must(s.t, err)
	files, err := txtar.FS(archive)
	must(s.t, err)
	must(s.t, os.CopyFS(s.dir, files))
	s.run(fmt.Sprintf(`find . -type f | xargs sed -i 's|ghcr.io|%s|; s|https://charts.example.com|%s|; s|https://git.example.com/acme/deploy.git|%[3]s|'
		git config --global user.name test && git config --global user.email test@example.invalid
		git init -q --bare -b main ../origin && git init -q -b main && git remote add origin %[3]s`,
		servers.oci.Listener.Addr(), servers.http.URL, remote))
	s.run("cd " + servers.folder + " && helm package " + s.dir + "/examples/fleet/chart && helm repo index .")
	return team{s, servers}
}

func (m team) in(t *testing.T) team {
	m.t = t
	return m
}

// commit returns the names of the files that it changes.
func (m team) commit() string {
	m.t.Helper()
	return m.run("git add -A && git commit -qm change && git push -q origin main && git show --name-only --format=")
}

// create deploys the app in a file to a namespace, and syncs it at each commit.
func (m team) create(file, name, namespace string) {
	m.t.Helper()
	m.run(fmt.Sprintf(`kubectl create namespace %s && kubectl apply -f %s
		kubectl -n argocd patch application/%s --type=merge -p '{"spec": {"syncPolicy": {"automated": {"prune": true}, "retry": {"limit": 0}}}}'`,
		namespace, file, name))
}

// refresh waits until the app's status, which is its sync state, revision and conditions, holds wanted.
func (m team) refresh(name, wanted string) {
	m.t.Helper()
	m.run("kubectl -n argocd annotate --overwrite application/" + name + " argocd.argoproj.io/refresh=normal")
	m.await("kubectl -n argocd get application/"+name+
		" -o 'jsonpath={.status.sync.status} {.status.sync.revision} {.status.conditions} {.status.operationState.message}'", wanted)
}

func (m team) sync(name string) {
	m.t.Helper()
	m.refresh(name, "Synced "+m.run("git rev-parse HEAD"))
}

// wantRollouts wants the namespace's one Deployment to run the last digest, and to have had a ReplicaSet for each.
func (m team) wantRollouts(namespace string, digests ...string) {
	m.t.Helper()
	const image = " -o 'jsonpath={.items[*].spec.template.spec.containers[0].image}'"
	last := digests[len(digests)-1]
	m.await("kubectl -n "+namespace+" get replicasets"+image, "@"+last)
	if got := m.run("kubectl -n " + namespace + " get deployments" + image); !strings.HasSuffix(got, "@"+last) {
		m.t.Fatalf("the Deployment has %s, want %s", got, last)
	}
	if sets := m.run("kubectl -n " + namespace + " get replicasets" + image); len(strings.Fields(sets)) != len(digests) {
		m.t.Fatalf("the ReplicaSets have %s, want %v", sets, digests)
	}
}

// route is one way for the policy to reach the cluster.
type route struct {
	file, app, namespace, tag string
	// lock is what a team runs for a new build, and changes what that changes.
	lock, changes string
	// spoil makes a commit that must not deploy, and failure is what the app then shows.
	spoil, failure string
}

func (r route) lockCommitRolls(m team) {
	first := m.servers.pushImage(r.tag)
	m.run(r.lock)
	m.commit()
	m.create(r.file, r.app, r.namespace)
	m.sync(r.app)
	m.wantRollouts(r.namespace, first)

	second := m.servers.pushImage(r.tag)
	m.run(r.lock)
	if changed := strings.Join(strings.Fields(m.commit()), " "); changed != r.changes {
		m.t.Fatalf("the commit changes %s, want %s", changed, r.changes)
	}
	m.sync(r.app)
	m.wantRollouts(r.namespace, first, second)

	state := "kubectl -n " + r.namespace + " get deployments -o 'jsonpath={.items[*].metadata.uid} {.items[*].spec}'"
	before := m.run(state)
	m.run(r.spoil)
	m.commit()
	m.refresh(r.app, r.failure)
	if after := m.run(state); after != before {
		m.t.Fatalf("a failing check changed the Deployment from\n%s\nto\n%s", before, after)
	}
	m.run("git revert --no-edit HEAD")
}

func TestAWholeArgoCD(t *testing.T) {
	if !inOwnNetwork(t) {
		return
	}
	servers := serveCharts(t)
	m := newTeam(startArgoCD(t), servers)
	const remoteChart, overlay = "examples/argocd/apps/shop.yaml", "examples/kustomize/application.yaml"
	m.run("sed -i 's|path: |&examples/argocd/|' " + remoteChart)
	for name, r := range map[string]route{
		"a chart in Git": {
			file: "apps/git.yaml", app: "git", namespace: "git", tag: "git",
			lock: "pinfloat lock --update apps/git.yaml", changes: "teams/policies/pinfloat.lock",
			spoil: "echo 'image: :cpu-latest' > teams/web/values.yaml", failure: "[image-valid]",
		},
		"a remote chart": {
			file: remoteChart, app: "shop", namespace: "shop", tag: "1.4.3",
			lock: "pinfloat lock --update " + remoteChart, changes: "examples/argocd/remote-chart/pinfloat.lock",
			spoil: "sed -i s/web:1.4.3/web:1.4.4/ examples/argocd/remote-chart/values.yaml", failure: "[lock-missing]",
		},
		"an overlay": {
			file: overlay, app: "web", namespace: "prod", tag: "1.4",
			lock: `kustomize build examples/kustomize/prod | pinfloat lock --update -p pin/pinfloat.yaml
				pinfloat overlay examples/kustomize/prod --out examples/kustomize/overlay -p pin/pinfloat.yaml`,
			changes: "examples/kustomize/overlay/kustomization.yaml pin/pinfloat.lock",
			spoil:   "sed -i s/web:1.4/web:1.5/ examples/kustomize/base/deployment.yaml", failure: "run pinfloat overlay again",
		},
	} {
		t.Run(name, func(t *testing.T) { r.lockCommitRolls(m.in(t)) })
	}
	t.Run("the manual's page", func(t *testing.T) { followThePage(m.in(t)) })
	t.Run("an unwatched lock file", func(t *testing.T) { unwatchedLockFileIsReported(m.in(t)) })
	t.Run("a changed Job", func(t *testing.T) { changedJobFailsAfterTheRollout(m.in(t)) })
}

// The repo-server runs with --plugin-use-manifest-generate-paths, so the plugin gets only the folder teams, or less.
func unwatchedLockFileIsReported(m team) {
	const file = "apps/unwatched.yaml"
	first := m.servers.pushImage("unwatched")
	m.run("pinfloat lock " + file)
	m.commit()
	m.create(file, "unwatched", "unwatched")
	m.sync("unwatched")
	m.servers.pushImage("unwatched")
	m.run("pinfloat lock --update " + file)
	m.commit()
	m.sync("unwatched")
	m.wantRollouts("unwatched", first)
	if out, err := m.try("pinfloat check " + file); err == nil || !strings.Contains(out, "annotation: ;/teams/policies/pinfloat.lock [generate-paths]") {
		m.t.Fatalf("Argo CD keeps the old digest, and check gives %v: %s", err, out)
	}
	m.run("pinfloat check apps/git.yaml")

	m.run(`kubectl -n argocd annotate --overwrite application/unwatched argocd.argoproj.io/manifest-generate-paths=. && touch teams/web/new`)
	m.commit()
	m.refresh("unwatched", "/teams/policies/pinfloat.yaml is outside the repository's folder /teams/web; Argo CD sends only that much")
}

func changedJobFailsAfterTheRollout(m team) {
	const lock = "pinfloat lock --update apps/job.yaml"
	first := m.servers.pushImage("job")
	m.run(lock)
	m.commit()
	m.create("apps/job.yaml", "job", "job")
	m.sync("job")
	second := m.servers.pushImage("job")
	m.run(lock)
	m.commit()
	m.refresh("job", "field is immutable")
	m.wantRollouts("job", first, second)

	m.run("echo 'jobs: [{onChange: rename}]' >> job/pinfloat.yaml")
	m.commit()
	m.sync("job")
	m.await("kubectl -n job get jobs -o 'jsonpath=<{.items[*].metadata.name}' | grep -E '^<migrate-[0-9a-f]{8}$'", "")
}
