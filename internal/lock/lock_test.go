package lock

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/pinfloat/pinfloat/internal/imageref"
	"github.com/pinfloat/pinfloat/internal/testkit"
)

const header = "apiVersion: pinfloat.dev/v1\nkind: Lock\nimages:\n"

var digestA, digestB = testkit.Digest("a"), testkit.Digest("b")

func entriesOf(references ...string) Entries {
	entries := Entries{}
	for _, reference := range references {
		ref := imageref.Parse(reference)
		entries.Add(Entry{ref.Repository, ref.Tag, ref.Digest})
	}
	return entries
}

func TestFormatV1OpensAndIsWrittenTheSame(t *testing.T) {
	const path = "../../testdata/formats/v1/pinfloat.lock"
	entries, err := Read(path)
	testkit.Must(t, err)
	if want := entriesOf("docker.io/library/redis:7@"+digestA, "reg.example:5000/a:latest@"+digestB); !maps.Equal(entries, want) {
		t.Errorf("got %v", entries)
	}
	if got := string(entries.format()); got != testkit.ReadFile(t, path) {
		t.Errorf("written as\n%s", got)
	}
}

func TestDamagedFileIsAnErrorAndStays(t *testing.T) {
	entry := "  r.example/a:1: " + digestA + "\n"
	for text, want := range map[string]string{
		header + "<<<<<<< HEAD\n" + entry + "=======\n" + entry + ">>>>>>> other\n": ":4: an unresolved merge conflict",
		header + entry + entry:                    `:5: "r.example/a:1" is given twice`,
		header + entry[:40]:                       ":4: the digest of r.example/a:1 is malformed",
		header + "  redis:7: " + digestA:          `:4: "redis:7" is not a normalised`,
		header + "  - a\n":                        ":3: images must be a map",
		header + "extra: 1\n":                     `:4: unknown key "extra"`,
		strings.TrimSuffix(header, "images:\n"):   "images must be a map",
		strings.Replace(header, "v1", "v2", 1):    ":1: apiVersion is",
		"images: {}\n":                            "not a lock file",
		header + entry + "\tr.example/b:1: \"x\n": ":5: invalid YAML",
	} {
		path := testkit.WriteFile(t, t.TempDir(), fileName, text)
		_, err := Update(t.Context(), path, nil, entriesOf("r.example/c:1@"+digestA), false)
		if err == nil || !strings.Contains(err.Error(), want) || testkit.ReadFile(t, path) != text {
			t.Errorf("%q: got %v, want %q and the file as it was", text, err, want)
		}
	}
}

func TestOverlappingRunsLoseNothing(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, fileName)
	var runs sync.WaitGroup
	for i := range 20 {
		runs.Go(func() {
			if _, err := Update(t.Context(), path, nil, entriesOf(fmt.Sprintf("r.example/a:%d@%s", i, digestA)), true); err != nil {
				t.Error(err)
			}
		})
	}
	runs.Wait()
	entries, err := Read(path)
	files, _ := os.ReadDir(folder)
	if err != nil || len(entries) != 20 || len(files) != 1 {
		t.Errorf("got %d entries in %d files, %v; want 20 in 1", len(entries), len(files), err)
	}
}

func TestAStaleRunDoesNotUndoAnUpdate(t *testing.T) {
	current, stale := entriesOf("r.example/a:1@"+digestB), entriesOf("r.example/a:1@"+digestA)
	if changes := current.merge(stale, stale, false); changes != nil {
		t.Errorf("got %v", changes)
	}
}

func TestUpdateKeepsALinkAndTheMode(t *testing.T) {
	folder := t.TempDir()
	target, link := testkit.WriteFile(t, folder, "shared.lock", header), filepath.Join(folder, fileName)
	testkit.Must(t, os.Chmod(target, 0o640))
	testkit.Must(t, os.Symlink(target, link))
	_, err := Update(t.Context(), link, nil, entriesOf("r.example/a:1@"+digestA), false)
	testkit.Must(t, err)
	if info, _ := os.Stat(target); info.Mode() != 0o640 || !strings.Contains(testkit.ReadFile(t, target), digestA) {
		t.Errorf("the link's target has mode %v and text %q", info.Mode(), testkit.ReadFile(t, target))
	}
}

func FuzzLock(f *testing.F) {
	f.Add([]byte(header + "  r.example:5/a:1: " + digestA + "\n  \"[::1]:5/b:on\": " + digestB + "\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		entries, err := parse(data)
		if err != nil {
			return
		}
		if again, err := parse(entries.format()); err != nil || !maps.Equal(again, entries) {
			t.Fatalf("%v was read back as %v, %v", entries, again, err)
		}
	})
}
