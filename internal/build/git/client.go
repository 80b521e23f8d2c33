package git

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/pinfloat/pinfloat/internal/base/parallel"
	"github.com/pinfloat/pinfloat/internal/build/fetch"
	"github.com/pinfloat/pinfloat/internal/build/source"
)

// Client reads the revisions that one run needs. It is safe for concurrent use.
type Client struct {
	fetcher      *fetch.Client
	folders      []string
	targetBranch string
	branch       branchChoice

	repository parallel.Memo[*Repository]
	targets    parallel.Memo[target]
	*shared
}

// shared is what does not depend on the working tree.
type shared struct {
	listings parallel.Memo[listing]
	commits  parallel.Memo[Checkout]
}

// NewClient returns one for the checkout around the first of some folders that
// is in any. targetBranch is the branch that a pull request targets, or empty.
func NewClient(fetcher *fetch.Client, targetBranch string, folders ...string) *Client {
	c := &Client{fetcher: fetcher, folders: folders, targetBranch: targetBranch, shared: &shared{}}
	if targetBranch != "" {
		c.branch.chosen = Branches + strings.TrimPrefix(targetBranch, Branches)
	}
	return c
}

// Checkout is the files of one revision.
type Checkout struct {
	Root source.Folder
	// Commit is empty for a working tree that has none yet.
	Commit string
	// Caveat is a sentence that says why the deploy tool may have another commit, or empty.
	Caveat string
}

// Repository returns the user's checkout.
func (c *Client) Repository(ctx context.Context) (*Repository, error) {
	return c.repository.Get("", func() (found *Repository, err error) {
		for _, folder := range c.folders {
			if found, err = Find(ctx, folder); err == nil {
				break
			}
		}
		return found, err
	})
}

// WorkingTree returns what a clone would hold once the working tree is committed.
func (c *Client) WorkingTree(ctx context.Context) (Checkout, error) {
	r, err := c.Repository(ctx)
	if err != nil {
		return Checkout{}, err
	}
	root, err := r.Tracked()
	return Checkout{Root: root, Commit: r.refs.commits[Head]}, err
}

// Revise reports that the working tree now stands for another branch, so that all earlier checkouts are void.
func (c *Client) Revise() bool { return c.branch.revise() }

// target is the repository that a URL names.
type target struct {
	// urls are tried in order.
	urls []string
	// own is nil for another repository than the user's. remote is its name there.
	own    *Repository
	remote string
}

// Checkout returns a revision of the repository at a URL. Both may come from anyone's manifest.
func (c *Client) Checkout(ctx context.Context, url string, revision Revision) (Checkout, error) {
	url = strings.TrimSpace(url)
	t, err := c.targets.Get(url, func() (target, error) { return c.locate(ctx, url) })
	var found Checkout
	if err == nil {
		found, err = c.read(ctx, t, revision)
	}
	switch {
	case err == nil:
		return found, nil
	case t.own != nil:
		return found, fmt.Errorf("cannot read this repository at %s: %w", revision, err)
	}
	return found, fmt.Errorf("cannot fetch %s at %s: %w; if that URL is another name for this checkout, "+
		"declare it with: git remote add cluster %s", url, revision, err, shellescape.Quote(url))
}

func (c *Client) locate(ctx context.Context, url string) (target, error) {
	// Outside a checkout, every repository is another one.
	r, err := c.Repository(ctx)
	asOwn := func(url string) (target, bool) {
		if err != nil || r.remoteAt(url) == "" {
			return target{}, false
		}
		return target{r.urlsOf(r.remoteAt(url)), r, r.remoteAt(url)}, true
	}
	if own, isOwn := asOwn(url); isOwn {
		return own, nil
	}
	if err := checkArgument(url); err != nil {
		return target{}, err
	}
	rewritten, failure := run(ctx, c.configFolder(ctx), "ls-remote", "--get-url", "--", url)
	if own, isOwn := asOwn(rewritten); isOwn || failure != nil {
		return own, failure
	}
	// Only the user's own insteadOf may lead to a path or to a helper.
	if rewritten == url && !namesServer(url) {
		return target{}, errNoServer
	}
	return target{urls: []string{url}}, nil
}

// configFolder is where git has the configuration that the user expects.
func (c *Client) configFolder(ctx context.Context) string {
	if r, err := c.Repository(ctx); err == nil {
		return r.folder
	}
	return ""
}

func (c *Client) isWorkingTree(t target, revision Revision, defaultBranch string) bool {
	return t.own != nil && revision.Range == "" && slices.ContainsFunc(revision.Refs, func(ref string) bool {
		return c.branch.isWorkingTree(t.own, ref, defaultBranch)
	})
}

// needsNoListing reports a commit, or a tag that the checkout has.
func (t target) needsNoListing(revision Revision) bool {
	isKnownTag := func(ref string) bool { return strings.HasPrefix(ref, Tags) && t.own.refs.commits[ref] != "" }
	return revision.Range == "" &&
		(revision.Refs == nil || t.own != nil && slices.ContainsFunc(revision.Refs, isKnownTag))
}

func (c *Client) read(ctx context.Context, t target, revision Revision) (Checkout, error) {
	all := listing{urls: t.urls}
	if t.own != nil {
		all.refs = t.own.refs
	}
	if c.isWorkingTree(t, revision, all.defaultBranch) {
		return c.WorkingTree(ctx)
	}
	var unanswered error
	if !t.needsNoListing(revision) {
		if all, unanswered = c.list(ctx, t); unanswered != nil && t.own != nil {
			all = listing{t.own.lastKnown(t.remote), t.urls}
		}
		if c.isWorkingTree(t, revision, all.defaultBranch) {
			return c.WorkingTree(ctx)
		}
	}
	ref, commit, err := all.choose(revision)
	if err != nil || all.urls == nil {
		return Checkout{}, cmp.Or(unanswered, err)
	}
	found, err := c.commits.Get(t.urls[0]+" "+commit, func() (Checkout, error) {
		return c.unpack(ctx, t.own, all.urls, commit)
	})
	switch moves := revision.Range != "" || ref != "" && !strings.HasPrefix(ref, Tags); {
	case moves && (unanswered != nil || c.fetcher.Offline):
		found.Caveat = fmt.Sprintf("its repository was not asked or gave no answer, so %s is read at %.7s, "+
			"the last commit that is known here", revision, commit)
	case revision.Range != "":
		found.Caveat = fmt.Sprintf("its revision is the range %q, so it is rendered at %s, its newest match; "+
			"Argo CD or Flux may run another, and moves on without a commit", revision, shortName(ref))
	}
	checkout, label := "", identity(t.urls[0])+"@"+shortName(cmp.Or(ref, commit))
	if t.own != nil {
		checkout, label = t.own.Root.Root(), shortName(cmp.Or(ref, commit))
	}
	found.Root = found.Root.AsCopy(label, checkout)
	return found, err
}
