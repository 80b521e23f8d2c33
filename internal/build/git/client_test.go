package git

import (
	"errors"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pinfloat/pinfloat/internal/build/fetch"
	"github.com/pinfloat/pinfloat/internal/testkit"
)

const (
	ownURL   = "https://git.example/deploy"
	otherURL = "https://git.example/other"
)

// world is a folder with the bare repositories deploy and other, which git.example leads to.
// Their file version names each commit: v1 and v2 are tags, and main and staging are branches.
type world struct {
	*testing.T
	folder, cache string
}

func newWorld(t *testing.T) world {
	t.Helper()
	w := world{t, t.TempDir(), t.TempDir()}
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(w.folder, "config"))
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(w.folder))
	t.Setenv("GIT_ALLOW_PROTOCOL", "file")
	w.shell(`git config --global user.name test && git config --global user.email test@git.example
		git config --global "url.file://$PWD/served/.insteadOf" https://git.example/
		git init -q -b main author && cd author
		commit() { echo "$1" > version && git add -A && git commit -qm "$1"; }
		echo 'version export-ignore' > .gitattributes
		commit v1 && git tag v1.0.0 && git tag web/1.5.0
		commit v2 && git tag -am second v1.1.0
		git checkout -qb staging && commit staging && git checkout -q main && commit main
		git clone -q --bare . ../served/deploy && git clone -q --bare . ../served/other`)
	return w
}

func (w world) shell(script string) string {
	w.Helper()
	command := exec.CommandContext(w.Context(), "sh", "-ec", script)
	command.Dir = w.folder
	out, err := command.CombinedOutput()
	if err != nil {
		w.Fatalf("%v: %s", err, out)
	}
	return strings.TrimSpace(string(out))
}

// checkOutAsCI leaves one commit, no branch and no tag. The working tree is edited.
func (w world) checkOutAsCI(branch string) {
	w.Helper()
	w.shell(`git init -q own && cd own && git remote add origin ` + ownURL + `
		git fetch -q --depth=1 --no-tags origin +refs/heads/` + branch + `:refs/remotes/pull/1/merge --refmap=
		git checkout -q --detach refs/remotes/pull/1/merge && echo edited > version`)
}

func (w world) client(fetcher *fetch.Client, targetBranch string) *Client {
	fetcher.Cache = w.cache
	w.Cleanup(func() { testkit.Must(w, fetcher.Close()) })
	return NewClient(fetcher, targetBranch, filepath.Join(w.folder, "own"), w.folder)
}

func (w world) want(c *Client, url string, revision Revision, want string) Checkout {
	w.Helper()
	found, err := c.Checkout(w.Context(), url, revision)
	var got []byte
	if err == nil {
		got, err = found.Root.ReadFile("version")
	}
	if err != nil && !strings.Contains(err.Error(), want) || err == nil && string(got) != want+"\n" {
		w.Errorf("%s at %s gives %q and the error %v, want %s", url, revision, got, err, want)
	}
	return found
}

func branch(name string) Revision { return Revision{Refs: []string{Branches + name}} }

func tag(name string) Revision { return Revision{Refs: []string{Tags + name}} }

var head = Revision{Refs: []string{Head}}

func TestRevisionsAreReadFromGit(t *testing.T) {
	w := newWorld(t)
	w.checkOutAsCI("main")
	first := w.shell("git -C author rev-parse v1.0.0")
	for _, isOffline := range []bool{false, true} {
		c := w.client(&fetch.Client{Offline: isOffline}, "")
		for _, url := range []string{ownURL, otherURL} {
			w.want(c, url, tag("v1.0.0"), "v1")
			w.want(c, url, tag("v1.1.0"), "v2")
			w.want(c, url, branch("staging"), "staging")
			w.want(c, url, Revision{Commit: first}, "v1")
			w.want(c, url, Revision{Range: "1.x", TagPrefix: "web/"}, "v1")
			w.want(c, url, branch("absent"), "no branch, tag or commit")
			w.want(c, url, Revision{Range: "2.x"}, "none of the 3 versions")
			if found := w.want(c, url, Revision{Commit: first[:8]}, "v1"); found.Commit != first {
				t.Errorf("a short commit gives %+v", found)
			}
			if found := w.want(c, url, Revision{Range: "1.x"}, "v2"); found.Caveat == "" {
				t.Errorf("a range gives %+v", found)
			}
		}
		w.want(c, ownURL, head, "edited")
		w.want(c, ownURL, branch("main"), "edited")
		w.want(c, otherURL, head, "main")
		// The second run has only the cache.
		w.shell("rm -rf served")
	}
	if changed := w.shell("git -C own show-ref | wc -l"); changed != "1" {
		t.Errorf("the checkout has %s refs, want the 1 that it had", changed)
	}
	w.cache = t.TempDir()
	w.want(w.client(&fetch.Client{Offline: true}, ""), ownURL, tag("v1.0.0"), "--offline forbids")
}

func TestAFullCloneNeedsNoServer(t *testing.T) {
	w := newWorld(t)
	w.shell("git clone -q " + ownURL + " own && echo edited > own/version && rm -rf served")
	c := w.client(&fetch.Client{}, "")
	if found := w.want(c, ownURL, tag("v1.1.0"), "v2"); found.Caveat != "" {
		t.Errorf("a tag has the caveat %q", found.Caveat)
	}
	if found := w.want(c, ownURL, branch("staging"), "staging"); !strings.Contains(found.Caveat, "last commit that is known") {
		t.Errorf("a branch that may have moved has the caveat %q", found.Caveat)
	}
}

func TestTheWorkingTreeStandsForOneBranch(t *testing.T) {
	t.Run("that a pull request targets", func(t *testing.T) {
		w := newWorld(t)
		w.checkOutAsCI("staging")
		c := w.client(&fetch.Client{}, "staging")
		w.want(c, ownURL, branch("staging"), "edited")
		w.want(c, ownURL, branch("main"), "main")
		w.want(c, ownURL, head, "main")
	})
	t.Run("that is checked out, if a release follows it", func(t *testing.T) {
		w := newWorld(t)
		w.shell("git clone -q -b staging " + ownURL + " own && echo edited > own/version")
		c := w.client(&fetch.Client{}, "")
		if w.want(c, ownURL, branch("main"), "edited"); c.Revise() {
			t.Fatal("it gives up the default branch, though nothing follows another")
		}
		if w.want(c, ownURL, branch("staging"), "edited"); !c.Revise() {
			t.Fatal("it stands for two branches")
		}
		w.want(c, ownURL, branch("main"), "main")
		if w.want(c, ownURL, branch("staging"), "edited"); c.Revise() {
			t.Fatal("it does not settle")
		}
	})
	t.Run("that the remote calls its default", func(t *testing.T) {
		w := newWorld(t)
		w.shell("git -C served/deploy symbolic-ref HEAD refs/heads/staging")
		w.checkOutAsCI("staging")
		w.want(w.client(&fetch.Client{}, ""), ownURL, branch("staging"), "edited")
	})
}

func TestAnotherNameForTheCheckout(t *testing.T) {
	const inCluster = "http://gitea.gitea:3000/ops/deploy"
	for _, declaration := range []string{"remote add cluster " + inCluster, "config url." + ownURL + ".insteadOf " + inCluster} {
		w := newWorld(t)
		w.checkOutAsCI("main")
		w.want(w.client(&fetch.Client{}, ""), inCluster, head, "git remote add cluster "+inCluster)
		w.shell("git -C own " + declaration)
		c := w.client(&fetch.Client{}, "")
		w.want(c, inCluster, head, "edited")
		w.want(c, inCluster, tag("v1.0.0"), "v1")
	}
}

func TestAManifestNamesOnlyServers(t *testing.T) {
	w := newWorld(t)
	t.Setenv("GIT_ALLOW_PROTOCOL", "file:ext")
	c, served := w.client(&fetch.Client{}, ""), filepath.Join(w.folder, "served/other")
	for _, url := range []string{
		served, "file://" + served, "served/other", "./a:b", "origin", "", "ext::sh", "fd::3", "helper://host/other", "--upload-pack=a:b",
		"-a:b", "ssh://-a/other", "ssh://git@-a/other", "git@host:-a", "https://git.example/../author", "https://git.example/%2e%2e/author",
		"https://git.example/other\nhost=elsewhere", `C:\served`,
	} {
		if _, err := c.Checkout(t.Context(), url, head); !errors.Is(err, errNoServer) {
			t.Errorf("%q gives %v", url, err)
		}
	}
	for _, revision := range []Revision{{Commit: "--upload-pack=a"}, branch("--upload-pack=a"), {Refs: []string{"main:refs/heads/x"}}, {Commit: "HEAD~1"}} {
		w.want(c, otherURL, revision, "no branch, tag or commit")
	}
	// The user may lead any URL anywhere.
	w.shell(`git config --global "url.$PWD/served/.insteadOf" file:///srv/`)
	w.want(w.client(&fetch.Client{}, ""), "file:///srv/other", head, "main")
}

func TestOverHTTP(t *testing.T) {
	w := newWorld(t)
	t.Setenv("GIT_ALLOW_PROTOCOL", "file:http")
	backend := &cgi.Handler{
		Path: filepath.Join(w.shell("git --exec-path"), "git-http-backend"),
		Env:  []string{"GIT_PROJECT_ROOT=" + filepath.Join(w.folder, "served"), "GIT_HTTP_EXPORT_ALL=1"},
	}
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		switch _, password, _ := r.BasicAuth(); {
		case strings.HasPrefix(r.URL.Path, "/silent"):
			<-r.Context().Done()
		case password != "hunter2":
			out.Header().Set("WWW-Authenticate", `Basic realm="git"`)
			out.WriteHeader(http.StatusUnauthorized)
		default:
			backend.ServeHTTP(out, r)
		}
	}))
	defer server.Close()
	w.checkOutAsCI("main")

	w.shell(`printf '#!/bin/sh\ntouch %s/asked\n' "$PWD" > askpass && chmod +x askpass`)
	t.Setenv("GIT_ASKPASS", filepath.Join(w.folder, "askpass"))
	w.want(w.client(&fetch.Client{}, ""), server.URL+"/other", head, "terminal prompts disabled")
	if _, err := os.Stat(filepath.Join(w.folder, "asked")); err == nil {
		t.Error("git has prompted")
	}

	// As in CI, only the checkout's own configuration has the login.
	w.shell(`git -C own config credential.helper '!echo username=bot; echo password=hunter2; true'`)
	w.want(w.client(&fetch.Client{}, ""), server.URL+"/other", tag("v1.0.0"), "v1")

	before := requests.Load()
	if w.want(w.client(&fetch.Client{Offline: true}, ""), server.URL+"/other", tag("v1.0.0"), "v1"); requests.Load() != before {
		t.Error("it asks the server though it is offline")
	}
	_, err := w.client(&fetch.Client{Timeout: 200 * time.Millisecond}, "").Checkout(t.Context(), server.URL+"/silent", head)
	if !errors.Is(err, fetch.ErrNoAnswer) {
		t.Errorf("a silent server gives %v", err)
	}
}

func TestASubmoduleIsNoEmptyFolder(t *testing.T) {
	w := newWorld(t)
	w.shell(`cd author && git submodule -q add ` + otherURL + ` vendor/base && git commit -qm more && git push -q ../served/deploy main`)
	found := w.want(w.client(&fetch.Client{}, ""), ownURL, head, "main")
	if _, err := found.Root.Enter(found.Root.Path("vendor/base")); err == nil || !strings.Contains(err.Error(), "submodule") {
		t.Errorf("entering it gives %v", err)
	}
}
