package signing

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/rsa"
	"crypto/x509"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"os"
	"strings"
)

// StandIn is the main of a cosign that verifies by key, so that make test needs only Go.
// make e2e runs the same scripts with real ones.
func StandIn() {
	args := os.Args[1:]
	if args[0] == "version" {
		fmt.Println("GitVersion:    v2.6.0")
		return
	}
	var bundle struct {
		MessageSignature struct{ Signature []byte }
		DSSEEnvelope     *struct {
			Payload    []byte
			Signatures []struct{ Sig []byte }
		}
	}
	if err := json.Unmarshal(must(os.ReadFile("bundle.json")), &bundle); err != nil {
		panic(err)
	}
	name, digest, _ := strings.Cut(args[len(args)-1], ":")
	algorithm := map[string]crypto.Hash{"sha256": crypto.SHA256, "sha384": crypto.SHA384, "sha512": crypto.SHA512}[name]
	signed := must(hex.DecodeString(digest))
	signature := bundle.MessageSignature.Signature
	if envelope := bundle.DSSEEnvelope; envelope != nil {
		signed = hash(enveloped(envelope.Payload))
		signature = envelope.Signatures[0].Sig
	}
	block, _ := pem.Decode(must(os.ReadFile("key.pub")))
	isValid := false
	switch key := must(x509.ParsePKIXPublicKey(block.Bytes)).(type) {
	case *ecdsa.PublicKey:
		isValid = ecdsa.VerifyASN1(key, signed, signature)
	case *rsa.PublicKey:
		isValid = rsa.VerifyPKCS1v15(key, algorithm, signed, signature) == nil
	}
	if !isValid {
		fmt.Fprintln(os.Stderr, "Error: failed to verify signature")
		os.Exit(1)
	}
}
