package yamledit

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"
)

// FuzzScanJSON holds the outline to what the library reads.
func FuzzScanJSON(f *testing.F) {
	for _, seed := range []string{
		`{"items": [{"a": "]\"", "items": [1, 2]}, null , [3, 4],"x,\\"], "more": [5, 6]} {"next": 1}`,
		`{"kind": "items", "other": [1], "deep": {"items": [2]}}`, `{"items": [ ]}`, `{"items": [1], "items": [2, 3]}`,
		`{"items": [1,]}`, `{"items": [1}]`, `{items: [1]}`, `{"a": "open`, `{"a": "\`,
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if !hasPrefix(text, "{") {
			return
		}
		var fields map[string]json.RawMessage
		decoder := json.NewDecoder(bytes.NewReader(text))
		wantLength := 0
		if decoder.Decode(&fields) == nil {
			wantLength = int(decoder.InputOffset())
		}
		length, list := scanJSON(text)
		if length != wantLength {
			t.Fatalf("the length is %d, want %d", length, wantLength)
		}
		var want []json.RawMessage
		// A key that is spelled with an escape leaves the list to be read whole.
		if json.Unmarshal(fields[itemsKey], &want) != nil || want == nil || bytes.Contains(text, []byte(`\u`)) {
			return
		}
		if !slices.EqualFunc(list.items, want, func(item Span, raw json.RawMessage) bool { return bytes.Equal(text[item.Start:item.End], raw) }) {
			t.Fatalf("the items are at %v, want %q", list.items, want)
		}
	})
}
