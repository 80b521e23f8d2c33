//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

const latency = 50 * time.Millisecond

var onlyDigest = testkit.Digest("a")

// slowRegistry has every repository, each with the same tags at onlyDigest. It stores nothing, so this process stays small.
type slowRegistry struct {
	*httptest.Server
	requests   atomic.Int64
	tags       int
	needsToken bool
}

func startRegistry(tags int, needsToken bool) *slowRegistry {
	r := &slowRegistry{tags: tags, needsToken: needsToken}
	r.Server = httptest.NewServer(r)
	return r
}

func (r *slowRegistry) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.requests.Add(1)
	time.Sleep(latency)
	switch {
	case request.URL.Path == "/token":
		_, _ = io.WriteString(w, `{"token": "granted"}`)
	case r.needsToken && request.Header.Get("Authorization") != "Bearer granted":
		w.Header().Set("WWW-Authenticate", `Bearer realm="`+r.URL+`/token"`)
		w.WriteHeader(http.StatusUnauthorized)
	case strings.HasSuffix(request.URL.Path, "/tags/list"):
		r.list(w, request)
	default:
		w.Header().Set("Content-Type", "application/vnd.oci.image.index.v1+json")
		w.Header().Set("Content-Length", "2")
		w.Header().Set("Docker-Content-Digest", onlyDigest)
		_, _ = io.WriteString(w, "{}")
	}
}

func (r *slowRegistry) list(w http.ResponseWriter, request *http.Request) {
	const pageSize = 1000
	// The first page has no offset.
	start, _ := strconv.Atoi(request.FormValue("offset"))
	var tags []string
	for i := start; i < min(start+pageSize, r.tags); i++ {
		tags = append(tags, fmt.Sprintf("1.%d.%d", 2+i/100, i%100))
	}
	if start+pageSize < r.tags {
		w.Header().Set("Link", fmt.Sprintf(`<?offset=%d>; rel="next"`, start+pageSize))
	}
	_ = json.NewEncoder(w).Encode(map[string][]string{"tags": tags})
}

// track times lock --update on Deployments that each have a repository of their own. After the first
// run no entry moves, and the safeguards must then add no request.
func (b *bench) track() {
	policies := map[bool]string{
		false: b.policy("track", "images: [{match: '*', track: minor}]"),
		true: b.policy("safe", "images: [{match: '*', track: minor, minAge: 3d}]\nchecks: {tag-repushed: error}\n"+
			"deny: [{match: '**:1.3.7', reason: bad}, {digest: '"+testkit.Digest("b")+"', reason: bad}]"),
	}
	fmt.Println("\n| Repositories | Tags in each | Tokens | minAge and deny | Requests | Time | Peak memory |\n|--:|--:|---|---|--:|--:|--:|")
	for _, c := range []struct {
		repositories, tags        int
		needsToken, hasSafeguards bool
	}{{100, 200, false, false}, {100, 200, false, true}, {100, 200, true, false}, {100, 200, true, true}, {1, 50_000, false, false}, {1, 50_000, false, true}} {
		registry := startRegistry(c.tags, c.needsToken)
		input := b.repeat("tracked", "", "---\n"+strings.Replace(deployment, "ghcr.io", registry.Listener.Addr().String(), 1), c.repositories)
		update := job{input: input, args: []string{b.binary, "lock", "--update", "--prune", "-p", policies[c.hasSafeguards]}}
		update.once()
		registry.requests.Store(0)
		m := measure(slowRounds, update)
		registry.Close()
		fmt.Printf("| %d | %d | %t | %t | %d | %.0f ms | %.0f MiB |\n", c.repositories, c.tags, c.needsToken, c.hasSafeguards,
			registry.requests.Load()/slowRounds, m[0].milliseconds, m[0].peakMiB)
	}
}
