package fetch

import (
	"bytes"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
	"github.com/opencontainers/go-digest"
)

// The cache has a file for each archive, manifest and index, which is named by its digest and is checked whenever it
// is read. Beside those it has names, which are small files that say what a version or an index was when last seen.

// The endings of those files.
const (
	archiveFile = ".tgz"
	jsonFile    = ".json"
	textFile    = ".txt"
)

var errNotCached = errors.New("it is not in the cache, and --offline forbids fetching it; run once without --offline")

func (c *Client) cacheFolder() (string, error) {
	return c.folders.Get("cache", func() (string, error) {
		if c.Cache != "" {
			return c.Cache, nil
		}
		folder, err := os.UserCacheDir()
		if folder = filepath.Join(folder, "pinfloat", "charts"); err == nil && os.MkdirAll(folder, 0o700) == nil {
			return folder, nil
		}
		// A user without a home to write to, as in many containers, keeps no chart past the run.
		return c.TemporaryFolder()
	})
}

func (c *Client) inCache(names ...string) string {
	// Fetch has made sure that there is a cache.
	cache, _ := c.cacheFolder()
	return filepath.Join(cache, filepath.Join(names...))
}

// write lets another run see the whole file or none of it.
func write(path string, data []byte) error {
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = atomic.WriteFile(path, bytes.NewReader(data))
	}
	if err != nil {
		return fmt.Errorf("cannot write the cache: %w", err)
	}
	return nil
}

// load returns nil for a file that is missing or damaged.
func (c *Client) load(sum, ending string) []byte {
	wanted, err := digest.Parse(sum)
	if err != nil {
		return nil
	}
	data, err := os.ReadFile(c.inCache("files", wanted.Encoded()+ending))
	if err != nil || wanted.Algorithm().FromBytes(data) != wanted {
		return nil
	}
	return data
}

func (c *Client) store(data []byte, ending string) (sum string, err error) {
	own := digest.FromBytes(data)
	return own.String(), write(c.inCache("files", own.Encoded()+ending), data)
}

func (c *Client) read(artifact Artifact) ([]byte, error) {
	if data := c.load(artifact.Digest, archiveFile); data != nil {
		return data, nil
	}
	return nil, fmt.Errorf("the archive %s has left the cache during this run; run again", artifact.Digest)
}

// names is the folder of those for one URL.
type names string

// namesOf leaves out a login, which may change. It takes a hash, since a URL may hold any character.
func (c *Client) namesOf(address string) names {
	if parsed, err := url.Parse(address); err == nil {
		parsed.User = nil
		address = parsed.String()
	}
	return names(c.inCache("names", digest.FromString(address).Encoded()))
}

// A name's file starts with a sign, so that no version is taken for a path or for a temporary file.
func (n names) path(name string) string { return filepath.Join(string(n), "="+url.QueryEscape(name)) }

// get is empty for a name that is missing.
func (n names) get(name string) string {
	text, _ := os.ReadFile(n.path(name))
	return string(text)
}

func (n names) set(name, text string) error {
	if n.get(name) == text {
		return nil
	}
	return write(n.path(name), []byte(text))
}

func (n names) all() (all []string) {
	// A folder that is missing holds none.
	entries, _ := os.ReadDir(string(n))
	for _, entry := range entries {
		if name, err := url.QueryUnescape(entry.Name()); err == nil && name[0] == '=' {
			all = append(all, name[1:])
		}
	}
	return all
}

// fromCache returns the chart that a version was when a run last asked its index.
func (c *Client) fromCache(remote Remote) (Artifact, error) {
	versions := c.namesOf(remote.String())
	version, err := remote.Choose(remote.Version, versions.all())
	if sum := versions.get(version); err == nil && c.load(sum, archiveFile) != nil {
		return Artifact{Digest: sum, Version: version, IsChart: true}, nil
	}
	return Artifact{}, errNotCached
}
