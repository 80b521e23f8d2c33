package registry

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/pkg/report"
)

var errNoManifest = errors.New("the answer is no manifest")

// resolved is the manifest that a reference stands for.
type resolved struct {
	digest  string
	isIndex bool
}

// resolve takes a normalised reference. Its digest is the index's, if it has several platforms.
func (c *Client) resolve(ctx context.Context, ref imageref.Ref) (resolved, *report.Fault) {
	return ask(ctx, c, &c.digests, ref, func(ctx context.Context, s *session, target name.Reference) (resolved, error) {
		// A HEAD does not count against Docker Hub's pull quota.
		head, err := s.Head(ctx, target)
		if err == nil && isManifestType(head.MediaType) {
			return resolved{head.Digest.String(), bareType(head.MediaType).IsIndex()}, nil
		}
		if err != nil && !getMayHelp(err) {
			return resolved{}, err
		}
		manifest, err := getManifest(ctx, s, target)
		if err != nil {
			return resolved{}, err
		}
		return resolved{manifest.Digest.String(), bareType(manifest.MediaType).IsIndex()}, nil
	})
}

// bareType drops a header's parameters, such as a charset.
func bareType(header types.MediaType) types.MediaType {
	bare, _, _ := strings.Cut(string(header), ";")
	return types.MediaType(bare)
}

func isManifestType(header types.MediaType) bool {
	mediaType := bareType(header)
	return mediaType.IsImage() || mediaType.IsIndex() || mediaType.IsSchema1()
}

// getMayHelp reports a HEAD that is unsupported, or answered without the needed
// headers. Some caches fetch an image only for a GET, and until then say 404.
func getMayHelp(err error) bool {
	if status, ok := errors.AsType[*transport.Error](err); ok {
		return slices.Contains([]int{
			http.StatusMethodNotAllowed, http.StatusNotImplemented, http.StatusBadRequest, http.StatusNotFound,
		}, status.StatusCode)
	}
	_, neverAnswered := errors.AsType[*url.Error](err)
	return !neverAnswered
}

// getManifest checks the body, which the library hashes whatever it is.
func getManifest(ctx context.Context, s *session, target name.Reference) (*remote.Descriptor, error) {
	manifest, err := s.Get(ctx, target)
	if err != nil {
		return nil, err
	}
	if !isManifest(manifest.Manifest) {
		return nil, errNoManifest
	}
	return manifest, nil
}

func isManifest(body []byte) bool {
	var manifest struct {
		SchemaVersion int
		Config        struct{ Digest string }
		Manifests     []struct{}
		FSLayers      []struct{}
	}
	if json.Unmarshal(body, &manifest) != nil {
		return false
	}
	if manifest.SchemaVersion == 1 {
		return len(manifest.FSLayers) > 0
	}
	return manifest.SchemaVersion == 2 && (manifest.Config.Digest != "" || manifest.Manifests != nil)
}
