package images

import (
	"slices"

	"github.com/pinfloat/pinfloat/internal/imageref"
	"github.com/pinfloat/pinfloat/internal/lock"
	"github.com/pinfloat/pinfloat/internal/policy"
	"github.com/pinfloat/pinfloat/internal/review"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Inventory is what a run learns about its images, in the order of the input.
type Inventory struct {
	// Listed has a row for each site, for people.
	Listed   []report.Image
	Final    []Final
	Suspects []Suspect
	// Locked lists the entries that the lock file needs.
	Locked []lock.Entry
}

// Final is an image that will be pulled.
type Final struct {
	Place report.Place
	// Shown is the reference, or review.Withheld.
	Shown string
	// Lookup is the reference at the registry to ask.
	Lookup imageref.Ref
	// Follows is a tag at that registry with the digest that the image takes it to have.
	// It is empty if there is none, or the policy silences digest-moved.
	Follows imageref.Ref
	// IsLocked is set if that digest is the lock file's.
	IsLocked  bool
	Platforms []string
}

// Suspect is what looks like an image outside any location.
type Suspect struct {
	Place report.Place
	Shown string
	// Suggestion is the location that would cover it, as YAML. It is empty if none can.
	Suggestion string
}

// Add appends another inventory.
func (inventory *Inventory) Add(more *Inventory) {
	inventory.Listed = append(inventory.Listed, more.Listed...)
	inventory.Final = append(inventory.Final, more.Final...)
	inventory.Suspects = append(inventory.Suspects, more.Suspects...)
	inventory.Locked = append(inventory.Locked, more.Locked...)
}

// References returns the final references that can be shown, unique and sorted.
func (inventory *Inventory) References() (references []string) {
	for _, image := range inventory.Final {
		if image.Shown != review.Withheld {
			references = append(references, image.Shown)
		}
	}
	slices.Sort(references)
	return slices.Compact(references)
}

// TakeInventory adds the plan's images.
func (p *Plan) TakeInventory(inventory *Inventory) {
	for i := range p.decisions {
		d := &p.decisions[i]
		if d.site.Reference == "" && d.site.LeftTo != "" {
			continue
		}
		row := p.row(d)
		inventory.Listed = append(inventory.Listed, row)
		if row.Suspected {
			inventory.Suspects = append(inventory.Suspects, Suspect{row.Place, row.Image, d.site.Suggestion})
		}
		isLocked := d.resolved.Digest != "" && d.rule.Resolve != policy.Live
		if isLocked {
			inventory.Locked = append(inventory.Locked, d.resolved)
		}
		operatorPicksTag := d.site.TagUnknown && d.ref.Tag == "" && d.ref.Digest == ""
		if d.result != "" && !operatorPicksTag {
			inventory.Final = append(inventory.Final, p.final(d, row, isLocked))
		}
	}
}

func (p *Plan) row(d *decision) report.Image {
	shown := d.site.Shown()
	row := report.Image{Image: shown, Result: shown, Place: p.Place(d.site.At), Suspected: d.site.Suspected != "", Note: d.note}
	if d.rule != nil {
		row.Rule = d.rule.Origin.String()
		row.Mode = string(d.rule.Mode())
	}
	if d.result != "" {
		row.Result = d.result
		if mirror := d.routes[0].mirror; mirror != nil {
			row.Mirror = mirror.Origin.String()
		}
	}
	if p.HidesValue(d.site.Node) {
		row.Image, row.Result = review.Withheld, review.Withheld
	}
	return row
}

func (p *Plan) final(d *decision, row report.Image, isLocked bool) Final {
	final := Final{Place: row.Place, Shown: row.Result, IsLocked: isLocked}
	final.Lookup = d.ref.WithRepository(d.routes[0].lookup(d.ref.Repository))
	if d.rule != nil {
		final.Platforms = d.rule.Platforms
	}
	tag, digest := p.followedTag(d)
	if digest != "" && p.Enabled(report.DigestMoved, d.site.Container) {
		final.Follows = final.Lookup.WithTag(tag).WithDigest(digest)
	}
	return final
}

// followedTag returns the tag that the image's digest stands for. An image that had no tag stands for latest.
func (p *Plan) followedTag(d *decision) (tag, digest string) {
	switch {
	case d.resolved.Digest != "":
		return d.resolved.Tag, d.resolved.Digest
	case d.ref.Tag != "":
		return d.ref.Tag, d.ref.Digest
	case d.site.TagUnknown:
		return "", ""
	// The lock file tells an earlier pass's digest from a chart's own.
	case d.written.Digest == "", p.lock.Entries.Digest(d.routes[0].source, imageref.Latest) == d.ref.Digest:
		return imageref.Latest, d.ref.Digest
	}
	return "", ""
}
