// Package images decides what becomes of each image under a policy's rules and mirrors. Decide makes that
// decision once. A Plan then reads it to write the edits, to check the results and to list them.
package images

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/rules/builds"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/mirror"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Decider holds all that a decision depends on, beside the image itself.
type Decider struct {
	policy  *policy.Policy
	sources builds.Sources
	mirrors mirror.Table
	// enforcedMirrors are those of the enforced layer alone, which its signatures and deny entries go by.
	enforcedMirrors mirror.Table
	// Guessed reads the whole input for the versions that its guesses hold. It may be nil.
	Guessed func() locate.Versions
}

// NewDecider prepares a policy for one run.
func NewDecider(p *policy.Policy, sources builds.Sources) Decider {
	knownNames := func() []string { return slices.AppendSeq(p.NamedRepositories(), maps.Keys(sources.Locked.Entries)) }
	decider := Decider{policy: p, sources: sources, mirrors: mirror.NewTable(p.Mirrors, knownNames)}
	if p.Enforced != nil && len(p.Enforced.Alone.Signatures)+len(p.Enforced.Alone.Deny) > 0 {
		decider.enforcedMirrors = mirror.NewTable(p.Enforced.Alone.Mirrors, knownNames)
	}
	return decider
}

// Request is one image of one object.
type Request struct {
	Field  *locate.ImageField
	Target *manifest.SelectorTarget
	// KeepsImages lets only mirrors apply, as onChange: keep asks.
	KeepsImages bool
}

// Decide says what becomes of an image. It reports nothing and changes nothing. If it adds
// pending look-ups to batch, the decision is void, and must be made again with their answers.
func (dc *Decider) Decide(request Request, batch *lookups.Lookups) Decision {
	d := dc.read(request)
	if d.routes != nil && d.Field.Form == guess.Whole {
		dc.chooseRule(&d)
	}
	dc.apply(&d, batch)
	return d
}

// AsWritten decides an image that nothing will rewrite. It applies no rule and no mirror.
func (dc *Decider) AsWritten(request Request) Decision {
	d := dc.read(request)
	if d.routes != nil {
		d.routes = mirror.WithoutMirror(d.routes)
	}
	dc.apply(&d, nil)
	return d
}

// IfReached decides an image that the rules cannot reach, as if a location named all its parts.
// It asks no registry, and takes an entry that may select the image for one that does.
func (dc *Decider) IfReached(request Request) Decision {
	reached := *request.Field
	reached.Suspicion, reached.Guess, reached.ManagedBy, reached.Form = nil, nil, "", guess.Whole
	reached.Reference = wholeReference(request.Field).String()
	reached.TagUnknown = reached.TagUnknown || request.Field.Form != guess.Whole
	request.Field = &reached

	offline := *dc
	offline.sources = dc.sources.LockedOnly()
	d := offline.read(request)
	d.isHypothetical = true
	offline.chooseRule(&d)
	offline.apply(&d, nil)
	return d
}

// read starts a decision. It leaves routes nil for a field that holds nothing to decide.
func (dc *Decider) read(request Request) Decision {
	field := request.Field
	d := Decision{Request: request, ruleIndex: noRule}
	switch {
	case field.Suspicion != nil:
		return d
	case field.ManagedBy != "":
		d.Note = "left to " + string(field.ManagedBy)
		return d
	case field.Fault != "":
		return d
	case field.Form != guess.Whole:
		d.Note = "mirror only"
	}
	d.Written = asRepository(field, field.Reference)
	d.Ref = d.Written
	d.readings = dc.likeliestRoutes(&d)
	d.routes = d.readings
	return d
}

// apply carries the decision through its rule and its mirror, as far as it gets without a fault.
func (dc *Decider) apply(d *Decision, batch *lookups.Lookups) {
	if d.routes != nil {
		d.Fault = dc.rewrite(d, batch)
		d.IsUnsettled = d.Build.IsDeferred ||
			d.Fault != nil && d.Fault.Check != report.ImageValid && d.Field.Form == guess.Whole
		if dc.sources.Locked.Entries != nil {
			d.LockedDigest = dc.sources.Locked.Entries.Digest(d.Route().Source, plainTag(d.Ref))
		}
	}
	d.Signatures = dc.signaturesOfField(d)
}

func (dc *Decider) rewrite(d *Decision, batch *lookups.Lookups) *report.Fault {
	if d.Field.Form != guess.Whole {
		return d.applyMirror()
	}
	text := d.Field.Reference
	if d.Rule != nil && !d.wouldShowLogin() {
		if fault := dc.applyRule(d, batch); fault != nil {
			return fault
		}
		text = d.Ref.String()
	} else if d.Route().Moves() {
		text = d.Ref.String()
	}
	if err := imageref.Check(text); err != nil {
		if d.Field.Reference == "" && d.Ref.Repository == "" {
			err = imageref.Check("")
		}
		return &report.Fault{Check: report.ImageValid, Message: err.Error()}
	}
	if fault := dc.addDigest(d, batch); fault != nil {
		return fault
	}
	return d.applyMirror()
}

// applyMirror sets the result.
func (d *Decision) applyMirror() *report.Fault {
	route := d.Route()
	final := d.Ref.WithRepository(route.Target(d.Ref.Repository))
	if final.Repository != d.Ref.Repository {
		if err := route.CheckTarget(final); err != nil {
			return &report.Fault{
				Check: report.ImageRule, Message: fmt.Sprintf("under the mirror at %s %v", route.Mirror.Origin, err),
			}
		}
	}
	d.Result = final.String()
	if d.Field.Form != guess.Whole {
		d.Result = d.Field.Reference
		if route.Moves() {
			d.Result, _ = cutAnyName(final.String())
		}
	}
	return nil
}

// likeliestRoutes narrows the sources of an image that is mirrored already to those that an earlier pass left proof of.
func (dc *Decider) likeliestRoutes(d *Decision) []mirror.Route {
	name := d.Written.Name()
	routes := dc.mirrors.Routes(name)
	if !routes[0].IsAlreadyMirrored || d.Field.Form != guess.Whole {
		return routes
	}
	proven := slices.Concat(dc.mirrors.Sources(name), dc.mirrors.SourcesAmong(name, rollEntries(d.Field)),
		[]mirror.Route{{Source: name}})
	proven = slices.DeleteFunc(proven, func(route mirror.Route) bool { return !dc.wasResolvedAs(route.Source, d) })
	if len(proven) == 0 {
		return routes
	}
	return proven
}

// wasResolvedAs reports whether the image carries the digest or the annotation that the policy gives source.
func (dc *Decider) wasResolvedAs(source string, d *Decision) bool {
	tag, digest := plainTag(d.Written), d.Written.Digest
	if digest == "" {
		return slices.ContainsFunc(rollEntries(d.Field),
			func(entry string) bool { return strings.HasPrefix(entry, source+":"+tag+"@") })
	}
	return dc.sources.Locked.Holds(source, tag, digest) ||
		slices.ContainsFunc(dc.policy.Images, func(rule policy.ImageRule) bool {
			return rule.Digest == digest &&
				slices.ContainsFunc(rule.Match,
					func(pattern imageref.Pattern) bool { return pattern.MatchesName(source) })
		})
}
