package lock

import (
	"slices"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/pkg/report"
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

// Find returns the source's build under the key of wanted. Since two environments may track differently,
// without that key it is the repository's only build. If there is none whose tag fits, it has no digest.
func (s *Source) Find(wanted Entry, fits func(tag string) bool) Entry {
	candidates := s.Entries
	if same, hasKey := s.Entries[wanted.Key()]; hasKey {
		candidates = Entries{same.Key(): same}
	}
	var found Entry
	for _, entry := range candidates {
		switch {
		case entry.Repository != wanted.Repository, !fits(entry.Tag):
		case found.Digest != "" && (entry.Tag != found.Tag || entry.Digest != found.Digest):
			return Entry{}
		case found.Build == report.Build{}:
			found = entry
		}
	}
	found.Series = wanted.Series
	return found
}
