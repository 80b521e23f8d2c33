// Package fetch gets charts and OCI artifacts from their repositories, and keeps them in a cache by their digests.
package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/pinfloat/pinfloat/internal/base/parallel"
	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/oci/registry"
	"github.com/pinfloat/pinfloat/pkg/lookup"
)

// Client does the fetching of one run. It is safe for concurrent use.
type Client struct {
	// Cache is the absolute path of the folder that keeps archives. The default is in the user's cache folder.
	Cache   string
	Offline bool
	// Timeout bounds the time in which anything is being fetched. IdleTimeout takes its place: a
	// server then fails once nothing has arrived from it for that long. The default is an IdleTimeout of 45 s.
	Timeout, IdleTimeout time.Duration
	// Hosts have a private CA or plain HTTP.
	Hosts []lookup.Host

	// scratch is made when it is first needed, since most runs render no chart.
	scratch    string
	folders    parallel.Memo[string]
	clocks     parallel.Memo[*clock]
	known      parallel.Memo[[]knownRepository]
	indexes    parallel.Memo[index]
	registries parallel.Memo[*registry.Client]
	servers    parallel.Memo[*server]
	files      parallel.Memo[[]byte]
	samples    parallel.Memo[[]byte]
	downloads  parallel.Locks
	fetched    parallel.Memo[Artifact]
	unpacked   parallel.Memo[source.Folder]
}

// Close removes the run's temporary files.
func (c *Client) Close() error { return os.RemoveAll(c.scratch) }

// TemporaryFolder returns a new folder that lasts until Close.
func (c *Client) TemporaryFolder() (string, error) {
	scratch, err := c.folders.Get("scratch", func() (_ string, err error) {
		c.scratch, err = os.MkdirTemp("", "pinfloat-")
		return c.scratch, err
	})
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(scratch, "")
}

// Remote is a chart in a repository, or an artifact in a registry.
type Remote struct {
	// Repository is a URL, or Helm's @name for one. Chart is empty where an OCI URL names the artifact itself.
	Repository, Chart string
	// Version may be a range, and in a registry a digest or a tag. The default is the newest.
	Version string
	Rule
	// Layer is the media type of an artifact's layer. The default is its first archive.
	Layer string
	// AllowsHTTP lets a registry speak plain HTTP.
	AllowsHTTP bool
	// Hosts count after the client's own.
	Hosts []lookup.Host
}

// Chart returns a chart whose version is chosen as Helm chooses it.
func Chart(repository, name, version string) Remote {
	remote := Remote{Repository: repository, Chart: name, Version: version}
	if remote.IsOCI() {
		remote.Listed = Strict
	}
	return remote
}

func (r Remote) String() string {
	return strings.TrimSuffix(strings.TrimSuffix(r.Repository, "/")+"/"+r.Chart, "/")
}

// IsOCI reports a remote in a registry.
func (r Remote) IsOCI() bool { return strings.HasPrefix(r.Repository, "oci://") }

// Artifact is an archive, with what is known of it.
type Artifact struct {
	Archive []byte
	// Digest is the archive's own. Manifest is that of its manifest in a registry, or empty.
	Digest, Manifest string
	// Version is the one that was chosen. In a registry it is a tag, with a plus for an underscore, or a digest.
	Version string
	// IsChart says that the files are under one top folder, as Helm packs them.
	IsChart bool
	// Caveat is a sentence that says why a deploy may take another version. It is empty for an exact one.
	Caveat string
}

// Failure is a fetch that was tried in vain. What --offline forbids is none, but a fault of usage.
type Failure struct{ error }

func (f Failure) Unwrap() error { return f.error }

func (c *Client) failure(err error) error {
	if err == nil || c.Offline {
		return err
	}
	return Failure{err}
}

// Fetch returns what a remote stands for now. Unless the run is offline, it asks
// the repository even about an archive that it has, since a version may be published again.
func (c *Client) Fetch(ctx context.Context, remote Remote) (Artifact, error) {
	remote.Version = cmp.Or(strings.TrimSpace(remote.Version), "*")
	remote.Repository = strings.TrimSuffix(strings.TrimSpace(remote.Repository), "/")
	artifact, err := c.fetched.Get(fmt.Sprintf("%#v", remote), func() (Artifact, error) {
		artifact, err := c.fetch(ctx, remote)
		if err != nil {
			return Artifact{}, c.failure(fmt.Errorf("cannot fetch %s at %s: %w", remote, remote.Version, err))
		}
		artifact.Caveat = c.caveatOn(remote, artifact)
		return artifact, nil
	})
	// The archive is read for each use, so that a large tree does not hold all of its charts in memory.
	if err == nil {
		artifact.Archive, err = c.read(artifact)
	}
	return artifact, err
}

func (c *Client) fetch(ctx context.Context, remote Remote) (Artifact, error) {
	if _, err := c.cacheFolder(); err != nil {
		return Artifact{}, err
	}
	known, err := c.knownAs(remote.Repository)
	if err != nil {
		return Artifact{}, err
	}
	remote.Repository = strings.TrimSuffix(known.URL, "/")
	switch address, err := url.Parse(remote.Repository); {
	case err != nil || address.Scheme == "" || address.Host == "":
		return Artifact{}, errors.New("that is no URL, and Helm knows no repository by that name")
	case remote.IsOCI():
		return c.fromRegistry(ctx, remote)
	case c.Offline:
		return c.fromCache(remote)
	case address.Scheme == "http", address.Scheme == "https":
		return c.fromIndex(ctx, remote, known, address)
	}
	return c.fromPlugin(ctx, remote)
}
