// Package policy reads the policy file strictly, and layers several into one.
package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// APIVersion is the version of the policy and lock file formats.
const APIVersion = "pinfloat.dev/v1"

// Policy is what a run applies. Its zero value is the default policy.
type Policy struct {
	// Entries are those of all layers, merged.
	Entries
	// Layers keeps what each says alone, first to last.
	Layers []Layer
	// Enforced is nil unless a layer is.
	Enforced *Enforced
}

// Files lists the layers that are files, but for the enforced one.
func (p *Policy) Files() (files []string) {
	for _, layer := range p.Layers {
		if layer.IsFile && !layer.IsEnforced {
			files = append(files, layer.Name)
		}
	}
	return files
}

// Entries is the content of a policy.
type Entries struct {
	Images  []ImageRule
	Mirrors []Mirror
	// Allowed is nil unless the policy states allowedRegistries.
	Allowed   *Allowed
	Locations []Location
	// Discover is nil unless the policy states it.
	Discover   []Discovery
	Jobs       []JobRule
	Require    []Requirement
	Checks     map[string]report.Severity
	Exempt     []Exemption
	Registries []Registry
	Signatures []*Signature
	Deny       []*Denial
	// Guard and LockFile are nil unless the policy states them.
	Guard    *Guard
	LockFile *LockFile
}

// Origin is the place of an entry in a policy file.
type Origin struct {
	File string
	Line int
}

func (o Origin) String() string { return fmt.Sprintf("%s:%d", o.File, o.Line) }

// Describe names the entries behind a change.
func Describe(causes []Origin) string {
	if len(causes) == 0 {
		return "built-in default"
	}
	places := make([]string, len(causes))
	for i, cause := range causes {
		places[i] = cause.String()
	}
	return strings.Join(places, ", ")
}

// Scope is what an entry that selects objects starts with.
type Scope struct {
	Origin Origin
	Select manifest.Selector
}

// Severity returns what the policy makes of the check id.
func (p *Policy) Severity(id string) report.Severity {
	if severity, ok := p.Checks[id]; ok {
		return severity
	}
	if check, ok := checkid.Find(id); ok {
		return check.Default
	}
	return report.Error
}

// SeverityOr is Severity for a finding that has another default than the rest of its check.
func (p *Policy) SeverityOr(id string, byDefault report.Severity) report.Severity {
	return cmp.Or(p.Checks[id], byDefault)
}

// ReadsAllObjects reports whether an expression needs the whole input at once.
func (p *Policy) ReadsAllObjects() bool {
	return slices.ContainsFunc(p.Require, func(r Requirement) bool { return r.Expr != nil && r.Expr.ReadsAll })
}

// NamedRepositories lists those that image rules, signatures and deny name, normalised. Some may be globs.
func (p *Policy) NamedRepositories() (names []string) {
	for _, rule := range p.Images {
		if rule.Repository != "" {
			names = append(names, imageref.Normalize(rule.Repository))
		}
		names = append(names, rule.Match.Repositories()...)
	}
	for _, entry := range p.Signatures {
		names = append(names, entry.Match.Repositories()...)
	}
	for _, entry := range p.Deny {
		names = append(names, entry.Match.Repositories()...)
	}
	return names
}

// ChecksSignaturesLive reports whether rendering can come by a digest that needs a signature.
func (p *Policy) ChecksSignaturesLive() bool {
	return p.Signatures != nil && slices.ContainsFunc(p.Images, func(r ImageRule) bool { return r.Resolve == Live })
}

// HasMinAge reports whether an update of some image must wait.
func (p *Policy) HasMinAge() bool {
	return slices.ContainsFunc(p.Images, func(r ImageRule) bool { return r.MinAge > 0 })
}

// MayRead reports whether any entry could look inside an object of a kind that holds no pods.
func (p *Policy) MayRead(group, kind string) bool {
	return p.ReadsAllObjects() || p.Enforced != nil && p.Enforced.Alone.MayRead(group, kind) ||
		slices.ContainsFunc(p.Require, func(r Requirement) bool { return r.Select.MatchesType(group, kind) }) ||
		slices.ContainsFunc(p.Locations,
			func(l Location) bool { return !l.IsInContainers() && l.Select.MatchesType(group, kind) })
}

// SelectsByContainer reports whether an entry that is about whole objects has a container key.
func (p *Policy) SelectsByContainer() bool {
	return slices.ContainsFunc(p.Jobs, func(e JobRule) bool { return e.Select.Container != nil }) ||
		slices.ContainsFunc(p.Require, func(e Requirement) bool { return e.Select.Container != nil }) ||
		slices.ContainsFunc(p.Exempt, func(e Exemption) bool { return e.Select.Container != nil })
}

// policyFormat is complete only for the keys that isUsed accepts. Building them all would slow a small run.
func policyFormat(isUsed func(key string) bool) codec[Entries] {
	return object(nil, nil,
		ignored[Entries]("apiVersion", "The version of this format.", constant(APIVersion)),
		ignored[Entries]("kind", "The kind of this file.", constant("Policy")),
		ignored[Entries]("metadata", "A name, labels and annotations, for use as a kustomize function.", anyMap()),
		section(isUsed, "images", "Rules for images. The first that matches an image decides it.",
			listFormat(imageRuleFormat), func(p *Entries) *[]ImageRule { return &p.Images }),
		section(isUsed, "mirrors", "Registries or repository prefixes to replace, after the rules.",
			listFormat(mirrorFormat), func(p *Entries) *[]Mirror { return &p.Mirrors }),
		section(isUsed, "allowedRegistries", "The registries or repository prefixes that final images must be under. "+
			"The last layer that states it decides.", allowedFormat, func(p *Entries) **Allowed { return &p.Allowed }),
		section(isUsed, "locations", "More places that hold images.", listFormat(locationFormat),
			func(p *Entries) *[]Location { return &p.Locations }),
		section(isUsed, "discover", "The kinds of guessed image that count as locations. "+
			"The default is all, and [] turns guessing off.",
			discoverFormat, func(p *Entries) *[]Discovery { return &p.Discover }),
		section(isUsed, "jobs", "Defaults for Jobs. For each key, the first matching entry that sets it decides.",
			listFormat(jobRuleFormat), func(p *Entries) *[]JobRule { return &p.Jobs }),
		section(isUsed, "require", "Checks on the objects, after the rewrites.", listFormat(requirementFormat),
			func(p *Entries) *[]Requirement { return &p.Require }),
		section(isUsed, "checks", "The severity of built-in checks.", checksFormat,
			func(p *Entries) *map[string]report.Severity { return &p.Checks }),
		section(isUsed, "exempt", "Objects that rules or checks leave alone.", listFormat(exemptionFormat),
			func(p *Entries) *[]Exemption { return &p.Exempt }),
		section(isUsed, "registries", "Registries with a private CA or plain HTTP.", listFormat(registryFormat),
			func(p *Entries) *[]Registry { return &p.Registries }),
		section(isUsed, "signatures", "Who must have signed an image. Every entry that matches it must hold.",
			listFormat(signatureFormat), func(p *Entries) *[]*Signature { return &p.Signatures }),
		section(isUsed, "deny", "Images and builds that are never locked, promoted or rendered.",
			listFormat(denialFormat), func(p *Entries) *[]*Denial { return &p.Deny }),
		section(isUsed, "lockFile", "The lock file, relative to this file. The last layer that states it decides, "+
			"and --lock wins.", lockFileFormat, func(p *Entries) **LockFile { return &p.LockFile }),
		section(isUsed, "guard", "Label workloads, so that the admission policy from pinfloat guard refuses an "+
			"upgrade without pinfloat. false lifts that.", guardFormat, func(p *Entries) **Guard { return &p.Guard }),
	)
}

func allKeys(string) bool { return true }

// section describes a top-level key, and builds its format only if the file uses that key.
func section[V any](
	isUsed func(string) bool, name, description string, format func() codec[V], in func(*Entries) *V,
) field[Entries] {
	if !isUsed(name) {
		return field[Entries]{name: name}
	}
	return key(name, description, format(), in)
}

func listFormat[V any](item func() codec[V]) func() codec[[]V] {
	return func() codec[[]V] { return listOf(item()) }
}
