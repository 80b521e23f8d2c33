package yamledit

import (
	"bytes"
	"encoding/json"
)

const jsonBlanks = " \t\r\n"

// scanJSON returns the length of the JSON object that text starts with, or 0, and its items if it has some.
func scanJSON(text []byte) (length int, list *listLayout) {
	length, list = outlineJSON(text)
	if !json.Valid(text[:length]) {
		return 0, nil
	}
	return length, list
}

// outlineJSON measures a value by its brackets and quotes alone, which is right for valid JSON.
// A json.Decoder would take three times as long over a cluster's pods.
func outlineJSON(text []byte) (length int, list *listLayout) {
	const inObject, inItems = 1, 2
	// itemStart is 0 outside the items.
	var depth, itemStart int
	var lastString []byte
	for at := 0; at < len(text); at++ {
		switch character := text[at]; character {
		case '"':
			end := endOfJSONString(text, at)
			lastString = text[at+1 : end]
			at = end
		case '{', '[':
			if depth == inObject && character == '[' && string(lastString) == itemsKey {
				list = &listLayout{}
				itemStart = at + 1
			}
			depth++
		case ',':
			if depth == inItems && itemStart > 0 {
				list.addItem(text, itemStart, at)
				itemStart = at + 1
			}
		case '}', ']':
			if depth == inItems && itemStart > 0 {
				list.addItem(text, itemStart, at)
				itemStart = 0
			}
			depth--
			if depth == 0 {
				return at + 1, list
			}
		}
	}
	return 0, nil
}

// endOfJSONString is the offset of the quote that closes the one at start, or the end of text.
func endOfJSONString(text []byte, start int) int {
	for at := start + 1; at < len(text); at++ {
		switch text[at] {
		case '"':
			return at
		case '\\':
			at++
		}
	}
	return len(text)
}

// addItem takes what stands between two offsets, if anything does.
func (l *listLayout) addItem(text []byte, start, end int) {
	start = end - len(bytes.TrimLeft(text[start:end], jsonBlanks))
	end = start + len(bytes.TrimRight(text[start:end], jsonBlanks))
	if start < end {
		l.items = append(l.items, Span{start, end})
	}
}
