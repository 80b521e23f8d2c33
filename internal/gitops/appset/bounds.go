package appset

import (
	"errors"
	"io"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"text/template"
	"text/template/parse"
	"time"

	"github.com/pinfloat/pinfloat/internal/engine/streams"
)

// A template is a program from anyone's pull request, and Go's package cannot stop one. So each loop, each call and
// each printed value passes a check.

var errUnbounded = errors.New("it is past the limits on a template's time, steps and size")

const (
	maxSteps   = 1_000_000
	maxTime    = 5 * time.Second
	maxSetTime = time.Minute
	// maxSize is for a text or a value, in bytes. Each item of a list or a map counts as itemSize more.
	maxSize  = 4 << 20
	itemSize = 16
	maxDepth = 100
	// maxWork is for the product of a function's two largest arguments.
	maxWork = 64 << 20
)

// multipliers are the functions whose work grows with that product, or with a number that they are given.
var multipliers = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(repeat|until|untilStep|seq|n?indent|rand[AN].*|randBytes|replace|join|` +
		`wrapWith|printf|(mustR|r)egex.*|(mustC|c)hunk|(mustW|w)ithout|(mustU|u)niq)$`)
})

// bounds is what the templates of one set have used. The first two are for the one that runs.
type bounds struct {
	steps   int
	started time.Time
	spent   time.Duration
	written int
}

// output is what one template writes.
type output struct {
	text strings.Builder
	*bounds
}

func (o *output) Write(text []byte) (int, error) {
	if o.written += len(text); o.text.Len()+len(text) > maxSize || o.written > streams.MaxInputBytes/4 {
		return 0, errUnbounded
	}
	return o.text.Write(text)
}

func (b *bounds) run(execute func(io.Writer) error) (string, error) {
	b.steps, b.started = 0, time.Now()
	out := &output{bounds: b}
	err := execute(out)
	b.spent += time.Since(b.started)
	if errors.Is(err, errUnbounded) {
		err = errUnbounded
	}
	return out.text.String(), err
}

func (b *bounds) step() (string, error) {
	b.steps++
	if elapsed := time.Since(b.started); b.steps > maxSteps || elapsed > maxTime || b.spent+elapsed > maxSetTime {
		return "", errUnbounded
	}
	return "", nil
}

// parse returns a template with the checks in it.
func (b *bounds) parse(text string) (*template.Template, error) {
	used := template.FuncMap{"_step": b.step, "_checked": b.guarded("", func(value any) any { return value })}
	for _, word := range regexp.MustCompile(`\w+`).FindAllString(text, -1) {
		if function := functions()[word]; function != nil && used[word] == nil {
			used[word] = b.guarded(word, function)
		}
	}
	parsed, err := template.New("").Funcs(used).Parse(text)
	if err != nil {
		return nil, err
	}
	for _, one := range parsed.Templates() {
		addChecks(one.Root, true)
	}
	return parsed, nil
}

func call(function string) *parse.CommandNode {
	return &parse.CommandNode{NodeType: parse.NodeCommand, Args: []parse.Node{parse.NewIdentifier(function)}}
}

// addChecks takes a list that repeats, as the body of a loop and a template that calls itself do, or any other.
func addChecks(list *parse.ListNode, repeats bool) {
	if list == nil {
		return
	}
	for _, node := range list.Nodes {
		var branch *parse.BranchNode
		switch node := node.(type) {
		case *parse.ActionNode:
			if node.Pipe.Decl == nil {
				node.Pipe.Cmds = append(node.Pipe.Cmds, call("_checked"))
			}
		case *parse.IfNode:
			branch = &node.BranchNode
		case *parse.WithNode:
			branch = &node.BranchNode
		case *parse.RangeNode:
			branch = &node.BranchNode
		}
		if branch != nil {
			addChecks(branch.List, node.Type() == parse.NodeRange)
			addChecks(branch.ElseList, false)
		}
	}
	if repeats {
		pipe := &parse.PipeNode{NodeType: parse.NodePipe, Cmds: []*parse.CommandNode{call("_step")}}
		list.Nodes = slices.Insert(list.Nodes, 0, parse.Node(&parse.ActionNode{NodeType: parse.NodeAction, Pipe: pipe}))
	}
}

// guarded returns a function of the same type that checks its arguments and its result.
// It panics, since that type may have no error. The template package turns the panic into one.
func (b *bounds) guarded(name string, function any) any {
	own, multiplies := reflect.ValueOf(function), multipliers().MatchString(name)
	return reflect.MakeFunc(own.Type(), func(args []reflect.Value) []reflect.Value {
		if _, err := b.step(); err != nil || sizeOf(args) > maxSize || multiplies && workOf(name, args) > maxWork {
			panic(errUnbounded)
		}
		call := own.Call
		if own.Type().IsVariadic() {
			call = own.CallSlice
		}
		results := call(args)
		if sizeOf(results[:1]) > maxSize {
			panic(errUnbounded)
		}
		return results
	}).Interface()
}

func workOf(name string, args []reflect.Value) int {
	factors := []int{itemSize, itemSize}
	for _, arg := range args {
		var numbers []int
		if number, isNumber := arg.Interface().(int); isNumber {
			numbers = []int{number}
		} else if arg.Type() == reflect.TypeFor[[]int]() {
			// This is how the last arguments of seq come. A list from the template has the type any.
			numbers, _ = arg.Interface().([]int)
		} else {
			factors = append(factors, sizeOf([]reflect.Value{arg}))
		}
		for _, number := range numbers {
			if number < -maxSize/itemSize || number > maxSize/itemSize {
				return maxWork + 1
			}
			factors = append(factors, number, -number)
		}
	}
	slices.Sort(factors)
	largest, second := factors[len(factors)-1], factors[len(factors)-2]
	// This one compares each item with each other.
	if strings.HasSuffix(name, "niq") {
		second = largest / itemSize / itemSize
	}
	return largest * second
}

// sizeOf counts a value as often as it would be printed. It stops past maxSize, also for a map that holds itself.
func sizeOf(values []reflect.Value) (size int) {
	var add func(value reflect.Value, depth int)
	add = func(value reflect.Value, depth int) {
		if size += itemSize; depth > maxDepth {
			size += maxSize
		}
		switch kind := value.Kind(); {
		case size > maxSize:
		case kind == reflect.String:
			size += value.Len()
		case kind == reflect.Interface:
			size -= itemSize
			add(value.Elem(), depth)
		case kind == reflect.Slice:
			for i := 0; i < value.Len() && size <= maxSize; i++ {
				add(value.Index(i), depth+1)
			}
		case kind == reflect.Map:
			for fields := value.MapRange(); size <= maxSize && fields.Next(); {
				add(fields.Key(), depth+1)
				add(fields.Value(), depth+1)
			}
		}
	}
	for _, value := range values {
		add(value, 0)
	}
	return size
}
