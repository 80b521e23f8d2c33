package checks

import (
	"maps"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/expr"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// condition is an expression bound to one object.
type condition struct {
	entry *policy.Requirement
	place report.Place
}

// evaluate returns a finding unless the expression is true. One that fails is never a pass.
func (c condition) evaluate(scope expr.Scope) []report.Finding {
	holds, err := c.entry.Expr.Holds(scope)
	switch {
	case err != nil:
		return []report.Finding{finding(c.entry, c.place, "the expression could not be evaluated: "+err.Error())}
	case !holds && c.entry.Message != "":
		return []report.Finding{finding(c.entry, c.place, "")}
	case !holds:
		return []report.Finding{
			finding(c.entry, c.place, "the expression is false: "+strings.Join(strings.Fields(c.entry.Expr.Text), " ")),
		}
	}
	return nil
}

// DeferredObject is an object that is kept until all are known.
type DeferredObject struct {
	// IsEnforced is set where the enforced layer asks. IsHidden keeps other objects from seeing this one.
	IsEnforced, IsHidden bool

	object        map[string]any
	namespace     string
	isClusterWide bool
	waiting       []condition
}

// read leaves out null fields, as the API server does: an unset chart value
// renders as null, and must not pass for present.
func (h *DeferredObject) read(r *object.Context, final *yamledit.Node, data *yamledit.SharedData) {
	if h.object != nil {
		return
	}
	shared, _ := data.WithoutNulls(final).(map[string]any)
	h.object = maps.Clone(shared)
	data.Values += len(shared)
	// An item of a typed list inherits its type.
	if r.Kind != "" && r.APIVersion != "" {
		h.object["apiVersion"] = r.APIVersion
		h.object["kind"] = r.Kind
	}
}

// byKindAndName indexes objects.
type byKindAndName map[string]map[string]any

func (index byKindAndName) add(object map[string]any) {
	kind, _ := object["kind"].(string)
	metadata, _ := object["metadata"].(map[string]any)
	name, hasName := metadata["name"].(string)
	if !hasName {
		return
	}
	if index[kind] == nil {
		index[kind] = map[string]any{}
	}
	index[kind][name] = object
}

// Everything is the whole input, for the expressions that read it. It is safe for concurrent use.
type Everything struct {
	objects []any
	// byNamespace has the cluster-wide kinds in every namespace.
	byNamespace map[string]byKindAndName
}

// Gather indexes the objects of a run.
func Gather(all []*DeferredObject) *Everything {
	e := &Everything{byNamespace: map[string]byKindAndName{}}
	clusterWide := byKindAndName{}
	for _, deferred := range all {
		if deferred.IsHidden {
			continue
		}
		e.objects = append(e.objects, deferred.object)
		if e.byNamespace[deferred.namespace] == nil {
			e.byNamespace[deferred.namespace] = byKindAndName{}
		}
		if deferred.isClusterWide {
			clusterWide.add(deferred.object)
		} else {
			e.byNamespace[deferred.namespace].add(deferred.object)
		}
	}
	for _, index := range e.byNamespace {
		for kind, named := range clusterWide {
			if index[kind] == nil {
				index[kind] = named
			}
		}
	}
	return e
}

// Evaluate returns the findings of the conditions that an object had waiting.
func (e *Everything) Evaluate(deferred *DeferredObject) (findings []report.Finding) {
	scope := expr.Scope{Object: deferred.object, Objects: e.objects, Neighbours: e.byNamespace[deferred.namespace]}
	for _, waiting := range deferred.waiting {
		findings = append(findings, waiting.evaluate(scope)...)
	}
	return findings
}
