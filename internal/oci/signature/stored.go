// Package signature reads what cosign stores beside an image, and has the user's cosign verify it.
// It checks what a signature is about, which cosign verify-blob does not, and does no cryptography itself.
package signature

import (
	"crypto"
	_ "crypto/sha512" // This registers the longer hashes that hashedWith takes.
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

const (
	// payloadLayer is cosign 2's format, and bundleLayer starts the media types of cosign 3's.
	payloadLayer = "application/vnd.dev.cosign.simplesigning.v1+json"
	bundleLayer  = "application/vnd.dev.sigstore.bundle"
	// envelopeLayer is an attestation of cosign 2.
	envelopeLayer = "application/vnd.dsse.envelope.v1+json"

	imageSignatureType = "cosign container image signature"
	statementType      = "application/vnd.in-toto+json"
	signPredicate      = "https://sigstore.dev/cosign/sign/v1"

	// Notation is the artifact type of that tool's signatures.
	Notation = "application/vnd.cncf.notary.signature"

	// maxSignatureBytes is far above any signature. What is larger, such as an SBOM, is fetched only as an attestation.
	maxSignatureBytes = 1 << 20
	// MaxAttestationBytes bounds those.
	MaxAttestationBytes = 32 << 20
)

// Each of these completes "it has ...".
var (
	errAttestation = errors.New("an attestation, which is no signature")
	errOtherImage  = errors.New("a signature that was made for another image")
	errMalformed   = errors.New("a signature that cannot be read")
	errByKey       = errors.New("a signature by a key, which names no identity")
	errNotation    = errors.New("a Notation signature, which is unsupported: only cosign's can be verified")
	errTooLarge    = fmt.Errorf("an attestation past the limit of %d MiB", MaxAttestationBytes>>20)
)

// Stored is a layer of a manifest that is attached to an image.
type Stored struct {
	MediaType   string
	Annotations map[string]string
	// Content is nil if the layer was not fetched.
	Content []byte
}

// Attestation stands for one that is known only to exist.
func Attestation() Stored { return Stored{MediaType: envelopeLayer} }

// IsCosigns reports a layer that is a signature or an attestation.
func (s Stored) IsCosigns() bool { return s.mayBeSignature() || s.MediaType == envelopeLayer }

func (s Stored) mayBeSignature() bool {
	return s.MediaType == payloadLayer || strings.HasPrefix(s.MediaType, bundleLayer)
}

// Claim is what a layer must say to count.
type Claim struct {
	imageDigest string
	isKeyless   bool
	// Attestation is the predicate type of a statement that counts as a signature, or empty.
	Attestation string
}

// MayRestOn reports a layer that is worth fetching.
func (c Claim) MayRestOn(s Stored, size int64) bool {
	if c.Attestation != "" {
		return s.IsCosigns() && size <= MaxAttestationBytes
	}
	return s.mayBeSignature() && size <= maxSignatureBytes
}

// signedData is a signature that says it is for the image. Whose it is, cosign has yet to tell.
type signedData struct {
	bundle bundle
	// signed is the digest of what the signature covers.
	signed string
	// payload is set for cosign 2's format, which does not say how that was hashed.
	payload []byte
}

// madeBy returns what cosign is to verify, or fails with one of the errors above.
func (c Claim) madeBy(s Stored) (signedData, error) {
	switch {
	case s.MediaType == Notation:
		return signedData{}, errNotation
	case s.MediaType == payloadLayer:
		return c.inPayload(s)
	case s.Content == nil && c.Attestation != "":
		return signedData{}, errTooLarge
	case s.Content == nil:
		return signedData{}, errAttestation
	case s.MediaType == envelopeLayer:
		return c.inEnvelope(s)
	}
	return c.inBundle(s)
}

func (c Claim) inPayload(s Stored) (signedData, error) {
	var payload struct {
		Critical struct {
			Type  string
			Image struct {
				Digest string `json:"docker-manifest-digest"`
			}
		}
	}
	switch {
	case json.Unmarshal(s.Content, &payload) != nil, !strings.EqualFold(payload.Critical.Type, imageSignatureType):
		return signedData{}, errMalformed
	case payload.Critical.Image.Digest != c.imageDigest:
		return signedData{}, errOtherImage
	}
	signature, err := base64.StdEncoding.DecodeString(s.Annotations["dev.cosignproject.cosign/signature"])
	if err != nil {
		return signedData{}, errMalformed
	}
	wrapped, err := wrap(s.Annotations, c.isKeyless)
	wrapped.Message = &messageSignature{Signature: signature}
	return signedData{bundle: wrapped, payload: s.Content}.hashedWith(crypto.SHA256), err
}

// hashedWith changes only a signature of a payload.
func (d signedData) hashedWith(algorithm crypto.Hash) signedData {
	if d.payload == nil {
		return d
	}
	hash := algorithm.New()
	hash.Write(d.payload)
	digest, bits := hash.Sum(nil), algorithm.Size()*8
	d.bundle.Message = &messageSignature{messageDigest{fmt.Sprint("SHA2_", bits), digest}, d.bundle.Message.Signature}
	d.signed = fmt.Sprintf("sha%d:%x", bits, digest)
	return d
}

// inEnvelope reads an attestation of cosign 2.
func (c Claim) inEnvelope(s Stored) (signedData, error) {
	var read envelope
	if json.Unmarshal(s.Content, &read) != nil {
		return signedData{}, errMalformed
	}
	if err := c.checkStatement(&read); err != nil {
		return signedData{}, err
	}
	wrapped, err := wrap(s.Annotations, c.isKeyless)
	wrapped.Envelope = &read
	return signedData{bundle: wrapped, signed: c.imageDigest}, err
}

// inBundle keeps only the fields that it has read, so that cosign cannot verify
// one envelope while another is checked here.
func (c Claim) inBundle(s Stored) (signedData, error) {
	var read bundle
	if json.Unmarshal(s.Content, &read) != nil || read.Envelope == nil {
		return signedData{}, errMalformed
	}
	switch err := c.checkStatement(read.Envelope); {
	case err != nil:
		return signedData{}, err
	case !c.isKeyless:
		read.Material = anyKey()
	case read.Material.PublicKey != nil:
		return signedData{}, errByKey
	}
	read.Message = nil
	return signedData{bundle: read, signed: c.imageDigest}, nil
}

func (c Claim) checkStatement(signed *envelope) error {
	type subject struct{ Digest map[string]string }
	var statement struct {
		PredicateType string
		Subject       []subject
	}
	if signed.PayloadType != statementType || json.Unmarshal(signed.Payload, &statement) != nil {
		return errMalformed
	}
	isSignature := statement.PredicateType == signPredicate
	algorithm, hash, _ := strings.Cut(c.imageDigest, ":")
	switch {
	case !isSignature && c.Attestation == "":
		return errAttestation
	case !isSignature && statement.PredicateType != c.Attestation:
		return fmt.Errorf("an attestation of the other type %.100q", statement.PredicateType)
	case !slices.ContainsFunc(statement.Subject, func(s subject) bool { return s.Digest[algorithm] == hash }):
		return errOtherImage
	}
	return nil
}
