package source

import (
	"bytes"
	"regexp"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
)

// WithoutSOPS returns a file as SOPS would open it, but with a placeholder for
// each encrypted value. It is empty if even the file's structure or kind is hidden.
func WithoutSOPS(text []byte) (opened []byte, isEncrypted bool) {
	if !bytes.Contains(text, []byte(manifest.Ciphertext)) {
		return text, false
	}
	hidesAll := regexp.MustCompile(`(?m)^(kind: "?|\t"(kind|data)": ")ENC\[`)
	if hidesAll.Match(text) {
		return nil, true
	}
	keys := regexp.MustCompile(`(?m)^sops:\s*\n([ \t].*\n?)*`)
	return []byte(manifest.WithoutCiphertext(string(keys.ReplaceAll(text, nil)))), true
}
