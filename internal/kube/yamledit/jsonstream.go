package yamledit

import (
	"bytes"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"
)

// IsJSONStream reports whether stream, which splits into documents, holds
// nothing but JSON values and white space.
func IsJSONStream(stream []byte, documents []Document) bool {
	done := len(stream) - len(TrimBOM(stream))
	for _, doc := range documents {
		if !doc.JSON || !isAllBlank(stream[done:doc.Offset]) {
			return false
		}
		done = doc.Offset + len(doc.Text)
	}
	return isAllBlank(stream[done:])
}

func isAllBlank(text []byte) bool { return skipBlank(text, 0) == len(text) }

// TrimBOM returns text without a leading byte order mark.
func TrimBOM(text []byte) []byte { return bytes.TrimPrefix(text, []byte(bom)) }

// AsYAML prepares a stream to be joined with YAML. kubectl reads the JSON values
// at the start of a file as JSON, and all else as YAML, where a value that
// follows another without a marker is lost. opensFile says that the stream
// comes first, so that its first value is still read as JSON.
func AsYAML(stream []byte, opensFile bool) []byte {
	var splices []Splice
	done := len(stream) - len(TrimBOM(stream))
	for i, doc := range Split(stream) {
		gap := stream[done:doc.valueOffset()]
		if i == 0 && !isAllBlank(gap) || bytes.Contains(gap, []byte("\n---")) {
			break
		}
		if i > 0 {
			splices = append(splices, Splice{Start: done, End: done, Text: markerBefore(gap)})
		}
		if !doc.JSON {
			break
		}
		if i > 0 || !opensFile {
			splices = append(splices, yamlSpellings(doc)...)
		}
		done = doc.Offset + len(doc.Text)
	}
	return Apply(stream, splices)
}

// valueOffset is where the document's value starts in the stream.
func (d Document) valueOffset() int {
	if d.JSON {
		return d.Offset
	}
	return d.Offset + len(d.Head)
}

// markerBefore is a marker on a line of its own, given the text that follows it.
func markerBefore(following []byte) string {
	switch {
	case hasPrefix(following, "\r\n"):
		return "\r\n---"
	case hasPrefix(following, "\n"):
		return "\n---"
	}
	return "\n---\n"
}

// yamlSpellings respells the characters of JSON strings that YAML refuses or reads otherwise.
func yamlSpellings(doc Document) []Splice {
	var splices []Splice
	for at := 0; at < len(doc.Text); {
		size, spelling := yamlSpelling(doc.Text[at:])
		if spelling != "" {
			splices = append(splices, Splice{Start: doc.Offset + at, End: doc.Offset + at + size, Text: spelling})
		}
		at += size
	}
	return splices
}

// yamlSpelling measures the character or escape that text starts with. The
// spelling is empty if JSON and YAML agree about it.
func yamlSpelling(text []byte) (size int, spelling string) {
	const escapeLength = len(`\u0000`)
	character, size := utf8.DecodeRune(text)
	switch {
	case hasPrefix(text, `\/`):
		return 2, "/"
	case hasPrefix(text, `\u`) && utf16.IsSurrogate(hexAt(text[2:], 4)):
		second := text[escapeLength:]
		if hasPrefix(second, `\u`) {
			pair := utf16.DecodeRune(hexAt(text[2:], 4), hexAt(second[2:], 4))
			if pair != utf8.RuneError {
				return 2 * escapeLength, string(pair)
			}
		}
		return escapeLength, `\ufffd`
	case character == '\\':
		return 2, ""
	case character >= 0x7f && character <= 0x9f, character == '\u2028', character == '\u2029', character == 0xfffe,
		character == 0xffff:
		return size, fmt.Sprintf(`\u%04x`, character)
	}
	return size, ""
}
