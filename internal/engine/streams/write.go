package streams

import (
	"bufio"
	"bytes"
	"io"
	"slices"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Edited is the change to one document.
type Edited struct {
	Input    *Input
	Document *yamledit.Document
	Splices  []yamledit.Splice
	// Changes is what the splices' marks index.
	Changes   []report.Change
	HasSecret bool
}

// Write writes the inputs with their edits, joined so that kubectl reads the
// same objects as from the files. edited is in the order of the inputs.
func Write(w io.Writer, inputs []Input, edited []Edited) error {
	// The buffer keeps its first error, which Flush returns.
	out := bufio.NewWriterSize(w, 64<<10)
	joinsAsYAML := needMarkers(inputs)
	var previous []byte
	for i := range inputs {
		in := &inputs[i]
		count := 0
		for count < len(edited) && edited[count].Input == in {
			count++
		}
		start := writeJoint(out, previous, in.Text, joinsAsYAML)
		if joinsAsYAML && len(in.Documents) > 0 && in.Documents[0].JSON {
			var text bytes.Buffer
			writeEdited(&text, in.Text, start, edited[:count])
			_, _ = out.Write(yamledit.AsYAML(text.Bytes(), previous == nil))
		} else {
			writeEdited(out, in.Text, start, edited[:count])
		}
		edited = edited[count:]
		if len(in.Text) > 0 {
			previous = in.Text
		}
	}
	return out.Flush()
}

// WithEdits returns the input as the filter writes it. edited may also hold the documents of other inputs.
func (in *Input) WithEdits(edited []Edited) Input {
	own := slices.DeleteFunc(slices.Clone(edited), func(e Edited) bool { return e.Input != in })
	if len(own) == 0 {
		return *in
	}
	var text bytes.Buffer
	writeEdited(&text, in.Text, 0, own)
	filtered := NewInput(in.Name, text.Bytes())
	filtered.IsInCheckout = in.IsInCheckout
	return filtered.From(in.Provenance)
}

// needMarkers reports whether there are files to join, and they need markers between them.
func needMarkers(inputs []Input) bool {
	var documents []yamledit.Document
	files := 0
	allStreams := true
	for _, in := range inputs {
		documents = append(documents, in.Documents[:min(len(in.Documents), 2)]...)
		files += min(len(in.Text), 1)
		allStreams = allStreams && yamledit.IsJSONStream(in.Text, in.Documents)
	}
	isLoneJSON := len(documents) < 2 &&
		!slices.ContainsFunc(documents, func(doc yamledit.Document) bool { return !doc.JSON })
	return files > 1 && !allStreams && !isLoneJSON
}

// writeJoint writes what goes between two files, and returns where the next one's text starts.
func writeJoint(out *bufio.Writer, previous, next []byte, asYAML bool) (start int) {
	if previous == nil || len(next) == 0 {
		return 0
	}
	if !bytes.HasSuffix(previous, []byte("\n")) {
		_ = out.WriteByte('\n')
	}
	hasMarker := bytes.HasPrefix(next, []byte("---\n")) || bytes.HasPrefix(next, []byte("---\r\n"))
	if asYAML && !hasMarker {
		_, _ = out.WriteString("---\n")
	}
	// kubectl takes a byte order mark for text in a JSON stream, and after two markers in a row.
	if !asYAML || endsInMarker(previous) {
		return len(next) - len(yamledit.TrimBOM(next))
	}
	return 0
}

func endsInMarker(text []byte) bool {
	text = bytes.TrimSuffix(text, []byte("\n"))
	lastLine := text[bytes.LastIndexByte(text, '\n')+1:]
	return bytes.HasPrefix(lastLine, []byte("---"))
}

func writeEdited(out io.Writer, text []byte, done int, edited []Edited) {
	for _, document := range edited {
		for _, splice := range document.Splices {
			_, _ = out.Write(text[done:splice.Start])
			_, _ = io.WriteString(out, splice.Text)
			done = splice.End
		}
	}
	_, _ = out.Write(text[done:])
}
