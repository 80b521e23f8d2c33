//go:build compat

package compat

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	udiff "github.com/aymanbagabas/go-udiff"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/testkit"
)

// outcome is all that a run gives.
type outcome struct {
	code           int
	stdout, stderr string
}

func (o outcome) String() string {
	return fmt.Sprintf("exit %d\nstderr:\n%sstdout:\n%s", o.code, o.stderr, o.stdout)
}

func run(t *testing.T, binary, folder, args string) outcome {
	t.Helper()
	command := exec.CommandContext(t.Context(), binary, append(strings.Fields(args), "--offline", "chart.yaml")...)
	var stdout, stderr strings.Builder
	command.Dir, command.Env = folder, []string{}
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil {
		t.Fatal(err)
	}
	return outcome{command.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// newError matches the checks that the changelog says can now fail a run.
var newError = regexp.MustCompile(`(?m)^error: .* \[(chart-digest|image-rule|label-valid|image-collision)\]$`)

// tally counts runs, and how each differed.
type tally struct {
	sync.Mutex
	counts map[string]int
}

func (c *tally) add(what string) {
	c.Lock()
	defer c.Unlock()
	c.counts[what]++
}

// compare wants the same exit code and output. Messages may be worded anew.
func (c *tally) compare(t *testing.T, folder, args string) {
	t.Helper()
	want, got := run(t, released[testkit.LastRelease], folder, args), run(t, current, folder, args)
	switch {
	case got.code == want.code && got.stdout == want.stdout:
		c.add(fmt.Sprint("exit ", want.code))
	case got.code == 1 && newError.MatchString(got.stderr):
		c.add("with a new error")
	default:
		t.Errorf("pinfloat %s:\n%.2000s", args, udiff.Unified("released", "today", want.String(), got.String()))
	}
}

// writePolicies gives the chart a lock file and mirrors for all the images that the release finds in it.
func writePolicies(t *testing.T, folder string) (names []string) {
	t.Helper()
	// These lines turn off what the changelog says has changed.
	const asBefore = "discover: []\nchecks: {image-unreached: note}\njobs: [{ttlSecondsAfterFinished: off}]\n"
	lock, mirrors := map[string]bool{}, map[string]bool{}
	for reference := range strings.FieldsSeq(run(t, released[testkit.LastRelease], folder, "images -o list").stdout) {
		ref := imageref.Parse(reference).WithDigest("")
		key := ref.Name() + ":" + ref.EffectiveTag()
		host, _ := imageref.SplitHost(ref.Repository)
		lock[fmt.Sprintf("  %s: sha256:%x\n", key, sha256.Sum256([]byte(key)))] = true
		mirrors[fmt.Sprintf("  - {from: %q, to: mirror.test/%s}\n", host, strings.ReplaceAll(host, ":", "-"))] = true
	}
	lines := func(set map[string]bool) string { return strings.Join(slices.Sorted(maps.Keys(set)), "") }
	testkit.WriteFile(t, folder, "pinfloat.lock", "apiVersion: pinfloat.dev/v1\nkind: Lock\nimages:\n"+lines(lock))
	policies := map[string]string{
		"default":   "",
		"floating":  `images: [{match: "*"}]`,
		"pinning":   `images: [{match: "*", mode: pin}]`,
		"mirroring": "mirrors:\n" + lines(mirrors),
	}
	for name, text := range policies {
		testkit.WriteFile(t, folder, name, asBefore+text)
	}
	return slices.Sorted(maps.Keys(policies))
}

// asResourceList makes an item of each document, as a pipeline of functions does.
func asResourceList(stream string) string {
	var list strings.Builder
	list.WriteString("apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n-\n")
	for line := range strings.Lines(stream) {
		if strings.HasPrefix(line, "---") {
			list.WriteString("-\n")
		} else {
			list.WriteString("  " + line)
		}
	}
	return list.String()
}

func TestTheCorpusGivesWhatTheReleaseGave(t *testing.T) {
	runs := &tally{counts: map[string]int{}}
	t.Cleanup(func() {
		t.Log(runs.counts)
		if runs.counts["exit 0"] == 0 {
			t.Error("no run passed, so no output was compared")
		}
	})
	testkit.Must(t, testkit.EachChart(func(name string, chart io.Reader) error {
		text, err := io.ReadAll(chart)
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			stream := string(text)
			testkit.WriteFile(t, folder, "chart.yaml", stream)
			for _, policy := range writePolicies(t, folder) {
				runs.compare(t, folder, "-p "+policy)
			}
			for _, args := range []string{"diff --render=false -p pinning", "images --render=false -o list -p mirroring"} {
				runs.compare(t, folder, args)
			}
			testkit.WriteFile(t, folder, "chart.yaml", asResourceList(stream))
			runs.compare(t, folder, "-q -p default")
		})
		return err
	}))
}
