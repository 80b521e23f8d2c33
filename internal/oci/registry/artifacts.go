package registry

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/pinfloat/pinfloat/internal/base/parallel"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// maxDownloadBytes bounds an archive, and the index of a chart repository.
const maxDownloadBytes = 512 << 20

// Digest returns that of the manifest which a normalised reference stands for.
func (c *Client) Digest(ctx context.Context, ref imageref.Ref) (string, *report.Fault) {
	found, fault := c.resolve(ctx, ref)
	return found.digest, fault
}

// Manifest returns the text of the one with ref's digest. The client does not keep it.
func (c *Client) Manifest(ctx context.Context, ref imageref.Ref, _ func()) ([]byte, *report.Fault) {
	return ask(ctx, c, &parallel.Memo[[]byte]{}, ref,
		func(ctx context.Context, s *session, target name.Reference) ([]byte, error) {
			manifest, err := getManifest(ctx, s, target)
			if err != nil {
				return nil, err
			}
			return manifest.Manifest, nil
		})
}

// Layer returns the blob with ref's digest, as Download does. The client does not keep it.
func (c *Client) Layer(ctx context.Context, ref imageref.Ref, arrived func()) ([]byte, *report.Fault) {
	return askRepository(ctx, c, &parallel.Memo[[]byte]{}, ref,
		func(ctx context.Context, s *session, repository name.Repository) ([]byte, error) {
			data, err := Download(ctx, func(ctx context.Context) (io.ReadCloser, error) {
				layer, err := s.Layer(ctx, repository.Digest(ref.Digest))
				if err != nil {
					return nil, err
				}
				return layer.Compressed()
			}, arrived)
			if errors.Is(err, ErrCutOff) {
				return nil, fault(report.RegistryUnreachable, "%v", ErrCutOff)
			}
			return data, err
		})
}

// ErrCutOff matches the error for a download that never came whole.
var ErrCutOff = errors.New("the download was cut off or damaged each time")

// Download reads all that open gives, and starts over if that is cut off. It calls arrived for each piece.
func Download(
	ctx context.Context, open func(context.Context) (io.ReadCloser, error), arrived func(),
) ([]byte, error) {
	for failures := 0; ; failures++ {
		body, err := open(ctx)
		if err != nil {
			return nil, err
		}
		var data bytes.Buffer
		size, err := io.Copy(&data, io.TeeReader(io.LimitReader(body, maxDownloadBytes+1), onWrite(arrived)))
		_ = body.Close()
		switch {
		case size > maxDownloadBytes:
			return nil, fmt.Errorf("the download is past the limit of %d MiB", maxDownloadBytes>>20)
		case err == nil:
			return data.Bytes(), nil
		case failures+1 == maxAttempts || sleep(ctx, firstBackoff<<failures) != nil:
			return nil, fmt.Errorf("%w: %w", ErrCutOff, err)
		}
	}
}

type onWrite func()

func (call onWrite) Write(data []byte) (int, error) {
	call()
	return len(data), nil
}
