package git

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/build/fetch"
)

// The names of refs start with one of these, or are Head.
const (
	Head     = "HEAD"
	Branches = "refs/heads/"
	Tags     = "refs/tags/"
	tracking = "refs/remotes/"
)

// Revision says which commit of a repository a deploy tool takes. The first of its three ways that finds one wins.
type Revision struct {
	// Range takes the highest tag that is TagPrefix and then a version in the form Listed.
	Range, TagPrefix string
	Listed           fetch.Form
	// Refs are full names.
	Refs []string
	// Commit may be short.
	Commit string
}

func (r Revision) String() string {
	if r.Range != "" {
		return r.TagPrefix + r.Range
	}
	if r.Refs == nil {
		return r.Commit
	}
	return shortName(r.Refs[0])
}

func shortName(ref string) string { return strings.TrimPrefix(strings.TrimPrefix(ref, Branches), Tags) }

// IsCommit reports a text that may be the name of one, whole or short.
func IsCommit(text string) bool { return regexp.MustCompile(`^[0-9a-fA-F]{7,64}$`).MatchString(text) }

// IsWholeCommit reports the whole name of one.
func IsWholeCommit(text string) bool { return IsCommit(text) && (len(text) == 40 || len(text) == 64) }

// refs is what a repository's names stand for.
type refs struct {
	commits map[string]string
	// defaultBranch is a full name, or empty if it is not known.
	defaultBranch string
}

// parseRefs reads what git ls-remote --symref or git show-ref --dereference prints.
func parseRefs(text string) refs {
	found := refs{commits: map[string]string{}}
	for line := range strings.Lines(text) {
		switch words := strings.Fields(line); {
		case len(words) == 3 && words[2] == Head:
			found.defaultBranch = words[1]
		// The commit of an annotated tag follows the tag's own object.
		case len(words) == 2 && IsWholeCommit(words[0]):
			found.commits[strings.TrimSuffix(words[1], "^{}")] = words[0]
		}
	}
	return found
}

// choose returns a ref and its commit. The ref is empty for a revision that names the commit itself.
func (all refs) choose(revision Revision) (ref, commit string, err error) {
	if revision.Range != "" {
		var versions []string
		for _, name := range slices.Sorted(maps.Keys(all.commits)) {
			if version, isCandidate := strings.CutPrefix(name, Tags+revision.TagPrefix); isCandidate {
				versions = append(versions, version)
			}
		}
		rule := fetch.Rule{Tags: fetch.None, Listed: revision.Listed}
		var version string
		if version, err = rule.Choose(revision.Range, versions); err == nil {
			revision.Refs = []string{Tags + revision.TagPrefix + version}
		}
	}
	for _, ref := range revision.Refs {
		if commit := all.commits[ref]; commit != "" {
			return ref, commit, nil
		}
	}
	if IsCommit(revision.Commit) {
		return "", strings.ToLower(revision.Commit), nil
	}
	return "", "", cmp.Or(err, errors.New("it has no branch, tag or commit of that name"))
}

// readRefs passes over each failure, which only says that the checkout lacks such a ref.
func (r *Repository) readRefs(ctx context.Context) {
	listed, _ := run(ctx, r.Root.Root(), "show-ref", "--head", "--dereference")
	r.refs = parseRefs(listed)
	if r.refs.commits[tracking+"origin/"+Head] != "" {
		target, _ := run(ctx, r.Root.Root(), "symbolic-ref", "--quiet", tracking+"origin/"+Head)
		r.refs.defaultBranch = asBranch(target)
	}
	if branch, _ := run(ctx, r.Root.Root(), "symbolic-ref", "--quiet", Head); branch != "" {
		r.checkedOut = []string{branch}
		return
	}
	for ref, commit := range r.refs.commits {
		if commit == r.refs.commits[Head] && asBranch(ref) != "" {
			r.checkedOut = append(r.checkedOut, asBranch(ref))
		}
	}
}

// asBranch returns the name that a ref of the checkout has at its remote, or "" for one that is no branch.
func asBranch(ref string) string {
	if rest, isTracking := strings.CutPrefix(ref, tracking); isTracking {
		_, name, _ := strings.Cut(rest, "/")
		return Branches + name
	}
	if strings.HasPrefix(ref, Branches) {
		return ref
	}
	return ""
}

// lastKnown returns a remote's refs as the checkout has them. A branch that was fetched beats the user's own.
func (r *Repository) lastKnown(remote string) refs {
	known := refs{maps.Clone(r.refs.commits), r.refs.defaultBranch}
	for _, prefix := range []string{tracking + "origin/", tracking + remote + "/"} {
		for ref, commit := range r.refs.commits {
			if name, isOfRemote := strings.CutPrefix(ref, prefix); isOfRemote {
				known.commits[Branches+name] = commit
			}
		}
	}
	known.commits[Head] = cmp.Or(known.commits[known.defaultBranch], known.commits[main], known.commits[master])
	return known
}
