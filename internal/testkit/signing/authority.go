package signing

import (
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/binary"
	"fmt"
	"math/big"
	"net/url"
	"slices"
	"time"
)

var (
	issuerExtension     = asn1.ObjectIdentifier{1, 3, 6, 1, 4, 1, 57264, 1, 1}
	timestampsExtension = asn1.ObjectIdentifier{1, 3, 6, 1, 4, 1, 11129, 2, 4, 2}
)

// Authority stands for Sigstore's services: the CA, the log of its certificates, and the log of signatures.
type Authority struct {
	ca, certificateLog, signatureLog *Signer
	root                             *x509.Certificate
	// signedAt is long enough ago that each certificate has expired, as real ones have.
	signedAt time.Time
}

// NewAuthority makes its three keys.
func NewAuthority() *Authority {
	a := &Authority{
		ca: NewSigner(), certificateLog: NewSigner(), signatureLog: NewSigner(), signedAt: time.Now().Add(-time.Hour),
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "pinfloat test"}, NotBefore: a.signedAt.Add(-time.Hour),
		NotAfter: a.signedAt.Add(24 * time.Hour),
		IsCA:     true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	a.root = must(x509.ParseCertificate(must(x509.CreateCertificate(rand.Reader, template, template, a.ca.key.Public(),
		a.ca.key))))
	return a
}

// TrustedRoot is the text of a root.json.
func (a *Authority) TrustedRoot() []byte {
	validity := fmt.Sprintf(`"validFor":{"start":%q}`, a.root.NotBefore.Format(time.RFC3339))
	log := func(s *Signer) string {
		return fmt.Sprintf(`{"baseUrl":"https://log.invalid","hashAlgorithm":"SHA2_256","logId":{"keyId":%q},"publicKey":{"rawBytes":%q,"keyDetails":"PKIX_ECDSA_P256_SHA_256",%s}}`,
			encode(s.id()), encode(s.publicBytes()), validity)
	}
	return fmt.Appendf(nil,
		`{"mediaType":"application/vnd.dev.sigstore.trustedroot+json;version=0.1","tlogs":[%s],"ctlogs":[%s],`+
			`"certificateAuthorities":[{"uri":"https://ca.invalid","certChain":{"certificates":[{"rawBytes":%q}]},%s}]}`,
		log(a.signatureLog), log(a.certificateLog), encode(a.root.Raw), validity)
}

// Certify returns a signer with a certificate for the subject, a URI.
func (a *Authority) Certify(issuer, subject string) *Signer {
	s := NewSigner()
	s.authority = a
	template := &x509.Certificate{
		SerialNumber: big.NewInt(2), NotBefore: a.signedAt.Add(-time.Minute),
		NotAfter: a.signedAt.Add(10 * time.Minute),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageCodeSigning},
		URIs:            []*url.URL{must(url.Parse(subject))},
		ExtraExtensions: []pkix.Extension{{Id: issuerExtension, Value: []byte(issuer)}},
	}
	issue := func() []byte {
		return must(x509.CreateCertificate(rand.Reader, template, a.root, s.key.Public(), a.ca.key))
	}
	timestamps := a.certificateTimestamps(must(x509.ParseCertificate(issue())).RawTBSCertificate)
	template.ExtraExtensions = append(template.ExtraExtensions,
		pkix.Extension{Id: timestampsExtension, Value: must(asn1.Marshal(timestamps))})
	s.certificate = issue()
	return s
}

// certificateTimestamps is a list of one SCT, as RFC 6962 encodes it.
func (a *Authority) certificateTimestamps(unsigned []byte) []byte {
	withLength := func(size int, content []byte) []byte {
		return append(binary.BigEndian.AppendUint32(nil, uint32(len(content)))[4-size:], content...)
	}
	var (
		version, certificateTimestamp, precertificate = []byte{0}, []byte{0}, []byte{0, 1}
		noExtensions, ecdsaWithSHA256                 = []byte{0, 0}, []byte{4, 3}
	)
	when := binary.BigEndian.AppendUint64(nil, uint64(a.signedAt.UnixMilli()))
	signature := a.certificateLog.sign(slices.Concat(version, certificateTimestamp, when, precertificate, a.ca.id(),
		withLength(3, unsigned), noExtensions))
	timestamp := slices.Concat(version, a.certificateLog.id(), when, noExtensions, ecdsaWithSHA256,
		withLength(2, signature))
	return withLength(2, withLength(2, timestamp))
}

// promise returns the log's record of an entry, and its signature of that.
func (a *Authority) promise(body string) (record, signature string) {
	record = fmt.Sprintf(`{"body":%q,"integratedTime":%d,"logID":"%x","logIndex":0}`, encode([]byte(body)),
		a.signedAt.Unix(), a.signatureLog.id())
	return record, encode(a.signatureLog.sign([]byte(record)))
}

// receipt is a log entry in cosign 2's form.
func (a *Authority) receipt(body string) string {
	record, signature := a.promise(body)
	return fmt.Sprintf(`{"SignedEntryTimestamp":%q,"Payload":%s}`, signature, record)
}

// provenEntry is a bundle's log entry, in a tree that has no other leaf.
func (a *Authority) provenEntry(body string) string {
	_, signature := a.promise(body)
	treeHash := encode(hash([]byte("\x00" + body)))
	note := "log.invalid - 1\n1\n" + treeHash + "\n"
	checkpoint := note + "\n— log.invalid " +
		encode(slices.Concat(a.signatureLog.id()[:4], a.signatureLog.sign([]byte(note)))) + "\n"
	return fmt.Sprintf(`{"logIndex":"0","logId":{"keyId":%q},"kindVersion":{"kind":"dsse","version":"0.0.1"},"integratedTime":"%d",`+
		`"inclusionPromise":{"signedEntryTimestamp":%q},"inclusionProof":{"rootHash":%q,"treeSize":"1","checkpoint":{"envelope":%q}},"canonicalizedBody":%q}`,
		encode(a.signatureLog.id()), a.signedAt.Unix(), signature, treeHash, checkpoint, encode([]byte(body)))
}
