package audit

import (
	"context"

	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Describe gives each entry what its image says of its build, and returns a finding for each that cannot be read.
func Describe(
	ctx context.Context, resolver *lookups.Resolver, entries []*images.Locked,
) (findings []report.Finding, err error) {
	err = resolver.Rounds(ctx, func() []lookup.Request {
		findings = nil
		batch := resolver.Lookups()
		for _, entry := range entries {
			build, fault := batch.Build(entry.Lookup)
			entry.Build = lock.Shortened(build)
			if fault != nil {
				message := images.Sentence(entry.Shown, "cannot be described: "+fault.Message)
				findings = append(findings,
					report.Finding{Check: fault.Check, Severity: report.Error, Message: message, Place: entry.Place})
			}
		}
		return batch.Pending
	})
	return findings, err
}
