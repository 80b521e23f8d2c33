package registry

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"net/http"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/signature"
	"github.com/pinfloat/pinfloat/pkg/report"
)

const referrersPath = "/referrers/"

// attachment is a manifest that holds what is attached to an image, or an index that lists such manifests.
type attachment struct {
	Layers    []descriptor
	Manifests []descriptor
}

// descriptor is not the library's, which fails a whole manifest on one odd digest.
type descriptor struct {
	MediaType, Digest string
	Size              int64
	Annotations       map[string]string
}

// attached yields what cosign has stored for the digest of image, or a fault for what cannot be read.
// It fetches no more than is taken.
func (c *Client) attached(ctx context.Context, image imageref.Ref) iter.Seq2[signature.Stored, *report.Fault] {
	tagged := func(suffix string) imageref.Ref {
		return imageref.Ref{Repository: image.Repository, Tag: strings.Replace(image.Digest, ":", "-", 1) + suffix}
	}
	return func(yield func(signature.Stored, *report.Fault) bool) {
		yieldAll := func(holders []descriptor, fault *report.Fault) bool {
			for _, holder := range holders {
				if imageref.IsDigest(holder.Digest) && !c.yieldLayers(ctx, image.WithDigest(holder.Digest), yield) {
					return false
				}
			}
			return fault == nil || yield(signature.Stored{}, fault)
		}
		if !c.yieldLayers(ctx, tagged(".sig"), yield) || !yieldAll(c.referrersOf(ctx, image)) {
			return
		}
		// A copy from a registry without the API keeps this tag, also in one that has it.
		index, fault := c.attachment(ctx, tagged(""))
		if !yieldAll(index.Manifests, fault) {
			return
		}
		if _, fault := c.Digest(ctx, tagged(".att")); fault == nil {
			yield(signature.Attestation(), nil)
		}
	}
}

// yieldLayers returns false once yield has.
func (c *Client) yieldLayers(
	ctx context.Context, holder imageref.Ref, yield func(signature.Stored, *report.Fault) bool,
) bool {
	manifest, fault := c.attachment(ctx, holder)
	if fault != nil {
		return yield(signature.Stored{}, fault)
	}
	for _, layer := range manifest.Layers {
		stored := signature.Stored{MediaType: layer.MediaType, Annotations: layer.Annotations}
		var fault *report.Fault
		if stored.MayBeSignature() && layer.Size <= signature.MaxBytes && imageref.IsDigest(layer.Digest) {
			stored.Content, fault = c.blob(ctx, holder.WithDigest(layer.Digest))
		}
		if stored.IsCosigns() && !yield(stored, fault) {
			return false
		}
	}
	return true
}

// attachment is empty if the registry has none under ref.
func (c *Client) attachment(ctx context.Context, ref imageref.Ref) (attachment, *report.Fault) {
	return ask(ctx, c, &c.attachments, ref,
		func(ctx context.Context, s *session, target name.Reference) (read attachment, err error) {
			manifest, err := s.Get(ctx, target)
			switch {
			case hasStatus(err, http.StatusNotFound):
				return read, nil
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
}

// blob is empty, and not nil, if the registry lacks it.
func (c *Client) blob(ctx context.Context, ref imageref.Ref) ([]byte, *report.Fault) {
	return askRepository(ctx, c, &c.blobs, ref.WithTag(""),
		func(ctx context.Context, s *session, repository name.Repository) ([]byte, error) {
			layer, err := s.Layer(ctx, repository.Digest(ref.Digest))
			if err != nil {
				return nil, err
			}
			content, err := layer.Compressed()
			if hasStatus(err, http.StatusNotFound) {
				return []byte{}, nil
			}
			if err != nil {
				return nil, err
			}
			defer content.Close()
			return io.ReadAll(io.LimitReader(content, signature.MaxBytes))
		})
}

// referrersOf is empty where the registry lacks the referrers API.
func (c *Client) referrersOf(ctx context.Context, image imageref.Ref) ([]descriptor, *report.Fault) {
	return askRepository(ctx, c, &c.referrers, image,
		func(ctx context.Context, s *session, repository name.Repository) (all []descriptor, err error) {
			pages := newPager(s)
			for address := addressIn(repository, referrersPath+image.Digest, nil); address != ""; {
				var body []byte
				body, address, err = pages.read(ctx, address)
				var page attachment
				switch {
				case len(pages.visited) == 1 && lacksReferrersAPI(err):
					return nil, nil
				case err == nil && json.Unmarshal(body, &page) != nil:
					err = errNoList
				case len(pages.visited) >= maxPages && address != "":
					err = listError{fmt.Errorf("it is past the limit of %d pages", maxPages)}
				}
				if err != nil {
					return nil, refuseList(err, "referrers", repository)
				}
				all = append(all, page.Manifests...)
			}
			return all, nil
		})
}

func lacksReferrersAPI(err error) bool {
	statuses := []int{
		http.StatusNotFound, http.StatusBadRequest, http.StatusMethodNotAllowed, http.StatusNotAcceptable,
		http.StatusNotImplemented,
	}
	return slices.ContainsFunc(statuses, func(status int) bool { return hasStatus(err, status) })
}
