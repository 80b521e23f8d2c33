package registry

import (
	"bytes"
	"context"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Contents returns the digests inside a manifest. It takes one GET.
func (c *Client) Contents(ctx context.Context, ref imageref.Ref) (lookup.ImageContents, *report.Fault) {
	return ask(ctx, c, &c.contents, ref,
		func(ctx context.Context, s *session, target name.Reference) (lookup.ImageContents, error) {
			manifest, err := getManifest(ctx, s, target)
			switch {
			case err != nil:
				return lookup.ImageContents{}, err
			case bareType(manifest.MediaType).IsIndex():
				return indexContents(manifest.Manifest)
			case bareType(manifest.MediaType).IsSchema1():
				return lookup.ImageContents{}, nil
			}
			image, err := v1.ParseManifest(bytes.NewReader(manifest.Manifest))
			if err != nil {
				return lookup.ImageContents{}, errNoManifest
			}
			return lookup.ImageContents{Config: image.Config.Digest.String()}, nil
		})
}

func indexContents(body []byte) (contents lookup.ImageContents, err error) {
	index, err := v1.ParseIndexManifest(bytes.NewReader(body))
	if err != nil {
		return contents, errNoManifest
	}
	contents.Platforms = map[string]string{}
	for _, child := range index.Manifests {
		if isRunnable(child) {
			contents.Manifests = append(contents.Manifests, child.Digest.String())
		}
		if platform := platformName(child.Platform); platform != "" {
			contents.Platforms[child.Digest.String()] = platform
		}
	}
	return contents, nil
}

func isRunnable(child v1.Descriptor) bool {
	return child.Platform == nil || child.Platform.OS != attestationOS
}
