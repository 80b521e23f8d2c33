package lock

import (
	"slices"
	"time"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

// Refresh says which entries to ask about again.
type Refresh struct {
	All bool
	// Only counts instead of All if it has patterns.
	Only []imageref.Pattern
	// From, if set, is asked in place of the registries.
	From *Source
	// Sightings and Now give each build its age. With SkipsMinAge, none has to wait.
	Sightings   Sightings
	Now         time.Time
	SkipsMinAge bool
	// Settled holds the builds for the entries that some images disagree about.
	Settled Entries
}

// Source is another lock file, to take entries from.
type Source struct {
	Path    string
	Entries Entries
}

// Covers reports whether the entry is to be refreshed.
func (r Refresh) Covers(entry Entry) bool {
	if r.Only == nil {
		return r.All
	}
	return slices.ContainsFunc(r.Only, func(p imageref.Pattern) bool { return p.Matches(entry.Repository, entry.Tag) })
}
