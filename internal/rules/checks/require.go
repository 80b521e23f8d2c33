package checks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/internal/config/expr"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Require checks the object as the rules left it. If an expression reads the
// whole input, it returns the object's data with the conditions that must wait for that.
func Require(r *object.Context, data *yamledit.SharedData) *DeferredObject {
	if len(r.Policy.Require) == 0 || !r.Node.IsMap() {
		return nil
	}
	final := r.Node.Result()
	deferred := &DeferredObject{namespace: r.Namespace, isClusterWide: r.IsClusterWide()}
	for i := range r.Policy.Require {
		entry := &r.Policy.Require[i]
		if !applies(r, entry) {
			continue
		}
		if entry.Expr == nil {
			requirePath(r, entry, final)
			continue
		}
		deferred.read(r, final, data)
		bound := condition{entry, r.Place(object.At{Node: r.Node})}
		if entry.Expr.ReadsAll {
			deferred.waiting = append(deferred.waiting, bound)
		} else {
			r.Log.Findings = append(r.Log.Findings, bound.evaluate(expr.Scope{Object: deferred.object})...)
		}
	}
	if !r.Policy.ReadsAllObjects() {
		return nil
	}
	deferred.read(r, final, data)
	return deferred
}

// applies also notes the match of an entry with mustMatch.
func applies(r *object.Context, entry *policy.Requirement) bool {
	if entry.Severity == checkid.Off {
		return false
	}
	selects := r.SelectsObject(&entry.Scope)
	if entry.MustMatch && (selects || r.MaySelectObject(&entry.Scope)) {
		r.Match(&entry.Scope)
	}
	return selects && !r.IsObjectExempt(entry.ID)
}

func finding(entry *policy.Requirement, place report.Place, detail string) report.Finding {
	parts := slices.DeleteFunc([]string{detail, entry.Message}, func(part string) bool { return part == "" })
	return report.Finding{Check: entry.ID, Severity: entry.Severity, Place: place,
		Message: fmt.Sprintf("%s (required at %s)", strings.Join(parts, "; "), entry.Origin)}
}

func requirePath(r *object.Context, entry *policy.Requirement, final *yamledit.Node) {
	fail := func(n *yamledit.Node, detail string) {
		place := r.Place(object.At{Node: n, Container: manifest.ContainerAround(n)})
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
		if problem := problemWith(r, entry, n); problem != "" {
			fail(n, n.PathFrom(final)+" "+problem)
		}
	}
}

func problemWith(r *object.Context, entry *policy.Requirement, n *yamledit.Node) string {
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
	case r.HidesValue(n):
		return "does not have the required value"
	case !n.IsScalar():
		return "is a map or a list, and must " + want
	case !manifest.CanShow(n):
		return "must " + want
	}
	return fmt.Sprintf("is %q, and must %s", text, want)
}
