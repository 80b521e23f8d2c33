package policy

import (
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/base/textmatch"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/pkg/lookup"
)

// Signature is an entry of signatures. Its Scope has no selector.
type Signature struct {
	Scope
	Match imageref.Patterns
	// Repository holds the signatures. It is empty if they are beside the image.
	Repository string
	// Signer's paths are as from Origin.beside.
	Signer lookup.Signer
}

// Covers takes a normalised repository. Without a tag the name alone decides, so that dropping a tag lifts nothing.
func (s *Signature) Covers(name, tag string) bool {
	return slices.ContainsFunc(s.Match, func(pattern imageref.Pattern) bool {
		return pattern.MatchesName(name) && (tag == "" || pattern.MatchesTag(tag))
	})
}

func signatureFormat() codec[*Signature] {
	finish := func(r *reader, n *yamledit.Node, s *Signature) {
		r.exactlyOne(n, "key", "keyless")
		s.Signer.PolicyFile = s.Origin.File
		s.Signer.PolicyLine = s.Origin.Line
	}
	entry := object(func(s *Signature) *Origin { return &s.Origin }, finish,
		required(key("match", "The images that must be signed, as in a rule's match.", patterns(),
			func(s *Signature) *imageref.Patterns { return &s.Match })),
		key("key", "A public key's file, relative to the policy file. Of a list, one must verify.",
			oneOrMore(localFile(), notEmpty), func(s *Signature) *[]string { return &s.Signer.Keys }),
		key("keyless", "The identity that the signature's certificate must have.", identityFormat(),
			func(s *Signature) *lookup.Identity { return &s.Signer.Keyless }),
		key("trustedRoot", "A Sigstore trusted root's file, relative to the policy file. "+
			"The default is cosign's public one.", localFile(),
			func(s *Signature) *string { return &s.Signer.TrustedRoot }),
		key("repository", "The repository that holds the signatures, if they are not beside the image.",
			repositoryName(), func(s *Signature) *string { return &s.Repository }),
		key("attestation", "The predicate type of a signed statement about the image that counts as a signature.",
			textThat(isURI, "a predicate type such as https://slsa.dev/provenance/v1"),
			func(s *Signature) *string { return &s.Signer.Attestation }),
	)
	return convert(entry, func(s Signature) *Signature { return &s })
}

func isURI(text string) bool {
	uri, err := url.Parse(text)
	return err == nil && uri.IsAbs()
}

func identityFormat() codec[lookup.Identity] {
	type identity = lookup.Identity
	return object(nil, func(r *reader, n *yamledit.Node, _ *identity) { r.exactlyOne(n, "subject", "subjectPattern") },
		required(key("issuer", "The OIDC issuer's URL.", someText(), func(i *identity) *string { return &i.Issuer })),
		key("subject", "The signer's email address or URI.", someText(),
			func(i *identity) *string { return &i.Subject }),
		key("subjectPattern", "A regular expression for the whole subject.", scalar(anchoredText),
			func(i *identity) *string { return &i.SubjectPattern }),
	)
}

func anchoredText(text string) (string, error) {
	if text == "" {
		return "", errEmpty
	}
	whole, err := textmatch.CompileWhole(text)
	if err != nil {
		return "", err
	}
	return whole.String(), nil
}

// localFile quotes no value, which may be a pasted private key.
func localFile() codec[string] {
	name := scalar(func(text string) (string, error) {
		switch {
		case text == "":
			return "", errEmpty
		case strings.Contains(text, "://"), strings.Contains(text, "-----BEGIN"):
			return "", errors.New("the value must be a file's path; for a key that is kept elsewhere, " +
				"save what cosign public-key prints")
		}
		return text, nil
	})
	return placed(name, func(name string, origin Origin) string { return origin.beside(name) })
}
