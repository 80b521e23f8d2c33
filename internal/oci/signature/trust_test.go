package signature

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/internal/testkit/signing"
	"github.com/pinfloat/pinfloat/pkg/lookup"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	key := string(signing.NewSigner().PublicKey())
	asPowerShellDoes, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(key)
	testkit.Must(t, err)
	for name, c := range map[string]struct{ key, root, want string }{
		"a BOM":         {"\ufeff" + key, "\ufeff" + emptyRoot, key},
		"UTF-16":        {asPowerShellDoes, emptyRoot, key},
		"two keys":      {key + key, emptyRoot, "holds several keys"},
		"a private key": {"-----BEGIN ENCRYPTED SIGSTORE PRIVATE KEY-----\nAAAA\n-----END ENCRYPTED SIGSTORE PRIVATE KEY-----\n", emptyRoot, "is no public key"},
		"a TUF root":    {key, `{"signed": {}}`, "is no Sigstore trusted root"},
	} {
		folder := t.TempDir()
		signer := &lookup.Signer{Keys: []string{testkit.WriteFile(t, folder, "key", c.key)}, TrustedRoot: testkit.WriteFile(t, folder, "root", c.root)}
		read, err := new(Cosign).trustIn(signer)
		switch {
		case err != nil && !strings.Contains(err.Error(), c.want):
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		case err == nil && (string(read.keys[0]) != c.want || string(read.root) != emptyRoot):
			t.Errorf("%s: read %q", name, read)
		}
	}
}
