package audit

import (
	"fmt"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// unsigned returns a finding for each demand that the image does not meet, or one if that cannot be known.
func unsigned(batch *lookups.Lookups, image *images.Final) (findings []report.Finding) {
	type question struct {
		entry  *policy.Signature
		digest string
	}
	isAsked := map[question]bool{}
	for _, demand := range image.Signing.Demands {
		build := demand.Build
		var fault *report.Fault
		if build.Digest == "" {
			var digest string
			digest, fault = batch.Digest(build)
			build = build.WithDigest(digest)
		}
		if asked := (question{demand.Entry, build.Digest}); build.Digest != "" && !isAsked[asked] {
			isAsked[asked] = true
			_, fault = batch.Signature(demand.Signed(build.Digest), &demand.Entry.Signer)
		}
		switch {
		case fault == nil:
		case fault.Check == report.ImageUnsigned:
			findings = append(findings, refusal(image, demand, build.Digest, fault.Message))
		default:
			return []report.Finding{about(image, unverified(fault), report.Error)}
		}
	}
	if findings == nil && image.Signing.NotesFloat {
		const floats = "is signed now, but has no digest, so a later push to its tag would run unchecked; " +
			"give it a rule with mode: pin"
		findings = append(findings, about(image, &report.Fault{Check: report.Unpinned, Message: floats}, report.Note))
	}
	return findings
}

func refusal(image *images.Final, demand images.Demand, digest, cause string) report.Finding {
	message := fmt.Sprintf("is not signed as the entry at %s asks: %s", demand.Entry.Origin, cause)
	if demand.Entry.Repository != "" {
		message += " (looked for in " + demand.Store + ")"
	}
	if digest != image.Lookup.Digest {
		message = "stands for " + digest + ", which " + message
	}
	if others := image.Signing.AlsoUnsigned; len(others) > 0 {
		message += "; track also tried " + strings.Join(others, ", ") + ", and looks no further back"
	}
	finding := about(image, &report.Fault{Check: report.ImageUnsigned, Message: message}, demand.Severity)
	if demand.IsEnforced {
		return image.Policy.Enforced.Attribute(finding)
	}
	return finding
}
