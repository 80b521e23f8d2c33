// Package locate finds the places in an object that hold images, and knows how
// to write a new reference back to each.
package locate

import (
	"fmt"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
	"github.com/pinfloat/pinfloat/internal/rules/review"
)

// Site is one image of an object.
type Site struct {
	review.At
	// Reference is the image as written, with its parts joined.
	Reference string
	// Fault says why there is no reference to read.
	Fault string
	// LeftTo names what fills the field in later. Such a site is never rewritten.
	LeftTo Filler
	// PullPolicy is nil where the location has no such field.
	PullPolicy *Slot
	// Pod is nil outside a pod spec.
	Pod *Pod
	// IsOwn is set for a container's own image, unlike one it passes on.
	IsOwn bool
	// TagUnknown is set where an operator picks the tag, so that none does not mean latest.
	TagUnknown   bool
	NeedsVersion bool
	// ChangesTag is set where an operator changes the tag after reading it.
	ChangesTag bool
	// Form is how much of an image Reference is.
	Form guess.Form
	// Tag and Digest are what stands beside a repository, if anything is known to.
	Tag, Digest string
	// Parts is the entry of locations that would let rules reach a repository and its tag, if one can.
	Parts Entry
	// Suspicion is nil if a location or discover covers the site.
	Suspicion *Suspicion
	// PullSecrets are the lists that the image is pulled with. They are found only for a policy that adds to them.
	PullSecrets []SecretList

	whole Slot
	// rest is the end of the name, where whole holds only its start.
	rest  string
	group *group
	// isPulled tells an image that the object runs from one that it only passes on.
	isPulled bool
}

// Filler is what fills a field in after pinfloat has run.
type Filler string

// The fillers, as listings name them.
const (
	LeftToIstio     Filler = "Istio"
	LeftToTrigger   Filler = "an OpenShift trigger"
	LeftToOperator  Filler = "the operator"
	LeftToParameter Filler = "a parameter"
	LeftToVariable  Filler = "a variable"
	LeftToValueFrom Filler = "valueFrom"
	// LeftToRegistry is for a name without a host that is not on Docker Hub.
	LeftToRegistry Filler = "the operator's registry"
	// LeftToNobody is for a component that is turned off.
	LeftToNobody Filler = "a disabled component"
)

// Pod is a pod spec.
type Pod struct {
	// Template holds the pod's metadata. It is nil where the spec stands alone.
	Template *yamledit.Node
	Runs     policy.Runs

	spec *yamledit.Node
}

// Write records the edits that make the site read as ref. It must be called even
// if that is no change, so that no other site changes a part that the two share.
func (s *Site) Write(r *review.Review, ref imageref.Ref, causes []policy.Origin) error {
	if s.group != nil {
		return s.group.write(r, s, ref, causes)
	}
	text, keepsRest := strings.CutSuffix(ref.String(), s.rest)
	if !keepsRest {
		return fmt.Errorf("only what stands before %s can be written; give the mirror a shorter from, or add a location that names each part", s.rest)
	}
	if text != s.whole.Value() {
		from := func() string { return strings.TrimSuffix(s.Shown(), s.rest) }
		s.whole.put(r, review.Change{At: s.At, From: from, To: text, Causes: causes})
	}
	return nil
}

// Shown is as much of Reference as is safe to show.
func (s *Site) Shown() string {
	if shown, ok := imageref.Show(s.Reference); ok {
		return shown
	}
	return review.Withheld
}

// WritePullPolicy records that the site's pull policy becomes wanted, unless it already is.
func (s *Site) WritePullPolicy(r *review.Review, wanted string, causes []policy.Origin) {
	if wanted == s.PullPolicy.Value() {
		return
	}
	from := func() string { return r.Shown(s.PullPolicy.Node) }
	s.PullPolicy.put(r, review.Change{At: s.At, From: from, To: wanted, Causes: causes})
}

// Slot is somewhere a text can be written: a field, a range inside a string, or
// a variable that is still to be added.
type Slot struct {
	Node *yamledit.Node
	// fallback is what applies while the slot is empty.
	fallback string
	// after is the key that a new field goes after.
	after string
	// A range has end > 0.
	start, end int
	// variable is set where Node is a container's env that lacks it.
	variable string
	// isVariable is set where Node is the value of a variable, which may leave it out.
	isVariable bool
}

// ID is the same for slots that are one place.
func (s *Slot) ID() string { return s.Node.PathFrom(nil) + " " + s.variable }

// Written is the slot's text in the manifest.
func (s *Slot) Written() string {
	if s.end > 0 {
		return s.Node.Text()[s.start:s.end]
	}
	return s.Node.Text()
}

// Value is Written, or else the location's default.
func (s *Slot) Value() string {
	if written := s.Written(); written != "" {
		return written
	}
	return s.fallback
}

// IsPresent reports whether the manifest has the slot, even if only empty.
func (s *Slot) IsPresent() bool {
	return s.isVariable || s.variable == "" && !s.Node.IsNull()
}

// put records that the slot becomes change.To. The change takes the slot's place.
func (s *Slot) put(r *review.Review, change review.Change) {
	text := change.To
	change.Node = s.Node
	switch {
	case s.variable != "":
		item := yamledit.Map(
			yamledit.Field{Key: variableNameKey, Value: yamledit.String(s.variable)},
			yamledit.Field{Key: "value", Value: yamledit.String(text)})
		change.From = nil
		change.To = s.variable + "=" + text
		r.Edit(change, func(mark int) error { return s.Node.Append(item, mark) })
	case s.end > 0:
		r.Edit(change, func(mark int) error { return s.Node.Replace(s.start, s.end, text, mark) })
	default:
		r.Edit(change, func(mark int) error { return s.Node.Set(yamledit.String(text), s.after, mark) })
	}
}
