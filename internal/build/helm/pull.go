package helm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/pkg/lookup"
)

// ErrNoAnswer matches the error for a chart repository that did not say whether it has a chart. A retry may help.
var ErrNoAnswer = errors.New("the repository gave no answer")

// repository is an HTTP repository whose index this run has fetched. Helm knows it by name under env.
type repository struct {
	name string
	env  []string
}

// knownRepository is one that the user has added to Helm, maybe with a login.
type knownRepository struct {
	Name string `json:"name"`
	URL  string `json:"url"`
}

// pull unpacks a chart into a folder of its own under target.
func (c *Client) pull(ctx context.Context, remote Remote, target string) error {
	args := []string{"pull", "--untar", "--untardir=" + target}
	reference := remote.String()
	if imageref.IsDigest(remote.Version) {
		reference += "@" + remote.Version
	} else {
		args = append(args, "--version="+remote.Version)
	}
	if !remote.isOCI() {
		from, err := c.open(ctx, remote)
		if err != nil {
			return err
		}
		return c.ask(ctx, from.env, append(args, "--", from.name+"/"+remote.Chart)...)
	}
	host := c.settingsFor(remote)
	args = append(args, caFlag(host)...)
	err := c.ask(ctx, nil, append(args, "--", reference)...)
	allowsHTTP := remote.AllowsHTTP || host.Insecure || imageref.IsLoopback(host.Name)
	if err != nil && allowsHTTP && strings.Contains(err.Error(), "HTTP response to HTTPS client") {
		err = c.ask(ctx, nil, append(args, "--plain-http", "--", reference)...)
	}
	return err
}

// open fetches a repository's index once in a run. It changes none of Helm's own files.
func (c *Client) open(ctx context.Context, remote Remote) (repository, error) {
	address := strings.TrimSuffix(remote.Repository, "/")
	return c.repositories.Get(address, func() (repository, error) {
		scratch, err := c.temporaryFolder()
		if err != nil {
			return repository{}, err
		}
		opened := repository{name: c.knownName(ctx, address), env: []string{"HELM_REPOSITORY_CACHE=" + scratch}}
		if opened.name != "" {
			return opened, c.ask(ctx, opened.env, "repo", "update", "--", opened.name)
		}
		if !strings.HasPrefix(address, "https://") && !strings.HasPrefix(address, "http://") {
			return repository{}, errors.New("that is no HTTP or OCI repository, and Helm knows none by that name")
		}
		opened.name = "repository"
		opened.env = append(opened.env, "HELM_REPOSITORY_CONFIG="+filepath.Join(scratch, "repositories.yaml"))
		args := slices.Concat([]string{"repo", "add"}, caFlag(c.settingsFor(remote)), []string{opened.name, address})
		return opened, c.ask(ctx, opened.env, args...)
	})
}

// knownName returns the name under which the user has added a repository to Helm, or "".
func (c *Client) knownName(ctx context.Context, address string) string {
	// Helm fails if it knows none.
	all, _ := c.known.Get("", func() (all []knownRepository, err error) {
		err = callForJSON(ctx, nil, &all, "repo", "list")
		return all, err
	})
	for _, known := range all {
		spellings := []string{strings.TrimSuffix(known.URL, "/"), "@" + known.Name, "alias:" + known.Name}
		if slices.Contains(spellings, address) {
			return known.Name
		}
	}
	return ""
}

// listVersions returns those of a chart in an HTTP repository.
func (c *Client) listVersions(ctx context.Context, remote Remote) (versions []string, err error) {
	from, err := c.open(ctx, remote)
	if err != nil {
		return nil, err
	}
	var found []struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	}
	name := from.name + "/" + remote.Chart
	err = callForJSON(ctx, from.env, &found, "search", "repo", "--versions", "--devel", "--regexp",
		"(?i)"+regexp.QuoteMeta(name))
	for _, chart := range found {
		if chart.Name == name {
			versions = append(versions, chart.Version)
		}
	}
	return versions, err
}

func callForJSON[T any](ctx context.Context, env []string, into *T, args ...string) error {
	out, err := call(ctx, "", env, append(args, "--output=json")...)
	if err != nil {
		return err
	}
	return json.Unmarshal(out, into)
}

// ask runs a command that uses the network.
func (c *Client) ask(ctx context.Context, env []string, args ...string) error {
	ctx, cancel := c.withTimeout(ctx)
	defer cancel()
	_, err := call(ctx, "", env, args...)
	switch {
	case err == nil:
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return c.timedOut()
	case isUnanswered(err.Error()):
		return fmt.Errorf("%w: %w", ErrNoAnswer, err)
	}
	return err
}

func (c *Client) timedOut() error {
	return fmt.Errorf("%w in %s; check it, or raise --timeout", ErrNoAnswer, c.Timeout)
}

// isUnanswered reads Helm's message, since it exits the same for an outage as for a chart that does not exist.
// Each sign has a space in it, which no chart's name or URL has.
func isUnanswered(message string) bool {
	// Go's client spells a request that got no response as Get "URL": cause.
	const outage = `(Get|Head) "[^"]*": |[Ff]ailed to update|( :|status code|status:) (401|403|429|5\d\d)\b|` +
		`basic credential not found|(getting|resolve) credential|exec: "docker-credential-`
	return regexp.MustCompile(outage).MatchString(message)
}

// settingsFor returns the policy's registries entry for a repository's host, or one with only its name.
func (c *Client) settingsFor(remote Remote) lookup.Host {
	parsed, err := url.Parse(remote.Repository)
	if err != nil {
		return lookup.Host{}
	}
	for _, host := range slices.Concat(c.Registry.Hosts, remote.Hosts) {
		if imageref.HostKey(host.Name) == imageref.HostKey(parsed.Host) {
			return host
		}
	}
	return lookup.Host{Name: parsed.Host}
}

func caFlag(host lookup.Host) []string {
	if host.CAFile == "" {
		return nil
	}
	return []string{"--ca-file=" + host.CAFile}
}
