// Package audit checks a run's final images against their registries.
package audit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/checkid"
	"github.com/pinfloat/pinfloat/internal/imageref"
	"github.com/pinfloat/pinfloat/internal/images"
	"github.com/pinfloat/pinfloat/internal/policy"
	"github.com/pinfloat/pinfloat/internal/registry"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Images returns a finding for each image that does not exist, lacks a
// platform, or is pinned to a digest that its tag has moved from.
func Images(ctx context.Context, client *registry.Client, p *policy.Policy, all []images.Image) []report.Finding {
	all = slices.DeleteFunc(slices.Clone(all), func(image images.Image) bool { return image.Lookup.Repository == "" })
	faults := make([][]*checkid.Fault, len(all))
	client.Each(len(all), func(i int) { faults[i] = inspect(ctx, client, &all[i]) })
	var findings []report.Finding
	for i, image := range all {
		for _, fault := range faults[i] {
			findings = append(findings, report.Finding{Check: fault.Check, Severity: p.Severity(fault.Check),
				Message: images.Sentence(image.Result, fault.Message), Place: image.Place})
		}
	}
	return findings
}

// WithPlatforms narrows images to those whose rule asks for platforms. A moved tag is not reported for them.
func WithPlatforms(all []images.Image) (some []images.Image) {
	for _, image := range all {
		if image.Platforms != nil {
			image.Follows = imageref.Ref{}
			some = append(some, image)
		}
	}
	return some
}

func inspect(ctx context.Context, client *registry.Client, image *images.Image) (faults []*checkid.Fault) {
	ref := image.Lookup
	var moved *checkid.Fault
	confirmed := false
	// Asking for the tag first settles a pin that is still current in one request.
	if image.Follows.Digest != "" {
		current, fault := client.Digest(ctx, image.Follows.WithDigest(""))
		if fault != nil && fault.Check != checkid.ImageNotFound {
			return unverified(fault)
		}
		moved = movedTo(current, image)
		confirmed = current == image.Follows.Digest
	}
	if !confirmed && image.Platforms == nil {
		if _, fault := client.Digest(ctx, ref); fault != nil {
			return unverified(fault)
		}
	}
	if image.Platforms != nil {
		faults = missingPlatforms(ctx, client, ref, image.Platforms)
	}
	if moved != nil && (faults == nil || faults[0].Check == checkid.PlatformMissing) {
		faults = append(faults, moved)
	}
	return faults
}

// movedTo judges the digest that the followed tag has now, which is empty if the tag is gone.
func movedTo(current string, image *images.Image) *checkid.Fault {
	const follow = "; run pinfloat lock --update, or change the digest, to follow it"
	var message string
	switch {
	case current == image.Follows.Digest:
		return nil
	// A rule's own digest does not need its repository to have a latest.
	case current == "" && image.Lookup.Tag == "" && image.LockKey == "":
		return nil
	case current == "":
		message = "is pinned, and its tag no longer exists; the digest may be cleaned up next"
	case image.Lookup.Digest == "":
		message = "rolls on its lock entry, and its tag has moved to " + current + ", so that build does not deploy; run pinfloat lock --update"
	case image.Lookup.Tag == "":
		message = "is pinned in place of latest, which has moved to " + current + follow
	default:
		message = "is pinned, and its tag has moved to " + current + follow
	}
	return &checkid.Fault{Check: checkid.DigestMoved, Message: message}
}

func missingPlatforms(ctx context.Context, client *registry.Client, ref imageref.Ref, wanted []string) []*checkid.Fault {
	offered, fault := client.Platforms(ctx, ref)
	if fault != nil {
		return unverified(fault)
	}
	missing := slices.DeleteFunc(slices.Clone(wanted), func(platform string) bool { return registry.Offers(offered, platform) })
	if len(missing) == 0 {
		return nil
	}
	return []*checkid.Fault{{Check: checkid.PlatformMissing, Message: fmt.Sprintf("lacks the platform %s; it offers %s",
		strings.Join(missing, ", "), cmp.Or(strings.Join(offered, ", "), "none"))}}
}

func unverified(fault *checkid.Fault) []*checkid.Fault {
	lead := "cannot be verified: "
	if fault.Check == checkid.ImageNotFound {
		lead = "does not exist: "
	}
	return []*checkid.Fault{{Check: fault.Check, Message: lead + fault.Message}}
}
