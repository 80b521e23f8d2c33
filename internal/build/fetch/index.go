package fetch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"
	yaml "go.yaml.in/yaml/v3"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

const indexFile = "index.yaml"

func isIndex(address *url.URL) bool { return path.Base(address.Path) == indexFile }

// index holds what is needed of a repository's list of charts, by their names.
type index map[string][]indexEntry

type indexEntry struct {
	Version, Digest, Created string
	URLs                     []string
}

// seenIndex is what the cache knows of one. Text is the digest of the file, and Summary that of its index.
type seenIndex struct {
	validators
	Text, Summary string
}

// indexOf makes one request in a run. It parses the file only if that has changed, which can take seconds.
func (c *Client) indexOf(ctx context.Context, from *server, address *url.URL) (index, error) {
	return c.indexes.Get(address.String(), func() (listed index, err error) {
		var seen seenIndex
		names := c.namesOf(address.String())
		if json.Unmarshal([]byte(names.get(indexFile)), &seen) != nil ||
			json.Unmarshal(c.load(seen.Summary, jsonFile), &listed) != nil {
			seen = seenIndex{}
		}
		text, now, err := c.get(ctx, from, address, seen.validators)
		if errors.Is(err, errUnchanged) {
			return listed, nil
		}
		if err != nil {
			return nil, err
		}
		if sum := digest.FromBytes(text).String(); sum != seen.Text {
			if listed, err = parseIndex(text); err != nil {
				return nil, fmt.Errorf("%w: %s is no index of charts: %w", ErrNoAnswer, address, err)
			}
			// Both values hold only strings.
			summary, _ := json.Marshal(listed)
			seen.Text = sum
			seen.Summary, err = c.store(summary, jsonFile)
		}
		seen.validators = now
		record, _ := json.Marshal(seen)
		return listed, cmp.Or(err, names.set(indexFile, string(record)))
	})
}

func parseIndex(text []byte) (index, error) {
	var file struct {
		APIVersion string `yaml:"apiVersion"`
		Entries    index
	}
	parse := yaml.Unmarshal
	// YAML lacks some of JSON's escapes.
	if json.Valid(text) {
		parse = json.Unmarshal
	}
	if parse(text, &file) != nil || file.APIVersion == "" {
		// The parser's message would quote the server's text.
		return nil, errors.New("check the URL, and any proxy on the way")
	}
	// Of two versions that differ only after the plus, the later one wins.
	for _, entries := range file.Entries {
		slices.SortStableFunc(entries, func(a, b indexEntry) int { return cmp.Compare(b.Created, a.Created) })
	}
	return file.Entries, nil
}

func (c *Client) fromIndex(ctx context.Context, remote Remote, known knownRepository, base *url.URL) (Artifact, error) {
	from, err := c.serverFor(base, known, remote.Hosts)
	if err != nil {
		return Artifact{}, err
	}
	indexAddress := base.JoinPath(indexFile)
	listed, err := c.indexOf(ctx, from, indexAddress)
	if err != nil {
		return Artifact{}, err
	}
	entries := listed[remote.Chart]
	if entries == nil {
		return Artifact{}, errors.New("the repository lists no chart of that name")
	}
	versions := make([]string, len(entries))
	for i, entry := range entries {
		versions[i] = entry.Version
	}
	version, err := remote.Choose(remote.Version, versions)
	if err != nil {
		return Artifact{}, err
	}
	// Several ranges may choose one version.
	return c.fetched.Get(remote.String()+" "+version, func() (Artifact, error) {
		return c.fromEntry(ctx, from, indexAddress, remote, entries[slices.Index(versions, version)])
	})
}

func (c *Client) fromEntry(
	ctx context.Context, from *server, indexAddress *url.URL, remote Remote, entry indexEntry,
) (Artifact, error) {
	version := entry.Version
	sum := "sha256:" + strings.TrimPrefix(entry.Digest, "sha256:")
	archive := c.load(sum, archiveFile)
	if archive != nil && c.namesOf(remote.String()).get(version) == sum {
		return Artifact{Digest: sum, Version: version, IsChart: true}, nil
	}
	// No deploy tool checks the index's digest. So an archive without the right one is taken, and fetched in every run.
	if archive == nil {
		address, err := indexAddress.Parse(append(entry.URLs, "")[0])
		if err != nil || entry.URLs == nil {
			return Artifact{}, errors.New("the repository gives no valid URL for it")
		}
		if archive, err = c.download(ctx, from, address, remote); err != nil {
			return Artifact{}, err
		}
	}
	return c.keepChart(remote, version, archive)
}

func (c *Client) download(ctx context.Context, from *server, address *url.URL, remote Remote) ([]byte, error) {
	// Some indexes, such as Bitnami's, point into a registry.
	if address.Scheme == "oci" {
		ref := imageref.Parse(address.String())
		artifact, err := c.fromRegistry(ctx, Remote{
			Repository: ref.Repository, Version: cmp.Or(ref.Digest, ref.Tag),
			Rule: Rule{Tags: Any}, Hosts: remote.Hosts,
		})
		if err != nil {
			return nil, err
		}
		return c.read(artifact)
	}
	// A token in the repository's query is for its charts too.
	if address.Host == from.address.Host {
		address.RawQuery = cmp.Or(address.RawQuery, from.address.RawQuery)
	}
	archive, _, err := c.get(ctx, from, address, validators{})
	return archive, err
}
