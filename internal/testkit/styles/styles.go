// Package styles writes data as YAML in every style that people use, for property tests.
package styles

import (
	"encoding/json"
	"flag"
	"fmt"
	"strconv"
	"strings"

	"pgregory.net/rapid"
)

// A document is made of these, and of strings.
type (
	// Object is a mapping.
	Object []Member
	// Member is a key and its value.
	Member = struct {
		Key   string
		Value any
	}
	// List is a sequence.
	List []any
	// Raw is a scalar that is not a string, as written.
	Raw string
)

// Seed makes property tests repeatable. Pass -rapid.seed and -rapid.checks to explore.
func Seed(checks int) {
	for name, value := range map[string]string{
		"rapid.seed": "1", "rapid.checks": strconv.Itoa(checks), "rapid.nofailfile": "true",
	} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}

// printer writes a document, drawing a style for every node.
type printer struct {
	t *rapid.T
	// anchors maps a value that has been written to its anchor, so that an equal one may be an alias.
	anchors map[string]string
}

func (p *printer) pick(n int) int { return rapid.IntRange(0, n-1).Draw(p.t, "style") }

func (p *printer) comment() string {
	return []string{"", "", "", "  # note: é", "   "}[p.pick(5)]
}

func asJSON(value any) string {
	var parts []string
	switch v := value.(type) {
	case Object:
		for _, m := range v {
			parts = append(parts, asJSON(m.Key)+":"+asJSON(m.Value))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case List:
		for _, item := range v {
			parts = append(parts, asJSON(item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case Raw:
		return strings.NewReplacer("yes", "true", "0440", "288", "~", "null").Replace(string(v))
	}
	text, _ := json.Marshal(value)
	return string(text)
}

// properties returns an alias for value, or else an anchor for it, or neither.
// The anchor becomes usable when done is called.
func (p *printer) properties(value any) (alias, anchor string, done func()) {
	key := asJSON(value)
	if name, ok := p.anchors[key]; ok && p.pick(3) > 0 {
		return "*" + name, "", nil
	}
	if p.pick(4) > 0 {
		return "", "", func() {}
	}
	name := fmt.Sprint("a", len(p.anchors))
	p.anchors[name] = ""
	return "", "&" + name + " ", func() { p.anchors[key] = name }
}

// merged writes an object's members after its first as a merge key, if an equal object is anchored or can be inline.
func (p *printer) merged(o Object) (own Object, merge string) {
	if len(o) < 2 || p.pick(4) > 0 {
		return o, ""
	}
	return o[:1], p.flow(o[1:], 0)
}

func (p *printer) flow(value any, indent int) string {
	alias, anchor, done := p.properties(value)
	if alias != "" {
		return alias + " "
	}
	defer done()
	separator := []string{", ", " , ", ",\n" + strings.Repeat(" ", indent+40)}[p.pick(3)]
	var parts []string
	switch v := value.(type) {
	case Object:
		own, merge := p.merged(v)
		if merge != "" {
			parts = append(parts, "<<: "+merge)
		}
		for _, m := range own {
			parts = append(parts, []string{m.Key, asJSON(m.Key)}[p.pick(2)]+": "+p.flow(m.Value, indent))
		}
		return anchor + "{" + strings.Join(parts, separator) + "}"
	case List:
		for _, item := range v {
			parts = append(parts, p.flow(item, indent))
		}
		return anchor + "[" + strings.Join(parts, separator) + "]"
	case string:
		return anchor + p.inline(v)
	}
	return anchor + fmt.Sprint(value)
}

func (p *printer) inline(text string) string {
	isPlain := text != "on" && strings.Trim(text, "abcdefghijklmnopqrstuvwxyzAIJLNP0123456789./:@") == "" &&
		text != "" && text[0] > '9'
	switch style := p.pick(5); {
	case style < 2 && isPlain:
		return text
	case style == 2 && isPlain:
		return "!!str " + text
	case style == 3 && !strings.Contains(text, "\n"):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return asJSON(text)
}

// block writes what follows "key:" or "-" at indent, with its line end.
func (p *printer) block(value any, indent int, isItem bool) string {
	text, isString := value.(string)
	o, isObject := value.(Object)
	items, _ := value.(List)
	inner := indent + 2 + p.pick(3)
	margin := strings.Repeat(" ", inner)
	switch style := p.pick(6); {
	case value == Raw("~") && style > 2:
		return p.comment() + "\n"
	case style == 0, len(o)+len(items) == 0 && (!isString || text == "" || style > 2):
		return " " + p.flow(value, indent) + p.comment() + "\n"
	case isString && style == 1:
		return "\n" + margin + p.flow(value, indent) + "\n"
	case isString:
		body, clipped := strings.CutSuffix(text, "\n")
		header := map[bool]string{true: "|", false: "|-"}[clipped]
		if !strings.Contains(text, "\n") && p.pick(2) == 0 {
			header = ">-"
		}
		return " " + header + p.comment() + "\n" + margin + strings.ReplaceAll(body, "\n", "\n"+margin) + "\n"
	}
	alias, anchor, done := p.properties(value)
	if alias != "" {
		return " " + alias + "\n"
	}
	defer done()
	if !isObject && !isItem && p.pick(2) == 0 {
		inner = indent
	}
	body := p.entries(o, items, inner)
	if isItem && anchor == "" && p.pick(4) > 0 {
		return body[indent+1:]
	}
	return " " + anchor + p.comment() + "\n" + body
}

func (p *printer) entries(o Object, items List, indent int) (text string) {
	margin := strings.Repeat(" ", indent)
	own, merge := p.merged(o)
	if merge != "" {
		text += margin + "<<: " + merge + "\n"
	}
	for _, m := range own {
		text += margin + m.Key + ":" +
			p.block(m.Value, indent, false) + []string{"", "", "", "", "\n", "# between\n"}[p.pick(6)]
	}
	for _, item := range items {
		text += margin + "-" + p.block(item, indent, true)
	}
	return text
}

// Print writes documents as one stream.
func Print(t *rapid.T, documents []Object) string {
	var stream string
	for i, document := range documents {
		p := &printer{t, map[string]string{}}
		if i > 0 || p.pick(2) == 0 {
			stream += "---" + p.comment() + "\n"
		}
		switch p.pick(8) {
		case 0:
			stream += asJSON(document) + "\n"
		case 1:
			stream += p.flow(document, 0) + "\n"
		default:
			stream += p.entries(document, nil, 0)
		}
	}
	if rapid.Bool().Draw(t, "no final line break") {
		stream = strings.TrimSuffix(stream, "\n")
	}
	if rapid.Bool().Draw(t, "CRLF") {
		stream = strings.ReplaceAll(stream, "\n", "\r\n")
	}
	return stream
}
