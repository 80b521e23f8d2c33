package helm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/Masterminds/semver/v3"

	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/pkg/lookup"
)

// Remote is a chart in a repository.
type Remote struct {
	// Repository is an HTTP or OCI URL, or Helm's @name for one.
	Repository, Chart string
	// Version may be a range, and in an OCI repository a digest or any tag. The default is the newest.
	Version string
	// IsTag keeps a tag such as 1.2 from being read as a range. Filter is a regular expression that narrows one.
	IsTag  bool
	Filter string
	// AllowsHTTP lets an OCI repository speak plain HTTP.
	AllowsHTTP bool
	// Hosts count after the client's own.
	Hosts []lookup.Host
}

func (r Remote) String() string { return strings.TrimSuffix(r.Repository, "/") + "/" + r.Chart }

func (r Remote) isOCI() bool { return strings.HasPrefix(r.Repository, "oci://") }

// IsExact reports a version that can stand for only one chart.
func (r Remote) IsExact() bool {
	_, err := semver.StrictNewVersion(strings.TrimPrefix(r.Version, "v"))
	return err == nil || imageref.IsDigest(r.Version)
}

// Fetched is a chart that is unpacked in the cache.
type Fetched struct {
	source.Folder
	// Caveat is a sentence that says why the host may take another version. It is empty for an exact one.
	Caveat string
}

// Fetch returns a chart, at the newest version that matches. Each version is fetched once, and kept for later runs.
func (c *Client) Fetch(ctx context.Context, remote Remote) (Fetched, error) {
	// Helm quotes both in its messages, where a name with spaces could pass for Helm's own words.
	if strings.ContainsFunc(remote.String(), unicode.IsSpace) {
		return Fetched{}, errors.New("the chart's name or its repository's URL holds white space")
	}
	if _, err := c.cacheFolder(); err != nil {
		return Fetched{}, err
	}
	remote.Version = cmp.Or(strings.TrimSpace(remote.Version), "*")
	fetch, key := c.fetchExact, remote.String()+" "+remote.Version
	if !remote.IsExact() {
		fetch, key = c.fetchMoving, fmt.Sprint(key, " ", remote.IsTag, " ", remote.Filter)
	}
	return c.fetched.Get(key, func() (Fetched, error) {
		fetched, err := fetch(ctx, remote)
		if err != nil {
			err = fmt.Errorf("cannot fetch %s at %s: %w", remote, remote.Version, err)
		}
		return fetched, err
	})
}

var errNotCached = errors.New("it is not in the cache, and --offline forbids fetching it; run once without --offline")

func (c *Client) fetchExact(ctx context.Context, remote Remote) (fetched Fetched, err error) {
	switch {
	case source.IsFolder(c.folderOf(remote)):
	case c.Offline:
		return Fetched{}, errNotCached
	default:
		if _, err := c.store(ctx, remote); err != nil {
			return Fetched{}, err
		}
	}
	fetched.Folder, err = source.Open(c.folderOf(remote))
	return fetched, err
}

// versionsFolder is named by a hash, since a URL may hold a login and any character.
func (c *Client) versionsFolder(remote Remote) string {
	sum := sha256.Sum256([]byte(remote.String()))
	// Fetch has made sure that there is a cache.
	cache, _ := c.cacheFolder()
	return filepath.Join(cache, fmt.Sprintf("%s-%x", url.QueryEscape(remote.Chart), sum[:16]))
}

// folderOf takes an exact version, which is safe as a name.
func (c *Client) folderOf(remote Remote) string {
	return filepath.Join(c.versionsFolder(remote), strings.ReplaceAll(remote.Version, ":", "-"))
}

func (c *Client) cachedVersions(remote Remote) (versions []string) {
	// A folder that is missing holds none.
	entries, _ := os.ReadDir(c.versionsFolder(remote))
	for _, entry := range entries {
		versions = append(versions, entry.Name())
	}
	return versions
}

// store pulls a chart into the cache, and returns its version. Another run sees the whole chart or none of it.
func (c *Client) store(ctx context.Context, remote Remote) (version string, err error) {
	if err := os.MkdirAll(c.versionsFolder(remote), 0o700); err != nil {
		return "", err
	}
	partial, err := os.MkdirTemp(c.versionsFolder(remote), "partial-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(partial)
	if err := c.pull(ctx, remote, partial); err != nil {
		return "", err
	}
	chart, version := unpackedIn(partial)
	if !remote.IsExact() {
		remote.Version = version
	}
	if chart == "" || !remote.IsExact() {
		return "", errors.New("what Helm pulled is no chart with a semantic version")
	}
	if err := os.Rename(chart, c.folderOf(remote)); err != nil && !source.IsFolder(c.folderOf(remote)) {
		return "", err
	}
	return remote.Version, nil
}

// unpackedIn finds the chart that Helm has pulled. Its folder has the chart's own name, whatever the repository's.
func unpackedIn(folder string) (chart, version string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		chart = filepath.Join(folder, entry.Name())
		if data, err := os.ReadFile(filepath.Join(chart, ChartFile)); err == nil {
			if root, err := yamledit.ParseFile(data); err == nil {
				return chart, root.TextOf("version")
			}
		}
	}
	return "", ""
}
