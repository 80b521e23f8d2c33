// Package audit checks a run's final images against their registries.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/oci/platform"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Images returns a finding for each image that cannot be pulled, lacks a
// platform or a signature, or is held to a digest that its tag has moved from.
func Images(ctx context.Context, resolver *lookups.Resolver, all []images.Final) ([]report.Finding, error) {
	var findings []report.Finding
	err := resolver.Rounds(ctx, func() []lookup.Request {
		findings = nil
		var open []lookup.Request
		for i := range all {
			image := &all[i]
			batch := resolver.Lookups()
			faults, exists := inspect(batch, image)
			for _, fault := range faults {
				findings = append(findings, about(image, fault, image.Policy.Severity(fault.Check)))
			}
			if exists && image.Denials != nil {
				findings = append(findings, denied(batch, image)...)
			}
			if exists && image.Signing != nil {
				findings = append(findings, unsigned(batch, image)...)
			}
			open = append(open, batch.Pending...)
		}
		return open
	})
	return findings, err
}

func about(image *images.Final, fault *report.Fault, severity report.Severity) report.Finding {
	return report.Finding{
		Check: fault.Check, Severity: severity, Message: images.Sentence(image.Shown, fault.Message),
		Place: image.Place,
	}
}

// denied is for an image without a digest, whose tag may hold a denied build.
func denied(batch *lookups.Lookups, image *images.Final) []report.Finding {
	digest, _ := batch.Digest(image.Lookup)
	denial := image.Denials.Of(digest)
	if denial == nil {
		return nil
	}
	message := images.Sentence(image.Shown, "stands for "+digest+", which "+denial.Predicate())
	return []report.Finding{denial.Finding(message, image.Place)}
}

// ForLock narrows images to those that need platforms or signatures. A moved tag is not reported for them,
// nor a platform that no rule asks for.
func ForLock(all []images.Final) (some []images.Final) {
	for _, image := range all {
		if image.Platforms != nil || image.Signing != nil {
			image.Follows = imageref.Ref{}
			image.IsIndexEnough = true
			some = append(some, image)
		}
	}
	return some
}

// ForRender narrows images to the signatures of those whose digest is resolved live.
func ForRender(all []images.Final) (some []images.Final) {
	for _, image := range ForLock(all) {
		if image.Signing != nil && image.Signing.IsLive {
			image.Platforms = nil
			some = append(some, image)
		}
	}
	return some
}

func inspect(batch *lookups.Lookups, image *images.Final) (faults []*report.Fault, exists bool) {
	var offered []string
	var absence, moved *report.Fault
	if image.Platforms != nil {
		offered, absence = batch.Platforms(image.Lookup)
	}
	absence = cmp.Or(absence, whyUnpullable(batch, image.Lookup))
	if image.Follows.Digest != "" {
		current, fault := buildOfTag(batch, image.Follows)
		if fault != nil && fault.Check != report.ImageNotFound {
			return []*report.Fault{unverified(fault)}, false
		}
		moved = movedTo(current, image)
	}
	if absence != nil {
		return []*report.Fault{unverified(absence)}, false
	}
	if lack := platform.Lack(offered, image.Platforms); lack != "" {
		faults = append(faults, &report.Fault{Check: report.PlatformMissing, Message: lack})
	}
	if image.Platforms != nil || !image.IsIndexEnough {
		switch missing, fault := platform.MissingManifests(batch, image.Lookup, image.Platforms); {
		case fault != nil:
			faults = append(faults, unverified(fault))
		case missing != "":
			faults = append(faults, &report.Fault{Check: report.PlatformMissing, Message: missing})
		}
	}
	if moved != nil {
		faults = append(faults, moved)
	}
	return faults, true
}

// whyUnpullable asks as a node does: for the tag, and then for the digest that came in the answer's header.
func whyUnpullable(batch *lookups.Lookups, ref imageref.Ref) *report.Fault {
	digest, fault := batch.Digest(ref)
	if digest == "" || ref.Digest != "" {
		return fault
	}
	_, fault = batch.Digest(ref.WithDigest(digest))
	if fault != nil && fault.Check == report.ImageNotFound {
		message := fmt.Sprintf("the registry gives %s for its tag, and does not serve that digest; "+
			"push the image again, or check any cache in front of the registry", digest)
		return &report.Fault{Check: fault.Check, Message: message}
	}
	return fault
}

// buildOfTag returns the digest that a pin's tag has now, or the pin's own if the tag is an index that lists it.
func buildOfTag(batch *lookups.Lookups, pin imageref.Ref) (string, *report.Fault) {
	tag := pin.WithDigest("")
	current, fault := batch.Digest(tag)
	if current == pin.Digest || !batch.IsIndex(tag) {
		return current, fault
	}
	contents, fault := batch.Contents(pin.WithDigest(current))
	if slices.Contains(contents.Manifests, pin.Digest) {
		return pin.Digest, nil
	}
	return current, fault
}

// movedTo reports a tag that has left the image's digest. current is its digest now, or empty if it is gone.
func movedTo(current string, image *images.Final) *report.Fault {
	const follow = "; run pinfloat lock --update, or change the digest, to follow it"
	var message string
	switch {
	case current == image.Follows.Digest:
		return nil
	// A rule's own digest does not need its repository to have a latest.
	case current == "" && image.Lookup.Tag == "" && !image.IsLocked:
		return nil
	case current == "":
		message = "is pinned, and its tag no longer exists; the digest may be cleaned up next"
	case image.Lookup.Digest == "":
		message = "rolls on its lock entry, and its tag has moved to " + current +
			", so that build does not deploy; run pinfloat lock --update"
	case image.Lookup.Tag == "":
		message = "is pinned in place of latest, which has moved to " + current + follow
	default:
		message = "is pinned, and its tag has moved to " + current + follow
	}
	return &report.Fault{Check: report.DigestMoved, Message: message}
}

func unverified(fault *report.Fault) *report.Fault {
	lead := "cannot be verified: "
	if fault.Check == report.ImageNotFound {
		lead = "does not exist: "
	}
	return &report.Fault{Check: fault.Check, Message: lead + fault.Message}
}
