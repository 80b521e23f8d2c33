package signing

import (
	"crypto/ecdsa"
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
	signed := must(hex.DecodeString(strings.TrimPrefix(args[len(args)-1], "sha256:")))
	signature := bundle.MessageSignature.Signature
	if envelope := bundle.DSSEEnvelope; envelope != nil {
		signed = hash(enveloped(envelope.Payload))
		signature = envelope.Signatures[0].Sig
	}
	block, _ := pem.Decode(must(os.ReadFile("key.pub")))
	key, _ := must(x509.ParsePKIXPublicKey(block.Bytes)).(*ecdsa.PublicKey)
	if !ecdsa.VerifyASN1(key, signed, signature) {
		fmt.Fprintln(os.Stderr, "Error: failed to verify signature")
		os.Exit(1)
	}
}
