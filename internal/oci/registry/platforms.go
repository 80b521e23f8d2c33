package registry

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// In an index, attestations pose as images for the platform unknown/unknown.
const attestationOS = "unknown"

// Platforms returns what an image offers, as os/arch or os/arch/variant.
func (c *Client) Platforms(ctx context.Context, ref imageref.Ref) ([]string, *report.Fault) {
	contents, failure := c.Contents(ctx, ref)
	if contents.Config == "" {
		return slices.Compact(slices.Sorted(maps.Values(contents.Platforms))), failure
	}
	text, failure := c.blob(ctx, ref.WithDigest(contents.Config))
	if failure != nil {
		return nil, failure
	}
	config, err := v1.ParseConfigFile(bytes.NewReader(text))
	if err != nil {
		return nil, fault(report.ImageNotFound, "the registry has no readable config for %s; push the image again", ref)
	}
	if offered := platformName(config.Platform()); offered != "" {
		return []string{offered}, nil
	}
	return nil, nil
}

// platformName is empty where no platform is stated.
func platformName(p *v1.Platform) string {
	if p == nil || p.OS == "" || p.OS == attestationOS {
		return ""
	}
	return strings.TrimSuffix(p.OS+"/"+p.Architecture+"/"+p.Variant, "/")
}
