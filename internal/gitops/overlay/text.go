package overlay

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pinfloat/pinfloat/internal/build/kustomize"
)

// The text is written by hand, since no encoder keeps an operation on one line and a dollar sign out of a string.

// operationsText must be YAML. In a patch that is JSON, kustomize's test fails on <, > and &.
func operationsText(all []operation) string {
	var text strings.Builder
	for _, o := range all {
		switch patches, isNested := o.value.(postRenderer); {
		case isNested:
			fmt.Fprintf(&text, "- op: %s\n  path: %s\n  value:\n    kustomize:\n%s", o.op, quote(o.path),
				indent(patchesText(patches), "      "))
		case o.op == "copy":
			fmt.Fprintf(&text, "- {op: copy, from: %s, path: %s}\n", quote(o.from), quote(o.path))
		case o.op == "remove":
			fmt.Fprintf(&text, "- {op: remove, path: %s}\n", quote(o.path))
		default:
			fmt.Fprintf(&text, "- {op: %s, path: %s, value: %s}\n", o.op, quote(o.path), flow(o.value))
		}
	}
	return text.String()
}

// patchesText is the key patches with its list.
func patchesText(patches []kustomize.Patch) string {
	var text strings.Builder
	text.WriteString("patches:\n")
	for _, patch := range patches {
		fmt.Fprintf(&text, "  - target: %s\n    patch: |\n%s", targetText(patch.Target), indent(patch.Patch, "      "))
	}
	return text.String()
}

func targetText(target *kustomize.Target) string {
	var fields []string
	for _, field := range []struct{ key, value string }{
		{"group", target.Group}, {"kind", target.Kind}, {"namespace", target.Namespace}, {"name", target.Name},
		{"annotationSelector", target.AnnotationSelector},
	} {
		if field.value != "" {
			fields = append(fields, field.key+": "+quote(field.value))
		}
	}
	return "{" + strings.Join(fields, ", ") + "}"
}

// flow writes JSON data in YAML's flow style.
func flow(data any) string {
	var parts []string
	switch data := data.(type) {
	case string:
		return quote(data)
	case []any:
		for _, item := range data {
			parts = append(parts, flow(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(data)) {
			parts = append(parts, quote(key)+": "+flow(data[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	// What is left is a number, a boolean or null, and kustomize has refused any that JSON lacks.
	text, _ := json.Marshal(data)
	return string(text)
}

// quote gives each line of a text a line of its own, so that a new digest in it is a small diff.
func quote(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		// YAML drops the spaces that start a continued line, unless the first is escaped.
		if line = escape(line); lines != nil && line[0] == ' ' {
			line = `\` + line
		}
		lines = append(lines, line)
	}
	return `"` + strings.Join(lines, "\\\n    ") + `"`
}

// escape writes a dollar sign by its code, which Flux's postBuild leaves alone. YAML has all of Go's escapes.
func escape(text string) string {
	quoted := strconv.Quote(text)
	return strings.ReplaceAll(quoted[1:len(quoted)-1], "$", `\x24`)
}

func indent(text, margin string) string {
	var indented strings.Builder
	for line := range strings.Lines(text) {
		indented.WriteString(margin + line)
	}
	return indented.String()
}
