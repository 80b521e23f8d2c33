package git

import (
	"context"
	"fmt"
	"maps"

	"github.com/pinfloat/pinfloat/internal/build/source"
)

// At returns a client for which the working tree is a temporary copy of a revision, such as origin/main.
func (c *Client) At(ctx context.Context, revision string) (*Client, error) {
	r, err := c.Repository(ctx)
	if err != nil {
		return nil, fmt.Errorf("there is no Git checkout here, so %s names nothing", revision)
	}
	commit, err := run(ctx, r.folder, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if err != nil || !IsWholeCommit(commit) {
		return nil, fmt.Errorf("this checkout has no commit %q; check the name, or fetch more of a shallow clone",
			revision)
	}
	found, err := c.unpack(ctx, r, r.urlsOf("origin"), commit)
	if err != nil {
		return nil, fmt.Errorf("cannot read this repository at %s: %w", revision, err)
	}
	then := *r
	then.Root = found.Root.AsCheckout()
	then.Tracked = func() (source.Folder, error) { return then.Root, nil }
	then.refs.commits = maps.Clone(r.refs.commits)
	then.refs.commits[Head] = commit
	other := NewClient(c.fetcher, c.targetBranch)
	other.shared = c.shared
	_, err = other.repository.Get("", func() (*Repository, error) { return &then, nil })
	return other, err
}
