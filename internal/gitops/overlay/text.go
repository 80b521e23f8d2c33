package overlay

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// The text is written by hand, since no encoder keeps an operation on one line and a dollar sign out of a string.

// block is a value that is YAML in block style already.
type block string

// operationsText must be YAML. In a patch that is JSON, kustomize's test fails on <, > and &.
// When an operation fails, kustomize shows only its path. It reads nothing of a path before
// the first slash, so the advice stands there.
func operationsText(all []operation, advice string) string {
	var text strings.Builder
	for _, o := range all {
		if o.mayFail {
			o.path = escapeKey(advice) + o.path
		}
		switch value, isBlock := o.value.(block); {
		case isBlock:
			fmt.Fprintf(&text, "- op: %s\n  path: %s\n  value:\n%s", o.op, scalar(o.path), indent(string(value), "  "))
		// A test for an absent field must state its null, or kustomize 5.7 crashes.
		case o.op == "remove":
			fmt.Fprintf(&text, "- {op: %s, path: %s}\n", o.op, scalar(o.path))
		default:
			fmt.Fprintf(&text, "- {op: %s, path: %s, value: %s}\n", o.op, scalar(o.path), flow(o.value))
		}
	}
	return text.String()
}

// entriesOf returns the text of each patch, as a map.
func entriesOf(patches []patch) (entries []string) {
	for _, p := range patches {
		t := p.target
		target := fieldsText("group", t.Group, "kind", t.Kind, "namespace", t.Namespace, "name", t.Name,
			"annotationSelector", t.AnnotationSelector)
		if p.file != "" {
			entries = append(entries, fmt.Sprintf("path: %s\ntarget: %s", scalar(p.file), target))
		} else {
			entries = append(entries, fmt.Sprintf("target: %spatch: |\n%s", target, indent(p.text, " ")))
		}
	}
	return entries
}

// fieldsText is a line with a map of keys and their values, in turn. It leaves out those that are empty.
func fieldsText(pairs ...string) string {
	var fields []string
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			fields = append(fields, pair[0]+": "+scalar(pair[1]))
		}
	}
	return "{" + strings.Join(fields, ", ") + "}\n"
}

func listText(entries []string) string {
	var text strings.Builder
	for _, entry := range entries {
		text.WriteString("- " + indent(entry, "  ")[2:])
	}
	return text.String()
}

// patchesText is the key patches with its list.
func patchesText(patches []patch) string {
	if patches == nil {
		return "patches: []\n"
	}
	return "patches:\n" + listText(entriesOf(patches))
}

func postRendererText(patches []patch) string {
	return "kustomize:\n" + indent(patchesText(patches), " ")
}

var isPlain = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([A-Za-z/]|\.\./)[\w ./~-]*[\w/-]$`)
})

// scalar leaves out the quotes where every reader of YAML sees the same string.
func scalar(text string) string {
	keywords := []string{"yes", "no", "on", "off", "true", "false", "null"}
	if isPlain().MatchString(text) && !slices.Contains(keywords, strings.ToLower(text)) {
		return text
	}
	return quote(text)
}

// flow writes JSON data in YAML's flow style.
func flow(data any) string {
	var parts []string
	switch data := data.(type) {
	case string:
		return scalar(data)
	case []any:
		for _, item := range data {
			parts = append(parts, flow(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(data)) {
			parts = append(parts, scalar(key)+": "+flow(data[key]))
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
