package helm

import (
	"cmp"
	"context"
	"debug/buildinfo"
	"errors"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/build/program"
	"github.com/pinfloat/pinfloat/internal/build/rendercache"
)

// versionOf returns what tells one Helm from another, and finds that once in a run.
func (c *Client) versionOf(ctx context.Context, helm string) ([]byte, error) {
	helm = cmp.Or(helm, program.Helm())
	if sum, err := c.checksumOf(helm); err == nil {
		return sum, nil
	}
	return c.versions.Get(helm, func() ([]byte, error) {
		return program.Call{Program: helm, Args: []string{"version"}}.Output(ctx)
	})
}

// checksumOf saves a start of Helm, which is a fifth of a warm run. It fails for a wrapper, which may run any version.
func (c *Client) checksumOf(helm string) ([]byte, error) {
	return c.checksums.Get(helm, func() ([]byte, error) {
		path, _ := exec.LookPath(helm)
		if info, err := buildinfo.ReadFile(path); err != nil || !strings.HasPrefix(info.Path, "helm.sh/helm/") {
			return nil, errors.ErrUnsupported
		}
		return rendercache.Checksum(path)
	})
}

// Prepare does ahead what the first cached render would, as far as that starts no program.
func (c *Client) Prepare() { _, _ = c.checksumOf(program.Helm()) }

// cached returns what render gives for a chart, from the cache if it can. render notes each schema's URL in the trace.
func (c *Client) cached(
	ctx context.Context, t Template, chart rendercache.Key, render func(*rendercache.Trace) (Output, error),
) (Output, error) {
	if c.Renders == nil || t.IsFresh {
		return render(&rendercache.Trace{})
	}
	version, err := c.versionOf(ctx, t.Program)
	if err != nil {
		// If this Helm cannot render either, that failure says more.
		return render(&rendercache.Trace{})
	}
	key := t.key(chart, version)
	ask := func(address string) []byte { return c.answerOf(ctx, address) }
	return rendercache.GetTraced(c.Renders, key, ask, func(trace *rendercache.Trace) (Output, error) {
		output, err := render(trace)
		// Helm reads the values files itself, and the user may have saved one meanwhile.
		if t.key(chart, version) != key {
			trace.Discard()
		}
		return output, err
	})
}

// key takes every field of the template. A file counts by its content, so that two checkouts share their entries.
func (t Template) key(chart rendercache.Key, helmVersion []byte) rendercache.Key {
	texts := [][]byte{chart[:], helmVersion, t.Values, t.Defaults}
	contentOf := func(path string) string {
		text, isOpened := t.Opened[path]
		var err error
		if !isOpened && path != Stdin {
			text, err = os.ReadFile(path)
		}
		if texts = append(texts, text); err != nil || path == Stdin {
			return path
		}
		return ""
	}
	t.ValueFiles, t.SetFile = slices.Clone(t.ValueFiles), maps.Clone(t.SetFile)
	for i, path := range t.ValueFiles {
		t.ValueFiles[i] = contentOf(path)
	}
	for _, name := range slices.Sorted(maps.Keys(t.SetFile)) {
		t.SetFile[name] = contentOf(t.SetFile[name])
	}
	t.Packaged, t.Hosts, t.Opened, t.Values = nil, nil, nil, nil
	return rendercache.KeyOf(t, texts...)
}

func (f Files) key() rendercache.Key {
	names := slices.Sorted(maps.Keys(f))
	texts := make([][]byte, 0, 2*len(names))
	for _, name := range names {
		texts = append(texts, []byte(name), f[name])
	}
	return rendercache.KeyOf("folder", texts...)
}
