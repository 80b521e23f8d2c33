package testkit

import (
	"crypto"
	"crypto/elliptic"
	"os"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/pinfloat/pinfloat/internal/testkit/signing"
)

func withLayer(t testing.TB, holder v1.Image, layer signing.Layer) v1.Image {
	t.Helper()
	addition := mutate.Addendum{
		Layer: static.NewLayer(layer.Content, types.MediaType(layer.MediaType)), Annotations: layer.Annotations,
	}
	holder, err := mutate.Append(mutate.MediaType(holder, types.OCIManifestSchema1), addition)
	Must(t, err)
	return holder
}

// AddToTag adds a layer under the image's tag with that suffix, as cosign 2 does.
func (r *Registry) AddToTag(t testing.TB, repository, digest, suffix string, layer signing.Layer) {
	t.Helper()
	reference := r.Host + "/" + repository + ":" + strings.Replace(digest, ":", "-", 1) + suffix
	target, err := name.ParseReference(reference)
	Must(t, err)
	holder, err := remote.Image(target, remote.WithTransport(r))
	if err != nil {
		holder = empty.Image
	}
	write(t, reference, withLayer(t, holder, layer), remote.WithTransport(r))
}

// AddReferrer attaches a layer to the image, as cosign 3 does.
func (r *Registry) AddReferrer(t testing.TB, repository, digest string, layer signing.Layer) {
	t.Helper()
	r.refer(t, repository, digest, withLayer(t, empty.Image, layer))
}

func (r *Registry) refer(t testing.TB, repository, digest string, holder v1.Image) {
	t.Helper()
	subject, err := v1.NewHash(digest)
	Must(t, err)
	holder, _ = mutate.Subject(holder, v1.Descriptor{MediaType: types.OCIManifestSchema1, Digest: subject}).(v1.Image)
	own, err := holder.Digest()
	Must(t, err)
	write(t, r.Host+"/"+repository+"@"+own.String(), holder, remote.WithTransport(r))
}

type signersKey struct{}

// signers are those of one script, by name.
type signers map[string]*signing.Signer

func signersOf(ts *testscript.TestScript) signers {
	all, _ := ts.Value(signersKey{}).(signers)
	return all
}

// keys NAME... makes a signer for each name, and writes NAME.pub. A name such as rsa-sha512 says how it signs.
func keys(ts *testscript.TestScript, _ bool, names []string) {
	for _, name := range names {
		signer := signerCalled(name)
		signersOf(ts)[name] = signer
		ts.Check(os.WriteFile(ts.MkAbs(name+".pub"), signer.PublicKey(), 0o644))
	}
}

func signerCalled(name string) *signing.Signer {
	switch name {
	case "rsa-sha256":
		return signing.NewRSASigner(crypto.SHA256)
	case "rsa-sha512", "other-rsa-sha512":
		return signing.NewRSASigner(crypto.SHA512)
	case "p384-sha384":
		return signing.NewCurveSigner(elliptic.P384(), crypto.SHA384)
	case "p521-sha512":
		return signing.NewCurveSigner(elliptic.P521(), crypto.SHA512)
	}
	return signing.NewSigner()
}

// authority FILE [NAME ISSUER SUBJECT]... writes a new trusted root, and makes keyless signers under it.
func authority(ts *testscript.TestScript, _ bool, args []string) {
	sigstore := signing.NewAuthority()
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), sigstore.TrustedRoot(), 0o644))
	for rest := args[1:]; len(rest) > 0; rest = rest[3:] {
		signersOf(ts)[rest[0]] = sigstore.Certify(rest[1], rest[2])
	}
}

// sign FORMAT SIGNER REPOSITORY DIGEST [OTHER] attaches a signature to the digest.
// With OTHER it is one that was made for that digest.
func sign(ts *testscript.TestScript, _ bool, args []string) {
	registry, test := registryOf(ts)
	signer, repository, digest := signersOf(ts)[args[1]], args[2], args[3]
	signed := args[len(args)-1]
	switch args[0] {
	case "sig":
		registry.AddToTag(test, repository, digest, ".sig", signer.Payload(signed))
	case "att":
		registry.AddToTag(test, repository, digest, ".att", signer.Envelope(signed, signing.OtherPredicate))
	case "notation":
		holder := withLayer(test, empty.Image, signing.Layer{MediaType: "application/jose+json", Content: []byte("{}")})
		registry.refer(test, repository, digest, mutate.ConfigMediaType(holder, "application/vnd.cncf.notary.signature"))
	case "bundle":
		registry.AddReferrer(test, repository, digest, signer.Bundle(signed, signing.SignPredicate))
	case "attestation":
		registry.AddReferrer(test, repository, digest, signer.Bundle(signed, signing.OtherPredicate))
	case "garbage":
		registry.AddToTag(test, repository, digest, ".sig",
			signing.Layer{MediaType: signer.Payload(signed).MediaType, Content: []byte("?")})
		registry.AddReferrer(test, repository, digest,
			signing.Layer{MediaType: signer.Bundle(signed, "").MediaType, Content: []byte("[")})
	default:
		ts.Fatalf("unknown format %s", args[0])
	}
}
