// Package git finds the working tree that a repository's URL stands for.
package git

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pinfloat/pinfloat/internal/base/files"
	"github.com/pinfloat/pinfloat/internal/build/program"
	"github.com/pinfloat/pinfloat/internal/build/source"
)

// Repository is a Git working tree. It stands for every revision of its remotes.
type Repository struct {
	// Root is the top of the working tree.
	Root source.Folder
	// remotes are as from identity.
	remotes []string
	// Commit is that of HEAD, or empty before the first one.
	Commit string
	// ignored holds the files that Git ignores, and the folders that have no other, by their names from the root.
	ignored func() (map[string]bool, error)
}

// Find returns the repository that a folder is in.
func Find(ctx context.Context, folder string) (*Repository, error) {
	git := func(args ...string) (string, error) {
		out, err := program.Call{Program: "git", Args: args, Folder: folder}.Output(ctx)
		return strings.TrimSuffix(string(out), "\n"), err
	}
	top, err := git("rev-parse", "--show-toplevel")
	if err != nil {
		return nil, fmt.Errorf("its source is in Git, and the working folder is no checkout: %w", err)
	}
	r := &Repository{}
	if r.Root, err = source.Open(top); err != nil {
		return nil, err
	}
	r.ignored = sync.OnceValues(func() (map[string]bool, error) {
		names, err := git("-C", top, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
		ignored := map[string]bool{}
		for name := range strings.SplitSeq(names, "\x00") {
			ignored[strings.TrimSuffix(name, "/")] = true
		}
		return ignored, err
	})
	// These fail where there is no commit or no remote, which leaves the answer empty.
	r.Commit, _ = git("rev-parse", "--verify", "--quiet", "HEAD")
	written, _ := git("config", "--get-regexp", `^remote\..*\.(push)?url$`)
	// This list has the URLs after insteadOf, and either form may be the one that the manifests use.
	rewritten, _ := git("remote", "--verbose")
	remoteLine := regexp.MustCompile(`(?m)^\S+\s(.*?)(?: \((?:fetch|push)\).*)?$`)
	for _, match := range remoteLine.FindAllStringSubmatch(written+"\n"+rewritten, -1) {
		r.remotes = append(r.remotes, identity(match[1]))
	}
	return r, nil
}

// MergeBase returns a file as it was before the two sides of its merge conflict, or nil if Git does not have that.
func MergeBase(ctx context.Context, path string) []byte {
	folder, name := filepath.Split(files.RealPath(path))
	// Git fails outside a checkout, and once the file has been staged.
	text, _ := program.Call{Program: "git", Args: []string{"show", ":1:./" + name}, Folder: folder}.Output(ctx)
	return text
}

// At returns what a clone of url would hold once the working tree is committed. url must be one of its remotes.
func (r *Repository) At(url string) (source.Folder, error) {
	if !slices.Contains(r.remotes, identity(url)) {
		return source.Folder{}, fmt.Errorf("%s is another repository, since no remote of this checkout has that URL; "+
			"run pinfloat in a checkout of it", url)
	}
	ignored, err := r.ignored()
	return r.Root.Without(func(name string, _ fs.FileInfo) string {
		if ignored[name] {
			return "Git ignores it"
		}
		return ""
	}), err
}

// identity is the same for all spellings of one repository's URL.
func identity(url string) string {
	url = strings.ToLower(strings.TrimSpace(url))
	scheme, rest, hasScheme := strings.Cut(url, "://")
	if !hasScheme {
		// This is Git's short form for SSH, or a path.
		rest = strings.Replace(scheme, ":", "/", 1)
	}
	host, path, _ := strings.Cut(rest, "/")
	host = host[strings.LastIndex(host, "@")+1:]
	host, _, _ = strings.Cut(host, ":")
	// Some hosts serve SSH under another name.
	for _, prefix := range []string{"www.", "ssh.", "altssh."} {
		host = strings.TrimPrefix(host, prefix)
	}
	segments := strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
	// Azure DevOps and Bitbucket Server add these to the path under only one of SSH and HTTPS.
	if len(segments) > 2 && (segments[0] == "v3" || segments[0] == "scm") {
		segments = segments[1:]
	}
	segments = slices.DeleteFunc(segments, func(segment string) bool { return segment == "_git" || segment == ".git" })
	return host + "/" + strings.TrimSuffix(strings.Join(segments, "/"), ".git")
}
