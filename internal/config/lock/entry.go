// Package lock reads and writes the lock file, which holds the digest of each tag and the tag of each tracked series.
package lock

import "github.com/pinfloat/pinfloat/pkg/report"

// Entry is the digest of one tag.
type Entry struct {
	// Repository is normalised, and not mirrored.
	Repository, Tag string
	Digest          string
	// Series is empty unless a rule tracks one. The entry then stands for that series, and Tag moves within it.
	Series string
	// Build describes Digest, if it is known.
	Build report.Build
}

// Image is repository:tag.
func (e Entry) Image() string { return e.Repository + ":" + e.Tag }

// Key is Image, or for a tracked entry the repository and the series.
func (e Entry) Key() string {
	if e.Series != "" {
		return e.Repository + " " + e.Series
	}
	return e.Image()
}

// IsSameBuild compares the tag and the digest. Two entries that are empty are the same.
func (e Entry) IsSameBuild(other Entry) bool { return e.Tag == other.Tag && e.Digest == other.Digest }

// WithDigest drops the description of any other digest.
func (e Entry) WithDigest(digest string) Entry {
	if digest != e.Digest {
		e.Digest = digest
		e.Build = report.Build{}
	}
	return e
}

// Entries is the content of a lock file, by Key.
type Entries map[string]Entry

// Add puts an entry in, in place of any with its key.
func (e Entries) Add(entry Entry) { e[entry.Key()] = entry }

// Digest returns that of a tag that is not tracked, or "".
func (e Entries) Digest(repository, tag string) string {
	return e[Entry{Repository: repository, Tag: tag}.Key()].Digest
}
