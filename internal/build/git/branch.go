package git

import (
	"slices"
	"strings"
	"sync"
)

// The usual names of a default branch.
const (
	main   = Branches + "main"
	master = Branches + "master"
)

// isDefault goes by the usual names where it is not known which branch is the default, as in a shallow checkout.
func (r *Repository) isDefault(ref, known string) bool {
	has := func(branch string) bool {
		name := strings.TrimPrefix(branch, Branches)
		return r.refs.commits[branch] != "" || r.refs.commits[tracking+"origin/"+name] != ""
	}
	if known != "" {
		return ref == Head || ref == known
	}
	return ref == Head || ref == main || ref == master && (!has(master) || !has(main))
}

// branchChoice decides which branch the working tree stands for. That is the one that a pull request targets.
// Without one it is the branch that is checked out if a release follows that, and otherwise the default branch.
// Only the releases can tell, so at first it stands for both, and notes which of them are asked for.
type branchChoice struct {
	mutex sync.Mutex
	// chosen is a full name. While it is empty, the working tree stands for both.
	chosen string
	// followed is the branch that is checked out, once a release has asked for it.
	followed                     string
	isDefaultAsked, isChosenUsed bool
	changes                      int
}

// isWorkingTree takes the default branch, if that is known.
func (b *branchChoice) isWorkingTree(r *Repository, ref, defaultBranch string) bool {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	isDefault, isCheckedOut := r.isDefault(ref, defaultBranch), slices.Contains(r.checkedOut, ref)
	switch {
	case b.chosen != "":
		isChosen := ref == b.chosen || isDefault && r.isDefault(b.chosen, defaultBranch)
		b.isChosenUsed = b.isChosenUsed || isChosen
		return isChosen
	case isDefault:
		b.isDefaultAsked = true
	case isCheckedOut:
		b.followed = ref
	}
	return isDefault || isCheckedOut
}

// revise reports whether it has changed the choice.
func (b *branchChoice) revise() bool {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch {
	case b.changes == 0 && b.followed != "" && b.isDefaultAsked:
		b.chosen = b.followed
	// Only the user's own edits point a release at this branch. Without the working tree, nothing would judge them.
	case b.changes == 1 && !b.isChosenUsed:
		b.chosen = ""
	default:
		return false
	}
	b.changes++
	return true
}
