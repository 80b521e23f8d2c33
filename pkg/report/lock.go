package report

import "time"

// Build is what an image's annotations or labels say of it. It is a registry's text, and any of it may be empty.
type Build struct {
	Version  string `json:"version,omitempty"`
	Revision string `json:"revision,omitempty"`
	Created  string `json:"created,omitempty"`
}

// LockChange is the change to one entry of the lock file.
type LockChange struct {
	// Image is the normalised repository:tag. It has the new tag, unless the entry is removed.
	Image string `json:"image"`
	// Track names the tags that a tracked entry moves between, and OldTag is the one that it has left.
	Track  string `json:"track,omitempty"`
	OldTag string `json:"oldTag,omitempty"`
	// OldTrack is set for an entry that is carried over from an earlier name of its series.
	OldTrack string `json:"oldTrack,omitempty"`
	// Old and New are digests. Old is empty for an entry that is added, and New for one that is removed.
	Old      string `json:"old"`
	New      string `json:"new"`
	OldBuild Build  `json:"oldBuild,omitzero"`
	NewBuild Build  `json:"newBuild,omitzero"`
	// Workloads are the objects of the input that use the entry, each once.
	Workloads []Workload `json:"workloads"`
	// File is the lock file. It is set only for manifests with their releases, which may have several.
	File string `json:"file,omitempty"`
}

// IsOnlyCarriedOver reports an entry that gets another name, and keeps its build and its description.
func (c LockChange) IsOnlyCarriedOver() bool {
	return c.OldTrack != "" && c.Old == c.New && c.OldTag == "" && c.OldBuild == c.NewBuild
}

// Waiting is a build that an update would take, if it were as old as its rule's minAge.
type Waiting struct {
	// Image is the normalised repository:tag.
	Image  string    `json:"image"`
	Digest string    `json:"digest"`
	Until  time.Time `json:"until"`
	// Moves counts the digests that the tag has left in a row before they were old enough.
	Moves int `json:"moves,omitempty"`
}

// MovesTooOften reports a tag that will never be taken, if it goes on like this.
func (w Waiting) MovesTooOften() bool { return w.Moves > 1 }

// Repush is a tag with a full version that holds another build than the lock file or the chart has for it.
type Repush struct {
	// Image is the normalised repository:tag. Old and New are digests.
	Image, Old, New string
	// IsOfChart says that Old is the digest that the chart ships.
	IsOfChart bool
}

// LockFailure is an entry that stays as it was, since the run fails for it.
type LockFailure struct {
	// Image is the normalised repository:tag, and Check the id of the first finding that it fails.
	Image, Check string
}

// Workload is an object that runs an image.
type Workload struct {
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
	// Release is as in a Place.
	Release string `json:"release,omitempty"`
}
