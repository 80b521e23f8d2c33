package locate

import (
	"slices"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
)

// claim marks the bytes of a string that belong to sites. It is empty where all of a field does.
type claim []bool

// claim reports whether all of n is free, and takes it.
func (f *finder) claim(n *yamledit.Node) bool {
	if f.onlyPodSpec {
		return true
	}
	path := n.PathFrom(nil)
	_, isTaken := f.claims[path]
	if !isTaken {
		f.claims[path] = nil
	}
	return !isTaken
}

// claimRange is claim for a range of the string n.
func (f *finder) claimRange(n *yamledit.Node, r guess.Range) bool {
	if !f.isFree(n, r) {
		return false
	}
	path := n.PathFrom(nil)
	if f.claims[path] == nil {
		f.claims[path] = make(claim, len(n.Text()))
	}
	for i := r.Start; i < r.End; i++ {
		f.claims[path][i] = true
	}
	return true
}

// isClaimed reports whether any of n is taken.
func (f *finder) isClaimed(n *yamledit.Node) bool {
	_, isTaken := f.claims[n.PathFrom(nil)]
	return isTaken
}

// isFree reports whether claimRange would succeed.
func (f *finder) isFree(n *yamledit.Node, r guess.Range) bool {
	taken, isTaken := f.claims[n.PathFrom(nil)]
	return !isTaken || taken != nil && !slices.Contains(taken[r.Start:r.End], true)
}
