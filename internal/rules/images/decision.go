package images

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/builds"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/mirror"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Decision is what becomes of one image, and why.
type Decision struct {
	Request
	// Written is the field's reference, and Ref is that after the rule and before the mirror.
	Written, Ref imageref.Ref
	// Result is the final reference, or "" if there is no valid one. Fault then completes the sentence `image "..."`.
	Result string
	Fault  *report.Fault
	// Rule is nil if none applies. Note may then say why, and Exemption is the entry that kept a rule away.
	Rule      *policy.ImageRule
	Note      string
	Exemption *policy.Exemption
	// NeedNamespace lists the entries that select by a namespace which the object does not state.
	NeedNamespace []*policy.Scope
	// Build is the one that the rule needed, under the source's name.
	Build builds.Build
	// LacksBuild is set where the rule needs a build that is not known.
	LacksBuild bool
	// IsUnsettled is set where a fault, or a lock file that is yet to come, hides what the image will be.
	IsUnsettled bool
	// LockedDigest is what the lock file has for the image's tag, whether or not the rule uses it.
	LockedDigest string
	// Signatures are the entries that match the image.
	Signatures []*policy.Signature

	// ruleIndex is that of the first rule that matches, even if the image is exempt from it.
	ruleIndex int
	// readings are the sources that the written name may stand for.
	// routes are those that are left after the rule, best first.
	readings, routes []mirror.Route
	isHypothetical   bool
	// lacksTagForRule is set where the image has only a digest, which its rule can neither float nor pin.
	lacksTagForRule bool
	// isInTable is set for an entry of a table of versions, where that matters to its rule.
	isInTable bool
}

// Route is the image's source and its mirror. Only a decision with a result or a fault has one.
func (d *Decision) Route() mirror.Route { return d.routes[0] }

// lookup is ref at the registry to ask about it.
func (d *Decision) lookup(ref imageref.Ref) imageref.Ref {
	return ref.WithRepository(d.Route().LookupName(ref.Repository))
}

func (d *Decision) hasMode(mode policy.Mode) bool { return d.Rule != nil && d.Rule.Mode() == mode }

// isMirrored reports whether a mirror moves the image.
func (d *Decision) isMirrored() bool { return d.routes != nil && d.Route().Moves() }

// isTracked reports whether the decision's rule chooses the tag.
func (d *Decision) isTracked() bool { return d.Rule.Track != nil && !d.Field.ChangesTag }

// rolls reports whether the decision has an entry in the pod template's annotation.
func (d *Decision) rolls() bool {
	return d.Build.Digest != "" && d.Rule.RollOnChange && canRoll(d.Field)
}

func (d *Decision) rollEntry() string { return d.Build.Image() + "@" + d.Build.Digest }

// lacksRollEntry reports whether that entry is yet to be written.
func (d *Decision) lacksRollEntry() bool {
	return d.rolls() && !slices.Contains(rollEntries(d.Field), d.rollEntry())
}

// isLocked reports whether the decision rests on an entry of the lock file.
func (d *Decision) isLocked() bool { return d.Build.Digest != "" && d.Rule.Resolve != policy.Live }

// hasKnownTag reports whether the result is just what will be pulled.
func (d *Decision) hasKnownTag() bool {
	operatorPicksTag := d.Field.ChangesTag || d.Field.TagUnknown && d.Ref.Tag == ""
	return d.Field.Form == guess.Whole && (!operatorPicksTag || d.Ref.Digest != "")
}

// pullPolicy is the one that the rule asks for, or empty.
func (d *Decision) pullPolicy() string {
	switch {
	case d.Rule == nil || d.Result == "":
		return ""
	case d.Rule.PullPolicy != "":
		return d.Rule.PullPolicy
	case d.hasMode(policy.Float):
		return policy.Always
	case d.hasMode(policy.Pin) && !d.LacksBuild:
		return policy.IfNotPresent
	}
	return ""
}

// isChangedByRule reports whether the output differs from what the mirror alone would give.
func (d *Decision) isChangedByRule() bool {
	switch {
	case d.Rule == nil:
		return false
	case d.Fault != nil, d.LacksBuild, d.lacksRollEntry():
		return true
	case d.Field.PullPolicy != nil && d.pullPolicy() != "" && d.pullPolicy() != d.Field.PullPolicy.Value():
		return true
	}
	return d.Result != d.Written.WithRepository(d.readings[0].Target(d.Written.Repository)).String()
}

// causes lists the entries that made the result differ from what was written.
func (d *Decision) causes() (causes []policy.Origin) {
	if d.Rule != nil && d.Ref.String() != d.Field.Reference {
		causes = d.Rule.Origins()
	}
	if route := d.Route(); route.Moves() {
		causes = append(causes, route.Mirror.Origin)
	}
	return causes
}

// anyName completes a prefix, so that mirrors and patterns can take it for a repository.
const anyName = "/any---name"

// cutAnyName returns the prefix that anyName has completed, or else name itself.
func cutAnyName(name string) (prefix string, isPrefix bool) {
	prefix, _, isPrefix = strings.Cut(name, anyName)
	return prefix, isPrefix
}

// asRepository reads a field's text, or a result for it, as a reference.
func asRepository(field *locate.ImageField, text string) imageref.Ref {
	if field.Form == guess.Prefix {
		prefix := imageref.NormalizePrefix(text)
		// With one segment after it, Docker Hub's host would stand only for the official images under library.
		if prefix == imageref.DockerHub {
			prefix += anyName
		}
		return imageref.Ref{Repository: prefix + anyName}
	}
	// A block scalar's final line break is no part of what a rule matches.
	return imageref.Parse(strings.TrimRight(text, "\n"))
}

// wholeReference is the field's reference with the tag and digest that stand beside it.
func wholeReference(field *locate.ImageField) imageref.Ref {
	ref := asRepository(field, field.Reference)
	return ref.WithTag(cmp.Or(ref.Tag, field.Tag)).WithDigest(cmp.Or(ref.Digest, field.Digest))
}

// plainTag is the tag that an image has apart from its digest, which is latest if it states none.
func plainTag(ref imageref.Ref) string { return ref.WithDigest("").EffectiveTag() }
