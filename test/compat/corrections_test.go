//go:build compat

package compat

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

// mustFail runs scripts, and fails the test for each one that passes.
type mustFail struct {
	*testing.T
	failed *bool
}

func (m mustFail) Run(name string, script func(testscript.T)) {
	m.T.Run(name, func(t *testing.T) {
		failed := false
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			script(mustFail{t, &failed})
		}()
		<-ended
		if !failed {
			t.Error("the release passes this script, so it shows no correction")
		}
	})
}

func (m mustFail) FailNow() {
	*m.failed = true
	runtime.Goexit()
}

func (mustFail) Parallel()     {}
func (mustFail) Log(...any)    {}
func (mustFail) Verbose() bool { return false }

// scriptsFor runs the corrections of a release with a binary.
func scriptsFor(t *testing.T, release, binary string) testscript.Params {
	t.Helper()
	params := testkit.Scripts(t, root, "corrections/"+release)
	cosign, err := testkit.Tool(t.Context(), root, "cosign3")
	testkit.Must(t, err)
	setUp := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("PATH", filepath.Dir(binary)+string(os.PathListSeparator)+env.Getenv("PATH"))
		env.Setenv("COSIGN_BIN", cosign)
		return setUp(env)
	}
	return params
}

func TestEachCorrectionPassesToday(t *testing.T) {
	for _, release := range testkit.CorrectedReleases {
		t.Run(release, func(t *testing.T) { testscript.Run(t, scriptsFor(t, release, current)) })
	}
}

func TestEachCorrectionFailsOnItsRelease(t *testing.T) {
	for _, release := range testkit.CorrectedReleases {
		t.Run(release, func(t *testing.T) { testscript.RunT(mustFail{T: t}, scriptsFor(t, release, released[release])) })
	}
}

func TestEachRowOfTheUpgradingPageHasItsScript(t *testing.T) {
	row := regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\|.*\\| (.*) \\|$")
	for _, release := range testkit.CorrectedReleases {
		rows := row.FindAllStringSubmatch(testkit.Section(t, root+"/docs/upgrading.md", "From commit `"+release+"`"), -1)
		if rows == nil {
			t.Errorf("%s has no rows", release)
		}
		for _, cells := range rows {
			if _, err := os.Stat(filepath.Join(root, "testdata/corrections", release, cells[1]+".txtar")); err != nil || cells[2] == "Nothing." {
				t.Errorf("the row %s needs a script, and something to do: %v", cells[1], err)
			}
		}
	}
}
