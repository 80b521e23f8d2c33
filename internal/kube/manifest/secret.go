package manifest

import (
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// Ciphertext starts each value that SOPS has encrypted.
const Ciphertext = "ENC[AES256_GCM,"

// WithoutCiphertext puts a Placeholder in place of each such value.
func WithoutCiphertext(text string) string {
	if !strings.Contains(text, Ciphertext) {
		return text
	}
	return regexp.MustCompile(regexp.QuoteMeta(Ciphertext)+`[^\]\s]*\]`).ReplaceAllString(text, Placeholder)
}

// HidesValue reports whether nothing of n may be shown, whatever it looks like.
func (o *Object) HidesValue(n *yamledit.Node) bool { return o.IsSecret() || IsInSecret(n) }

// SecretValue is one value of a Secret, decoded.
type SecretValue struct {
	Field *yamledit.Node
	Text  string
}

// SecretValues returns those of a Secret's stringData, and then those of its data.
func (o *Object) SecretValues() (values []SecretValue) {
	for _, field := range slices.Concat(o.Node.Get("stringData").Fields(), o.Node.Get("data").Fields()) {
		text := field.Text()
		if field.Parent().Key() == "data" {
			// What is no base64 is encrypted, or refused by the API server.
			decoded, _ := base64.StdEncoding.DecodeString(text)
			text = string(decoded)
		}
		values = append(values, SecretValue{field, text})
	}
	return values
}
