package images

import (
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/checkid"
	"github.com/pinfloat/pinfloat/internal/imageref"
	"github.com/pinfloat/pinfloat/internal/policy"
)

// Answer is what a registry said about a tag.
type Answer struct {
	Digest string
	Fault  *checkid.Fault
}

// Digests is all that the rules know about tags. They never ask a registry:
// they return questions, and run again once those are in Answers.
type Digests struct {
	// Locked maps normalised repo:tag to a digest.
	Locked map[string]string
	// LockAdvice tells the user how to add a missing entry.
	LockAdvice string
	// Relock is set while writing the lock file. Entries that it returns true
	// for, and missing ones, are asked for.
	Relock  func(key string) bool
	Answers map[string]Answer
}

// findDigest sets the decision's resolved tag, and settles which route it is on.
func (o *objectImages) findDigest(d *decision) *checkid.Fault {
	if d.site.TagUnknown && d.ref.Tag == "" {
		return &checkid.Fault{Check: checkid.ImageRule, Message: fmt.Sprintf(
			"has its tag chosen by the operator, so there is no digest to look up; give the rule at %s a tag", d.rule.Origin)}
	}
	tag := d.ref.WithDigest("").EffectiveTag()
	isLive := d.rule.Resolve == policy.Live
	likeliest := slices.IndexFunc(d.routes, func(r route) bool {
		if isLive {
			return d.written.Digest != "" && o.ask(r, d.ref, tag).Digest == d.written.Digest
		}
		return o.Digests.Locked[r.source+":"+tag] != ""
	})
	d.routes = d.routes[max(likeliest, 0):]
	tagged := imageref.Ref{Repository: d.routes[0].source, Tag: tag}
	key := tagged.String()
	digest := o.Digests.Locked[key]
	relock := o.Digests.Relock
	switch {
	case !isLive && digest == "" && relock == nil:
		return &checkid.Fault{Check: checkid.LockMissing, Message: fmt.Sprintf("needs the digest of %s, %s", key, o.Digests.LockAdvice)}
	case isLive || digest == "" || relock != nil && relock(key):
		answer := o.ask(d.routes[0], d.ref, tag)
		if answer.Fault != nil {
			return &checkid.Fault{Check: answer.Fault.Check, Message: "cannot be resolved: " + answer.Fault.Message}
		}
		digest = answer.Digest
	}
	d.resolved = tagged.WithDigest(digest)
	return nil
}

// ask returns what the route's registry said of a tag. If it has not been asked, that becomes a question.
func (o *objectImages) ask(r route, ref imageref.Ref, tag string) Answer {
	question := imageref.Ref{Repository: r.lookup(ref.Repository), Tag: tag}.String()
	answer, ok := o.Digests.Answers[question]
	if !ok {
		o.questions = append(o.questions, question)
	}
	return answer
}
