// Package helm renders charts with the user's helm. It puts each chart together in memory, as the deploy tool would.
package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/pinfloat/pinfloat/internal/base/parallel"
	"github.com/pinfloat/pinfloat/internal/build/fetch"
	"github.com/pinfloat/pinfloat/internal/build/program"
	"github.com/pinfloat/pinfloat/internal/build/rendercache"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
)

// Client renders the charts of one run. It is safe for concurrent use.
type Client struct {
	*fetch.Client
	// Renders may be nil.
	Renders *rendercache.Cache

	versions, checksums parallel.Memo[[]byte]
	defaults            parallel.Memo[string]
	crds                parallel.Memo[manifest.CRDs]
	// running has room for two Helms on each core, however many releases wait for a repository meanwhile.
	running chan struct{}
}

// NewClient returns one that takes dependencies from fetcher.
func NewClient(fetcher *fetch.Client) *Client {
	return &Client{Client: fetcher, running: make(chan struct{}, 2*runtime.GOMAXPROCS(0))}
}

const packedChart = "./chart.tgz"

// run calls helm template once.
func (c *Client) run(ctx context.Context, t Template, files Files) ([]byte, error) {
	c.running <- struct{}{}
	defer func() { <-c.running }()
	folder, err := c.TemporaryFolder()
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	if err := files.pack(filepath.Join(folder, packedChart)); err != nil {
		return nil, err
	}
	t.ValueFiles = slices.Clone(t.ValueFiles)
	for i, file := range t.ValueFiles {
		if text, isOpened := t.Opened[file]; isOpened {
			t.ValueFiles[i] = filepath.Join(folder, fmt.Sprintf("values-%d.yaml", i))
			if err := os.WriteFile(t.ValueFiles[i], text, 0o600); err != nil {
				return nil, err
			}
		}
	}
	helm := cmp.Or(t.Program, program.Helm())
	call := program.Call{Program: helm, Args: t.arguments(), Folder: folder, Stdin: t.Values}
	// On a small chart, Helm spends a fifth of its time on collecting a heap that never grows large.
	// The sidecar, which keeps no renders, has little memory to spare.
	const small = 1 << 20
	if c.Renders != nil && files.size() < small && os.Getenv("GOGC")+os.Getenv("GOMEMLIMIT") == "" {
		call.Env = []string{"GOGC=off", "GOMEMLIMIT=128MiB"}
	}
	printed, err := call.Output(ctx)
	if failure, hasFailed := errors.AsType[*program.Failure](err); hasFailed {
		t.withholdValues(failure, files)
	}
	return printed, err
}
