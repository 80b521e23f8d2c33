//go:build e2e

package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

// startGit commits the working folder, and gives it an empty remote.
const startGit = `git config --global user.name test && git config --global user.email test@example.invalid
git init -q --bare -b main ../origin && git init -q -b main && git remote add origin ../origin
git add . && git commit -qm start`

// The stand-in for gh knows of a pull request or a comment once one has been created.
const fakeGH = `#!/bin/sh
echo "$@" >> "$RUNNER_TEMP/gh.log"
if [ "$2" = list ]; then grep -e "create --head $4" "$RUNNER_TEMP/gh.log" || true; fi
if [ "$2" = --paginate ] && grep -q -e "--method POST" "$RUNNER_TEMP/gh.log"; then echo 7; fi
`

// workflow is an example for GitHub Actions. script runs its own steps, but for the login.
type workflow struct {
	*shell
	script string
}

type step struct {
	Name, Run, If string
	Env           map[string]string
}

func stepsOf(t *testing.T, text, job string) []step {
	t.Helper()
	var parsed struct {
		Jobs map[string]struct{ Steps []step }
	}
	testkit.Must(t, yaml.Unmarshal([]byte(text), &parsed))
	return parsed.Jobs[job].Steps
}

func newWorkflow(s *shell, file string) workflow { return newJob(s, file, "update") }

func newJob(s *shell, file, job string) workflow {
	steps := stepsOf(s.t, testkit.ReadFile(s.t, root+"/"+file), job)
	testkit.WriteFile(s.t, s.bin, "gh", fakeGH)
	s.run("chmod +x " + s.bin + "/gh")
	s.env = append(s.env, "RUNNER_TEMP="+s.t.TempDir())
	script := "status=0\n"
	for i, step := range steps {
		if step.Run == "" || step.Name == "Log in" {
			continue
		}
		// As on GitHub, a step runs after a failed one only if it says so, and the job still fails.
		condition := `[ $status = 0 ]`
		if strings.Contains(step.If, "!cancelled()") {
			condition = "true"
		}
		path := testkit.WriteFile(s.t, s.bin, fmt.Sprint("step-", i), step.Run)
		script += fmt.Sprintf("if %s; then bash -euo pipefail %s || status=$?; fi\n", condition, path)
	}
	return workflow{s, script + "exit $status"}
}

func (w workflow) wantCalls(want string) {
	w.t.Helper()
	calls := regexp.MustCompile(`create|edit|POST \S+|PATCH \S+`).FindAllString(w.run("cat $RUNNER_TEMP/gh.log"), -1)
	if got := strings.Join(calls, " "); got != want {
		w.t.Fatalf("gh was told to %q, want %q", got, want)
	}
}
