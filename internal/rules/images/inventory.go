package images

import (
	"cmp"
	"slices"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Inventory is what a run learns about its images, in the order of the input.
type Inventory struct {
	// Listed has a row for each image field, for people.
	Listed   []report.Image
	Final    []Final
	Suspects []locate.Suspicion
	// Locked lists the entries that the lock files need. One that could not be found has no digest.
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
	// Policy is the merged one that the image falls under.
	Policy *policy.Policy
	// Shown is the reference, or object.Withheld.
	Shown string
	// Lookup is the reference at the registry to ask.
	Lookup imageref.Ref
	// Follows is a tag at that registry with the digest that the image takes it to have.
	// It is empty if there is none, or the policy silences digest-moved.
	Follows imageref.Ref
	// IsLocked is set if that digest is the lock file's.
	IsLocked  bool
	Platforms []string
	// IsIndexEnough is set where, without Platforms, the images that an index lists need not be asked for.
	IsIndexEnough bool
	// Names are the image's normalised repositories, as written, after its rule, and after its mirror.
	Names []string
	// Signing is nil unless a signatures entry holds for the image.
	Signing *Signing
	// Denials is set only where the build is unknown, so that the registry must tell whether it is denied.
	Denials Denials
}

// Matches reports whether a pattern is for the image, under any of its names.
func (f *Final) Matches(pattern imageref.Pattern) bool {
	tag := f.Lookup.EffectiveTag()
	return slices.ContainsFunc(f.Names, func(name string) bool { return pattern.Matches(name, tag) })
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
// They fall under merged.
func (inventory *Inventory) AddOverlooked(other *Inventory, first int, merged *policy.Policy) {
	type reading struct{ path, reference string }
	known := map[reading]bool{}
	for _, image := range inventory.Final[first:] {
		known[reading{image.Place.Path, image.Shown}] = true
	}
	for _, image := range other.Final {
		if !known[reading{image.Place.Path, image.Shown}] {
			image.Policy = merged
			inventory.Final = append(inventory.Final, image)
		}
	}
}

// References returns the final references that can be shown, unique and sorted.
func (inventory *Inventory) References() (references []string) {
	for _, image := range inventory.Final {
		if image.Shown != object.Withheld {
			references = append(references, image.Shown)
		}
	}
	slices.Sort(references)
	return slices.Compact(references)
}

// TakeInventory adds the plan's images.
func (p *Plan) TakeInventory(inventory *Inventory) {
	for i := range p.images {
		d := &p.images[i]
		if d.Field.Reference == "" && d.Field.ManagedBy != "" || d.Field.IsPossible() {
			continue
		}
		row := p.row(d)
		inventory.Listed = append(inventory.Listed, row)
		if row.Suspected {
			inventory.Suspects = append(inventory.Suspects, *d.Field.Suspicion)
		}
		if host := hostOf(d.Field); host != "" && row.Image != object.Withheld {
			inventory.Hosts = append(inventory.Hosts, host)
		}
		if d.isLocked() || d.Fault != nil && d.Rule != nil && d.Rule.UsesLockFile() {
			inventory.Locked = append(inventory.Locked, p.locked(d, row))
		}
		switch {
		case d.Result == "":
			continue
		case d.hasKnownTag():
			inventory.Final = append(inventory.Final, p.final(d, row))
		case row.Result != object.Withheld && !d.Field.IsInRenderedRelease &&
			p.WouldNote(report.ImageUnreached, d.Field.At):
			message := Sentence(d.Result, "is not verified: the tag that will be pulled is not the one written here; "+
				p.orExempt(d, "check it yourself"))
			inventory.Unverifiable = append(inventory.Unverifiable,
				report.Finding{Check: report.ImageUnreached, Severity: report.Note, Message: message, Place: row.Place})
		}
		if d.Route().Moves() && row.Result != object.Withheld {
			inventory.Copies = append(inventory.Copies, d.copy())
		}
	}
}

// hostOf is empty for an image field that does not show its registry.
func hostOf(field *locate.ImageField) string {
	ref := asRepository(field, field.Reference)
	if field.Form == guess.Digest || field.ManagedBy != "" || !imageref.IsValid(ref.String()) {
		return ""
	}
	host, _ := imageref.SplitHost(ref.Repository)
	return host
}

func (p *Plan) row(d *image) report.Image {
	shown := d.Field.Shown()
	row := report.Image{Image: shown, Result: shown, Place: p.Place(d.Field.At), Note: d.Note}
	if suspicion := d.Field.Suspicion; suspicion != nil {
		row.Suspected = true
		row.Discover = string(suspicion.Discovery)
		row.Location = suspicion.Location.String()
	}
	if d.Rule != nil {
		row.Rule = d.Rule.Origin.String()
		row.Mode = string(d.Rule.Mode())
	}
	if d.Result != "" {
		row.Result = d.Result
		if through := d.Route().Mirror; through != nil {
			row.Mirror = through.Origin.String()
		}
	}
	if p.HidesValue(d.Field.Node) {
		row.Image, row.Result = object.Withheld, object.Withheld
	} else if d.isLocked() {
		row.LockEntry = cmp.Or(d.Build.StoredKey, d.Build.Key())
		row.Digest = d.Build.Digest
		row.Build = d.Build.Build
	}
	return row
}

func (p *Plan) final(d *image, row report.Image) Final {
	final := Final{Place: row.Place, Policy: p.Policy, Shown: row.Result, IsLocked: d.isLocked(), Signing: p.signing(d)}
	final.Lookup = d.lookup(d.Ref)
	final.Names = []string{d.readings[0].Source, d.Route().Source, imageref.Parse(d.Result).Name()}
	if d.Rule != nil {
		final.Platforms = d.Rule.Platforms
	}
	if d.Ref.Digest == "" && p.denialOf(d) == nil {
		final.Denials = p.denialsOf(d.Ref, d.routes, d.isExemptFrom(report.ImageDenied))
	}
	tag, digest := d.followedTag()
	if digest != "" && p.Enabled(report.DigestMoved, d.Field.Container) {
		final.Follows = final.Lookup.WithTag(tag).WithDigest(digest)
	}
	return final
}

// followedTag returns the tag that the image's digest stands for. An image that had no tag stands for latest.
func (d *Decision) followedTag() (tag, digest string) {
	switch {
	case d.Field.ChangesTag:
		return "", ""
	case d.rolls(), d.Build.Digest != "" && d.Build.Digest == d.Ref.Digest:
		return d.Build.Tag, d.Build.Digest
	case d.Ref.Tag != "":
		return d.Ref.Tag, d.Ref.Digest
	case d.Field.TagUnknown:
		return "", ""
	// The lock file tells an earlier pass's digest from a chart's own.
	case d.Written.Digest == "", d.LockedDigest == d.Ref.Digest:
		return imageref.Latest, d.Ref.Digest
	}
	return "", ""
}
