package testkit

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

type (
	registryKey struct{}
	testKey     struct{}
)

// misbehave makes some repositories fail, each in its own way.
func misbehave(w http.ResponseWriter, r *http.Request, next http.Handler) {
	switch {
	case strings.Contains(r.URL.Path, "/private/"):
		w.WriteHeader(http.StatusForbidden)
	case strings.Contains(r.URL.Path, "/slow/"):
		<-r.Context().Done()
	case strings.Contains(r.URL.Path, "/portal/"):
		_, _ = io.WriteString(w, `{"message": "sign in first"}`)
	case strings.Contains(r.URL.Path, "/ghost/") && strings.Contains(r.URL.Path, "/manifests/sha256:"):
		w.WriteHeader(http.StatusNotFound)
	case strings.Contains(r.URL.Path, "/noblobs/") && strings.Contains(r.URL.Path, "/blobs/"),
		strings.Contains(r.URL.Path, "/noreferrers/") && strings.Contains(r.URL.Path, "/referrers/"):
		w.WriteHeader(http.StatusInsufficientStorage)
	case strings.Contains(r.URL.Path, "/artifactory/") && strings.Contains(r.URL.Path, "/manifests/sha256-"):
		next.ServeHTTP(forbidsMissing{w}, r)
	case strings.Contains(r.URL.Path, "/hidden/") && strings.Contains(r.URL.Path, "/manifests/"):
		w.WriteHeader(http.StatusForbidden)
	case strings.Contains(r.URL.Path, "/teams/"):
		// Each team's repositories are for the user of that name.
		if user, _, _ := r.BasicAuth(); !strings.Contains(r.URL.Path, "/teams/"+user+"/") {
			w.Header().Set("WWW-Authenticate", `Basic realm="teams"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		next.ServeHTTP(w, r)
	default:
		next.ServeHTTP(w, r)
	}
}

// forbidsMissing answers 403 in place of 404.
type forbidsMissing struct{ http.ResponseWriter }

func (w forbidsMissing) WriteHeader(status int) {
	if status == http.StatusNotFound {
		status = http.StatusForbidden
	}
	w.ResponseWriter.WriteHeader(status)
}

// Scripts prepares the scripts in a folder of testdata. Each has its own
// registry at $REGISTRY. root is the repository.
func Scripts(t testing.TB, root, folder string) testscript.Params {
	t.Helper()
	examples, err := filepath.Abs(filepath.Join(root, "examples"))
	Must(t, err)
	return testscript.Params{
		Dir: filepath.Join(root, "testdata", folder),
		Setup: func(env *testscript.Env) error {
			test, _ := env.T().(testing.TB)
			registry := NewRegistry(test, false, misbehave)
			env.Values[registryKey{}] = registry
			env.Values[testKey{}] = test
			env.Values[signersKey{}] = signers{}
			env.Vars = append(env.Vars, "REGISTRY="+registry.Host, "EXAMPLES="+examples, "A="+Digest("a"),
				// With this, git asks no server that a script has not allowed.
				"B="+Digest("b"), "GIT_ALLOW_PROTOCOL=file")
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "push": push, "parts": parts, "tags": tags, "unlist": unlist, "label": label,
			"expand": expand, "ghost": ghost, "age": age, "requests": requests, "remove": remove, "load": load,
			"keys": keys, "authority": authority, "sign": sign,
		},
	}
}

// exits CODE ARGS... runs pinfloat and wants that exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if err := ts.Exec("pinfloat", args[1:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
	printsFindings := len(args) > 1 && slices.Contains([]string{"check", "verify", "diff", "status"}, args[1]) ||
		slices.Contains(args, "--check") || slices.Contains(args, "--keep-going")
	printsOtherReleases := len(args) > 1 && args[1] == "images" && strings.Contains(ts.ReadFile("stderr"), "releases rendered")
	if code != 0 && !printsFindings && !printsOtherReleases && ts.ReadFile("stdout") != "" {
		ts.Fatalf("it failed, and stdout is not empty")
	}
}

func registryOf(ts *testscript.TestScript) (*Registry, testing.TB) {
	registry, _ := ts.Value(registryKey{}).(*Registry)
	test, _ := ts.Value(testKey{}).(testing.TB)
	return registry, test
}

// push VARIABLE IMAGE [PLATFORM...] pushes a new build, and sets the variable to its digest.
func push(ts *testscript.TestScript, _ bool, args []string) {
	registry, test := registryOf(ts)
	ts.Setenv(args[0], registry.Push(test, args[1], append([]string(nil), args[2:]...)...))
}

// parts MANIFEST CONFIG IMAGE PLATFORM sets two variables to the digests of one platform's image.
func parts(ts *testscript.TestScript, _ bool, args []string) {
	registry, test := registryOf(ts)
	manifest, config := registry.Parts(test, args[2], args[3])
	ts.Setenv(args[0], manifest)
	ts.Setenv(args[1], config)
}

// remove REPOSITORY DIGEST... deletes manifests, as a clean-up job does.
func remove(ts *testscript.TestScript, _ bool, args []string) {
	registry, test := registryOf(ts)
	for _, digest := range args[1:] {
		registry.send(test, http.MethodDelete, args[0], digest, "")
	}
}

// load FILE stores manifests. Each line has a repository, a tag or digest, and the manifest.
func load(ts *testscript.TestScript, _ bool, args []string) {
	registry, test := registryOf(ts)
	for line := range strings.Lines(ts.ReadFile(args[0])) {
		fields := strings.SplitN(strings.TrimSpace(line), " ", 3)
		registry.send(test, http.MethodPut, fields[0], fields[1], fields[2])
	}
}

// tags REPOSITORY TAG... pushes a build for each tag.
func tags(ts *testscript.TestScript, _ bool, args []string) {
	registry, test := registryOf(ts)
	for _, tag := range args[1:] {
		registry.Push(test, args[0]+":"+tag)
	}
}

// unlist IMAGE takes a tag off the registry's lists, as a listing that comes back short would.
func unlist(ts *testscript.TestScript, _ bool, args []string) {
	registry, _ := registryOf(ts)
	registry.Unlist(args[0])
}

// ghost IMAGE lists a tag that the registry does not have.
func ghost(ts *testscript.TestScript, _ bool, args []string) {
	registry, _ := registryOf(ts)
	registry.AddGhost(args[0])
}

// age FILE DURATION makes every sighting in a file that old.
func age(ts *testscript.TestScript, _ bool, args []string) {
	duration, err := time.ParseDuration(args[1])
	ts.Check(err)
	since := "since: " + strconv.Quote(time.Now().Add(-duration).Format(time.RFC3339))
	aged := regexp.MustCompile(`since: .*`).ReplaceAllString(ts.ReadFile(args[0]), since)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(aged), 0o644))
}

// label VARIABLE IMAGE FILE pushes a build as push does, with the Marks that a JSON file holds.
func label(ts *testscript.TestScript, _ bool, args []string) {
	registry, test := registryOf(ts)
	var marks Marks
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[2])), &marks))
	ts.Setenv(args[0], registry.PushMarked(test, args[1], marks))
}

// requests COUNT METHOD [PART] wants that many requests so far whose path has the part, by default /manifests/.
func requests(ts *testscript.TestScript, _ bool, args []string) {
	registry, _ := registryOf(ts)
	part := append(args, "/manifests/")[2]
	if count := registry.Count(args[1], part); strconv.Itoa(count) != args[0] {
		ts.Fatalf("%d requests, want %s", count, args[0])
	}
}

// expand FILE... fills in variables.
func expand(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(os.Expand(ts.ReadFile(file), ts.Getenv)), 0o644))
	}
}
