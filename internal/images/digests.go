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

// unanswered stands in for a digest in a run that will be repeated.
const unanswered = "sha256:0000000000000000000000000000000000000000000000000000000000000000"

// digest finds the digest of the decision's tag, and settles which route it is on.
func (a *application) digest(d *decision) (key, digest string, fault *checkid.Fault) {
	tag := d.ref.WithDigest("").EffectiveTag()
	if d.site.TagUnknown && d.ref.Tag == "" {
		return "", "", &checkid.Fault{Check: checkid.ImageRule, Message: fmt.Sprintf(
			"has its tag chosen by the operator, so there is no digest to look up; give the rule at %s a tag", d.rule.Origin)}
	}
	useLock := d.rule.Resolve != policy.Live
	if i := slices.IndexFunc(d.routes, func(r route) bool { return a.Digests.Locked[r.source+":"+tag] != "" }); i > 0 && useLock {
		d.routes = d.routes[i:]
	}
	key = d.routes[0].source + ":" + tag
	digest = a.Digests.Locked[key]
	relock := a.Digests.Relock
	switch {
	case useLock && digest == "" && relock == nil:
		return key, "", &checkid.Fault{Check: checkid.LockMissing, Message: fmt.Sprintf("needs the digest of %s, %s", key, a.Digests.LockAdvice)}
	case !useLock || digest == "" || relock != nil && relock(key):
		question := imageref.Ref{Repository: d.routes[0].lookup(d.ref.Repository), Tag: tag}.String()
		answer, ok := a.Digests.Answers[question]
		if !ok {
			a.questions, answer = append(a.questions, question), Answer{Digest: unanswered}
		}
		if digest = answer.Digest; answer.Fault != nil {
			return key, "", &checkid.Fault{Check: answer.Fault.Check, Message: "cannot be resolved: " + answer.Fault.Message}
		}
	}
	if useLock {
		d.lockKey, d.lockDigest = key, digest
	}
	return key, digest, nil
}
