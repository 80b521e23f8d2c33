package rendercache

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

// runs counts the builds of several runs that share a folder.
type runs struct {
	folder string
	builds atomic.Int32
}

func newRuns(t *testing.T) *runs { return &runs{folder: filepath.Join(t.TempDir(), "renders")} }

// want makes a run of its own, which must bring the count of builds to this many.
func (r *runs) want(t *testing.T, input string, builds int32) {
	t.Helper()
	got, err := Get(Open(r.folder), KeyOf(input), func() (string, error) {
		r.builds.Add(1)
		return "built from " + input, nil
	})
	if err != nil || got != "built from "+input || r.builds.Load() != builds {
		t.Fatalf("got %q and %v after %d builds, want %d", got, err, r.builds.Load(), builds)
	}
}

func (r *runs) entries(t *testing.T) []string {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(r.folder, strings.Repeat("?", 64)))
	testkit.Must(t, err)
	return paths
}

func TestADamagedEntryIsBuiltAgain(t *testing.T) {
	for name, damage := range map[string]func(own, other string) string{
		"empty":     func(_, _ string) string { return "" },
		"cut":       func(own, _ string) string { return own[:len(own)-1] },
		"edited":    func(own, _ string) string { return strings.Replace(own, "from a", "from x", 1) },
		"another's": func(_, other string) string { return other },
	} {
		t.Run(name, func(t *testing.T) {
			r, other := newRuns(t), newRuns(t)
			r.want(t, "a", 1)
			r.want(t, "a", 1)
			other.want(t, "b", 1)
			path := r.entries(t)[0]
			damaged := damage(testkit.ReadFile(t, path), testkit.ReadFile(t, other.entries(t)[0]))
			testkit.Must(t, os.WriteFile(path, []byte(damaged), 0o600))
			r.want(t, "a", 2)
			r.want(t, "a", 2)
		})
	}
}

func TestAnotherBuildOfPinfloatSharesNoEntry(t *testing.T) {
	r := newRuns(t)
	r.want(t, "a", 1)
	other := Open(r.folder)
	other.program = func() ([]byte, error) { return Checksum(testkit.WriteFile(t, t.TempDir(), "pinfloat", "newer")) }
	if got, _ := Get(other, KeyOf("a"), func() (string, error) { return "its own", nil }); got != "its own" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyItsOwnerCanReadIt(t *testing.T) {
	r := newRuns(t)
	testkit.Must(t, os.Mkdir(r.folder, 0o755))
	r.want(t, "a", 1)
	for _, path := range append(r.entries(t), r.folder) {
		info, err := os.Stat(path)
		if testkit.Must(t, err); info.Mode()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has the mode %s", path, info.Mode())
		}
	}
}

func TestAFolderThatCannotBeMadeFailsNoRun(t *testing.T) {
	r := &runs{folder: filepath.Join(testkit.WriteFile(t, t.TempDir(), "file", ""), "renders")}
	r.want(t, "a", 1)
	r.want(t, "a", 2)
	Open(r.folder).Trim()
}

func TestNeitherAFailureNorADiscardedResultIsKept(t *testing.T) {
	r, failure := newRuns(t), errors.New("failed")
	if _, err := Get(Open(r.folder), KeyOf("a"), func() (string, error) { return "half", failure }); !errors.Is(err, failure) {
		t.Errorf("got %v", err)
	}
	_, err := GetTraced(Open(r.folder), KeyOf("a"), nil, func(trace *Trace) (string, error) {
		trace.Discard()
		return "untraced", nil
	})
	testkit.Must(t, err)
	r.want(t, "a", 1)
}

func TestEachSetOfAnswersKeepsItsEntry(t *testing.T) {
	r := newRuns(t)
	get := func(files map[string]string) string {
		ask := func(name string) []byte { return []byte(files[name]) }
		got, err := GetTraced(Open(r.folder), KeyOf("folder"), ask, func(trace *Trace) (text string, _ error) {
			r.builds.Add(1)
			trace.Add("list", ask("list"))
			for name := range strings.FieldsSeq(files["list"]) {
				trace.Add(name, ask(name))
				text += files[name]
			}
			return text, nil
		})
		testkit.Must(t, err)
		return got
	}
	for range 2 {
		for _, c := range [][4]string{{"a b", "1", "2", "12"}, {"a b", "1", "3", "13"}, {"a b", "4", "3", "43"}, {"a b", "4", "2", "42"}, {"b", "1", "2", "2"}, {"b", "9", "2", "2"}} {
			if got := get(map[string]string{"list": c[0], "a": c[1], "b": c[2]}); got != c[3] {
				t.Errorf("%q: got %q", c, got)
			}
		}
	}
	if got := r.builds.Load(); got != 5 {
		t.Errorf("there were %d builds, want 5", got)
	}
}

func TestRunsAtOnce(t *testing.T) {
	r := newRuns(t)
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			cache := Open(r.folder)
			for i := range 200 {
				want := strings.Repeat(fmt.Sprint(i%20), 10_000)
				if got, err := Get(cache, KeyOf(i%20), func() (string, error) { return want, nil }); got != want || err != nil {
					t.Errorf("entry %d has %d bytes: %v", i, len(got), err)
				}
			}
			cache.Trim()
		})
	}
	all.Wait()
	if files, _ := os.ReadDir(r.folder); len(files) != len(r.entries(t))+1 || len(files) != 21 {
		t.Errorf("the folder has %d files, want 20 entries and the mark", len(files))
	}
}

func TestTrimGoesByLastUseAndThenBySize(t *testing.T) {
	r := newRuns(t)
	age := func(by time.Duration, paths ...string) {
		for _, path := range paths {
			testkit.Must(t, os.Chtimes(path, time.Time{}, time.Now().Add(-by)))
		}
	}
	r.want(t, "used", 1)
	r.want(t, "idle", 2)
	age(maxAge+tick, r.entries(t)...)
	r.want(t, "used", 2)
	Open(r.folder).Trim()
	r.want(t, "used", 2)
	r.want(t, "idle", 3)

	large := testkit.WriteFile(t, r.folder, "large", "")
	testkit.Must(t, os.Truncate(large, maxBytes))
	age(2*tick, large, filepath.Join(r.folder, trimMark))
	Open(r.folder).Trim()
	if _, err := os.Stat(large); err == nil || len(r.entries(t)) != 2 {
		t.Errorf("the oldest file gives %v, and %d entries are left", err, len(r.entries(t)))
	}
}
