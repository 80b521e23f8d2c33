package yamledit

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const bom = "\xef\xbb\xbf"

// ToUTF8 returns data as UTF-8. UTF-16 with a byte order mark is converted and
// loses the mark; UTF-8 is returned as it is.
func ToUTF8(data []byte) ([]byte, error) {
	switch {
	case hasPrefix(data, "\xff\xfe\x00\x00"), hasPrefix(data, "\x00\x00\xfe\xff"):
		return nil, &Error{Line: 1, Message: "the text is UTF-32; save it as UTF-8"}
	case !hasPrefix(data, "\xff\xfe") && !hasPrefix(data, "\xfe\xff"):
		return data, nil
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	// The decoder puts U+FFFD for what it cannot read, which would change a value unseen.
	damage := bytes.IndexRune(text, utf8.RuneError)
	if damage >= 0 && !bytes.Contains(data, []byte("\xfd\xff")) && !bytes.Contains(data, []byte("\xff\xfd")) {
		return nil, &Error{Line: lineAt(text, damage), Message: "the UTF-16 text is cut short or damaged"}
	}
	return text, err
}

// CheckText refuses data that is not UTF-8 text.
func CheckText(data []byte) error {
	if at := bytes.IndexByte(data, 0); at >= 0 {
		return &Error{
			Line: lineAt(data, at), Message: "a NUL byte: this is binary data, or UTF-16 without a byte order mark; " +
				"save it as UTF-8",
		}
	}
	if utf8.Valid(data) {
		return nil
	}
	for at := 0; ; {
		r, size := utf8.DecodeRune(data[at:])
		if r == utf8.RuneError && size == 1 {
			return &Error{
				Line:    lineAt(data, at),
				Message: "invalid UTF-8: this is binary data, or text in another encoding; save it as UTF-8",
			}
		}
		at += size
	}
}

func lineAt(data []byte, offset int) int { return 1 + bytes.Count(data[:offset], []byte{'\n'}) }

func hasPrefix(data []byte, prefix string) bool {
	return len(data) >= len(prefix) && string(data[:len(prefix)]) == prefix
}
