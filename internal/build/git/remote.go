package git

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pinfloat/pinfloat/internal/build/fetch"
	"github.com/pinfloat/pinfloat/internal/build/program"
)

// listing is the refs of a remote, with the URL that has answered.
type listing struct {
	refs
	urls []string
}

// asking returns a call of git that asks a server. Credential helpers and SSH agents work, and nothing prompts.
func asking(folder string, arrived func(), args ...string) program.Call {
	env := []string{"GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never", "GCM_INTERACTIVE=never"}
	return program.Call{Program: "git", Args: args, Folder: folder, Env: env, IsDetached: true, Progress: arrived}
}

func (c *Client) list(ctx context.Context, t target) (listing, error) {
	return c.listings.Get(t.urls[0], func() (_ listing, first error) {
		for _, url := range t.urls {
			text, err := c.fetcher.Latest(ctx, url, func(ctx context.Context, arrived func()) ([]byte, error) {
				return asking(c.configFolder(ctx), arrived, "ls-remote", "--symref", "--", url).Output(ctx)
			})
			if first = cmp.Or(first, err); err == nil {
				return listing{parseRefs(string(text)), []string{url}}, nil
			}
		}
		return listing{}, first
	})
}

// unpack takes a commit from the checkout's objects if they have all of it, else from the cache, else from a server.
func (c *Client) unpack(ctx context.Context, own *Repository, urls []string, commit string) (Checkout, error) {
	var archive []byte
	var failure error
	if own != nil {
		archive, _ = c.archive(ctx, commit, func(bare string) error { return own.lendObjects(ctx, bare) })
	}
	for i := 0; archive == nil && i < len(urls); i++ {
		var err error
		archive, err = c.download(ctx, urls[i], commit)
		failure = cmp.Or(failure, err)
	}
	if archive == nil {
		return Checkout{}, cmp.Or(failure, errors.New("the checkout lacks some of its files, and has no origin to ask"))
	}
	commit = cmp.Or(commitOf(archive), commit)
	root, err := c.fetcher.Unpack(fetch.Artifact{Archive: archive, Digest: commit})
	return Checkout{Root: withSubmodules(root), Commit: commit}, err
}

func (c *Client) download(ctx context.Context, url, commit string) ([]byte, error) {
	return c.fetcher.Lasting(ctx, url, commit, func(ctx context.Context, arrived func()) ([]byte, error) {
		return c.archive(ctx, commit, func(bare string) error { return c.fetch(ctx, bare, url, commit, arrived) })
	})
}

// archive packs a commit in a new repository, which fill gives its objects.
func (c *Client) archive(ctx context.Context, commit string, fill func(bare string) error) ([]byte, error) {
	bare, err := c.fetcher.TemporaryFolder()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(bare)
	call := program.Call{Program: "git", Folder: bare, Env: []string{"GIT_DIR=" + bare}}
	call.Args = []string{"init", "--quiet", "--bare", "--template="}
	if len(commit) == 64 {
		call.Args = append(call.Args, "--object-format=sha256")
	}
	if _, err := call.Output(ctx); err != nil {
		return nil, err
	}
	// A repository's own attributes must hide no file from the archive, change none, and start no filter.
	const attributes = "* -export-ignore -export-subst -filter -ident -text -working-tree-encoding\n"
	err = cmp.Or(os.Mkdir(filepath.Join(bare, "info"), 0o700),
		os.WriteFile(filepath.Join(bare, "info", "attributes"), []byte(attributes), 0o600))
	if err = cmp.Or(err, fill(bare)); err != nil {
		return nil, err
	}
	call.Args = []string{"archive", "--format=tar.gz", "-1", commit + "^{commit}"}
	return call.Output(ctx)
}

func (r *Repository) lendObjects(ctx context.Context, bare string) error {
	objects, err := run(ctx, r.folder, "rev-parse", "--path-format=absolute", "--git-path", "objects")
	return cmp.Or(err, os.WriteFile(filepath.Join(bare, "objects", "info", "alternates"), []byte(objects+"\n"), 0o600))
}

func (c *Client) fetch(ctx context.Context, bare, url, commit string, arrived func()) error {
	what := []string{"--depth=1", "--", url, commit}
	// No server knows a commit by a short name, so only the whole history can tell.
	if !IsWholeCommit(commit) {
		what = []string{"--", url, Branches + "*:" + Branches + "*", Tags + "*:" + Tags + "*"}
	}
	call := asking(bare, arrived, append([]string{
		"fetch", "--progress", "--no-tags", "--no-recurse-submodules", "--no-auto-gc",
	}, what...)...)
	call.Env = slices.Concat(call.Env, []string{"GIT_DIR=" + bare}, c.checkoutsLogins(ctx, bare))
	_, err := call.Output(ctx)
	return err
}

// checkoutsLogins returns, as variables, the settings for reaching
// servers that hold in the checkout and not elsewhere. CI keeps its token there.
func (c *Client) checkoutsLogins(ctx context.Context, bare string) (env []string) {
	settingsIn := func(folder string, env ...string) []string {
		args := []string{"config", "-z", "--get-regexp", `^(url|http|credential|ssh|protocol)\.|^core\.sshcommand$`}
		// It fails where there are none.
		out, _ := program.Call{Program: "git", Args: args, Folder: folder, Env: env}.Output(ctx)
		return strings.Split(string(out), "\x00")
	}
	everywhere := settingsIn(bare, "GIT_DIR="+bare)
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for _, setting := range settingsIn(c.configFolder(ctx)) {
		if key, value, hasValue := strings.Cut(setting, "\n"); !slices.Contains(everywhere, setting) {
			if !hasValue {
				value = "true"
			}
			env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key),
				fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value))
			count++
		}
	}
	return append(env, fmt.Sprintf("GIT_CONFIG_COUNT=%d", count))
}

// commitOf returns the whole name that git archive writes into its first header, or "".
func commitOf(archive []byte) string {
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	if err != nil {
		return ""
	}
	header, err := tar.NewReader(unzipped).Next()
	if err != nil {
		return ""
	}
	return header.PAXRecords["comment"]
}
