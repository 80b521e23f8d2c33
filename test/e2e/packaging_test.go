//go:build e2e

package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

func actionSteps[Step any](t *testing.T) []Step {
	t.Helper()
	var action struct{ Runs struct{ Steps []Step } }
	testkit.Must(t, yaml.Unmarshal([]byte(testkit.ReadFile(t, root+"/action.yml")), &action))
	return action.Runs.Steps
}

// actionlint reads no action's steps, so they are put into a workflow.
func TestTheActionsStepsLint(t *testing.T) {
	steps, err := json.Marshal(actionSteps[json.RawMessage](t))
	testkit.Must(t, err)
	s := newShell(t, "actionlint")
	s.write("workflow.yaml", `{on: {workflow_call: {inputs: {cache: {type: string}}}}, jobs: {a: {runs-on: ubuntu-latest, steps: `+string(steps)+"}}}")
	s.run("actionlint workflow.yaml")
}

func TestTheActionBuildsItsRefOnce(t *testing.T) {
	s := inClone(t)
	s.env = append(s.env, "GITHUB_ACTION_PATH="+s.dir, "RUNNER_TEMP="+t.TempDir(), "GITHUB_OUTPUT="+s.bin+"/output", "GITHUB_PATH="+s.bin+"/path")
	var scripts []string
	for _, step := range actionSteps[step](t) {
		if step.Run != "" {
			script := step.Run
			for name, value := range step.Env {
				script = "export " + name + `="` + value + "\"\n" + script
			}
			scripts = append(scripts, strings.NewReplacer("${{ inputs.cache }}", "$cache", "${{ github.action_ref }}", "$ref",
				"${{ steps.source.outputs.version }}", `$(sed -n s/^version=//p $GITHUB_OUTPUT)`).Replace(script))
		}
	}
	// The first script gives the key under which the second one's build is kept.
	outputs := func(ref string) string {
		return s.run("cache=private ref='" + ref + "' && cd / && : > $GITHUB_OUTPUT\n" + scripts[0] + "cat $GITHUB_OUTPUT")
	}
	first := outputs("fix/a b")
	s.run(scripts[1])
	s.run(`PATH=$(cat $GITHUB_PATH) pinfloat version`, "pinfloat fix-a-b\n")
	if s.run("echo more >> README.md"); outputs("fix/a b") != first {
		t.Error("a change to the README builds it again")
	}
	if s.run("echo // more >> cmd/pinfloat/main.go"); outputs("fix/a b") == first {
		t.Error("a branch that has moved keeps its old build")
	}
	s.fails("cache=yes ref=main\n{ "+scripts[0]+"} >&2", "must be true, false or private")
}

func TestThePreCommitHook(t *testing.T) {
	clone := inClone(t)
	r := newExampleRepository(withoutPinfloat(t, "pre-commit", "helm4").withGo(), "flux")
	config := yamlUnder(t, "docs/pull-requests.md", "Before each commit")
	r.write(".pre-commit-config.yaml", strings.NewReplacer(
		"https://github.com/pinfloat/pinfloat", clone.dir, "COMMIT", strings.TrimSpace(clone.run("git rev-parse HEAD"))).Replace(config))
	r.run("pre-commit install && git add .")
	r.fails("git commit -m hook", "release-not-rewritten")
	r.run("sed -i 's/{id: pinfloat}/{id: pinfloat, args: [--base, HEAD]}/' .pre-commit-config.yaml && git commit -am hook")
	r.fails(`echo '  values: {image: ":cpu-latest"}' >> apps/prod/release.yaml && git commit -am values`, "image-valid")
}
