// Package signing makes signatures in cosign's two formats, by key or keyless, with no network.
package signing

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"strings"
)

// The predicate of a signature, and of an attestation that is none.
const (
	SignPredicate  = "https://sigstore.dev/cosign/sign/v1"
	OtherPredicate = "https://slsa.dev/provenance/v1"
)

// Layer is a signature as a registry holds it.
type Layer struct {
	MediaType   string
	Annotations map[string]string
	Content     []byte
}

// Signer has a key, and for keyless signing a certificate of its authority.
type Signer struct {
	key         *ecdsa.PrivateKey
	certificate []byte
	authority   *Authority
}

// must is for calls that fail only if this package is wrong.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var encode = base64.StdEncoding.EncodeToString

// NewSigner makes a key pair.
func NewSigner() *Signer { return &Signer{key: must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))} }

func (s *Signer) publicBytes() []byte { return must(x509.MarshalPKIXPublicKey(s.key.Public())) }

func (s *Signer) id() []byte { return hash(s.publicBytes()) }

// PublicKey is the text of a cosign.pub.
func (s *Signer) PublicKey() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: s.publicBytes()})
}

func (s *Signer) certificateText() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.certificate})
}

func hash(message []byte) []byte {
	sum := sha256.Sum256(message)
	return sum[:]
}

func (s *Signer) sign(message []byte) []byte {
	return must(ecdsa.SignASN1(rand.Reader, s.key, hash(message)))
}

// Payload signs an image as cosign 2 does.
func (s *Signer) Payload(digest string) Layer {
	payload := fmt.Appendf(nil,
		`{"critical":{"identity":{"docker-reference":"example.com/app"},"image":{"docker-manifest-digest":%q},"type":"cosign container image signature"},"optional":null}`, digest)
	signature := encode(s.sign(payload))
	annotations := map[string]string{"dev.cosignproject.cosign/signature": signature}
	if s.authority != nil {
		annotations["dev.sigstore.cosign/certificate"] = string(s.certificateText())
		annotations["dev.sigstore.cosign/bundle"] = s.authority.receipt(fmt.Sprintf(
			`{"apiVersion":"0.0.1","kind":"hashedrekord","spec":{"data":{"hash":{"algorithm":"sha256","value":"%x"}},"signature":{"content":%q,"publicKey":{"content":%q}}}}`,
			hash(payload), signature, encode(s.certificateText())))
	}
	return Layer{"application/vnd.dev.cosign.simplesigning.v1+json", annotations, payload}
}

const statementType = "application/vnd.in-toto+json"

// enveloped is what an envelope's signature covers.
func enveloped(statement []byte) []byte {
	return fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(statementType), statementType, len(statement), statement)
}

// Bundle signs a statement about an image as cosign 3 does.
func (s *Signer) Bundle(digest, predicate string) Layer {
	const mediaType = "application/vnd.dev.sigstore.bundle.v0.3+json"
	statement := fmt.Appendf(nil,
		`{"_type":"https://in-toto.io/Statement/v1","subject":[{"digest":{"sha256":%q}}],"predicateType":%q,"predicate":{}}`,
		strings.TrimPrefix(digest, "sha256:"), predicate)
	signature := encode(s.sign(enveloped(statement)))
	envelope := fmt.Sprintf(`{"payload":%q,"payloadType":%q,"signatures":[{"sig":%q}]}`, encode(statement),
		statementType, signature)
	material := fmt.Sprintf(`{"publicKey":{"hint":%q}}`, encode(s.id()))
	if s.authority != nil {
		entry := s.authority.provenEntry(fmt.Sprintf(
			`{"apiVersion":"0.0.1","kind":"dsse","spec":{"envelopeHash":{"algorithm":"sha256","value":"%x"},"payloadHash":{"algorithm":"sha256","value":"%x"},"signatures":[{"signature":%q,"verifier":%q}]}}`,
			hash([]byte(envelope)), hash(statement), signature, encode(s.certificateText())))
		material = fmt.Sprintf(`{"certificate":{"rawBytes":%q},"tlogEntries":[%s]}`, encode(s.certificate), entry)
	}
	text := fmt.Sprintf(`{"mediaType":%q,"verificationMaterial":%s,"dsseEnvelope":%s}`, mediaType, material, envelope)
	return Layer{MediaType: mediaType, Content: []byte(text)}
}
