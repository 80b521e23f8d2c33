package registry

import (
	"cmp"
	"context"
	"errors"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// WhyUnsigned returns nil if signer has signed the digest of ref. One good signature settles that, whatever
// else is attached or fails. Without one the fault is report.ImageUnsigned only if everything could be checked.
func (c *Client) WhyUnsigned(ctx context.Context, ref imageref.Ref, signer *lookup.Signer) (*report.Fault, error) {
	verifier, err := c.Cosign.Verifier(ctx, signer, ref.Digest)
	if err != nil {
		return cosignFault(ctx, err)
	}
	var outage *report.Fault
	var failure error
	for stored, fault := range c.attached(ctx, ref, verifier.Claim) {
		if fault != nil {
			outage = cmp.Or(outage, fault)
			continue
		}
		isAccepted, err := verifier.Accepts(ctx, stored)
		if isAccepted {
			return nil, nil
		}
		failure = cmp.Or(failure, err)
	}
	if failure != nil {
		return cosignFault(ctx, failure)
	}
	return cmp.Or(outage, &report.Fault{Check: report.ImageUnsigned, Message: verifier.Cause()}), nil
}

// cosignFault returns a fault where a retry may help, and else the error.
func cosignFault(ctx context.Context, err error) (*report.Fault, error) {
	if ctx.Err() != nil {
		return fault(report.RegistryTimeout, "cosign did not finish before the deadline; raise --timeout"), nil
	}
	if outage, ok := errors.AsType[*report.Fault](err); ok {
		return outage, nil
	}
	return nil, err
}
