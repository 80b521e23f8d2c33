package report

// Image is one place that holds an image, and what becomes of it.
type Image struct {
	Image  string `json:"image"`
	Result string `json:"result"`
	Place
	// Suspected is set for what looks like an image outside any location.
	Suspected bool `json:"suspected"`
	// Discover is the value of discover that would reach a suspected image, and
	// Location the entry of locations, as YAML. Either may be empty.
	Discover string `json:"discover,omitempty"`
	Location string `json:"location,omitempty"`
	// Rule and Mirror are the places of the entries that apply, and Mode is the rule's.
	Rule   string `json:"rule,omitempty"`
	Mode   string `json:"mode,omitempty"`
	Mirror string `json:"mirror,omitempty"`
	// LockEntry is the key of the lock file's entry that the rule uses. Digest and Build are that entry's.
	LockEntry string `json:"-"`
	Digest    string `json:"-"`
	Build     Build  `json:"-"`
	// Note says why no rule applies, where one might be expected to.
	Note string `json:"note,omitempty"`
}

// ImageChanges is how the final images differ from those at an earlier Git revision.
type ImageChanges struct {
	Base    string        `json:"base"`
	Changes []ImageChange `json:"changes"`
	// NotRendered names the releases whose images are not known, and so not compared.
	NotRendered []string `json:"notRendered"`
}

// ImageChange is one image of a release that is added, removed or changed.
type ImageChange struct {
	// Release is as in a Place. File takes its place for objects that no release deploys.
	Release string     `json:"release,omitempty"`
	File    string     `json:"file,omitempty"`
	Change  ChangeKind `json:"change"`
	Old     string     `json:"old,omitempty"`
	New     string     `json:"new,omitempty"`
	// Objects are those that hold the image, as Kind/name.
	Objects   []string `json:"objects"`
	Suspected bool     `json:"suspected,omitempty"`
}

// ChangeKind says what becomes of an image.
type ChangeKind string

// An image that is added has no Old, and one that is removed has no New.
const (
	Added   ChangeKind = "added"
	Removed ChangeKind = "removed"
	Changed ChangeKind = "changed"
)

// Pair is an image that a mirror must hold, as a command such as crane copy takes it.
type Pair struct {
	Source, Target string
	// LacksTag is set where the manifests do not say which tags will be pulled.
	// Source and Target are then repositories, or prefixes of them.
	LacksTag bool
}

// FileDiff is what changes in one input.
type FileDiff struct {
	File  string
	Hunks []Hunk
	// Release is as in a Place.
	Release string
}

// Hunk is a run of lines that change, with those around them.
type Hunk struct {
	// Before and After place the hunk in the input and in the output.
	Before, After LineRange
	// Changes is empty where an alias is only written out, to keep its value.
	Changes []Change
	// Lines is empty if one of them may hold a secret.
	Lines []Line
}

// LineRange is a run of lines. As in a unified diff, an empty one starts at the line before it.
type LineRange struct{ Start, Count int }

// Line is a line of a hunk, without its comment and line end.
type Line struct {
	// Sign is '-' for a line of the input, '+' for one of the output, and ' ' for one of both.
	Sign byte
	Text string
}
