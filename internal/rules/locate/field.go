// Package locate finds the places in an object that hold images, and knows how
// to write a new reference back to each.
package locate

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
	"github.com/pinfloat/pinfloat/internal/rules/object"
)

// ImageField is one image of an object.
type ImageField struct {
	object.At
	// Reference is the image as written, with its parts joined.
	Reference string
	// Fault says why there is no reference to read.
	Fault string
	// ManagedBy names what fills the field in later. Such an image field is never rewritten.
	ManagedBy Manager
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
	// Version is the field that tells an operator the image's version, if the object has one.
	Version *yamledit.Node
	// Unnamed lists the parts that stand beside the image, and that its location leaves out.
	Unnamed []UnnamedPart
	// Suspicion is nil if a location or discover covers the image field.
	Suspicion *Suspicion
	// IsDiscovered is set where discover covers it, and no location does.
	IsDiscovered bool
	// Guess is nil unless discover has reached a whole image that no location names.
	Guess *Guess
	// PullSecrets are the lists that the image is pulled with. They are found only for a policy that adds to them.
	PullSecrets []SecretList
	// IsInRenderedRelease says that the pods which pull the image are in the run too.
	IsInRenderedRelease bool

	whole Slot
	// rest is the end of the name, where whole holds only its start.
	rest  string
	group *group
	// matchedName is set where the reference is also the name that kustomize matches by.
	matchedName string
	// isOfPolicy is set where an entry of the policy found the image field.
	isOfPolicy bool
	// isPulled tells an image that the object runs from one that it only passes on.
	isPulled bool
}

// Manager is what fills a field in after pinfloat has run.
type Manager string

// The managers, as listings name them.
const (
	ManagedByIstio     Manager = "Istio"
	ManagedByTrigger   Manager = "an OpenShift trigger"
	ManagedByOperator  Manager = "the operator"
	ManagedByParameter Manager = "a parameter"
	ManagedByVariable  Manager = "a variable"
	ManagedByValueFrom Manager = "valueFrom"
	ManagedByCluster   Manager = "a value that only the cluster has"
	// ManagedByRegistry is for a name without a host that is not on Docker Hub.
	ManagedByRegistry Manager = "the operator's registry"
	// ManagedByNobody is for a component that is turned off.
	ManagedByNobody Manager = "a disabled component"
)

// Pod is a pod spec.
type Pod struct {
	// Template holds the pod's metadata. It is nil where the spec stands alone.
	Template *yamledit.Node
	Runs     policy.Runs

	spec *yamledit.Node
}

// Write records the edits that make the image field read as ref. It must be called even
// if that is no change, so that no other image field changes a part that the two share.
func (s *ImageField) Write(r *object.Context, ref imageref.Ref, causes []policy.Origin) error {
	if s.group != nil {
		return s.group.write(r, s, ref, causes)
	}
	text, keepsRest := strings.CutSuffix(ref.String(), s.rest)
	if !keepsRest {
		return fmt.Errorf("only what stands before %s can be written; give the mirror a shorter from, "+
			"or add a location that names each part", s.rest)
	}
	if s.matchedName != "" && ref.Repository != s.matchedName {
		text = s.matchedName + "=" + text
	}
	if text != s.whole.Value() {
		from := func() string { return strings.TrimSuffix(s.Shown(), s.rest) }
		s.whole.put(r, object.Change{At: s.At, From: from, To: text, Causes: causes})
	}
	return nil
}

// IsPossible reports a suspect that may as well be no image.
func (s *ImageField) IsPossible() bool { return s.Suspicion != nil && s.Suspicion.IsPossible }

// IsLoneDigest reports a variable that holds a digest, with no repository beside it.
func (s *ImageField) IsLoneDigest() bool { return s.Form == guess.Digest && s.Reference == s.Digest }

// Nodes returns those that hold the reference.
func (s *ImageField) Nodes() []*yamledit.Node {
	if s.group == nil {
		return []*yamledit.Node{s.Node}
	}
	var nodes []*yamledit.Node
	for _, slot := range s.group.slots[:policy.PullPolicyPart] {
		if slot != nil && slot.IsPresent() {
			nodes = append(nodes, slot.Node)
		}
	}
	return nodes
}

// HasDefaultName reports an image field whose repository the manifest lacks.
func (s *ImageField) HasDefaultName() bool {
	return s.isOfPolicy && s.group != nil && !slices.ContainsFunc(s.group.slots[:policy.TagPart],
		func(slot *Slot) bool { return slot != nil && slot.IsPresent() })
}

// IsPrefixSetting reports an image field that holds the start of a name, to which a program adds the rest.
func (s *ImageField) IsPrefixSetting() bool {
	if s.Form != guess.Prefix && s.rest == "" {
		return false
	}
	// A script or a template may complete it on the spot.
	after := s.Node.Text()[s.whole.end:]
	return !strings.HasPrefix(after, "/$") && !strings.HasPrefix(after, "/{")
}

// IsInText reports an image field that is only a part of its string.
func (s *ImageField) IsInText() bool {
	slot := &s.whole
	if s.group != nil {
		slot = cmp.Or(s.group.slots[policy.RepositoryPart], slot)
	}
	return slot.end > 0 && slot.end-slot.start < len(slot.Node.Text())
}

// Shown is as much of Reference as is safe to show.
func (s *ImageField) Shown() string {
	if shown, ok := imageref.Show(s.Reference); ok {
		return shown
	}
	return object.Withheld
}

// WritePullPolicy records that the image field's pull policy becomes wanted, unless it already is.
func (s *ImageField) WritePullPolicy(r *object.Context, wanted string, causes []policy.Origin) {
	if wanted == s.PullPolicy.Value() {
		return
	}
	from := func() string {
		// Only one of Kubernetes' own words is taken for a pull policy inside a text.
		if s.PullPolicy.end > 0 {
			return s.PullPolicy.Written()
		}
		return r.Shown(s.PullPolicy.Node)
	}
	s.PullPolicy.put(r, object.Change{At: s.At, From: from, To: wanted, Causes: causes})
}

// Slot is somewhere a text can be written: a field, a range inside a string, or
// a variable that is still to be added.
type Slot struct {
	Node *yamledit.Node
	// fallback is what applies while the slot is empty.
	fallback string
	// after is the key that a new field goes after.
	after string
	// A range has end > 0. isUnquoted says that a number would not be read as text there.
	start, end int
	isUnquoted bool
	// variable is set where Node is a container's env that lacks it.
	variable string
	// isVariable is set where Node is the value of a variable, which may leave it out.
	isVariable bool
}

// ID is the same for slots that are one place.
func (s *Slot) ID() string {
	return s.Node.PathFrom(nil) + " " + strconv.Itoa(s.start) + " " + s.variable
}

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
func (s *Slot) put(r *object.Context, change object.Change) {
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
