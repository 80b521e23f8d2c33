package registry

import (
	"context"
	"io"
	"net/http"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/signature"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// maxBlobBytes is enough for any attestation that is fetched, and for any config.
const maxBlobBytes = signature.MaxAttestationBytes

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
			return io.ReadAll(io.LimitReader(content, maxBlobBytes))
		})
}
