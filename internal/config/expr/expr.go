// Package expr compiles and evaluates the CEL expressions of require entries.
package expr

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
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
		cel.Variable(neighboursVariable, cel.MapType(cel.StringType, cel.MapType(cel.StringType, object))),
		cel.Macros(cel.GlobalMacro("lookup", 2, expandLookup)),
		cel.OptionalTypes(),
		cel.CrossTypeNumericComparisons(true),
		ext.Strings(),
	)
})

// neighboursVariable has a name that no expression can spell.
const neighboursVariable = "@neighbours"

// expandLookup makes lookup(kind, name) two optional steps into the index.
func expandLookup(factory cel.MacroExprFactory, _ ast.Expr, args []ast.Expr) (ast.Expr, *common.Error) {
	ofKind := factory.NewCall(operators.OptIndex, factory.NewIdent(neighboursVariable), args[0])
	return factory.NewCall(operators.OptIndex, ofKind, args[1]), nil
}

// Scope is what an expression can read. Objects are JSON values.
type Scope struct {
	Object  map[string]any
	Objects []any
	// Neighbours holds what lookup finds, by kind and then name.
	Neighbours map[string]map[string]any
}

// Expression is a compiled condition. It is safe for concurrent use.
type Expression struct {
	Text string
	// ReadsAll is set if the expression uses objects or lookup, so that it must wait for the whole input.
	ReadsAll bool
	program  cel.Program
}

// Compile checks text and prepares it.
func Compile(text string) (*Expression, error) {
	env, err := environment()
	if err != nil {
		return nil, err
	}
	checked, issues := env.Compile(text)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		return nil, fmt.Errorf("does not compile, at its line %d, column %d: %s", first.Location.Line(),
			first.Location.Column()+1, first.Message)
	}
	if result := checked.OutputType(); !result.IsAssignableType(cel.BoolType) {
		return nil, fmt.Errorf("gives a value of type %s, not true or false", result)
	}
	e := &Expression{Text: text}
	for _, reference := range checked.NativeRep().ReferenceMap() {
		e.ReadsAll = e.ReadsAll || strings.TrimPrefix(reference.Name, ".") == "objects" ||
			reference.Name == neighboursVariable
	}
	if e.program, err = env.Program(checked, cel.CostLimit(CostLimit), cel.EvalOptions(cel.OptOptimize)); err != nil {
		return nil, fmt.Errorf("does not compile: %w", err)
	}
	return e, nil
}

// Holds evaluates the expression. Its errors quote nothing but
// the expression's own words, since any value may be a credential.
func (e *Expression) Holds(scope Scope) (bool, error) {
	value, _, err := e.program.Eval(map[string]any{
		"object": scope.Object, "objects": scope.Objects, neighboursVariable: scope.Neighbours,
	})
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
	if strings.Contains(message, "optional.none()") {
		return errors.New("an optional has no value; guard it with hasValue(), or use orValue()")
	}
	for _, kind := range []string{
		"no such key", "no such overload", "index out of bounds", "index out of range", "type conversion error",
		"division by zero", "error parsing regexp",
	} {
		if strings.Contains(message, kind) {
			return errors.New(kind)
		}
	}
	return errors.New("a value is not of the type or form that it expects")
}
