//go:build e2e

package e2e

import (
	"regexp"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

// startGit commits the working folder, and gives it an empty remote.
const startGit = `git config --global user.name test && git config --global user.email test@example.invalid
git init -q --bare -b main ../origin && git init -q -b main && git remote add origin ../origin
git add . && git commit -qm start`

// The stand-in for gh knows of a pull request once one has been created.
const fakeGH = `#!/bin/sh
echo "$@" >> "$RUNNER_TEMP/gh.log"
if [ "$2" = list ]; then grep -e "create --head $4" "$RUNNER_TEMP/gh.log" || true; fi
`

// workflow is an example for GitHub Actions. script has its last two steps, which follow the installing.
type workflow struct {
	*shell
	script string
}

func newWorkflow(s *shell, file string) workflow {
	var parsed struct {
		Jobs map[string]struct{ Steps []struct{ Run string } }
	}
	testkit.Must(s.t, yaml.Unmarshal([]byte(testkit.ReadFile(s.t, root+"/"+file)), &parsed))
	steps := parsed.Jobs["update"].Steps
	testkit.WriteFile(s.t, s.bin, "gh", fakeGH)
	s.run("chmod +x " + s.bin + "/gh")
	s.env = append(s.env, "RUNNER_TEMP="+s.t.TempDir())
	return workflow{s, steps[len(steps)-2].Run + steps[len(steps)-1].Run}
}

func (w workflow) wantCalls(want string) {
	w.t.Helper()
	calls := regexp.MustCompile(`create|edit`).FindAllString(w.run("cat $RUNNER_TEMP/gh.log"), -1)
	if got := strings.Join(calls, " "); got != want {
		w.t.Fatalf("gh was told to %q, want %q", got, want)
	}
}
