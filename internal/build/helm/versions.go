package helm

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// fetchMoving fetches what a range or a tag stands for now.
func (c *Client) fetchMoving(ctx context.Context, remote Remote) (Fetched, error) {
	exact := remote
	what, how := "range", "its newest match"
	wanted, err := semver.NewConstraint(remote.Version)
	switch {
	case remote.isOCI() && imageref.IsTag(remote.Version) && (remote.IsTag || err != nil):
		what, how = "tag", "its digest now"
		exact.Version, err = c.digestOf(ctx, remote)
	case err != nil:
		err = errors.New("that is no version and no range of versions")
	default:
		if c.Offline {
			how += " in the cache"
		}
		exact.Version, err = c.newestMatch(ctx, remote, wanted)
	}
	if err == nil && !exact.IsExact() {
		err = fmt.Errorf("%s is %q, which is no semantic version", how, exact.Version)
	}
	if err != nil {
		return Fetched{}, err
	}
	fetched, err := c.Fetch(ctx, exact)
	fetched.Caveat = fmt.Sprintf("the version of the chart %s is the %s %q, so it is rendered at %s, %s; "+
		"the host may run another, and moves on without a commit",
		remote.Chart, what, remote.Version, exact.Version, how)
	return fetched, err
}

func (c *Client) newestMatch(ctx context.Context, remote Remote, wanted *semver.Constraints) (string, error) {
	filter, err := regexp.Compile(remote.Filter)
	if err != nil {
		return "", err
	}
	var listed []string
	switch {
	case c.Offline:
		listed = c.cachedVersions(remote)
	case !remote.isOCI():
		listed, err = c.listVersions(ctx, remote)
	default:
		listed, err = c.tagsOf(ctx, remote)
		// Helm may have a login of its own. It can only pull a range, and then passes over tags that start with v.
		if err != nil && remote.Filter == "" {
			return c.store(ctx, remote)
		}
	}
	listed = slices.DeleteFunc(listed, func(version string) bool { return !filter.MatchString(version) })
	switch newest := newestOf(listed, wanted); {
	case err != nil, newest != "":
		return newest, err
	case c.Offline:
		return "", errNotCached
	}
	return "", fmt.Errorf("none of the %d versions that the repository lists matches", len(listed))
}

// newestOf is empty if no version matches.
func newestOf(versions []string, wanted *semver.Constraints) string {
	var newest *semver.Version
	for _, text := range versions {
		version, err := semver.NewVersion(text)
		if err == nil && wanted.Check(version) && (newest == nil || version.GreaterThan(newest)) {
			newest = version
		}
	}
	if newest == nil {
		return ""
	}
	return newest.Original()
}

func (r Remote) ociName() string { return imageref.Normalize(strings.TrimPrefix(r.String(), "oci://")) }

// tagsOf returns the tags that are whole versions. A tag has an underscore where its version has a plus.
func (c *Client) tagsOf(ctx context.Context, remote Remote) (versions []string, err error) {
	var tags []string
	err = c.askRegistry(ctx, func(batch *lookups.Lookups) (fault *report.Fault) {
		tags, fault = batch.Tags(remote.ociName())
		return fault
	})
	for _, tag := range tags {
		if remote.Version = strings.ReplaceAll(tag, "_", "+"); remote.IsExact() {
			versions = append(versions, remote.Version)
		}
	}
	return versions, err
}

// digestOf is for a tag that is no version, which Helm does not pull.
func (c *Client) digestOf(ctx context.Context, remote Remote) (digest string, err error) {
	if c.Offline {
		return "", errors.New("only its registry knows what that tag stands for, and --offline forbids asking")
	}
	err = c.askRegistry(ctx, func(batch *lookups.Lookups) (fault *report.Fault) {
		digest, fault = batch.Digest(imageref.Ref{Repository: remote.ociName(), Tag: remote.Version})
		return fault
	})
	return digest, err
}

func (c *Client) askRegistry(ctx context.Context, ask func(*lookups.Lookups) *report.Fault) error {
	c.asking.Lock()
	defer c.asking.Unlock()
	ctx, cancel := c.withTimeout(ctx)
	defer cancel()
	var fault *report.Fault
	err := c.Registry.Rounds(ctx, func() []lookup.Request {
		batch := c.Registry.Lookups()
		fault = ask(batch)
		return batch.Pending
	})
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return c.timedOut()
	case err != nil, fault == nil:
		return err
	case lookups.IsRegistryFailure(fault.Check):
		return fmt.Errorf("%w: %w", ErrNoAnswer, fault)
	}
	return fault
}
