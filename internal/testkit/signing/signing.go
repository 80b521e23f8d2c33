// Package signing makes signatures in cosign's two formats, by key or keyless, with no network.
package signing

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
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
	key         crypto.Signer
	algorithm   crypto.Hash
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
func NewSigner() *Signer { return NewCurveSigner(elliptic.P256(), crypto.SHA256) }

// NewCurveSigner makes a key pair that signs with a hash of choice, as one in a KMS may.
func NewCurveSigner(curve elliptic.Curve, algorithm crypto.Hash) *Signer {
	return &Signer{key: must(ecdsa.GenerateKey(curve, rand.Reader)), algorithm: algorithm}
}

// NewRSASigner is NewCurveSigner for RSA. cert-manager signs so, with SHA-512.
func NewRSASigner(algorithm crypto.Hash) *Signer {
	return &Signer{key: must(rsa.GenerateKey(rand.Reader, 2048)), algorithm: algorithm}
}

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
	digest := s.algorithm.New()
	digest.Write(message)
	return must(s.key.Sign(rand.Reader, digest.Sum(nil), s.algorithm))
}

// Payload signs an image as cosign 2 does.
func (s *Signer) Payload(digest string) Layer {
	payload := fmt.Appendf(nil,
		`{"critical":{"identity":{"docker-reference":"example.com/app"},"image":{"docker-manifest-digest":%q},"type":"cosign container image signature"},"optional":null}`, digest)
	signature := encode(s.sign(payload))
	annotations := map[string]string{"dev.cosignproject.cosign/signature": signature}
	if s.authority != nil {
		s.annotate(annotations, fmt.Sprintf(
			`{"apiVersion":"0.0.1","kind":"hashedrekord","spec":{"data":{"hash":{"algorithm":"sha256","value":"%x"}},"signature":{"content":%q,"publicKey":{"content":%q}}}}`,
			hash(payload), signature, encode(s.certificateText())))
	}
	return Layer{"application/vnd.dev.cosign.simplesigning.v1+json", annotations, payload}
}

// annotate adds what cosign 2 keeps of a keyless signature.
func (s *Signer) annotate(annotations map[string]string, record string) {
	annotations["dev.sigstore.cosign/certificate"] = string(s.certificateText())
	annotations["dev.sigstore.cosign/bundle"] = s.authority.receipt(record)
}

const statementType = "application/vnd.in-toto+json"

// enveloped is what an envelope's signature covers.
func enveloped(statement []byte) []byte {
	return fmt.Appendf(nil, "DSSEv1 %d %s %d %s", len(statementType), statementType, len(statement), statement)
}

// attest returns a signed statement about an image, and for a keyless signer its record in the log.
func (s *Signer) attest(digest, predicate string) (envelope, record string) {
	statement := fmt.Appendf(nil,
		`{"_type":"https://in-toto.io/Statement/v1","subject":[{"digest":{"sha256":%q}}],"predicateType":%q,"predicate":{}}`,
		strings.TrimPrefix(digest, "sha256:"), predicate)
	signature := encode(s.sign(enveloped(statement)))
	envelope = fmt.Sprintf(`{"payload":%q,"payloadType":%q,"signatures":[{"sig":%q}]}`, encode(statement),
		statementType, signature)
	return envelope, fmt.Sprintf(
		`{"apiVersion":"0.0.1","kind":"dsse","spec":{"envelopeHash":{"algorithm":"sha256","value":"%x"},"payloadHash":{"algorithm":"sha256","value":"%x"},"signatures":[{"signature":%q,"verifier":%q}]}}`,
		hash([]byte(envelope)), hash(statement), signature, encode(s.certificateText()))
}

// Envelope attests an image as cosign 2 does.
func (s *Signer) Envelope(digest, predicate string) Layer {
	envelope, record := s.attest(digest, predicate)
	annotations := map[string]string{"predicateType": predicate}
	if s.authority != nil {
		s.annotate(annotations, record)
	}
	return Layer{"application/vnd.dsse.envelope.v1+json", annotations, []byte(envelope)}
}

// Bundle signs a statement about an image as cosign 3 does.
func (s *Signer) Bundle(digest, predicate string) Layer {
	const mediaType = "application/vnd.dev.sigstore.bundle.v0.3+json"
	envelope, record := s.attest(digest, predicate)
	material := fmt.Sprintf(`{"publicKey":{"hint":%q}}`, encode(s.id()))
	if s.authority != nil {
		material = fmt.Sprintf(`{"certificate":{"rawBytes":%q},"tlogEntries":[%s]}`, encode(s.certificate),
			s.authority.provenEntry(record))
	}
	text := fmt.Sprintf(`{"mediaType":%q,"verificationMaterial":%s,"dsseEnvelope":%s}`, mediaType, material, envelope)
	return Layer{MediaType: mediaType, Content: []byte(text)}
}
