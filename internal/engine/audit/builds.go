package audit

import (
	"context"

	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/oci/resolve"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Describe gives each entry what its image says of its build, and returns a finding for each that cannot be read.
func Describe(ctx context.Context, resolver *resolve.Resolver, entries []*images.Locked) (findings []report.Finding, err error) {
	err = resolver.Rounds(ctx, func() []lookup.Request {
		findings = nil
		questions := resolver.Questions()
		for _, entry := range entries {
			build, fault := questions.Build(entry.Lookup)
			entry.Build = lock.Shortened(build)
			if fault != nil {
				message := images.Sentence(entry.Shown, "cannot be described: "+fault.Message)
				findings = append(findings, report.Finding{Check: fault.Check, Severity: report.Error, Message: message, Place: entry.Place})
			}
		}
		return questions.Open
	})
	return findings, err
}
