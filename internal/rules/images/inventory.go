package images

import (
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/review"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Inventory is what a run learns about its images, in the order of the input.
type Inventory struct {
	// Listed has a row for each site, for people.
	Listed   []report.Image
	Final    []Final
	Suspects []locate.Suspicion
	// Locked lists the entries that the lock file needs.
	Locked []Locked
	// Unverifiable holds a note for each image that will be pulled under a tag that is unknown.
	Unverifiable []report.Finding
	// Copies lists what the mirrors need.
	Copies []Copy
	// Hosts has the registry of each image that shows one.
	Hosts []string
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
	// Signing is nil unless a signatures entry holds for the image.
	Signing *Signing
}

// Add appends another inventory.
func (inventory *Inventory) Add(more *Inventory) {
	inventory.Listed = append(inventory.Listed, more.Listed...)
	inventory.Final = append(inventory.Final, more.Final...)
	inventory.Suspects = append(inventory.Suspects, more.Suspects...)
	inventory.Locked = append(inventory.Locked, more.Locked...)
	inventory.Unverifiable = append(inventory.Unverifiable, more.Unverifiable...)
	inventory.Copies = append(inventory.Copies, more.Copies...)
	inventory.Hosts = append(inventory.Hosts, more.Hosts...)
}

// AddOverlooked appends the final images of another look at an object, less those that the inventory has from first on.
func (inventory *Inventory) AddOverlooked(other *Inventory, first int) {
	type reading struct{ path, reference string }
	known := map[reading]bool{}
	for _, image := range inventory.Final[first:] {
		known[reading{image.Place.Path, image.Shown}] = true
	}
	for _, image := range other.Final {
		if !known[reading{image.Place.Path, image.Shown}] {
			inventory.Final = append(inventory.Final, image)
		}
	}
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
			inventory.Suspects = append(inventory.Suspects, *d.site.Suspicion)
		}
		if host := hostOf(d.site); host != "" && row.Image != review.Withheld {
			inventory.Hosts = append(inventory.Hosts, host)
		}
		isLocked := d.resolved.Digest != "" && d.rule.Resolve != policy.Live
		if isLocked {
			lookup := imageref.Ref{Repository: d.routes[0].lookup(d.ref.Repository), Digest: d.resolved.Digest}
			inventory.Locked = append(inventory.Locked, Locked{Entry: d.resolved, Order: d.order, Place: row.Place, Shown: row.Result, Lookup: lookup})
		}
		switch {
		case d.result == "":
			continue
		case d.hasKnownTag():
			inventory.Final = append(inventory.Final, p.final(d, row, isLocked))
		case row.Result != review.Withheld && p.WouldNote(report.ImageUnreached, d.site.At):
			message := Sentence(d.result, "is not verified: the tag that will be pulled is not the one written here")
			inventory.Unverifiable = append(inventory.Unverifiable, report.Finding{Check: report.ImageUnreached, Severity: report.Note, Message: message, Place: row.Place})
		}
		if d.routes[0].moves() && row.Result != review.Withheld {
			inventory.Copies = append(inventory.Copies, p.copyOf(d))
		}
	}
}

// hasKnownTag reports whether the result is just what will be pulled.
func (d *decision) hasKnownTag() bool {
	operatorPicksTag := d.site.ChangesTag || d.site.TagUnknown && d.ref.Tag == ""
	return d.site.Form == guess.Whole && (!operatorPicksTag || d.ref.Digest != "")
}

// hostOf is empty for a site that does not show its registry.
func hostOf(site *locate.Site) string {
	ref := asRepository(site, site.Reference)
	if site.Form == guess.Digest || site.LeftTo != "" || !imageref.IsValid(ref.String()) {
		return ""
	}
	host, _ := imageref.SplitHost(ref.Repository)
	return host
}

func (p *Plan) row(d *decision) report.Image {
	shown := d.site.Shown()
	row := report.Image{Image: shown, Result: shown, Place: p.Place(d.site.At), Note: d.note}
	if suspicion := d.site.Suspicion; suspicion != nil {
		row.Suspected = true
		row.Discover = string(suspicion.Discovery)
		row.Location = suspicion.Location.String()
	}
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
	final := Final{Place: row.Place, Shown: row.Result, IsLocked: isLocked, Signing: p.signing(d)}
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
	case d.site.ChangesTag:
		return "", ""
	case d.rolls(), d.resolved.Digest != "" && d.resolved.Digest == d.ref.Digest:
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
