package lock

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

const storedLock = "../../../testdata/formats/v1/tracked.lock"

func TestStoredSightingsOpenAndAreWrittenAlike(t *testing.T) {
	sightings, err := ReadSightings(storedLock)
	testkit.Must(t, err)
	want := Sighting{"1.4.4", digestA, time.Date(2026, 3, 1, 10, 0, 0, 25e7, time.UTC), 2}
	if got := sightings["ghcr.io/acme/web 1.4.*"]; !slices.Equal(got, []Sighting{want}) {
		t.Errorf("got %v", got)
	}
	if text, err := sightings.format(); err != nil || string(text) != testkit.ReadFile(t, SightingsPath(storedLock)) {
		t.Errorf("written as %s, %v", text, err)
	}
}

func FuzzSightings(f *testing.F) {
	f.Add(testkit.ReadFile(f, SightingsPath(storedLock)))
	f.Fuzz(func(t *testing.T, text string) {
		sightings, err := parseSightings([]byte(text))
		if err != nil {
			return
		}
		for all := range maps.Values(sightings) {
			if slices.ContainsFunc(all, func(one Sighting) bool { return one.Since.IsZero() || one.Digest == "" }) {
				t.Fatalf("%v would count as old enough", all)
			}
		}
	})
}
