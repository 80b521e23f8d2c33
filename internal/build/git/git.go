// Package git reads the revisions of Git repositories with the user's git: from the working tree, from the
// checkout's own objects, or from a remote by way of the cache.
package git

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pinfloat/pinfloat/internal/base/files"
	"github.com/pinfloat/pinfloat/internal/build/program"
	"github.com/pinfloat/pinfloat/internal/build/source"
)

// Repository is the user's checkout.
type Repository struct {
	// Root is the top of the working tree. Tracked returns what a clone of it would hold, once it is committed.
	Root    source.Folder
	Tracked func() (source.Folder, error)
	// folder is where git runs. It is Root, unless that is a copy of a revision.
	folder string
	// remotes are in the order of Git's configuration, each also as insteadOf rewrites it.
	remotes []remote
	// refs are the checkout's own, with HEAD and those under refs/remotes.
	refs refs
	// checkedOut holds the branch of HEAD, or those that a detached HEAD is the tip of.
	checkedOut []string
}

type remote struct{ name, url string }

// run calls a command of git that asks no server.
func run(ctx context.Context, folder string, args ...string) (string, error) {
	out, err := program.Call{Program: "git", Args: args, Folder: folder}.Output(ctx)
	return strings.TrimSuffix(string(out), "\n"), err
}

// Find returns the repository that a folder is in.
func Find(ctx context.Context, folder string) (*Repository, error) {
	top, err := run(ctx, folder, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, fmt.Errorf("its source is in Git, and the working folder is no checkout: %w", err)
	}
	root, err := source.Open(top)
	if err != nil {
		return nil, err
	}
	r := &Repository{Root: root.AsCheckout(), folder: root.Root()}
	r.Tracked = sync.OnceValues(func() (source.Folder, error) { return r.tracked(ctx) })
	var others sync.WaitGroup
	defer others.Wait()
	others.Go(func() { r.readRefs(ctx) })
	// These fail where there is no commit or no remote, which leaves the answer empty.
	written, _ := run(ctx, top, "config", "--get-regexp", `^remote\..*\.(push)?url$`)
	// This list has the URLs after insteadOf, and either form may be the one that the manifests use.
	rewritten, _ := run(ctx, top, "remote", "--verbose")
	remoteLine := regexp.MustCompile(`(?m)^(?:remote\.)?(\S+?)(?:\.(?:push)?url)?\s(.*?)(?: \((?:fetch|push)\).*)?$`)
	for _, match := range remoteLine.FindAllStringSubmatch(written+"\n"+rewritten, -1) {
		r.remotes = append(r.remotes, remote{match[1], match[2]})
	}
	return r, nil
}

func (r *Repository) tracked(ctx context.Context) (source.Folder, error) {
	names, err := run(ctx, r.Root.Root(),
		"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
	ignored := map[string]bool{}
	for name := range strings.SplitSeq(names, "\x00") {
		ignored[strings.TrimSuffix(name, "/")] = true
	}
	return withSubmodules(r.Root).Without(func(name string, _ fs.FileMode) string {
		if ignored[name] {
			return "Git ignores it"
		}
		return ""
	}), err
}

// Submodules returns the names of those that a repository's root declares.
func Submodules(root source.Folder) (names []string) {
	// Most repositories have no such file.
	text, _ := root.ReadFile(".gitmodules")
	for _, match := range regexp.MustCompile(`(?m)^\s*path\s*=\s*"?(.*?)"?\s*$`).FindAllSubmatch(text, -1) {
		names = append(names, string(match[1]))
	}
	return names
}

// withSubmodules keeps one that is not checked out from passing for an empty folder.
func withSubmodules(root source.Folder) source.Folder {
	for _, name := range Submodules(root) {
		if entries, _ := os.ReadDir(root.Path(name)); len(entries) == 0 {
			root = root.Lacking(name, "is in a submodule, which pinfloat reads only from the working tree, "+
				"after git submodule update --init")
		}
	}
	return root
}

// MergeBase returns a file as it was before the two sides of its merge conflict, or nil if Git does not have that.
func MergeBase(ctx context.Context, path string) []byte {
	folder, name := filepath.Split(files.RealPath(path))
	// Git fails outside a checkout, and once the file has been staged.
	text, _ := program.Call{Program: "git", Args: []string{"show", ":1:./" + name}, Folder: folder}.Output(ctx)
	return text
}

// remoteAt returns the name of the remote that a URL is a spelling of, or "".
func (r *Repository) remoteAt(url string) string {
	at := slices.IndexFunc(r.remotes, func(own remote) bool { return identity(own.url) == identity(url) })
	if at < 0 {
		return ""
	}
	return r.remotes[at].name
}

// urlsOf returns the URL to ask for a remote, and then that of origin, since
// a remote may only declare an address that the cluster reaches.
func (r *Repository) urlsOf(name string) (urls []string) {
	for _, name := range slices.Compact([]string{name, "origin"}) {
		if at := slices.IndexFunc(r.remotes, func(own remote) bool { return own.name == name }); at >= 0 {
			urls = append(urls, r.remotes[at].url)
		}
	}
	return urls
}
