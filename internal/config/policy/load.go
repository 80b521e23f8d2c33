package policy

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// MaxBytes is the size limit of one policy file.
const MaxBytes = 4 << 20

// Error is one fault of a policy file.
type Error struct {
	Origin  Origin
	Message string
}

// Errors is every fault that reading found.
type Errors []Error

func (e Errors) Error() string {
	lines := make([]string, len(e))
	for i, fault := range e {
		lines[i] = fault.Origin.String() + ": " + fault.Message
	}
	return strings.Join(lines, "\n")
}

// Layer is what one policy file says by itself.
type Layer struct {
	// Name stands in messages. For a file it is the path.
	Name   string
	IsFile bool
	// IsEnforced makes it the first layer, and has the output checked against it alone.
	IsEnforced bool
	Entries    Entries
}

// DefaultFiles are the policies that apply when none is named.
var DefaultFiles = []string{"pinfloat.yaml", "pinfloat.yml"}

// ReadLayer reads one policy file.
func ReadLayer(file string) (Layer, error) {
	data, err := readFile(file)
	if err != nil {
		return Layer{}, fmt.Errorf("cannot read the policy: %w", err)
	}
	layer, err := ParseLayer(file, data)
	layer.IsFile = true
	return layer, err
}

func readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, MaxBytes+1))
}

// ParseLayer parses the text of a policy.
func ParseLayer(name string, data []byte) (Layer, error) {
	if len(data) > MaxBytes {
		return Layer{}, Errors{
			{Origin{name, 1}, fmt.Sprintf("the file is past the limit of %d MiB of policy", MaxBytes>>20)},
		}
	}
	root, err := yamledit.ParseFile(data)
	if fault, ok := errors.AsType[*yamledit.Error](err); ok {
		if fault.StrayStar {
			fault.Message += `; a glob that starts with * needs quotes, as in "*"`
		}
		return Layer{}, Errors{{Origin{name, fault.Line}, fault.Message}}
	}
	if err != nil {
		return Layer{}, err
	}
	return LayerAt(name, root)
}

// LayerAt reads a policy that is part of a larger document. Its error is of type Errors.
func LayerAt(name string, root *yamledit.Node) (Layer, error) {
	if root.IsNull() {
		return Layer{Name: name}, nil
	}
	r := &reader{file: name}
	for _, repeat := range root.Duplicates() {
		r.fail(repeat, "duplicate key; it is given earlier in the same map")
	}
	entries := policyFormat(func(key string) bool { return root.Get(key).Exists() }).read(r, root)
	firstAt := map[string]Origin{}
	for _, mirror := range entries.Mirrors {
		if first, repeated := firstAt[mirror.From]; repeated && mirror.From != "" {
			r.faults = append(r.faults,
				Error{mirror.Origin, fmt.Sprintf("%s already has a mirror, at %s", mirror.From, first)})
		}
		firstAt[mirror.From] = mirror.Origin
	}
	if r.faults != nil {
		return Layer{}, r.faults.byLine()
	}
	return Layer{Name: name, Entries: entries}, nil
}

func (e Errors) byLine() Errors {
	slices.SortStableFunc(e, func(a, b Error) int { return a.Origin.Line - b.Origin.Line })
	return e
}
