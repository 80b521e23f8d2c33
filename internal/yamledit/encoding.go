package yamledit

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"
)

const bom = "\xef\xbb\xbf"

// ToUTF8 returns data as UTF-8. UTF-16 with a byte order mark is converted and
// loses the mark; UTF-8 is returned as it is.
func ToUTF8(data []byte) ([]byte, error) {
	switch {
	case hasPrefix(data, "\xff\xfe\x00\x00"), hasPrefix(data, "\x00\x00\xfe\xff"):
		return nil, &Error{Line: 1, Message: "the text is UTF-32; save it as UTF-8"}
	case hasPrefix(data, "\xff\xfe"):
		return fromUTF16(data[2:], binary.LittleEndian)
	case hasPrefix(data, "\xfe\xff"):
		return fromUTF16(data[2:], binary.BigEndian)
	}
	return data, nil
}

func fromUTF16(data []byte, order binary.ByteOrder) ([]byte, error) {
	out := make([]byte, 0, len(data)/2)
	for len(data) > 0 {
		r, size := nextUTF16(data, order)
		if size == 0 {
			return nil, &Error{Line: lineAt(out, len(out)), Message: "the UTF-16 text is cut short or damaged"}
		}
		out = utf8.AppendRune(out, r)
		data = data[size:]
	}
	return out, nil
}

// nextUTF16 returns a size of 0 where data holds no whole character.
func nextUTF16(data []byte, order binary.ByteOrder) (r rune, size int) {
	if len(data) < 2 {
		return 0, 0
	}
	r = rune(order.Uint16(data))
	if !utf16.IsSurrogate(r) {
		return r, 2
	}
	if len(data) < 4 {
		return 0, 0
	}
	if r = utf16.DecodeRune(r, rune(order.Uint16(data[2:]))); r == utf8.RuneError {
		return 0, 0
	}
	return r, 4
}

// CheckText refuses data that is not UTF-8 text.
func CheckText(data []byte) error {
	if at := bytes.IndexByte(data, 0); at >= 0 {
		return &Error{Line: lineAt(data, at), Message: "a NUL byte: this is binary data, or UTF-16 without a byte order mark; save it as UTF-8"}
	}
	if utf8.Valid(data) {
		return nil
	}
	for at := 0; ; {
		r, size := utf8.DecodeRune(data[at:])
		if r == utf8.RuneError && size == 1 {
			return &Error{Line: lineAt(data, at), Message: "invalid UTF-8: this is binary data, or text in another encoding; save it as UTF-8"}
		}
		at += size
	}
}

func lineAt(data []byte, offset int) int { return 1 + bytes.Count(data[:offset], []byte{'\n'}) }

func hasPrefix(data []byte, prefix string) bool {
	return len(data) >= len(prefix) && string(data[:len(prefix)]) == prefix
}
