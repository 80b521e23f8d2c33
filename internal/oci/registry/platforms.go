package registry

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// In an index, attestations pose as images for the platform unknown/unknown.
const attestationOS = "unknown"

// Platforms returns what an image offers, as os/arch or os/arch/variant.
func (c *Client) Platforms(ctx context.Context, ref imageref.Ref) ([]string, *report.Fault) {
	platforms, fault := ask(ctx, c, &c.platforms, ref,
		func(ctx context.Context, s *session, target name.Reference) ([]v1.Platform, error) {
			manifest, err := getManifest(ctx, s, target)
			if err != nil {
				return nil, err
			}
			if manifest.MediaType.IsIndex() {
				return indexPlatforms(manifest)
			}
			return imagePlatforms(manifest)
		})
	var offered []string
	for _, p := range platforms {
		if p.OS != "" && p.OS != attestationOS {
			offered = append(offered, strings.TrimSuffix(p.OS+"/"+p.Architecture+"/"+p.Variant, "/"))
		}
	}
	slices.Sort(offered)
	return slices.Compact(offered), fault
}

func indexPlatforms(manifest *remote.Descriptor) (platforms []v1.Platform, err error) {
	index, err := v1.ParseIndexManifest(bytes.NewReader(manifest.Manifest))
	if err != nil {
		return nil, errNoManifest
	}
	for _, child := range index.Manifests {
		if child.Platform != nil {
			platforms = append(platforms, *child.Platform)
		}
	}
	return platforms, nil
}

func imagePlatforms(manifest *remote.Descriptor) ([]v1.Platform, error) {
	image, err := manifest.Image()
	if err != nil {
		return nil, err
	}
	config, err := image.ConfigFile()
	if err != nil || config.Platform() == nil {
		return nil, err
	}
	return []v1.Platform{*config.Platform()}, nil
}
