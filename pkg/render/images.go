package render

import (
	"context"

	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/starter"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Listing is the images of some manifests.
type Listing struct {
	report.Report
	// Images has a row for each place that holds one, or is suspected to.
	Images []report.Image
	// References are the final ones, unique and sorted. Suspects are left out.
	References []string
	// Pairs are what the mirrors must hold, unique and sorted.
	Pairs []report.Pair
}

func (r *run) listing() (Listing, error) {
	return Listing{r.Report, r.Images.Listed, r.Images.References(), r.Images.Pairs()}, r.verdict()
}

// Images lists every image, the rule that decides it and what it becomes.
func Images(ctx context.Context, manifests *Manifests, options Options) (Listing, error) {
	list := call{Options: pipeline.Options{KeepImages: true}}
	r, err := startTrusted(ctx, manifests, options, list.reviewing(options))
	if err != nil {
		return Listing{}, err
	}
	return r.listing()
}

// Pairs lists the images for filling a mirror.
// It asks no registry, and an image that the lock file lacks goes by its tag.
func Pairs(ctx context.Context, manifests *Manifests, options Options) (Listing, error) {
	list := call{Options: pipeline.Options{KeepImages: true}, isListing: true}
	r, err := start(ctx, manifests, options, list.reviewing(options))
	if err != nil {
		return Listing{}, err
	}
	return r.listing()
}

// Starter returns a policy for manifests whose host is unknown.
//
// Deprecated: Use StarterFor with an empty host.
func Starter(ctx context.Context, manifests *Manifests) (string, report.Report, error) {
	return StarterFor(ctx, manifests, "")
}

// StarterFor returns a commented policy that fits the manifests and their host, and their report under the layers.
// It proposes no location for what those layers reach already. Only input that is no manifests
// fails it, since the policy may be what mends a failed check, or exempts a release that is not rendered.
func StarterFor(ctx context.Context, manifests *Manifests, host Host, under ...Layer) (string, report.Report, error) {
	options := Options{Layers: under, Host: host, PlainLists: true, SkipChanges: true}
	list := call{Options: pipeline.Options{KeepImages: true}, isListing: true}
	r, err := start(ctx, manifests.withoutPlugins(), options, list.reviewing(options))
	if err != nil {
		return "", report.Report{}, err
	}
	if r.Has(report.Syntax, report.Limit, report.ObjectIdentity) {
		return "", r.Report, ErrFindings
	}
	return starter.Policy(&r.Images, r.JobsWithoutTTL()), r.Report, nil
}
