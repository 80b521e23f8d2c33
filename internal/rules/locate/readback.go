package locate

import (
	"cmp"
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// Rereader reads the image fields of one object as its recorded edits leave them. Its
// zero value is ready once every edit is recorded.
type Rereader struct {
	// variables holds those of each edited env by name, so that many groups stay linear.
	variables map[string]map[string]*yamledit.Node
}

// Reference is what the image field's reference will be in the output.
func (r *Rereader) Reference(s *ImageField) string {
	switch {
	case s.group != nil:
		after := *s.group
		for part, slot := range after.slots {
			if slot != nil && slot.end == 0 {
				after.slots[part] = r.partAfter(*slot)
			}
		}
		values := after.values()
		for part, slot := range after.slots {
			if slot != nil && slot.end > 0 {
				values[part] = slot.Node.ResultRange(slot.start, slot.end)
			}
		}
		return after.reference(values)
	case s.whole.end > 0:
		return strings.TrimPrefix(s.whole.Node.ResultRange(s.whole.start, s.whole.end), s.matchedName+"=") + s.rest
	}
	return cmp.Or(s.whole.Node.Result().Text(), s.whole.fallback)
}

func (r *Rereader) partAfter(slot Slot) *Slot {
	if slot.variable == "" {
		slot.Node = slot.Node.Result()
		return &slot
	}
	if added := r.variablesOf(slot.Node)[slot.variable]; added != nil {
		return &Slot{Node: added.Get("value"), fallback: slot.fallback, isVariable: true}
	}
	return &slot
}

func (r *Rereader) variablesOf(env *yamledit.Node) map[string]*yamledit.Node {
	path := env.PathFrom(nil)
	if known, ok := r.variables[path]; ok {
		return known
	}
	values := variablesByName(env.Result())
	if r.variables == nil {
		r.variables = map[string]map[string]*yamledit.Node{}
	}
	r.variables[path] = values
	return values
}
