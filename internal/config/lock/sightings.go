package lock

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/base/files"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

// Sighting says since when lock has seen a tag hold a digest. No registry serves an age that could be trusted.
type Sighting struct {
	Tag    string    `json:"tag"`
	Digest string    `json:"digest"`
	Since  time.Time `json:"since"`
	// Moves counts the digests that the tag has left in a row before they were old enough.
	Moves int `json:"moves,omitempty"`
}

// Sightings holds those of the builds that an entry may move to, by its key.
type Sightings map[string][]Sighting

const sightingsKind = "Sightings"

type sightingsFile struct {
	APIVersion string    `json:"apiVersion"`
	Kind       string    `json:"kind"`
	Entries    Sightings `json:"entries"`
}

// SightingsPath is beside the lock file, whose own diff then shows only what ships.
func SightingsPath(lockFile string) string { return files.FollowLinks(lockFile) + ".seen" }

// ReadSightings returns none where the lock file has no such file beside it.
func ReadSightings(lockFile string) (Sightings, error) {
	path := SightingsPath(lockFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return Sightings{}, nil
	}
	var sightings Sightings
	if err == nil {
		sightings, err = parseSightings(text)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the sightings in %s: %w; "+
			"deleting that file only restarts the clocks of minAge", path, err)
	}
	return sightings, nil
}

func parseSightings(text []byte) (Sightings, error) {
	// An empty file has none.
	file := sightingsFile{APIVersion: policy.APIVersion, Kind: sightingsKind}
	if err := yaml.UnmarshalStrict(text, &file); err != nil {
		return nil, err
	}
	if file.APIVersion != policy.APIVersion || file.Kind != sightingsKind {
		return nil, fmt.Errorf("it is not of the kind %s in %s", sightingsKind, policy.APIVersion)
	}
	sightings := Sightings{}
	maps.Copy(sightings, file.Entries)
	for _, key := range slices.Sorted(maps.Keys(sightings)) {
		for _, one := range sightings[key] {
			// Without its time, a build would count as ages old.
			if !imageref.IsTag(one.Tag) || !imageref.IsDigest(one.Digest) || one.Since.IsZero() {
				return nil, fmt.Errorf("one under %q lacks a valid tag, digest or since", key)
			}
		}
	}
	return sightings, nil
}

func (s Sightings) format() ([]byte, error) {
	const head = "# Written by `pinfloat lock` for minAge. Keep it between runs; losing it only restarts the clocks.\n"
	text, err := yaml.Marshal(sightingsFile{policy.APIVersion, sightingsKind, s})
	return append([]byte(head), text...), err
}

// newSightings returns the text of the file beside a plan's lock file, or nil if that stays as it is.
// entries is what the lock file will hold.
func (p Plan) newSightings(entries Entries) ([]byte, error) {
	if p.Sighted == nil {
		return nil, nil
	}
	current, err := ReadSightings(p.Path)
	if err != nil {
		return nil, err
	}
	next := maps.Clone(current)
	maps.Copy(next, p.Sighted)
	maps.DeleteFunc(next, func(key string, all []Sighting) bool { return len(all) == 0 || entries[key].Digest == "" })
	if maps.EqualFunc(current, next, slices.Equal) {
		return nil, nil
	}
	return next.format()
}
