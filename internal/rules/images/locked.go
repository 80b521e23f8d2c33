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
	// Order is set for a tracked entry.
	Order *tags.Series
	Place report.Place
	// Shown is as for Final, and Lookup the entry's build at the registry to ask.
	Shown  string
	Lookup imageref.Ref
}

// Uses returns the entries that the lock file needs, by key. Where places differ on a tracked tag, the highest counts.
func (inventory *Inventory) Uses() map[string]*lock.Use {
	type reach struct {
		key      string
		workload report.Workload
	}
	uses := map[string]*lock.Use{}
	isListed := map[reach]bool{}
	for _, locked := range inventory.Locked {
		key := locked.Key()
		use := uses[key]
		if use == nil {
			use = &lock.Use{}
			uses[key] = use
		}
		if use.Digest == "" || locked.Order != nil && locked.Order.IsAbove(locked.Tag, use.Tag) {
			use.Entry = locked.Entry
			use.Order = locked.Order
		}
		workload := report.Workload{Kind: locked.Place.Kind, Name: locked.Place.Name, Namespace: locked.Place.Namespace}
		if !isListed[reach{key, workload}] {
			isListed[reach{key, workload}] = true
			use.Workloads = append(use.Workloads, workload)
		}
	}
	return uses
}

// Disputed returns the entries of Uses that some place has at another tag, as when
// one of two charts has passed the lock file.
func (inventory *Inventory) Disputed() (entries []lock.Entry) {
	uses := inventory.Uses()
	for _, locked := range inventory.Locked {
		if use := uses[locked.Key()]; use.Tag != locked.Tag {
			entries = append(entries, use.Entry)
		}
	}
	return entries
}
