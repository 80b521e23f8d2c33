package render

import (
	"context"
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/images"
)

// Verify is Images, and also asks the registries whether a node could pull every final image, and
// whether that has its rule's platforms and its signatures, and is still its tag's build.
func Verify(ctx context.Context, manifests *Manifests, options Options) (Listing, error) {
	return VerifyOnly(ctx, manifests, options, nil)
}

// VerifyOnly is Verify for just the images that match one of the patterns, as in a rule's match, or for all
// if there is no pattern. References then has only those. The policy's other checks still hold for every object.
func VerifyOnly(ctx context.Context, manifests *Manifests, options Options, only []string) (Listing, error) {
	patterns, err := parseOnly(only)
	if err != nil {
		return Listing{}, run.OfPolicy(err)
	}
	r, err := options.start(manifests, pipeline.ToVerify, pipeline.Images)
	if err == nil {
		err = r.Apply(ctx)
	}
	if err != nil {
		return Listing{}, err
	}
	// A finding may be why an image is missing from the list, and says more than that would.
	if err := whyUnmatched(patterns, r.Images.Final); err != nil && !r.Failed(false) {
		return Listing{}, run.OfPolicy(err)
	}
	if patterns != nil {
		r.Images.Final = slices.DeleteFunc(r.Images.Final,
			func(image images.Final) bool { return !slices.ContainsFunc(patterns, image.Matches) })
	}
	r.Images.Final = r.Differing(r.Images.Final)
	if err := r.Audit(ctx, r.Images.Final); err != nil {
		return Listing{}, err
	}
	r.Add(r.Images.Unverifiable...)
	return listingOf(r)
}

// whyUnmatched refuses a pattern that is for no image, since a mistyped one would pass with nothing verified.
func whyUnmatched(patterns imageref.Patterns, all []images.Final) error {
	for _, pattern := range patterns {
		if !slices.ContainsFunc(all, func(image images.Final) bool { return image.Matches(pattern) }) {
			return fmt.Errorf("--only %q matches none of this input's images; pinfloat images lists them",
				pattern.Written)
		}
	}
	return nil
}
