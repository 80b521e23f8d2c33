package render

import (
	"context"
	"slices"

	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/run"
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
	// Compared is set for manifests with a base.
	Compared report.ImageChanges
}

func listingOf(r *run.Run) (Listing, error) {
	var compared report.ImageChanges
	if r.Compared != nil {
		compared = r.Compared.Images()
		compared.Base = r.Base.Revision
	}
	r.DropOldFindings()
	return Listing{r.Report, r.Images.Listed, r.Images.References(), r.Images.Pairs(), compared}, r.Verdict()
}

// Images lists every image, the rule that decides it and what it becomes.
func Images(ctx context.Context, manifests *Manifests, options Options) (Listing, error) {
	r, err := options.applyTrusted(ctx, manifests, pipeline.ToPreview, pipeline.Images)
	if err != nil {
		return Listing{}, err
	}
	return listingOf(r)
}

// Pairs lists the images for filling a mirror.
// It asks no registry, and an image that the lock file lacks goes by its tag.
func Pairs(ctx context.Context, manifests *Manifests, options Options) (Listing, error) {
	r, err := options.list(ctx, manifests)
	if err != nil {
		return Listing{}, err
	}
	return listingOf(r)
}

func (o Options) list(ctx context.Context, manifests *Manifests) (*run.Run, error) {
	r, err := o.start(manifests, pipeline.ToPreview, pipeline.Images)
	if err != nil {
		return nil, err
	}
	return r, r.List(ctx)
}

// StarterFor returns a commented policy that fits the manifests and their host, and their report under the layers.
// It proposes no location for what those layers reach already. Only input that is no manifests
// fails it, since the policy may be what mends a failed check, or exempts a release that is not rendered.
func StarterFor(ctx context.Context, manifests *Manifests, host Host, under ...Layer) (string, report.Report, error) {
	options := Options{Layers: under, Host: host, PlainLists: true, SkipChanges: true}
	// The starter is for every app, as if none had a policy of its own.
	plain := *manifests
	plain.rendered = slices.Clone(plain.rendered)
	for i := range plain.rendered {
		plain.rendered[i].Plugin = nil
	}
	r, err := options.list(ctx, &plain)
	if err != nil {
		return "", report.Report{}, err
	}
	if r.Has(report.Syntax, report.Limit, report.ObjectIdentity) {
		return "", r.Report, ErrFindings
	}
	return starter.Policy(&r.Images, r.JobsWithoutTTL()), r.Report, nil
}
