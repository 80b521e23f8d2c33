package policy

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/yamledit"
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

// Layer is one policy file, parsed as YAML but not yet as a policy.
type Layer struct {
	// Name stands in messages. For a file it is the path.
	Name   string
	Root   *yamledit.Node
	isFile bool
}

// DefaultFiles are the policies that apply when none is named.
var DefaultFiles = []string{"pinfloat.yaml", "pinfloat.yml"}

// DefaultFile returns the first of DefaultFiles in the working folder, as a list of at most one.
func DefaultFile() []string {
	for _, name := range DefaultFiles {
		// A broken link or an unreadable file must fail later, not be passed over.
		if _, err := os.Lstat(name); !errors.Is(err, os.ErrNotExist) {
			return []string{name}
		}
	}
	return nil
}

// Load reads files and layers them in order, with extra layers last.
func Load(files []string, extra ...Layer) (*Policy, error) {
	var layers []Layer
	for _, file := range files {
		data, err := readFile(file)
		if err != nil {
			return nil, fmt.Errorf("cannot read the policy: %w", err)
		}
		layer, err := ParseLayer(file, data)
		if err != nil {
			return nil, err
		}
		layer.isFile = true
		layers = append(layers, layer)
	}
	return Build(append(layers, extra...)...)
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
		return Layer{}, Errors{{Origin{name, 1}, fmt.Sprintf("the file is past the limit of %d MiB of policy", MaxBytes>>20)}}
	}
	root, err := yamledit.ParseFile(data)
	if fault, ok := errors.AsType[*yamledit.Error](err); ok {
		if strings.Contains(fault.Message, "alphabetic or numeric") {
			fault.Message += `; a glob that starts with * needs quotes, as in "*"`
		}
		return Layer{}, Errors{{Origin{name, fault.Line}, fault.Message}}
	}
	return Layer{Name: name, Root: root}, err
}

// Build merges layers. Its error is of type Errors.
func Build(layers ...Layer) (*Policy, error) {
	merged := &Policy{}
	for _, layer := range layers {
		later, faults := layer.read()
		if faults == nil {
			faults = merged.add(later)
		}
		if faults != nil {
			slices.SortStableFunc(faults, func(a, b Error) int { return a.Origin.Line - b.Origin.Line })
			return nil, faults
		}
		if layer.isFile {
			merged.Files = append(merged.Files, layer.Name)
		}
	}
	if faults := merged.unknownExemptions(); faults != nil {
		return nil, faults
	}
	return merged, nil
}

func (l Layer) read() (Policy, Errors) {
	if l.Root.IsNull() {
		return Policy{}, nil
	}
	r := &reader{file: l.Name}
	for _, repeat := range l.Root.Duplicates() {
		r.fail(repeat, "duplicate key; it is given earlier in the same map")
	}
	p := policyFormat().read(r, l.Root)
	firstAt := map[string]Origin{}
	for _, mirror := range p.Mirrors {
		if first, repeated := firstAt[mirror.From]; repeated && mirror.From != "" {
			r.faults = append(r.faults, Error{mirror.Origin, fmt.Sprintf("%s already has a mirror, at %s", mirror.From, first)})
		}
		firstAt[mirror.From] = mirror.Origin
	}
	return p, r.faults
}

// add puts a later layer's entries in front.
func (p *Policy) add(later Policy) (faults Errors) {
	left := mergeRules(later.Images, p.Images)
	p.Images = slices.Concat(later.Images, left)
	for i := range later.Images {
		faults = append(faults, later.Images[i].contradictions()...)
	}
	p.Mirrors = slices.Concat(later.Mirrors, p.Mirrors)
	p.Locations = slices.Concat(later.Locations, p.Locations)
	p.Discover = slices.Concat(later.Discover, p.Discover)
	p.Jobs = slices.Concat(later.Jobs, p.Jobs)
	p.Require = slices.Concat(later.Require, p.Require)
	p.Exempt = slices.Concat(later.Exempt, p.Exempt)
	p.Registries = slices.Concat(later.Registries, p.Registries)
	p.Checks = overlay(p.Checks, later.Checks)
	return faults
}

// mergeRules lets each later rule take in the earlier one with the same match
// and select. It returns the earlier rules that are left.
func mergeRules(later, earlier []ImageRule) (left []ImageRule) {
	if len(earlier) == 0 {
		return nil
	}
	fields := imageRuleFields()
	unmerged := map[string]*ImageRule{}
	for i := range slices.Backward(later) {
		unmerged[later[i].identity()] = &later[i]
	}
	for _, rule := range earlier {
		if heir := unmerged[rule.identity()]; heir != nil {
			heir.inherit(&rule, fields)
			delete(unmerged, rule.identity())
		} else {
			left = append(left, rule)
		}
	}
	return left
}
