// Package signature reads what cosign stores beside an image, and has the user's cosign verify it.
// It checks what a signature is about, which cosign verify-blob does not, and does no cryptography itself.
package signature

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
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

	// MaxBytes is far above any signature. What is larger, such as an SBOM, is not fetched.
	MaxBytes = 1 << 20
)

// Each of these completes "it has ...".
var (
	errAttestation = errors.New("an attestation, which is no signature")
	errOtherImage  = errors.New("a signature that was made for another image")
	errMalformed   = errors.New("a signature that cannot be read")
	errByKey       = errors.New("a signature by a key, which names no identity")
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
func (s Stored) IsCosigns() bool { return s.MayBeSignature() || s.MediaType == envelopeLayer }

// MayBeSignature reports a layer that is worth fetching.
func (s Stored) MayBeSignature() bool {
	return s.MediaType == payloadLayer || strings.HasPrefix(s.MediaType, bundleLayer)
}

// signedData is a signature that says it is for the image. Whose it is, cosign has yet to tell.
type signedData struct {
	bundle bundle
	// signed is the digest of what the signature covers.
	signed string
}

// signedDataOn fails with one of the errors above.
func (s Stored) signedDataOn(imageDigest string, isKeyless bool) (signedData, error) {
	switch {
	case s.MediaType == payloadLayer:
		return s.payloadData(imageDigest, isKeyless)
	case s.MediaType == envelopeLayer, s.Content == nil:
		return signedData{}, errAttestation
	}
	return s.bundleData(imageDigest, isKeyless)
}

func (s Stored) payloadData(imageDigest string, isKeyless bool) (signedData, error) {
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
	case payload.Critical.Image.Digest != imageDigest:
		return signedData{}, errOtherImage
	}
	hash := sha256.Sum256(s.Content)
	wrapped, err := wrap(hash[:], s.Annotations, isKeyless)
	return signedData{wrapped, "sha256:" + hex.EncodeToString(hash[:])}, err
}

// bundleData keeps only the fields that it has read, so that cosign cannot verify
// one envelope while another is checked here.
func (s Stored) bundleData(imageDigest string, isKeyless bool) (signedData, error) {
	var read bundle
	if json.Unmarshal(s.Content, &read) != nil || read.Envelope == nil || read.Envelope.PayloadType != statementType {
		return signedData{}, errMalformed
	}
	type subject struct{ Digest map[string]string }
	var statement struct {
		PredicateType string
		Subject       []subject
	}
	algorithm, hash, _ := strings.Cut(imageDigest, ":")
	switch {
	case json.Unmarshal(read.Envelope.Payload, &statement) != nil:
		return signedData{}, errMalformed
	case statement.PredicateType != signPredicate:
		return signedData{}, errAttestation
	case !slices.ContainsFunc(statement.Subject, func(s subject) bool { return s.Digest[algorithm] == hash }):
		return signedData{}, errOtherImage
	case !isKeyless:
		read.Material = anyKey()
	case read.Material.PublicKey != nil:
		return signedData{}, errByKey
	}
	read.Message = nil
	return signedData{read, imageDigest}, nil
}
