// Package expr compiles and evaluates the CEL expressions of require entries.
package expr

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/ext"
)

// CostLimit bounds one evaluation. It is the API server's limit for one expression.
const CostLimit = 1_000_000

// environment costs milliseconds to build, so only a policy with an expression pays.
var environment = sync.OnceValues(func() (*cel.Env, error) {
	object := cel.MapType(cel.StringType, cel.DynType)
	return cel.NewEnv(
		cel.Variable("object", object),
		cel.Variable("objects", cel.ListType(object)),
		cel.OptionalTypes(),
		cel.CrossTypeNumericComparisons(true),
		ext.Strings(),
	)
})

// Expression is a compiled condition. It is safe for concurrent use.
type Expression struct {
	Text string
	// ReadsAll is set if the expression uses objects, so that it must wait for the whole input.
	ReadsAll bool
	program  cel.Program
}

// Compile checks text and prepares it.
func Compile(text string) (*Expression, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	ast, issues := env.Compile(text)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, fmt.Errorf("does not compile, at its line %d, column %d: %s", first.Location.Line(), first.Location.Column()+1, first.Message)
	}
	if result := ast.OutputType(); !result.IsAssignableType(cel.BoolType) {
		return nil, fmt.Errorf("gives a value of type %s, not true or false", result)
	}
	e := &Expression{Text: text}
	for _, reference := range ast.NativeRep().ReferenceMap() {
		e.ReadsAll = e.ReadsAll || strings.TrimPrefix(reference.Name, ".") == "objects"
	}
	if e.program, err = env.Program(ast, cel.CostLimit(CostLimit), cel.EvalOptions(cel.OptOptimize)); err != nil {
		return nil, fmt.Errorf("does not compile: %w", err)
	}
	return e, nil
}

// Holds evaluates the expression over JSON values. Its errors quote nothing but
// the expression's own words, since any value may be a credential.
func (e *Expression) Holds(object any, objects []any) (bool, error) {
	value, _, err := e.program.Eval(map[string]any{"object": object, "objects": objects})
	if err != nil {
		return false, e.withoutValues(err.Error())
	}
	holds, ok := value.Value().(bool)
	if !ok {
		return false, fmt.Errorf("it gave a value of type %s, not true or false", value.Type().TypeName())
	}
	return holds, nil
}

func (e *Expression) withoutValues(message string) error {
	if strings.Contains(message, "cost limit exceeded") {
		return fmt.Errorf("it passed the cost limit of %d", CostLimit)
	}
	if key, ok := strings.CutPrefix(message, "no such key: "); ok && strings.Contains(e.Text, key) {
		return fmt.Errorf("no such key: %s; guard it with has()", key)
	}
	for _, kind := range []string{"no such key", "no such overload", "index out of bounds", "index out of range", "type conversion error", "division by zero", "error parsing regexp"} {
		if strings.Contains(message, kind) {
			return errors.New(kind)
		}
	}
	return errors.New("a value is not of the type or form that it expects")
}
