package baseline

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/base/grouping"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Differing returns those of some final images that their release did not have at the base, under the same demands.
func (c *Comparison) Differing(some []images.Final) []images.Final {
	wasAsked := map[string]bool{}
	for i := range c.old.Images.Final {
		wasAsked[c.old.questionAbout(&c.old.Images.Final[i])] = true
	}
	return slices.DeleteFunc(slices.Clone(some),
		func(image images.Final) bool { return wasAsked[c.now.questionAbout(&image)] })
}

// questionAbout holds all that decides what the registries are asked about an image, and what their answers mean.
func (s side) questionAbout(image *images.Final) string {
	text := fmt.Appendln(nil, s.ownerOf(image.Place), image.Lookup, image.Follows, image.Platforms,
		image.Policy.Severity(report.DigestMoved))
	for _, denial := range image.Denials {
		text = fmt.Appendln(text, denial.Digests, denial.Severity)
	}
	for _, demand := range cmp.Or(image.Signing, &images.Signing{}).Demands {
		signer := demand.Entry.Signer
		text = fmt.Appendln(text, demand.Build, demand.Store, demand.Severity, signer.Keyless, signer.Attestation)
		for _, path := range append(slices.Clip(signer.Keys), signer.TrustedRoot) {
			text = fmt.Appendln(text, s.Keys[path])
		}
	}
	return string(text)
}

// row is an image in one place.
type row struct {
	report.Image
	spot
	owner  string
	isOld  bool
	isUsed bool
}

// Images returns how the final images differ, release by release.
func (c *Comparison) Images() report.ImageChanges {
	var changes report.ImageChanges
	isUnknown, isThere := map[string]bool{}, map[string]bool{}
	for _, release := range c.now.Releases {
		isThere[c.now.qualified[release.Name]] = true
		if release.Fault != "" {
			isUnknown[c.now.qualified[release.Name]] = true
			changes.NotRendered = append(changes.NotRendered, release.Name)
		}
	}
	for _, f := range slices.Concat(c.now.Findings, c.now.Notes) {
		isListed := func(release Release) bool { return release.FullName == releaseOf(f) && release.Fault != "" }
		if (f.Check == report.Syntax || f.Check == report.Limit) && f.Release != "" {
			isUnknown[c.now.qualified[f.Release]] = true
			changes.NotRendered = append(changes.NotRendered, f.Release)
		} else if releaseOf(f) != "" && !slices.ContainsFunc(c.now.Releases, isListed) {
			changes.NotRendered = append(changes.NotRendered, releaseOf(f))
		}
	}
	changes.NotRendered = slices.Compact(slices.Sorted(slices.Values(changes.NotRendered)))
	// What a release deployed at the base is not gone, only because the release does not render now.
	for _, release := range c.old.Releases {
		if name := c.old.qualified[release.Name]; !isThere[name] && isUnknown[c.old.qualified[release.Parent]] {
			isUnknown[name] = true
		}
	}
	rows := slices.Concat(c.now.rows(false), c.old.rows(true))
	for _, own := range grouping.By(rows, func(r *row) (string, bool) { return r.owner, !isUnknown[r.owner] }) {
		changes.Changes = append(changes.Changes, changesAmong(own)...)
	}
	return changes
}

func (s side) rows(isOld bool) []row {
	rows := make([]row, len(s.Images.Listed))
	for i, image := range s.Images.Listed {
		rows[i] = row{Image: image, spot: s.spotOf(image.Place), owner: s.ownerOf(image.Place), isOld: isOld}
	}
	return rows
}

// changesAmong takes the rows of one release. An image that only moves to another object is no change.
func changesAmong(rows []*row) (changes []report.ImageChange) {
	note := func(old, now *row) {
		at := cmp.Or(now, old)
		change := report.ImageChange{Release: at.Release, Suspected: at.Suspected}
		if at.Release == "" {
			change.File = at.owner
		}
		if change.Change = report.Changed; old == nil {
			change.Change = report.Added
		} else if change.Old = old.Result; now == nil {
			change.Change = report.Removed
		}
		if now != nil {
			change.New = now.Result
		}
		i := slices.IndexFunc(changes,
			func(c report.ImageChange) bool { return c.Old == change.Old && c.New == change.New })
		if i < 0 {
			i, changes = len(changes), append(changes, change)
		}
		if object := at.Kind + "/" + at.Name; !slices.Contains(changes[i].Objects, object) {
			changes[i].Objects = append(changes[i].Objects, object)
		}
	}
	pairUp(rows, note, func(r *row) string { return fmt.Sprint(r.spot, r.Result) })
	pairUp(rows, note, func(r *row) spot { return r.spot })
	pairUp(rows, note, func(r *row) string { return r.Result })
	pairUp(rows, note, func(r *row) string { return imageref.Parse(r.Result).Name() })
	wasThere, isThere := map[string]bool{}, map[string]bool{}
	for _, r := range rows {
		wasThere[r.Result], isThere[r.Result] = wasThere[r.Result] || r.isOld, isThere[r.Result] || !r.isOld
	}
	for _, r := range rows {
		switch {
		case r.isUsed:
		case !isThere[r.Result]:
			note(r, nil)
		case !wasThere[r.Result]:
			note(nil, r)
		}
	}
	return changes
}

// pairUp uses up the old and new rows that have equal keys, and notes each pair whose images differ.
func pairUp[K comparable](rows []*row, note func(old, now *row), keyOf func(*row) K) {
	waiting := map[K][]*row{}
	for _, r := range rows {
		if r.isOld && !r.isUsed {
			waiting[keyOf(r)] = append(waiting[keyOf(r)], r)
		}
	}
	for _, r := range rows {
		if r.isOld || r.isUsed || len(waiting[keyOf(r)]) == 0 {
			continue
		}
		old := waiting[keyOf(r)][0]
		waiting[keyOf(r)] = waiting[keyOf(r)][1:]
		if old.isUsed, r.isUsed = true, true; old.Result != r.Result {
			note(old, r)
		}
	}
}
