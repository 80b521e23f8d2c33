package locate

import (
	"slices"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
)

// takenBytes marks the bytes of a string that belong to image fields. It is empty where all of a field does.
type takenBytes []bool

// take reports whether all of n is free, and takes it.
func (f *finder) take(n *yamledit.Node) bool {
	if f.onlyPodSpec {
		return true
	}
	path := n.PathFrom(nil)
	_, isKnown := f.taken[path]
	if !isKnown {
		f.taken[path] = nil
	}
	return !isKnown
}

// takeRange takes a free range of the string n.
func (f *finder) takeRange(n *yamledit.Node, r guess.Range) {
	path := n.PathFrom(nil)
	if f.taken[path] == nil {
		f.taken[path] = make(takenBytes, len(n.Text()))
	}
	for i := r.Start; i < r.End; i++ {
		f.taken[path][i] = true
	}
}

// takeSlot takes a slot that is free.
func (f *finder) takeSlot(slot *Slot) {
	if slot.end > 0 {
		f.takeRange(slot.Node, guess.Range{Start: slot.start, End: slot.end})
	} else {
		f.take(slot.Node)
	}
}

func (f *finder) isSlotTaken(slot *Slot) bool {
	if slot.end > 0 {
		return !f.isFree(slot.Node, guess.Range{Start: slot.start, End: slot.end})
	}
	return f.isTaken(slot.Node)
}

// isTaken reports whether any of n is taken.
func (f *finder) isTaken(n *yamledit.Node) bool {
	_, isKnown := f.taken[n.PathFrom(nil)]
	return isKnown
}

// isFree reports whether no image field has any of the range.
func (f *finder) isFree(n *yamledit.Node, r guess.Range) bool {
	bytes, isKnown := f.taken[n.PathFrom(nil)]
	return !isKnown || bytes != nil && !slices.Contains(bytes[r.Start:r.End], true)
}
