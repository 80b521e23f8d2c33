package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Build returns what an image says of itself. It reads the index, one image of it and that image's
// labels, in that order, and stops once it knows all. A config's own time is left out, as it is often fixed.
func (c *Client) Build(ctx context.Context, ref imageref.Ref) (report.Build, *report.Fault) {
	return ask(ctx, c, &c.builds, ref,
		func(ctx context.Context, s *session, target name.Reference) (report.Build, error) {
			var build report.Build
			err := describe(ctx, s, target, &build, true)
			return build, err
		})
}

func describe(ctx context.Context, s *session, target name.Reference, build *report.Build, mayBeIndex bool) error {
	fetched, err := getManifest(ctx, s, target)
	if err != nil {
		return err
	}
	var manifest struct {
		Annotations map[string]string
		Manifests   []v1.Descriptor
	}
	if json.Unmarshal(fetched.Manifest, &manifest) != nil {
		return errNoManifest
	}
	isComplete := fill(build, manifest.Annotations)
	first := slices.IndexFunc(manifest.Manifests, isRunnable)
	switch {
	case isComplete:
		return nil
	case first >= 0 && mayBeIndex:
		return describe(ctx, s, target.Context().Digest(manifest.Manifests[first].Digest.String()), build, false)
	case !fetched.MediaType.IsImage():
		return nil
	}
	image, err := fetched.Image()
	if err != nil {
		return err
	}
	config, err := image.ConfigFile()
	if err != nil {
		return err
	}
	fill(build, config.Config.Labels)
	return nil
}

// fill sets what build lacks, from OCI's keys or the older Label Schema's.
func fill(build *report.Build, values map[string]string) (isComplete bool) {
	const oci, older = "org.opencontainers.image.", "org.label-schema."
	build.Version = cmp.Or(build.Version, values[oci+"version"], values[older+"version"])
	build.Revision = cmp.Or(build.Revision, values[oci+"revision"], values[older+"vcs-ref"])
	build.Created = cmp.Or(build.Created, values[oci+"created"], values[older+"build-date"])
	return build.Version != "" && build.Revision != "" && build.Created != ""
}
