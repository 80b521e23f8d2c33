package fetch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/oci/registry"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

const chartConfig = "application/vnd.cncf.helm.config.v1+json"

// ociFetch is the work on one remote in a registry.
type ociFetch struct {
	*Client
	remote Remote
	ref    imageref.Ref
}

// fromRegistry makes one request for a tag whose artifact is in the cache, and none for a digest.
func (c *Client) fromRegistry(ctx context.Context, remote Remote) (artifact Artifact, err error) {
	name := strings.TrimPrefix(remote.String(), "oci://")
	if !imageref.IsRepository(name) || !imageref.HasHost(name) {
		return artifact, errors.New("that is no repository in a registry")
	}
	f := ociFetch{c, remote, imageref.Ref{Repository: imageref.Normalize(name)}}
	artifact.Version, artifact.Manifest = remote.Version, remote.Version
	if !imageref.IsDigest(remote.Version) {
		if artifact.Version, artifact.Manifest, err = f.resolve(ctx); err != nil {
			return artifact, err
		}
	}
	text, _, err := f.content(ctx, artifact.Manifest, jsonFile, (*registry.Client).Manifest)
	if err != nil {
		return artifact, err
	}
	layer, isChart, err := layerIn(text, remote.Layer)
	if err != nil {
		return artifact, err
	}
	artifact.IsChart = isChart
	if _, artifact.Digest, err = f.content(ctx, layer, archiveFile, (*registry.Client).Layer); err != nil {
		return artifact, err
	}
	if imageref.IsDigest(remote.Version) {
		return artifact, nil
	}
	return artifact, c.namesOf(remote.String()).set(artifact.Version, artifact.Manifest)
}

// resolve returns the version that is chosen, and the digest of its manifest.
func (f ociFetch) resolve(ctx context.Context) (version, manifest string, err error) {
	version = versionOf(f.remote.Version)
	cached := f.namesOf(f.remote.String())
	if f.Offline {
		if !f.remote.isTag() {
			// A range that nothing matches leaves no name to find.
			version, _ = f.remote.Choose(version, cached.all())
		}
		return version, cached.get(version), nil
	}
	if !f.remote.isTag() {
		var tags []string
		err = f.askRegistry(ctx, func(ctx context.Context, client *registry.Client, _ func()) (fault *report.Fault) {
			tags, fault = client.Tags(ctx, f.ref.Repository)
			return fault
		})
		versions := make([]string, len(tags))
		for i, tag := range tags {
			versions[i] = versionOf(tag)
		}
		if slices.Sort(versions); err == nil {
			version, err = f.remote.Choose(version, versions)
		}
		if err != nil {
			return "", "", err
		}
	}
	err = f.askRegistry(ctx, func(ctx context.Context, client *registry.Client, _ func()) (fault *report.Fault) {
		manifest, fault = client.Digest(ctx, f.ref.WithTag(tagOf(version)))
		return fault
	})
	return version, manifest, err
}

// content returns a manifest or a layer from the cache, or else by get. stored is its digest in the cache.
func (f ociFetch) content(
	ctx context.Context, sum, ending string,
	get func(*registry.Client, context.Context, imageref.Ref, func()) ([]byte, *report.Fault),
) (data []byte, stored string, err error) {
	// Whoever waits for another's download finds it in the cache.
	unlock := f.downloads.Lock(sum)
	defer unlock()
	switch data = f.load(sum, ending); {
	case data != nil:
		return data, sum, nil
	case f.Offline:
		return nil, "", errNotCached
	}
	err = f.askRegistry(ctx, func(ctx context.Context, client *registry.Client, arrived func()) (fault *report.Fault) {
		data, fault = get(client, ctx, f.ref.WithDigest(sum), arrived)
		return fault
	})
	if err == nil {
		stored, err = f.store(data, ending)
	}
	return data, stored, err
}

func (f ociFetch) askRegistry(
	ctx context.Context, work func(_ context.Context, _ *registry.Client, arrived func()) *report.Fault,
) error {
	host, _ := imageref.SplitHost(f.ref.Repository)
	hosts := slices.Concat(f.Hosts, f.remote.Hosts)
	if f.remote.AllowsHTTP {
		hosts = append(hosts, lookup.Host{Name: host, Insecure: true})
	}
	client, err := f.registries.Get(fmt.Sprint(hosts), func() (*registry.Client, error) {
		return registry.New(hosts, "pinfloat")
	})
	if err != nil {
		return err
	}
	return f.ask(ctx, host, func(ctx context.Context, arrived func()) error {
		switch fault := work(ctx, client, arrived); {
		case fault == nil:
			return nil
		case lookups.IsRegistryFailure(fault.Check):
			return fmt.Errorf("%w: %w", ErrNoAnswer, fault)
		default:
			return fault
		}
	})
}

// layerIn returns the digest of a manifest's layer of some media type, or else of its first archive.
func layerIn(text []byte, mediaType string) (sum string, isChart bool, err error) {
	type descriptor struct{ MediaType, Digest string }
	var manifest struct {
		Config descriptor
		Layers []descriptor
	}
	if json.Unmarshal(text, &manifest) != nil {
		return "", false, errors.New("its manifest is malformed")
	}
	for _, layer := range manifest.Layers {
		isWanted := layer.MediaType == mediaType || mediaType == "" && strings.Contains(layer.MediaType, "tar")
		if isWanted && imageref.IsDigest(layer.Digest) {
			return layer.Digest, manifest.Config.MediaType == chartConfig, nil
		}
	}
	return "", false, fmt.Errorf("it has no layer of the type %s", cmp.Or(mediaType, "tar+gzip"))
}
