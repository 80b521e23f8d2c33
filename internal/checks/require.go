package checks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/checkid"
	"github.com/pinfloat/pinfloat/internal/manifest"
	"github.com/pinfloat/pinfloat/internal/policy"
	"github.com/pinfloat/pinfloat/internal/review"
	"github.com/pinfloat/pinfloat/internal/yamledit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Condition is an expression bound to one object, to be judged once all objects are known.
type Condition struct {
	entry  *policy.Requirement
	object any
	place  report.Place
}

// Require judges the object as the rules left it. It returns the conditions
// that need the whole input, and the object's data if any expression does.
func Require(r *review.Review) (waiting []Condition, data any) {
	if len(r.Policy.Require) == 0 {
		return nil, nil
	}
	final := r.Node.Result()
	if r.Policy.ReadsAllObjects() && final.IsMap() {
		data = objectData(r, final)
	}
	object := data
	for i := range r.Policy.Require {
		entry := &r.Policy.Require[i]
		if !final.IsMap() || entry.Severity == checkid.Off {
			continue
		}
		selects := r.SelectsObject(&entry.Scope)
		if entry.MustMatch && (selects || r.MaySelectObject(&entry.Scope)) {
			r.Match(&entry.Scope)
		}
		if !selects || r.IsObjectExempt(entry.ID) {
			continue
		}
		if entry.Expr == nil {
			requirePath(r, entry, final)
			continue
		}
		if object == nil {
			object = objectData(r, final)
		}
		if condition := (Condition{entry, object, r.Place(review.At{Node: r.Node})}); entry.Expr.ReadsAll {
			waiting = append(waiting, condition)
		} else {
			r.Log.Findings = append(r.Log.Findings, condition.Judge(nil)...)
		}
	}
	return waiting, data
}

// objectData gives an item of a typed list the type that it inherits.
func objectData(r *review.Review, final *yamledit.Node) any {
	data := final.Data()
	dropNulls(data)
	if fields, ok := data.(map[string]any); ok && r.Kind != "" && r.APIVersion != "" {
		fields["apiVersion"], fields["kind"] = r.APIVersion, r.Kind
	}
	return data
}

// dropNulls removes null fields, as the API server does. An unset chart value
// renders as null, and must not pass for present.
func dropNulls(data any) {
	switch data := data.(type) {
	case map[string]any:
		for key, value := range data {
			if dropNulls(value); value == nil {
				delete(data, key)
			}
		}
	case []any:
		for _, item := range data {
			dropNulls(item)
		}
	}
}

// Judge returns a finding unless the expression is true. One that fails is never a pass.
func (c Condition) Judge(objects []any) []report.Finding {
	holds, err := c.entry.Expr.Holds(c.object, objects)
	switch {
	case err != nil:
		return []report.Finding{finding(c.entry, c.place, "the expression could not be evaluated: "+err.Error())}
	case !holds && c.entry.Message != "":
		return []report.Finding{finding(c.entry, c.place, "")}
	case !holds:
		return []report.Finding{finding(c.entry, c.place, "the expression is false: "+strings.Join(strings.Fields(c.entry.Expr.Text), " "))}
	}
	return nil
}

func finding(entry *policy.Requirement, place report.Place, detail string) report.Finding {
	parts := slices.DeleteFunc([]string{detail, entry.Message}, func(part string) bool { return part == "" })
	return report.Finding{Check: entry.ID, Severity: entry.Severity, Place: place,
		Message: fmt.Sprintf("%s (required at %s)", strings.Join(parts, "; "), entry.Origin)}
}

func requirePath(r *review.Review, entry *policy.Requirement, final *yamledit.Node) {
	fail := func(n *yamledit.Node, detail string) {
		place := r.Place(review.At{Node: n, Container: containerOf(n)})
		place.Path = n.PathFrom(final)
		r.Log.Findings = append(r.Log.Findings, finding(entry, place, detail))
	}
	found, deadEnds := entry.Path.Follow(final)
	for _, n := range deadEnds {
		if at := n.PathFrom(final); !n.Exists() && (at == entry.Path.String() || entry.Path.Trunk().Len() > 0) {
			fail(n, at+" is missing")
		} else {
			fail(n, entry.Path.String()+" is missing")
		}
	}
	for _, n := range found {
		if problem := problemWith(r.Object, entry, n); problem != "" {
			fail(n, n.PathFrom(final)+" "+problem)
		}
	}
}

// containerOf names the container that n lies in, if any.
func containerOf(n *yamledit.Node) string {
	for ; n.Parent() != nil; n = n.Parent() {
		if list := n.Parent(); list.IsList() && strings.HasSuffix(strings.ToLower(list.Key()), "containers") {
			return n.Get("name").Text()
		}
	}
	return ""
}

func problemWith(o *manifest.Object, entry *policy.Requirement, n *yamledit.Node) string {
	text := n.Text()
	var want string
	switch {
	case n.IsNull():
		return "is null; a chart value is probably unset"
	case strings.TrimSpace(text) == "" && len(n.Fields())+len(n.Items()) == 0:
		return "is empty; a chart value is probably unset"
	case entry.Equals != "" && text != entry.Equals:
		want = fmt.Sprintf("be %q", entry.Equals)
	case entry.OneOf != nil && !slices.Contains(entry.OneOf, text):
		want = fmt.Sprintf("be one of %q", entry.OneOf)
	case entry.Matches != nil && (!n.IsScalar() || !entry.Matches.MatchString(text)):
		want = "match " + entry.Matches.Text
	default:
		return ""
	}
	switch {
	case manifest.IsInSecret(n) || o.IsSecret():
		return "does not have the required value"
	case !n.IsScalar():
		return "is a map or a list, and must " + want
	case !manifest.CanShow(n):
		return "must " + want
	}
	return fmt.Sprintf("is %q, and must %s", text, want)
}
