package locate

import (
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

const variableNameKey = "name"

// findInContainers applies the env and arg forms.
func (f *finder) findInContainers(l *policy.Location, containers []container) {
	if !l.IsInContainers() {
		return
	}
	for _, c := range containers {
		if l.Env.Parts != nil {
			f.addVariableGroup(c.field(), c, l)
		}
		if l.Env.Whole != nil {
			f.findInVariables(c, l)
		}
		if l.Arg != nil {
			f.findInArguments(c, l)
		}
	}
}

func (f *finder) findInVariables(c container, l *policy.Location) {
	for _, variable := range c.node.Get("env").Items() {
		name := variable.TextOf(variableNameKey)
		if l.Env.Whole.Match(name) && f.Selects(&l.Scope, c.name) && !f.isIndirect(c, variable, true) {
			field := c.field()
			field.isOfPolicy = true
			f.addValue(field, variable.Get("value"), 0, name)
		}
	}
}

func (f *finder) findInArguments(c container, l *policy.Location) {
	for _, arg := range c.arguments() {
		if arg.flag != "" && l.Arg.Match(arg.flag) && f.Selects(&l.Scope, c.name) {
			f.addValue(c.field(), arg.node, arg.valueStart, arg.flag)
		}
	}
}

// addValue adds the reference that is a variable's value, or an argument from start on.
func (f *finder) addValue(field ImageField, n *yamledit.Node, start int, name string) {
	text := n.Text()[start:]
	trimmed := strings.TrimSpace(text)
	if strings.Contains(text, "$(") {
		field.ManagedBy = ManagedByVariable
	}
	switch {
	case strings.Contains(trimmed, "\n"):
		f.addText(field, n, name, nil)
	case trimmed == "" && start > 0:
		if f.take(n) {
			field.Node, field.Fault = n, "gives "+name+" no value; a chart value is probably unset"
			f.add(field)
		}
	case trimmed == "" || trimmed == n.Text():
		f.addWhole(field, Slot{Node: n, after: variableNameKey})
	default:
		start += strings.Index(text, trimmed)
		f.addWhole(field, Slot{Node: n, start: start, end: start + len(trimmed)})
	}
}

func (f *finder) isIndirect(c container, variable *yamledit.Node, warn bool) bool {
	source := variable.Get("valueFrom")
	if warn && !source.IsNull() {
		f.Report(report.IndirectImage, object.At{Node: source, Container: c.name},
			"variable %s takes its value from valueFrom, so its image is left as it is; give it a value, "+
				"or add a location for its source",
			variable.TextOf(variableNameKey))
	}
	return !source.IsNull()
}

// variable returns the container's last variable called name, which is the one that counts.
func (f *finder) variable(c container, name string) *yamledit.Node {
	byName, isIndexed := f.variables[c.node]
	if !isIndexed {
		byName = variablesByName(c.node.Get("env"))
		if f.variables == nil {
			f.variables = map[*yamledit.Node]map[string]*yamledit.Node{}
		}
		f.variables[c.node] = byName
	}
	return byName[name]
}

func variablesByName(env *yamledit.Node) map[string]*yamledit.Node {
	byName := map[string]*yamledit.Node{}
	for _, variable := range env.Items() {
		byName[variable.TextOf(variableNameKey)] = variable
	}
	return byName
}

func (f *finder) addVariableGroup(field ImageField, c container, l *policy.Location) {
	var slots policy.Parts[*Slot]
	var present []*yamledit.Node
	for part, name := range l.Env.Parts {
		if name == "" {
			continue
		}
		slots[part] = &Slot{Node: c.node.Get("env"), variable: name}
		if variable := f.variable(c, name); variable != nil {
			slots[part] = &Slot{Node: variable.Get("value"), after: variableNameKey, isVariable: true}
			present = append(present, variable)
		}
	}
	if present == nil || !f.Selects(&l.Scope, c.name) {
		return
	}
	for _, variable := range present {
		if f.isIndirect(c, variable, field.Suspicion == nil && !f.isTaken(variable.Get("value"))) {
			field.ManagedBy = ManagedByValueFrom
		} else if strings.Contains(variable.TextOf("value"), "$(") {
			field.ManagedBy = ManagedByVariable
		}
	}
	f.addGroup(field, slots, l)
}

// argument is an item of command or args, and the flag that it is the value of, if any.
type argument struct {
	node       *yamledit.Node
	flag       string
	valueStart int
}

func (c container) arguments() []argument {
	return argumentsIn(append(c.node.Get("command").Items(), c.node.Get("args").Items()...))
}

func argumentsIn(items []*yamledit.Node) []argument {
	var arguments []argument
	previous := ""
	for _, n := range items {
		text := n.Text()
		flag, _, hasValue := strings.Cut(text, "=")
		isFlag := strings.HasPrefix(flag, "-") && !strings.ContainsAny(flag, " \n")
		switch {
		case isFlag && hasValue:
			arguments, previous = append(arguments, argument{n, flag, len(flag) + 1}), ""
		case isFlag:
			previous = flag
		default:
			arguments, previous = append(arguments, argument{n, previous, 0}), ""
		}
	}
	return arguments
}
