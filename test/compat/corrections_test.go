//go:build compat

package compat

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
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
	setUp := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("PATH", filepath.Dir(binary)+string(os.PathListSeparator)+env.Getenv("PATH"))
		return setUp(env)
	}
	return params
}

func TestEachCorrectionPassesToday(t *testing.T) {
	for _, release := range testkit.Releases {
		t.Run(release, func(t *testing.T) { testscript.Run(t, scriptsFor(t, release, current)) })
	}
}

func TestEachCorrectionFailsOnItsRelease(t *testing.T) {
	for release, binary := range released {
		t.Run(release, func(t *testing.T) { testscript.RunT(mustFail{T: t}, scriptsFor(t, release, binary)) })
	}
}

func TestTheUpgradingPageNamesEachCorrection(t *testing.T) {
	scripts, err := filepath.Glob(root + "/testdata/corrections/*/*.txtar")
	testkit.Must(t, err)
	var tested, documented []string
	for _, script := range scripts {
		tested = append(tested, strings.TrimSuffix(filepath.Base(script), ".txtar"))
	}
	page := testkit.ReadFile(t, root+"/docs/upgrading.md")
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z-]+)` \\|").FindAllStringSubmatch(page, -1) {
		documented = append(documented, row[1])
	}
	slices.Sort(tested)
	slices.Sort(documented)
	if !slices.Equal(tested, documented) {
		t.Errorf("the scripts are\n%v\nand the page has\n%v", tested, documented)
	}
}
