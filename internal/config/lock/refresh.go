package lock

import (
	"slices"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

// Refresh says which entries to ask about again.
type Refresh struct {
	All bool
	// Only counts instead of All if it has patterns.
	Only []imageref.Pattern
	// From, if set, is asked in place of the registries.
	From *Source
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
