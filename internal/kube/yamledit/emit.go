package yamledit

import (
	"fmt"
	"strings"
	"unicode"

	yaml "go.yaml.in/yaml/v3"
)

// canBePlain reports whether text reads as the same string without quotes, in
// block and flow style, under YAML 1.1 and 1.2.
func canBePlain(text string) bool {
	if text == "" || !isAlphanumeric(rune(text[0])) || strings.HasSuffix(text, ":") {
		return false
	}
	if strings.ContainsFunc(text, func(r rune) bool { return !IsBareKeyRune(r) && !strings.ContainsRune(".:@+", r) }) {
		return false
	}
	_, isWord := word(text)
	isDateOrTime := text[0] <= '9' && strings.ContainsAny(text, ":-") && strings.Trim(text, "0123456789_:.+-TtZ") == ""
	return !isWord && !isDateOrTime && !mayBeNumber(text)
}

// doubleQuoted spells text in the form that YAML and JSON share.
func doubleQuoted(text string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			b.WriteString(`\` + string(r))
		case r == '\n':
			b.WriteString(`\n`)
		case r <= 0xffff && !unicode.IsPrint(r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	b.WriteByte('"')
	return b.String()
}

// Quote spells text as a YAML string, with quotes only where they are needed.
func Quote(text string) string { return flowStyle{}.scalar(String(text).node) }

func tagged(n *yaml.Node) string {
	tag := n.Tag
	if !strings.HasPrefix(tag, "!") {
		tag = "!<" + tag + ">"
	}
	return tag + " " + doubleQuoted(n.Value)
}

// flowStyle writes values on one line.
type flowStyle struct {
	// quoted puts every string in double quotes, as JSON needs.
	quoted bool
	// compact leaves out the space after colons and commas.
	compact bool
}

func (f flowStyle) punctuation(mark string) string {
	if f.compact {
		return mark
	}
	return mark + " "
}

func (f flowStyle) scalar(n *yaml.Node) string {
	switch {
	case n.Style&yaml.TaggedStyle != 0:
		return tagged(n)
	case isUnwritten(n):
		return "null"
	case !isString(n), n.Style == 0 && !f.quoted && canBePlain(n.Value):
		return n.Value
	}
	return doubleQuoted(n.Value)
}

func (f flowStyle) value(n *yaml.Node) string {
	var parts []string
	switch n = resolve(n); n.Kind {
	case yaml.MappingNode:
		for _, e := range entries(n) {
			parts = append(parts, f.entry(e))
		}
		return "{" + strings.Join(parts, f.punctuation(",")) + "}"
	case yaml.SequenceNode:
		for _, item := range n.Content {
			parts = append(parts, f.value(item))
		}
		return "[" + strings.Join(parts, f.punctuation(",")) + "]"
	default:
		return f.scalar(n)
	}
}

// entry writes a key and value, or only the value for an item of a list.
func (f flowStyle) entry(e entry) string {
	if e.key == nil {
		return f.value(e.value)
	}
	return f.value(e.key) + f.punctuation(":") + f.value(e.value)
}

// blockLines writes an entry, or an item of a list, in block style without indentation.
func blockLines(e entry) []string {
	value := resolve(e.value)
	var inner []string
	if value.Kind == yaml.MappingNode {
		for _, field := range entries(value) {
			inner = append(inner, blockLines(field)...)
		}
	} else {
		for _, item := range value.Content {
			inner = append(inner, blockLines(entry{value: item})...)
		}
	}
	for i := range inner {
		inner[i] = "  " + inner[i]
	}
	switch {
	case inner == nil && e.key == nil:
		return []string{"- " + flowStyle{}.value(value)}
	case inner == nil:
		return []string{flowStyle{}.entry(e)}
	case e.key == nil:
		inner[0] = "-" + inner[0][1:]
		return inner
	}
	return append([]string{flowStyle{}.value(e.key) + ":"}, inner...)
}
