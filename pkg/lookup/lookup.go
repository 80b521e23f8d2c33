// Package lookup is what pinfloat asks of a registry. Package registry has the
// real client; implement Registry to use another.
package lookup

import (
	"context"
	"errors"

	"github.com/pinfloat/pinfloat/pkg/report"
)

// Kind is what a request asks for. Later releases may add kinds, for features that a policy must turn on.
type Kind string

const (
	// Digest asks for the digest of an image: the index's, if it has several platforms.
	Digest Kind = "digest"
	// Platforms asks what an image offers, each as os/arch or os/arch/variant.
	Platforms Kind = "platforms"
	// Contents asks for the other digests that an image goes by: those of an index's images, or of one image's config.
	Contents Kind = "contents"
	// Tags asks for all tags of a repository, in any order.
	Tags Kind = "tags"
	// Build asks what an image's annotations or labels say of its build.
	Build Kind = "build"
	// Signature asks whether the request's Signer has signed a digest.
	Signature Kind = "signature"
)

// ErrSetup matches a Registry's error that no retry mends, such as a missing program or key.
var ErrSetup = errors.New("the look-up cannot start")

// Request is one question about one image.
type Request struct {
	Kind Kind
	// Reference is a normalised repository, with a tag or else a digest. For Tags it has neither.
	// For Signature the repository is the one that holds the signatures, which may lack the image.
	Reference string
	// Signer is set for Signature alone.
	Signer *Signer
}

// Signer is whom an entry of a policy's signatures trusts. It has Keys, or else Keyless.
type Signer struct {
	// Keys are the paths of public keys. A signature by any of them counts.
	Keys    []string
	Keyless Identity
	// TrustedRoot is the path of a Sigstore trusted root, or empty for the public one.
	TrustedRoot string
	// Attestation is the predicate type of a signed statement that counts as a signature, or empty.
	Attestation string
	// PolicyFile and PolicyLine place the entry.
	PolicyFile string
	PolicyLine int
}

// Identity is what a keyless signature's certificate must say. It has Subject, or else SubjectPattern.
type Identity struct {
	Issuer, Subject string
	// SubjectPattern is a regular expression that is anchored at both ends.
	SubjectPattern string
}

// Answer has the field that its request's kind names, or a fault.
type Answer struct {
	Digest string
	// IsIndex may be set beside Digest. Only then does Verify ask for the Contents, and for each platform's image.
	IsIndex   bool
	Platforms []string
	Contents  ImageContents
	Tags      []string
	Build     report.Build
	IsSigned  bool
	// Fault has the id report.ImageNotFound or report.ImageUnsigned, or that of a registry that
	// gave no answer, such as report.RegistryAuth. Its message is shown, so must hold no credential.
	Fault *report.Fault
}

// ImageContents has Manifests for an index, and Config for a single image.
type ImageContents struct {
	// Manifests leaves out what no node runs, such as attestations.
	Manifests []string
	// Platforms has the platform that the index states for each of those, by its digest.
	Platforms map[string]string
	Config    string
}

// Registry answers the requests of one run.
type Registry interface {
	// Answer returns an answer for each request, in order. A run calls it once a
	// round, never concurrently, and repeats no request. An error ends the run.
	Answer(ctx context.Context, requests []Request) ([]Answer, error)
}

// Connect returns the Registry for one run. It is called at the run's first
// look-up, if it has any, with the policy's registries entries, strongest first.
type Connect func(hosts []Host) (Registry, error)

// Host is an entry of a policy's registries.
type Host struct {
	// Name has the port, if images name one.
	Name string
	// Insecure allows plain HTTP.
	Insecure bool
	// CAFile is the path of PEM certificates to trust, or empty.
	CAFile string
	// PolicyFile and PolicyLine place the entry.
	PolicyFile string
	PolicyLine int
}
