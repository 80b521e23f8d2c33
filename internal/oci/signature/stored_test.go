package signature

import (
	"encoding/json"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/internal/testkit/signing"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

var image = testkit.Digest("a")

func edited(layer signing.Layer, old, replacement string) signing.Layer {
	layer.Content = []byte(strings.Replace(string(layer.Content), old, replacement, 1))
	return layer
}

func TestWhatALayerClaims(t *testing.T) {
	byKey := signing.NewSigner()
	keyless := signing.NewAuthority().Certify("https://issuer.example", "https://vendor.example")
	bundle := byKey.Bundle(image, signing.SignPredicate)
	for name, c := range map[string]struct {
		layer     signing.Layer
		isKeyless bool
		want      error
	}{
		"a payload":                      {byKey.Payload(image), false, nil},
		"a bundle":                       {bundle, false, nil},
		"a keyless payload":              {keyless.Payload(image), true, nil},
		"a keyless bundle":               {keyless.Bundle(image, signing.SignPredicate), true, nil},
		"another image's payload":        {byKey.Payload(testkit.Digest("b")), false, errOtherImage},
		"another image's bundle":         {byKey.Bundle(testkit.Digest("b"), signing.SignPredicate), false, errOtherImage},
		"another predicate":              {byKey.Bundle(image, signing.OtherPredicate), false, errAttestation},
		"another kind of payload":        {edited(byKey.Payload(image), "container image", "blob"), false, errMalformed},
		"another kind of envelope":       {edited(bundle, "in-toto", "other"), false, errMalformed},
		"a bundle without an envelope":   {edited(bundle, "dsseEnvelope", "messageSignature"), false, errMalformed},
		"a payload without certificate":  {byKey.Payload(image), true, errByKey},
		"a bundle without a certificate": {bundle, true, errByKey},
	} {
		if _, err := (Claim{image, c.isKeyless, ""}).madeBy(Stored(c.layer)); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestAnOutageIsNoRefusal(t *testing.T) {
	failure := exec.CommandContext(t.Context(), "go", "no-such-command").Run()
	judge := Verifier{cosign: &Cosign{}, signer: &lookup.Signer{}}
	for version, output := range map[string]string{
		"3.0.4": "Error: trusted root is required when using new bundle format\n",
		"3.1.3": "Error: setting trusted material: getting trusted root from TUF for new bundle verification: no route\n",
	} {
		_, err := judge.explain(output, failure)
		if outage, _ := errors.AsType[*report.Fault](err); outage == nil || outage.Check != report.RegistryUnreachable {
			t.Errorf("cosign %s: got %v", version, err)
		}
	}
}

// Go reads a key in any letter case, and cosign in its own two spellings, so each could take another envelope.
func TestCosignGetsOnlyTheEnvelopeThatWasJudged(t *testing.T) {
	signer := signing.NewSigner()
	var attestation, forged bundle
	testkit.Must(t, json.Unmarshal(signer.Bundle(image, signing.OtherPredicate).Content, &attestation))
	layer := signing.NewSigner().Bundle(image, signing.SignPredicate)
	testkit.Must(t, json.Unmarshal(layer.Content, &forged))
	smuggled, err := json.Marshal(attestation.Envelope)
	testkit.Must(t, err)
	signed, err := Claim{imageDigest: image}.madeBy(Stored(edited(layer, `"dsseEnvelope"`, `"dsse_envelope":`+string(smuggled)+`,"DSSEENVELOPE"`)))
	testkit.Must(t, err)
	sent, err := json.Marshal(signed.bundle)
	testkit.Must(t, err)
	if strings.Contains(string(sent), string(attestation.Envelope.Signatures)) || !strings.Contains(string(sent), string(forged.Envelope.Signatures)) {
		t.Errorf("cosign would get %s", sent)
	}
}

func TestFlagsThatDependOnTheBundleAndTheVersion(t *testing.T) {
	layer := signing.NewAuthority().Certify("https://issuer.example", "https://vendor.example").Bundle(image, signing.SignPredicate)
	timestamped := edited(layer, `"tlogEntries"`, `"timestampVerificationData":{"rfc3161Timestamps":[]},"tlogEntries"`)
	for _, c := range []struct {
		version string
		layer   signing.Layer
		want    []string
	}{
		{"2.6.0", layer, []string{"--new-bundle-format"}},
		{"3.1.3", timestamped, nil},
		{"3.0.4", edited(timestamped, "inclusionPromise", "nothing"), []string{"--use-signed-timestamps"}},
	} {
		signed, err := Claim{imageDigest: image, isKeyless: true}.madeBy(Stored(c.layer))
		testkit.Must(t, err)
		judge := Verifier{cosign: &Cosign{number: c.version}, signer: &lookup.Signer{Keyless: lookup.Identity{Issuer: "-i", Subject: "--key x"}}}
		_, args, err := judge.call(signed, nil)
		testkit.Must(t, err)
		want := slices.Concat([]string{"verify-blob", "--bundle=bundle.json"}, c.want, []string{"--certificate-oidc-issuer=-i", "--certificate-identity=--key x", image})
		if !slices.Equal(args, want) {
			t.Errorf("%s: got %q, want %q", c.version, args, want)
		}
	}
}

// FuzzStored wants whatever is handed to cosign to claim the same when it is read again.
func FuzzStored(f *testing.F) {
	signer := signing.NewAuthority().Certify("https://issuer.example", "https://vendor.example")
	payload := signer.Payload(image)
	f.Add(payload.Content, payload.Annotations["dev.sigstore.cosign/bundle"], true)
	f.Add(signer.Bundle(image, signing.SignPredicate).Content, "", false)
	f.Add(signer.Envelope(image, signing.OtherPredicate).Content, "", false)
	f.Fuzz(func(t *testing.T, content []byte, receipt string, isKeyless bool) {
		payload.Annotations["dev.sigstore.cosign/bundle"] = receipt
		claim := Claim{image, isKeyless, signing.OtherPredicate}
		for _, mediaType := range []string{payloadLayer, bundleLayer, envelopeLayer} {
			signed, err := claim.madeBy(Stored{mediaType, payload.Annotations, content})
			if err != nil {
				continue
			}
			sent, err := json.Marshal(signed.bundle)
			testkit.Must(t, err)
			if (signed.bundle.Envelope == nil) == (signed.bundle.Message == nil) {
				t.Fatalf("want one signature in %s", sent)
			}
			if _, err := claim.madeBy(Stored{MediaType: bundleLayer, Content: sent}); mediaType != payloadLayer && err != nil {
				t.Fatalf("%s reads again as %v", sent, err)
			}
		}
	})
}
