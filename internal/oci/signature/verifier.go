package signature

import (
	"cmp"
	"context"
	"crypto"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Verifier decides whether one signer has signed one image.
type Verifier struct {
	Claim  Claim
	cosign *Cosign
	signer *lookup.Signer
	trust
	// refused says what each signature so far turned out to be.
	refused []string
}

// Verifier fails if cosign or one of the signer's files cannot be used.
func (c *Cosign) Verifier(ctx context.Context, signer *lookup.Signer, imageDigest string) (*Verifier, error) {
	claim := Claim{imageDigest: imageDigest, isKeyless: len(signer.Keys) == 0, Attestation: signer.Attestation}
	v := &Verifier{Claim: claim, cosign: c, signer: signer}
	var unreadable error
	v.trust, unreadable = c.trustIn(signer)
	if err := cmp.Or(c.find(ctx), unreadable); err != nil {
		return nil, v.unusable(err)
	}
	return v, nil
}

func (v *Verifier) unusable(cause error) error {
	return setupError{fmt.Errorf("%s:%d: %w", v.signer.PolicyFile, v.signer.PolicyLine, cause)}
}

// Accepts reports whether the layer is the signer's signature of the image. Its error says that this
// cannot be known: it is the context's, a report.Fault, or else one that matches lookup.ErrSetup.
func (v *Verifier) Accepts(ctx context.Context, stored Stored) (bool, error) {
	signed, err := v.Claim.madeBy(stored)
	if err != nil {
		v.refuse(err.Error())
		return false, nil
	}
	if v.keys == nil {
		objection, err := v.verify(ctx, signed, nil)
		if objection != "" {
			v.refuse("a signature that cosign refuses: " + objection)
		}
		return objection == "" && err == nil, err
	}
	// cosign's own hash comes first. A key in a KMS may sign cosign 2's format with a longer one.
	for _, algorithm := range []crypto.Hash{crypto.SHA256, crypto.SHA512, crypto.SHA384} {
		for _, key := range v.keys {
			if algorithm != crypto.SHA256 && (signed.payload == nil || isP256(key)) {
				continue
			}
			if objection, err := v.verify(ctx, signed.hashedWith(algorithm), key); objection == "" {
				return err == nil, err
			}
		}
	}
	v.refuse("a signature by another signer than " + strings.Join(v.signer.Keys, " or "))
	return false, nil
}

func (v *Verifier) refuse(what string) {
	const mostShown = 3
	if !slices.Contains(v.refused, what) && len(v.refused) < mostShown {
		v.refused = append(v.refused, what)
	}
}

// Cause says why nothing so far was accepted.
func (v *Verifier) Cause() string {
	switch {
	case v.refused == nil && v.Claim.Attestation != "":
		return "it has no signature and no attestation"
	case v.refused == nil:
		return "it has no signature"
	}
	return "it has only " + strings.Join(v.refused, ", and ")
}

// verify returns cosign's objection, which is empty if it has none or failed. key is nil for keyless.
func (v *Verifier) verify(ctx context.Context, signed signedData, key []byte) (objection string, err error) {
	files, args, err := v.call(signed, key)
	if err != nil {
		return "", err
	}
	question := sha256.Sum256(fmt.Appendf(nil, "%q %q", args, files))
	return v.cosign.verdicts.Get(string(question[:]), func() (string, error) {
		output, err := v.cosign.run(ctx, files, args...)
		if err == nil || ctx.Err() != nil {
			return "", ctx.Err()
		}
		return v.explain(output, err)
	})
}

func (v *Verifier) call(signed signedData, key []byte) (files map[string][]byte, args []string, err error) {
	text, err := json.Marshal(signed.bundle)
	files = map[string][]byte{"bundle.json": text}
	args = []string{"verify-blob", "--bundle=bundle.json"}
	// Later versions default to it, and deprecate the flag.
	if strings.HasPrefix(v.cosign.number, "2.") {
		args = append(args, "--new-bundle-format")
	}
	if v.root != nil {
		files["root.json"] = v.root
		args = append(args, "--trusted-root=root.json")
	}
	if signed.bundle.needsSignedTimestamp() {
		args = append(args, "--use-signed-timestamps")
	}
	if algorithm, _, _ := strings.Cut(signed.signed, ":"); signed.payload != nil && algorithm != "sha256" {
		args = append(args, "--signature-digest-algorithm="+algorithm)
	}
	switch identity := v.signer.Keyless; {
	case key != nil:
		files["key.pub"] = key
		args = append(args, "--key=key.pub", "--insecure-ignore-tlog")
	case identity.Subject != "":
		args = append(args, "--certificate-oidc-issuer="+identity.Issuer, "--certificate-identity="+identity.Subject)
	default:
		args = append(args, "--certificate-oidc-issuer="+identity.Issuer,
			"--certificate-identity-regexp="+identity.SubjectPattern)
	}
	return files, append(args, signed.signed), err
}

// explain tells a refused signature from a cosign that could not check it, which exits with the same code.
func (v *Verifier) explain(output string, failure error) (objection string, err error) {
	const longest = 300
	_, objection, _ = strings.Cut("\n"+output, "\nError: ")
	objection, _, _ = strings.Cut(objection, "\n")
	objection = fmt.Sprintf("%.*s", longest, strings.TrimSpace(objection))
	startsWith := func(prefix string) bool { return strings.HasPrefix(objection, prefix) }
	exit, hasExited := errors.AsType[*exec.ExitError](failure)
	switch {
	case !hasExited, !exit.Exited(), objection == "":
		return "", v.unusable(fmt.Errorf("%s failed: %w: %.*s", v.cosign.path, failure, longest,
			strings.TrimSpace(output)))
	case startsWith("trusted root is required"), strings.Contains(objection, "getting trusted root from TUF"):
		return "", &report.Fault{Check: report.RegistryUnreachable, Message: fmt.Sprintf(
			"cosign could not fetch Sigstore's public trusted root; check the network, "+
				"or give the entry at %s:%d a trustedRoot", v.signer.PolicyFile, v.signer.PolicyLine)}
	case slices.ContainsFunc([]string{"loading ", "setting trusted material", "unknown flag"}, startsWith):
		return "", v.unusable(fmt.Errorf("cosign cannot use this entry: %s", objection))
	}
	return objection, nil
}
