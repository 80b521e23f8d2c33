package registry

import (
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/signature"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// attachment is a manifest that holds what is attached to an image, or an index that lists such manifests.
type attachment struct {
	ArtifactType string
	Config       descriptor
	Layers       []descriptor
	Manifests    []descriptor

	// isForbidden is set for a tag that was answered with HTTP 403.
	isForbidden bool
}

// descriptor is not the library's, which fails a whole manifest on one odd digest.
type descriptor struct {
	MediaType, Digest string
	Size              int64
	Annotations       map[string]string
}

// attachments walks what is stored for the digest of one image.
type attachments struct {
	client *Client
	image  imageref.Ref
	claim  signature.Claim
	// yield returns false once it wants no more, and so do the methods that call it.
	yield func(signature.Stored, *report.Fault) bool
}

// attached yields what signers have stored for the digest of image, or a fault for what cannot be read.
// It fetches no more than is taken, and than may bear the claim out.
func (c *Client) attached(
	ctx context.Context, image imageref.Ref, claim signature.Claim,
) iter.Seq2[signature.Stored, *report.Fault] {
	return func(yield func(signature.Stored, *report.Fault) bool) {
		attachments{c, image, claim, yield}.walk(ctx)
	}
}

func (a attachments) walk(ctx context.Context) {
	if !a.yieldLayers(ctx, a.tagged(".sig")) {
		return
	}
	referrers, fault := a.client.referrersOf(ctx, a.image)
	if !a.yieldAll(ctx, referrers, fault) {
		return
	}
	// A copy from a registry without the API keeps this tag, also in one that has it.
	index, fault := a.read(ctx, a.tagged(""))
	if !a.yieldAll(ctx, index.Manifests, fault) {
		return
	}
	if a.claim.Attestation != "" {
		a.yieldLayers(ctx, a.tagged(".att"))
	} else if _, fault := a.client.resolve(ctx, a.tagged(".att")); fault == nil {
		a.yield(signature.Attestation(), nil)
	}
}

func (a attachments) tagged(suffix string) imageref.Ref {
	return imageref.Ref{Repository: a.image.Repository, Tag: strings.Replace(a.image.Digest, ":", "-", 1) + suffix}
}

func (a attachments) yieldAll(ctx context.Context, holders []descriptor, fault *report.Fault) bool {
	for _, holder := range holders {
		if imageref.IsDigest(holder.Digest) && !a.yieldLayers(ctx, a.image.WithDigest(holder.Digest)) {
			return false
		}
	}
	return fault == nil || a.yield(signature.Stored{}, fault)
}

func (a attachments) yieldLayers(ctx context.Context, holder imageref.Ref) bool {
	manifest, fault := a.read(ctx, holder)
	switch {
	case fault != nil:
		return a.yield(signature.Stored{}, fault)
	case manifest.ArtifactType == signature.Notation, manifest.Config.MediaType == signature.Notation:
		return a.yield(signature.Stored{MediaType: signature.Notation}, nil)
	}
	for _, layer := range manifest.Layers {
		stored := signature.Stored{MediaType: layer.MediaType, Annotations: layer.Annotations}
		var fault *report.Fault
		if a.claim.MayRestOn(stored, layer.Size) && imageref.IsDigest(layer.Digest) {
			stored.Content, fault = a.client.blob(ctx, holder.WithDigest(layer.Digest))
		}
		if stored.IsCosigns() && !a.yield(stored, fault) {
			return false
		}
	}
	return true
}

// read is empty if the registry has nothing under ref.
func (a attachments) read(ctx context.Context, ref imageref.Ref) (attachment, *report.Fault) {
	found, fault := ask(ctx, a.client, &a.client.attachments, ref,
		func(ctx context.Context, s *session, target name.Reference) (read attachment, err error) {
			manifest, err := s.Get(ctx, target)
			switch {
			case hasStatus(err, http.StatusNotFound):
				return read, nil
			case hasStatus(err, http.StatusForbidden) && ref.Digest == "":
				return attachment{isForbidden: true}, nil
			case err != nil:
				return read, err
			// Only a tag can be answered with a proxy's page. What a digest gives, someone pushed.
			case ref.Digest == "" && !isManifest(manifest.Manifest):
				return read, errNoManifest
			}
			// A stranger's malformed manifest holds no signature, and is no outage.
			_ = json.Unmarshal(manifest.Manifest, &read)
			return read, nil
		})
	if found.isForbidden {
		return found, a.whyForbidden(ctx, ref)
	}
	return found, fault
}

// whyForbidden is nil if the login is good, so that the 403 only says that the tag is missing, as Artifactory's does.
func (a attachments) whyForbidden(ctx context.Context, tag imageref.Ref) *report.Fault {
	if _, fault := a.client.resolve(ctx, a.image); fault == nil {
		return nil
	}
	// A repository that is only for signatures lacks the image.
	tags, fault := a.client.Tags(ctx, tag.Repository)
	if fault != nil && fault.Check != report.ImageNotFound {
		return fault
	}
	if !slices.Contains(tags, tag.Tag) {
		return nil
	}
	host, _ := imageref.SplitHost(tag.Repository)
	return explainStatus(http.StatusForbidden, host, tag)
}
