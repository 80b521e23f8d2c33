package yamledit

import (
	"bytes"
	"slices"
	"strings"
)

const itemsKey = "items"

// listLayout is what is known of a list's text before it is parsed.
type listLayout struct {
	// keyAt is where a YAML list's key stands in the stream.
	keyAt int
	// items places a JSON list's items in the document.
	items []Span
	// lineEnding and isCompact are the whole document's, so that an item is written as it would be there.
	lineEnding string
	isCompact  bool
}

// List is a document taken apart at the items under its top-level key "items".
// The split goes by lines, so it is right only if every item then parses: one
// that is cut inside quotes or brackets does not, nor one that uses another's anchor.
type List struct {
	// Envelope is the document with one empty map in place of its items. Its lines keep their numbers.
	Envelope Document
	Items    []Document
	// standInEnd is where the text after the items starts in the envelope, and shift how much later in the document.
	standInEnd, shift int
}

// SplitList returns a document's items, and its envelope parsed. It returns nil unless the shape is the usual one.
func (d Document) SplitList() (*List, *Tree) {
	if d.list == nil || d.isItem {
		return nil, nil
	}
	items, lead := d.list.items, ""
	if !d.JSON {
		items, lead = d.blockItems()
	}
	if items == nil {
		return nil, nil
	}
	start, end := items[0].Start, items[len(items)-1].End
	standIn := lead + "{}" + strings.Repeat("\n", bytes.Count(d.Text[start:end], []byte("\n")))
	list := &List{Envelope: d, standInEnd: start + len(standIn), shift: end - start - len(standIn)}
	list.Envelope.Text = slices.Concat(d.Text[:start], []byte(standIn), d.Text[end:])
	envelope, err := Parse(list.Envelope)
	if err != nil || envelope.hasAliases || envelope.hasMerges || envelope.hasDuplicates {
		return nil, nil
	}
	read := envelope.Root().Get(itemsKey).Items()
	if len(read) != 1 || envelope.start(read[0].value) != start+len(lead) {
		return nil, nil
	}
	list.Items = d.itemDocuments(items, &listLayout{lineEnding: d.lineEnding(), isCompact: envelope.isCompact()})
	return list, envelope
}

func (d Document) itemDocuments(items []Span, layout *listLayout) []Document {
	documents := make([]Document, len(items))
	line, counted := d.Line, 0
	for i, item := range items {
		line += bytes.Count(d.Text[counted:item.Start], []byte("\n"))
		counted = item.Start
		documents[i] = Document{
			Text: d.Text[item.Start:item.End], Offset: d.Offset + item.Start, Line: line, JSON: d.JSON, isItem: true,
			list: layout,
		}
	}
	return documents
}

// InDocument turns an offset of the envelope into one of the document.
func (l *List) InDocument(offset int) int {
	if offset >= l.standInEnd {
		return offset + l.shift
	}
	return offset
}

// blockItems finds the items by their dashes. lead is an item's indentation and dash.
func (d Document) blockItems() (items []Span, lead string) {
	text, keyAt := d.Text, d.list.keyAt-d.Offset
	// A directive would change how the items read.
	if keyAt < 0 || hasPrefix(text, "%") || hasUnusualBreak(text) {
		return nil, ""
	}
	indent := -1
	for at := LineEnd(text, keyAt); at < len(text); {
		end := LineEnd(text, at)
		content := bytes.TrimLeft(text[at:end], " ")
		depth := end - at - len(content)
		switch {
		case indent >= 0 && depth > indent, skipSpace(content, 0) == len(content):
		case (indent < 0 || depth == indent) && isMarker(content, "-"):
			indent = depth
			lead = string(text[at:at+depth]) + "- "
			items = append(items, Span{Start: at})
		default:
			return items, lead
		}
		if items != nil {
			items[len(items)-1].End = end
		}
		at = end
	}
	return items, lead
}
