// Package helm renders charts with the user's helm, and keeps those from repositories in a cache.
package helm

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pinfloat/pinfloat/internal/base/parallel"
	"github.com/pinfloat/pinfloat/internal/build/program"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
)

// Client fetches and renders the charts of one run. It is safe for concurrent use.
type Client struct {
	// Cache is the absolute path of the folder that keeps charts. The default is in the user's cache folder.
	Cache   string
	Offline bool
	// Timeout bounds each call that asks a repository, or with SharesTimeout all of them together. Zero is no bound.
	Timeout       time.Duration
	SharesTimeout bool
	// Registry answers what Helm cannot ask of an OCI repository: its tags, and a tag's digest.
	// Its Hosts have a private CA or plain HTTP.
	Registry *lookups.Resolver

	// scratch is made when it is first needed, since most runs render no chart.
	scratch      string
	folders      parallel.Memo[string]
	fetchTime    atomic.Int64
	asking       sync.Mutex
	fetched      parallel.Memo[Fetched]
	repositories parallel.Memo[repository]
	known        parallel.Memo[[]knownRepository]
}

// Close removes the run's temporary files.
func (c *Client) Close() error { return os.RemoveAll(c.scratch) }

// FetchTime is how long the calls that asked a repository have taken together.
func (c *Client) FetchTime() time.Duration { return time.Duration(c.fetchTime.Load()) }

func (c *Client) temporaryFolder() (string, error) {
	scratch, err := c.folders.Get("scratch", func() (_ string, err error) {
		c.scratch, err = os.MkdirTemp("", "pinfloat-")
		return c.scratch, err
	})
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(scratch, "")
}

func (c *Client) cacheFolder() (string, error) {
	return c.folders.Get("cache", func() (string, error) {
		if c.Cache != "" {
			return c.Cache, nil
		}
		folder, err := os.UserCacheDir()
		if folder = filepath.Join(folder, "pinfloat", "charts"); err == nil && os.MkdirAll(folder, 0o700) == nil {
			return folder, nil
		}
		// A user without a home to write to, as in many containers, keeps no chart past the run.
		return c.temporaryFolder()
	})
}

// withTimeout starts a call that asks a repository. stop ends it.
func (c *Client) withTimeout(ctx context.Context) (_ context.Context, stop func()) {
	if c.Timeout == 0 {
		return ctx, func() {}
	}
	start, timeout := time.Now(), c.Timeout
	if c.SharesTimeout {
		timeout -= c.FetchTime()
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	return ctx, func() {
		cancel()
		c.fetchTime.Add(int64(time.Since(start)))
	}
}

// Binary is the Helm to run: $HELM_BIN, else helm on the PATH.
func Binary() string { return cmp.Or(os.Getenv("HELM_BIN"), "helm") }

// call runs Helm with more variables.
func call(ctx context.Context, folder string, env []string, args ...string) ([]byte, error) {
	return program.Call{Program: Binary(), Args: args, Folder: folder, Env: env}.Output(ctx)
}
