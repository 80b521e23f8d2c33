package policy

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/base/textmatch"
	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/internal/config/expr"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Requirement is an entry of require. It has Path or Expr.
type Requirement struct {
	Scope
	ID, Message string
	Severity    report.Severity
	MustMatch   bool
	Path        manifest.Path
	Equals      string
	OneOf       []string
	Matches     *WholePattern
	Expr        *expr.Expression
}

// WholePattern is a regular expression that must match all of a value.
type WholePattern struct {
	Text string
	*regexp.Regexp
}

func parseWholePattern(text string) (*WholePattern, error) {
	compiled, err := textmatch.CompileWhole(text)
	return &WholePattern{text, compiled}, err
}

func severity() codec[report.Severity] {
	named := enum(report.Error, report.Warn, report.Note, checkid.Off)
	return codec[report.Severity]{Schema{AnyOf: []Schema{named.schema, {Const: new(false)}}},
		func(r *reader, n *yamledit.Node) report.Severity {
			if isOff(strings.TrimSpace(n.Text())) {
				return checkid.Off
			}
			return named.read(r, n)
		}}
}

func requirementFormat() codec[Requirement] {
	type entry = Requirement
	id := textThat(func(id string) bool {
		isBuiltIn := checkid.IsReserved(strings.ToLower(id))
		return !isBuiltIn && id != FromImages && id != FromJobs &&
			!strings.ContainsFunc(id, func(r rune) bool { return !yamledit.IsBareKeyRune(r) && r != '.' })
	}, "a free id: use letters, digits and dashes, and no built-in id")
	return object(func(e *entry) *Origin { return &e.Origin }, finishRequirement,
		selectKey(func(e *entry) *Scope { return &e.Scope }),
		key("id", "Names the entry in findings and in exempt.", id, func(e *entry) *string { return &e.ID }),
		key("message", "Tells the reader of a finding why it matters.", anyText(),
			func(e *entry) *string { return &e.Message }),
		key("severity", "The default is error.", severity(), func(e *entry) *report.Severity { return &e.Severity }),
		key("mustMatch", "Fail if the entry selects no object.", boolean(),
			func(e *entry) *bool { return &e.MustMatch }),
		key("path", "A field that must be present and not null, blank or empty.", path(),
			func(e *entry) *manifest.Path { return &e.Path }),
		key("equals", "With path: the text that the field must have.", someText(),
			func(e *entry) *string { return &e.Equals }),
		key("oneOf", "With path: the texts that the field may have.", oneOrMore(someText(), notEmpty),
			func(e *entry) *[]string { return &e.OneOf }),
		key("matches", "With path: a regular expression over the field's whole text.", scalar(parseWholePattern),
			func(e *entry) **WholePattern { return &e.Matches }),
		key("expr", "A CEL expression over object and objects that must be true.", scalar(expr.Compile),
			func(e *entry) **expr.Expression { return &e.Expr }),
	)
}

func finishRequirement(r *reader, n *yamledit.Node, e *Requirement) {
	r.exactlyOne(n, "path", "expr")
	if e.Expr != nil {
		for _, name := range given(n, "equals", "oneOf", "matches") {
			r.fail(n.Get(name), "applies only to path")
		}
	}
	if e.ID == "" {
		e.ID = report.Require
	}
	if e.Severity == "" {
		e.Severity = report.Error
	}
}

func checksFormat() codec[map[string]report.Severity] {
	type settings = map[string]report.Severity
	level := severity()
	var fields []field[settings]
	for _, check := range checkid.Configurable {
		f := ignored[settings](check.ID, check.Summary+". The default is "+string(check.Default)+".", level)
		f.read = func(r *reader, n *yamledit.Node, into *settings) {
			*into = overlay(*into, settings{check.ID: level.read(r, n)})
		}
		fields = append(fields, f)
	}
	return object(nil, nil, fields...)
}

func overlay(earlier, later map[string]report.Severity) map[string]report.Severity {
	merged := map[string]report.Severity{}
	maps.Copy(merged, earlier)
	maps.Copy(merged, later)
	return merged
}

// What an exemption can name besides ids.
const (
	FromImages   = "images"
	FromJobs     = "jobs"
	FromDiscover = "discover"
)

// Exemption is an entry of exempt.
type Exemption struct {
	Scope
	From   []string
	Reason string
}

// Covers reports whether the exemption names what.
func (e *Exemption) Covers(what string) bool { return containsFold(e.From, what) }

func containsFold(words []string, word string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(w, word) })
}

func exemptionFormat() codec[Exemption] {
	return object(func(e *Exemption) *Origin { return &e.Origin }, nil,
		selectKey(func(e *Exemption) *Scope { return &e.Scope }),
		required(key("from", "images, jobs, discover, or ids of checks and require entries.",
			oneOrMore(someText(), notEmpty), func(e *Exemption) *[]string { return &e.From })),
		required(key("reason", "Why the exemption is there. Reports show it.", someText(),
			func(e *Exemption) *string { return &e.Reason })),
	)
}

// unknownExemptions looks at the merged policy, since any layer may define an id.
func (p *Policy) unknownExemptions() (faults Errors) {
	known := []string{FromImages, FromJobs, FromDiscover, report.Require}
	for _, check := range checkid.Configurable {
		known = append(known, check.ID)
	}
	for _, entry := range p.Require {
		known = append(known, entry.ID)
	}
	for _, exemption := range p.Exempt {
		for _, what := range exemption.From {
			if !containsFold(known, what) {
				faults = append(faults, Error{
					exemption.Origin,
					fmt.Sprintf("exempt: from names the unknown id %q; %s", what, textmatch.Nearest(what, known)),
				})
			}
		}
	}
	return faults
}

// ExemptionFrom returns the first entry of exempt that covers what, and whose scope selects accepts.
// It is nil if there is none.
func (p *Policy) ExemptionFrom(what string, selects func(*Scope) bool) *Exemption {
	for i := range p.Exempt {
		if exemption := &p.Exempt[i]; exemption.Covers(what) && selects(&exemption.Scope) {
			return exemption
		}
	}
	return nil
}
