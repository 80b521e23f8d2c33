package locate

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
)

// An operator may list an image for each version that it can run. To give every entry of such a table
// one tag would run another version than a resource asks for.

// cockroachTable starts the variables of an operator that finds the version by splitting the image at a colon.
const cockroachTable = "RELATED_IMAGE_COCKROACH_"

// Guess is what is known of an image that no location names, and that discover has reached.
type Guess struct {
	// IsInTable is set where the image's own object shows that it is an entry of a table of versions.
	IsInTable bool
	// TakesNoDigest is set where a digest would hide the version from the operator.
	TakesNoDigest bool

	suspicion *Suspicion
}

// Versions holds the versions that guessed fields have of each repository.
type Versions map[versionKind]map[string]bool

// versionKind keeps digests apart from tags, since a digest may be another name of a tag.
type versionKind struct {
	repository string
	isDigest   bool
}

func (s *ImageField) version() (kind versionKind, version string) {
	ref := imageref.Parse(s.Reference)
	return versionKind{ref.Name(), ref.IsDigestOnly()}, cmp.Or(ref.EffectiveTag(), ref.Digest)
}

// Add takes the guesses among some fields.
func (all Versions) Add(fields []ImageField) {
	for i := range fields {
		if fields[i].Guess == nil {
			continue
		}
		kind, version := fields[i].version()
		if all[kind] == nil {
			all[kind] = map[string]bool{}
		}
		all[kind][version] = true
	}
}

// HasSeveral reports whether guesses hold more than one version of a field's repository.
func (all Versions) HasSeveral(field *ImageField) bool {
	kind, _ := field.version()
	return len(all[kind]) > 1
}

// markTables sets what the object shows of each guess.
func (f *finder) markTables(guesses []ImageField) {
	versions := Versions{}
	versions.Add(guesses)
	for i := range guesses {
		field := &guesses[i]
		if field.Guess == nil {
			continue
		}
		found, tag := field.Guess.suspicion.found, imageref.Parse(field.Reference).Tag
		field.Guess.TakesNoDigest = strings.HasPrefix(found.Name, cockroachTable)
		field.Guess.IsInTable = field.Guess.TakesNoDigest || versions.HasSeveral(field) ||
			tag != "" && (found.IsLabelledWith(tag) || f.statesVersion(tag))
	}
}

// statesVersion reports whether the object's name or its spec.version is that of a tag.
func (f *finder) statesVersion(tag string) bool {
	// A lower number in a name more often counts shards or replicas.
	const lowestInName = 10
	return guess.StatesVersion(f.Name, tag, lowestInName) ||
		guess.IsVersionOf(f.Node.Get("spec").TextOf("version"), tag)
}

// TableEntry returns the entry of locations that names a guess, along with those of other
// versions whose variables or objects are named alike. It is nil if no entry can.
func (g *Guess) TableEntry(o *manifest.Object) Entry {
	entry := slices.Clone(g.suspicion.Location)
	variable, _, _ := strings.Cut(g.suspicion.found.Name, " ")
	forAnyVersion := func(name string) string { return yamledit.Quote(guess.AnyVersion(glob.QuoteMeta(name))) }
	for i, key := range entry {
		switch key {
		case selectEntry(o.Kind, "name: "+Literal(o.Name)):
			entry[i] = selectEntry(o.Kind, "name: "+forAnyVersion(o.Name))
		case "env: " + Literal(variable):
			entry[i] = "env: " + forAnyVersion(variable)
		}
	}
	return entry
}
