package signature

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/pinfloat/pinfloat/pkg/lookup"
)

// emptyRoot keeps cosign from fetching the public one, which a key does not need.
const emptyRoot = `{"mediaType":"application/vnd.dev.sigstore.trustedroot+json;version=0.1"}`

// trust is the content of a signer's files.
// They are checked first, so that a broken one is not taken for a wrong signer.
type trust struct {
	keys [][]byte
	// root is nil for the public one.
	root []byte
}

func (c *Cosign) trustIn(signer *lookup.Signer) (t trust, err error) {
	for _, path := range signer.Keys {
		key, err := c.readKey(path)
		if err != nil {
			return t, err
		}
		t.keys = append(t.keys, key)
	}
	switch {
	case signer.TrustedRoot != "":
		t.root, err = c.readRoot(signer.TrustedRoot)
	case t.keys != nil:
		t.root = []byte(emptyRoot)
	}
	return t, err
}

func (c *Cosign) readText(path string) ([]byte, error) {
	return c.files.Get(path, func() ([]byte, error) {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
		return text, err
	})
}

func (c *Cosign) readKey(path string) ([]byte, error) {
	text, err := c.readText(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the key: %w", err)
	}
	block, rest := pem.Decode(text)
	if block == nil || !isPublicKey(block) {
		return nil, fmt.Errorf("%s is no public key in PEM form, such as cosign.pub", path)
	}
	if second, _ := pem.Decode(rest); second != nil {
		return nil, fmt.Errorf("%s holds several keys, and cosign would read only the first; give each a file, "+
			"and list those", path)
	}
	return text, nil
}

func isPublicKey(block *pem.Block) bool {
	_, err := x509.ParsePKIXPublicKey(block.Bytes)
	return err == nil || block.Type == "RSA PUBLIC KEY"
}

// isP256 takes a key that readKey has returned. Such a key, which cosign makes, goes only with SHA-256.
func isP256(text []byte) bool {
	block, _ := pem.Decode(text)
	key, _ := x509.ParsePKIXPublicKey(block.Bytes)
	curved, isCurved := key.(*ecdsa.PublicKey)
	return isCurved && curved.Curve == elliptic.P256()
}

func (c *Cosign) readRoot(path string) ([]byte, error) {
	text, err := c.readText(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the trusted root: %w", err)
	}
	var root struct{ MediaType string }
	if json.Unmarshal(text, &root) != nil || !strings.Contains(root.MediaType, "trustedroot") {
		return nil, fmt.Errorf("%s is no Sigstore trusted root, such as cosign trusted-root create prints", path)
	}
	return text, nil
}
