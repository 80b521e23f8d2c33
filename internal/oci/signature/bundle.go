package signature

import (
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"slices"
)

// bundle is Sigstore's format, the only one that cosign 2.6 and 3 both verify from a file without a network.
type bundle struct {
	MediaType string            `json:"mediaType"`
	Material  material          `json:"verificationMaterial"`
	Envelope  *envelope         `json:"dsseEnvelope,omitempty"`
	Message   *messageSignature `json:"messageSignature,omitempty"`
}

type material struct {
	PublicKey   *keyHint          `json:"publicKey,omitempty"`
	Certificate *certificate      `json:"certificate,omitempty"`
	Chain       *certificateChain `json:"x509CertificateChain,omitempty"`
	LogEntries  []logEntry        `json:"tlogEntries,omitempty"`
	Timestamps  json.RawMessage   `json:"timestampVerificationData,omitempty"`
}

type keyHint struct {
	Hint string `json:"hint"`
}

type certificate struct {
	RawBytes []byte `json:"rawBytes"`
}

type certificateChain struct {
	Certificates []certificate `json:"certificates"`
}

type logEntry struct {
	LogIndex       json.Number     `json:"logIndex,omitempty"`
	LogID          logID           `json:"logId"`
	KindVersion    kindVersion     `json:"kindVersion"`
	IntegratedTime json.Number     `json:"integratedTime,omitempty"`
	Promise        *promise        `json:"inclusionPromise,omitempty"`
	Proof          json.RawMessage `json:"inclusionProof,omitempty"`
	Body           []byte          `json:"canonicalizedBody"`
}

type logID struct {
	KeyID []byte `json:"keyId"`
}

type kindVersion struct {
	Kind    string `json:"kind"`
	Version string `json:"version"`
}

type promise struct {
	SignedEntryTimestamp []byte `json:"signedEntryTimestamp"`
}

type envelope struct {
	Payload     []byte          `json:"payload"`
	PayloadType string          `json:"payloadType"`
	Signatures  json.RawMessage `json:"signatures"`
}

type messageSignature struct {
	Digest    messageDigest `json:"messageDigest"`
	Signature []byte        `json:"signature"`
}

type messageDigest struct {
	Algorithm string `json:"algorithm"`
	Digest    []byte `json:"digest"`
}

// anyKey has cosign use the key that it is given.
func anyKey() material { return material{PublicKey: &keyHint{"k"}} }

// needsSignedTimestamp reports a bundle whose log vouches for no time, as Rekor v2 does not.
func (b *bundle) needsSignedTimestamp() bool {
	return b.Material.Timestamps != nil &&
		!slices.ContainsFunc(b.Material.LogEntries, func(entry logEntry) bool { return entry.Promise != nil })
}

// wrap starts a bundle for a layer in cosign 2's format, which keeps the certificate and log entry in annotations.
func wrap(annotations map[string]string, isKeyless bool) (wrapped bundle, err error) {
	wrapped = bundle{MediaType: "application/vnd.dev.sigstore.bundle+json;version=0.1", Material: anyKey()}
	if !isKeyless {
		return wrapped, nil
	}
	leaf, _ := pem.Decode([]byte(annotations["dev.sigstore.cosign/certificate"]))
	if leaf == nil {
		return bundle{}, errByKey
	}
	wrapped.Material = material{Chain: &certificateChain{[]certificate{{leaf.Bytes}}}}
	if receipt, isLogged := annotations["dev.sigstore.cosign/bundle"]; isLogged {
		wrapped.Material.LogEntries, err = logEntriesOf(receipt)
	}
	return wrapped, err
}

func logEntriesOf(text string) ([]logEntry, error) {
	var receipt struct {
		SignedEntryTimestamp []byte
		Payload              struct {
			Body                     []byte
			IntegratedTime, LogIndex json.Number
			LogID                    string
		}
	}
	if json.Unmarshal([]byte(text), &receipt) != nil {
		return nil, errMalformed
	}
	keyID, err := hex.DecodeString(receipt.Payload.LogID)
	var record struct{ Kind, APIVersion string }
	if err != nil || json.Unmarshal(receipt.Payload.Body, &record) != nil {
		return nil, errMalformed
	}
	return []logEntry{{
		LogIndex:       receipt.Payload.LogIndex,
		LogID:          logID{keyID},
		KindVersion:    kindVersion{record.Kind, record.APIVersion},
		IntegratedTime: receipt.Payload.IntegratedTime,
		Promise:        &promise{receipt.SignedEntryTimestamp},
		Body:           receipt.Payload.Body,
	}}, nil
}
