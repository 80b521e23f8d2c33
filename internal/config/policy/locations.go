package policy

import (
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

// Part is a piece of a reference that can have a field of its own.
type Part int

// The parts. The first three, joined by slashes, are the name.
const (
	RegistryPart Part = iota
	RepositoryPart
	ImagePart
	TagPart
	DigestPart
	PullPolicyPart
	partCount
)

// Parts holds a value for each Part.
type Parts[V any] [partCount]V

var partNames = Parts[string]{"registry", "repository", "image", "tag", "digest", "pullPolicy"}

func (p Part) String() string { return partNames[p] }

// Runs says how the pods of a location live. Empty means neither way.
type Runs string

// A workload that runs always needs a rollout; one that runs once cannot have one.
const (
	RunsAlways Runs = "always"
	RunsOnce   Runs = "once"
)

// Location is an entry of locations. Exactly one of its forms is set.
type Location struct {
	Scope
	Env                       Env
	Arg                       manifest.Globs
	Path                      Parts[manifest.Path]
	PodSpec, Containers, Text manifest.Path
	// PullSecrets leads to a list of maps with a name, and PullSecretNames to one of names.
	PullSecrets, PullSecretNames manifest.Path
	// Version is nil unless the entry has that form.
	Version *VersionField

	// Holds lists repositories that are images wherever Text leads to them.
	Holds                              []string
	Defaults                           Parts[string]
	Optional, BareDigest, NeedsVersion bool
	ChangesTag, NeedsHost              bool
	Placeholder, EnabledBy             string
	Runs                               Runs

	// Trunk leads to each group of Path's parts.
	Trunk manifest.Path
}

// VersionField is a field that tells an operator which version an image holds.
type VersionField struct {
	Path manifest.Path
	// Of leads to the fields of that image.
	Of []manifest.Path
}

func versionFieldFormat() codec[*VersionField] {
	format := object(nil, nil,
		required(key("path", "The field that holds the version.", path(),
			func(v *VersionField) *manifest.Path { return &v.Path })),
		required(key("of", "The fields of the image that it describes.", oneOrMore(path(), notEmpty),
			func(v *VersionField) *[]manifest.Path { return &v.Of })))
	return convert(format, func(v VersionField) *VersionField { return &v })
}

// NotInPartVariables holds the characters that would make a part's variable look like a glob.
const NotInPartVariables = "*?[{= "

// Env names variables that each hold a whole reference, or one group of parts.
type Env struct {
	Whole manifest.Globs
	Parts *Parts[string]
}

// IsInContainers reports a form that looks in the containers that other entries find.
func (l *Location) IsInContainers() bool {
	return l.Env.Whole != nil || l.Env.Parts != nil || l.Arg != nil
}

// PathParts counts the parts that the path form names.
func (l *Location) PathParts() int {
	return len(slices.DeleteFunc(slices.Clone(l.Path[:]), manifest.Path.IsZero))
}

func partsOf[V any](value codec[V], what string) codec[Parts[V]] {
	meanings := Parts[string]{
		"the registry, or any prefix of the repository", "the repository",
		"the whole reference, or with repository the last part of its name", "the tag", "the digest", "the pull policy",
	}
	var fields []field[Parts[V]]
	for part, name := range partNames {
		fields = append(fields, key(name, what+" "+meanings[part]+".", value, func(p *Parts[V]) *V { return &p[part] }))
	}
	return object(nil, func(r *reader, n *yamledit.Node, _ *Parts[V]) {
		if len(given(n, slices.Clone(partNames[:])...)) == 0 {
			r.fail(n, "needs one of %s", strings.Join(partNames[:], ", "))
		}
	}, fields...)
}

// forBuiltIn starts the description of a key that the manual leaves out, since policies hardly ever need it.
const forBuiltIn = "For built-in kinds. "

func locationFormat() codec[Location] {
	type entry = Location
	variable := textThat(func(name string) bool { return !strings.ContainsAny(name, NotInPartVariables) },
		"the name of one variable")
	env := scalarOrMap(
		convert(globs(asWritten), func(g manifest.Globs) Env { return Env{Whole: g} }),
		convert(partsOf(variable, "The variable that holds"), func(p Parts[string]) Env { return Env{Parts: &p} }))
	paths := scalarOrMap(
		convert(path(), func(p manifest.Path) Parts[manifest.Path] { return Parts[manifest.Path]{ImagePart: p} }),
		partsOf(path(), "The field that holds"))
	return object(func(l *entry) *Origin { return &l.Origin }, finishLocation,
		selectKey(func(l *entry) *Scope { return &l.Scope }),
		key("env", "Variables that hold a whole reference, as globs, or the variables that hold its parts.", env,
			func(l *entry) *Env { return &l.Env }),
		key("arg", "Flags that take a reference, as --flag=ref or --flag ref, in args or command.", globs(asWritten),
			func(l *entry) *manifest.Globs { return &l.Arg }),
		key("path", "The field that holds a whole reference, or the fields that hold its parts.", paths,
			func(l *entry) *Parts[manifest.Path] { return &l.Path }),
		key("podSpec", "The path of a pod spec.", path(), func(l *entry) *manifest.Path { return &l.PodSpec }),
		key("containers", "The path of containers outside a pod spec, such as spec.steps[].", path(),
			func(l *entry) *manifest.Path { return &l.Containers }),
		key("text", "The path of a string with images inside it.", path(),
			func(l *entry) *manifest.Path { return &l.Text }),
		key("pullSecrets", "The path of an operator's list of pull secrets, each a map with a name.", path(),
			func(l *entry) *manifest.Path { return &l.PullSecrets }),
		key("pullSecretNames", "The path of an operator's list of the names of pull secrets.", path(),
			func(l *entry) *manifest.Path { return &l.PullSecretNames }),
		key("version", "A field that tells an operator an image's version, and so moves with its tag.",
			versionFieldFormat(), func(l *entry) **VersionField { return &l.Version }),
		key("holds", "With text: names in the string that count as images, although they do not look like one.",
			oneOrMore(someText(), notEmpty), func(l *entry) *[]string { return &l.Holds }),
		key("defaults", "Values for the parts that the manifest lacks.",
			partsOf(filledIn(someText()), "What stands in for"), func(l *entry) *Parts[string] { return &l.Defaults }),
		key("optional", forBuiltIn+"An operator fills in what is absent, so a missing repository is no error, "+
			"and a missing tag does not mean latest.", boolean(), func(l *entry) *bool { return &l.Optional }),
		key("bareDigest", forBuiltIn+"The digest part is written without sha256: in front.", boolean(),
			func(l *entry) *bool { return &l.BareDigest }),
		key("needsVersion", forBuiltIn+"The operator refuses latest, and a digest without a tag.", boolean(),
			func(l *entry) *bool { return &l.NeedsVersion }),
		key("needsHost", forBuiltIn+"The operator does not pull a name without a registry from Docker Hub, "+
			"so pinfloat leaves such a name alone.", boolean(), func(l *entry) *bool { return &l.NeedsHost }),
		key("changesTag", forBuiltIn+"The operator changes the tag after reading it, so pinfloat looks up no digest.",
			boolean(), func(l *entry) *bool { return &l.ChangesTag }),
		key("enabledBy", forBuiltIn+"A key beside or above the image. Where it is false, pinfloat skips the image.",
			someText(), func(l *entry) *string { return &l.EnabledBy }),
		key("placeholder", forBuiltIn+"The text that starts one of the kind's parameters, such as $( or {{. "+
			"pinfloat leaves a value with one alone.", someText(), func(l *entry) *string { return &l.Placeholder }),
		key("runs", forBuiltIn+"With podSpec: always for a long-running workload, and once for one whose template "+
			"cannot change.", enum(RunsAlways, RunsOnce), func(l *entry) *Runs { return &l.Runs }),
	)
}

func finishLocation(r *reader, n *yamledit.Node, l *Location) {
	r.exactlyOne(n, "env", "arg", "path", "podSpec", "containers", "text", "pullSecrets", "pullSecretNames", "version")
	if l.Env.Parts == nil && l.PathParts() == 0 {
		for _, name := range given(n, "defaults", "optional", "bareDigest", "needsVersion", "needsHost", "enabledBy") {
			r.fail(n.Get(name), "applies only to path, and to env in parts")
		}
	}
	if l.ChangesTag && l.Env.Parts == nil && l.PathParts() == 0 && l.PodSpec.IsZero() && l.Containers.IsZero() {
		r.fail(n.Get("changesTag"), "applies only to path, podSpec, containers, and to env in parts")
	}
	if l.Holds != nil && l.Text.IsZero() {
		r.fail(n.Get("holds"), "applies only to text")
	}
	if l.Runs != "" && l.PodSpec.IsZero() {
		r.fail(n.Get("runs"), "applies only to podSpec")
	}
	for part, valid := range map[Part]func(string) bool{TagPart: imageref.IsTag, DigestPart: imageref.IsDigest} {
		if value := l.Defaults[part]; value != "" && !valid(value) {
			r.fail(n.Get("defaults", part.String()), "%q is not a valid %s", value, part)
		}
	}
	for _, p := range l.Path {
		if p.Trunk().Len() > l.Trunk.Len() {
			l.Trunk = p.Trunk()
		}
	}
	for part, p := range l.Path {
		if !p.IsZero() && !p.BranchesFrom(l.Trunk) {
			r.fail(n.Get("path", partNames[part]),
				"fans out differently from the other parts, so they cannot be paired")
		}
	}
}
