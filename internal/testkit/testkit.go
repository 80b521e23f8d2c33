// Package testkit holds what the tests of several packages share.
package testkit

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// Digest is a valid digest made of one repeated hex digit.
func Digest(digit string) string { return "sha256:" + strings.Repeat(digit, 64) }

// Must fails the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WriteFile writes text to a file under folder, making the folders between, and returns its path.
func WriteFile(t testing.TB, folder, name, text string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	Must(t, os.MkdirAll(filepath.Dir(path), 0o755))
	Must(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

// ReadFile returns a file's text.
func ReadFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	Must(t, err)
	return string(data)
}

// Documents reads a stream as Kubernetes' tools do, with none of pinfloat's code.
func Documents(stream []byte) ([]any, error) {
	var documents []any
	var text []byte
	for reader := bufio.NewReader(bytes.NewReader(stream)); ; {
		line, readErr := reader.ReadBytes('\n')
		isMarker := bytes.HasPrefix(line, []byte("---"))
		if !isMarker && len(line) > 0 {
			// kubectl ends the last line too.
			text = append(append(text, bytes.TrimSuffix(line, []byte("\n"))...), '\n')
		}
		if isMarker || readErr != nil {
			var document any
			if err := yaml.Unmarshal(text, &document); err != nil {
				return nil, err
			}
			if text = nil; document != nil {
				documents = append(documents, document)
			}
		}
		if errors.Is(readErr, io.EOF) {
			return documents, nil
		}
	}
}

// Get follows keys through parsed data. It returns the zero value where there is no T.
func Get[T any](data any, keys ...string) T {
	for _, key := range keys {
		fields, _ := data.(map[string]any)
		data = fields[key]
	}
	value, _ := data.(T)
	return value
}
