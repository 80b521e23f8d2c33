package images

import (
	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/tags"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Locked is one place's use of a lock entry.
type Locked struct {
	lock.Entry
	// File is the lock file's path.
	File string
	// Order is set for a tracked entry.
	Order *tags.Series
	Place report.Place
	// Shown is as for Final, and Lookup the entry's build at the registry to ask.
	Shown  string
	Lookup imageref.Ref
}

// Uses returns the entries that each lock file needs, by its path and then by key.
// Where places differ on a tracked tag, the highest counts.
func (inventory *Inventory) Uses() map[string]map[string]*lock.Use {
	type reach struct {
		use      *lock.Use
		workload report.Workload
	}
	byFile := map[string]map[string]*lock.Use{}
	isListed := map[reach]bool{}
	for _, locked := range inventory.Locked {
		if byFile[locked.File] == nil {
			byFile[locked.File] = map[string]*lock.Use{}
		}
		uses, key := byFile[locked.File], locked.Key()
		use := uses[key]
		if use == nil {
			use = &lock.Use{}
			uses[key] = use
		}
		if use.Digest == "" || locked.Order != nil && locked.Order.IsAbove(locked.Tag, use.Tag) {
			use.Entry = locked.Entry
			use.Order = locked.Order
		}
		at := locked.Place
		workload := report.Workload{Kind: at.Kind, Name: at.Name, Namespace: at.Namespace, Release: at.Release}
		if !isListed[reach{use, workload}] {
			isListed[reach{use, workload}] = true
			use.Workloads = append(use.Workloads, workload)
		}
	}
	return byFile
}

// Disputed returns the entries of Uses that some place has at another tag, as when
// one of two charts has passed the lock file.
func (inventory *Inventory) Disputed() map[string][]lock.Entry {
	uses := inventory.Uses()
	byFile := map[string][]lock.Entry{}
	for _, locked := range inventory.Locked {
		if use := uses[locked.File][locked.Key()]; use.Tag != locked.Tag {
			byFile[locked.File] = append(byFile[locked.File], use.Entry)
		}
	}
	return byFile
}
