package lock

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/tags"
	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

const header = "apiVersion: pinfloat.dev/v1\nkind: Lock\nimages:\n"

var digestA, digestB = testkit.Digest("a"), testkit.Digest("b")

func entriesOf(references ...string) Entries {
	entries := Entries{}
	for _, reference := range references {
		ref := imageref.Parse(reference)
		entries.Add(Entry{Repository: ref.Repository, Tag: ref.Tag, Digest: ref.Digest})
	}
	return entries
}

func planFor(seen, used Entries, prune bool) Plan {
	plan := Plan{Seen: seen, Used: map[string]*Use{}, Prune: prune}
	for key, entry := range used {
		plan.Used[key] = &Use{Entry: entry}
	}
	return plan
}

func writeTo(t *testing.T, path string, plan Plan) ([]report.LockChange, error) {
	plan.Path = path
	return Plans{plan}.Write(t.Context())
}

func TestSeveralFilesAreWrittenAllOrNone(t *testing.T) {
	folder := t.TempDir()
	plansFor := func(names ...string) (plans Plans) {
		for _, name := range names {
			plan := planFor(nil, entriesOf("r.example/a:1@"+digestA), false)
			plan.Path = filepath.Join(folder, name)
			plans = append(plans, plan)
		}
		return plans
	}
	old := testkit.WriteFile(t, folder, "old.lock", header+"  r.example/b:1: "+digestB+" # as it was\n")
	before := testkit.ReadFile(t, old)
	testkit.WriteFile(t, folder, "damaged.lock", "images: {}")
	// The last name can be read as missing, but is too long for the temporary file beside it.
	for _, last := range []string{"damaged.lock", "gone/a.lock", strings.Repeat("n", 254)} {
		_, err := plansFor("new.lock", "old.lock", last).Write(t.Context())
		if files, _ := os.ReadDir(folder); err == nil || len(files) != 2 || testkit.ReadFile(t, old) != before {
			t.Errorf("%.20s: got %v, and %d files; want an error, and both files as they were", last, err, len(files))
		}
	}
	changes, err := plansFor("new.lock", "old.lock").Write(t.Context())
	if err != nil || len(changes) != 2 || changes[1].File != old || !strings.Contains(testkit.ReadFile(t, old), digestA) {
		t.Errorf("got %v, %v; want a change to each file of one folder", changes, err)
	}
}

func TestFormatV1OpensAndIsWrittenTheSame(t *testing.T) {
	const path = "../../../testdata/formats/v1/pinfloat.lock"
	entries, err := Read(path)
	testkit.Must(t, err)
	if want := entriesOf("docker.io/library/redis:7@"+digestA, "reg.example:5000/a:latest@"+digestB); !maps.Equal(entries, want) {
		t.Errorf("got %v", entries)
	}
	if got := string(entries.format()); got != testkit.ReadFile(t, path) {
		t.Errorf("written as\n%s", got)
	}
}

func TestTracksAndDescriptionsOpenAndAreWrittenTheSame(t *testing.T) {
	const path = "../../../testdata/formats/v1/tracked.lock"
	entries, err := Read(path)
	testkit.Must(t, err)
	want := Entries{}
	want.Add(Entry{Repository: "docker.io/library/redis", Tag: "7", Digest: digestA, Build: report.Build{Version: "7.4.1"}})
	want.Add(Entry{Repository: "ghcr.io/acme/db", Series: "*.*-alpine in >=1.4, <1.7", Tag: "1.6-alpine", Digest: digestA})
	want.Add(Entry{Repository: "ghcr.io/acme/provider", Series: `/main-(\d+)-[0-9a-f]+/`, Tag: "main-12-9f2c1e7", Digest: digestA})
	want.Add(Entry{Repository: "ghcr.io/acme/web", Series: "1.4.*", Tag: "1.4.3", Digest: digestB,
		Build: report.Build{Version: "1.4.3", Revision: "9f2c1e7", Created: "2026-03-01T10:00:00Z"}})
	if !maps.Equal(entries, want) {
		t.Errorf("got %v", entries)
	}
	if got := string(entries.format()); got != testkit.ReadFile(t, path) {
		t.Errorf("written as\n%s", got)
	}
}

func TestADescriptionIsVoidBesideAnotherDigest(t *testing.T) {
	entries, err := parse([]byte(header + "  r.example/a:1: " + digestB + ` # aaaaaaaaaaaa is version "1"`))
	if err != nil || !maps.Equal(entries, entriesOf("r.example/a:1@"+digestB)) {
		t.Errorf("got %v, %v", entries, err)
	}
}

func TestAnOverlappingRunDoesNotLowerATrackedTag(t *testing.T) {
	track, err := tags.ParseTrack("patch")
	testkit.Must(t, err)
	series, err := track.From("1.4.0")
	testkit.Must(t, err)
	at := func(tag string) Entry {
		return Entry{Repository: "r.example/a", Series: series.String(), Tag: tag, Digest: digestA}
	}
	key := at("").Key()
	plan := Plan{Seen: Entries{key: at("1.4.1")}, Used: map[string]*Use{key: {Entry: at("1.4.9"), Order: &series}}}
	if changes := plan.applyTo(Entries{key: at("1.4.10")}); changes != nil {
		t.Errorf("got %v", changes)
	}
	if changes := plan.applyTo(Entries{key: at("1.4.8")}); len(changes) != 1 || changes[0].OldTag != "1.4.8" {
		t.Errorf("got %v", changes)
	}
}

func TestDamagedFileIsAnErrorAndStays(t *testing.T) {
	entry := "  r.example/a:1: " + digestA + "\n"
	for text, want := range map[string]string{
		header + "<<<<<<< HEAD\n" + entry + "=======\n" + entry + ">>>>>>> other\n": ":4: an unresolved merge conflict",
		header + entry + entry:                            `:5: "r.example/a:1" is given twice`,
		header + entry[:40]:                               ":4: the digest of r.example/a:1 is malformed",
		header + "  redis:7: " + digestA:                  `:4: "redis:7" is not a normalised`,
		header + "  - a\n":                                ":3: images must be a map",
		header + "extra: 1\n":                             `:4: unknown key "extra"`,
		strings.TrimSuffix(header, "images:\n"):           "images must be a map",
		strings.Replace(header, "v1", "v2", 1):            ":1: apiVersion is",
		header + "tracks: [a]\n":                          ":4: tracks must be a map",
		header + "tracks:\n" + entry:                      `:5: the key for "r.example/a:1" is not`,
		header + "tracks:\n  r.example/a 1.*: " + digestA: ":5: the value of r.example/a 1.* is not tag@digest",
		header + "tracks:\n  r.example/a 1.*: 1.2":        ":5: the digest of r.example/a 1.* is malformed",
		"images: {}\n":                                    "not a lock file",
		header + entry + "\tr.example/b:1: \"x\n":         ":5: invalid YAML",
	} {
		path := testkit.WriteFile(t, t.TempDir(), fileName, text)
		_, err := writeTo(t, path, planFor(nil, entriesOf("r.example/c:1@"+digestA), false))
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
			if _, err := writeTo(t, path, planFor(nil, entriesOf(fmt.Sprintf("r.example/a:%d@%s", i, digestA)), true)); err != nil {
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
	if changes := planFor(stale, stale, false).applyTo(current); changes != nil {
		t.Errorf("got %v", changes)
	}
}

func TestUpdateKeepsALinkAndTheMode(t *testing.T) {
	folder := t.TempDir()
	target, link := testkit.WriteFile(t, folder, "shared.lock", header), filepath.Join(folder, fileName)
	testkit.Must(t, os.Chmod(target, 0o640))
	testkit.Must(t, os.Symlink(target, link))
	_, err := writeTo(t, link, planFor(nil, entriesOf("r.example/a:1@"+digestA), false))
	testkit.Must(t, err)
	if info, _ := os.Stat(target); info.Mode() != 0o640 || !strings.Contains(testkit.ReadFile(t, target), digestA) {
		t.Errorf("the link's target has mode %v and text %q", info.Mode(), testkit.ReadFile(t, target))
	}
}

func FuzzLock(f *testing.F) {
	f.Add([]byte(header + "  r.example:5/a:1: " + digestA + "\n  \"[::1]:5/b:on\": " + digestB + "\n"))
	f.Add([]byte(testkit.ReadFile(f, "../../../testdata/formats/v1/tracked.lock")))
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

// FuzzTrackedEntry writes what a policy and a registry can choose: the name of a series, and a description.
func FuzzTrackedEntry(f *testing.F) {
	f.Add(`/a: #"'\d(.)/`, "1.0", "x\" revision \"y", "a\n<<<<<<< b\r\u2028\x00\xff", " # `")
	f.Add(strings.Repeat(`\`, 400), "true", "", strings.Repeat("é", 5000), "")
	f.Fuzz(func(t *testing.T, series, tag, first, second, third string) {
		if !tags.IsSeriesName(series) || !imageref.IsTag(tag) {
			return
		}
		entries := Entries{}
		build := Shortened(report.Build{Version: first, Revision: second, Created: third})
		entries.Add(Entry{Repository: "r.example/a", Series: series, Tag: tag, Digest: digestA, Build: build})
		if again, err := parse(entries.format()); err != nil || !maps.Equal(again, entries) {
			t.Fatalf("%s was read back as %v, %v", entries.format(), again, err)
		}
	})
}
