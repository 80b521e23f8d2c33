package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/pinfloat/pinfloat/internal/host/checkout"
)

// Completed is a chart that has all its dependencies.
type Completed struct {
	checkout.Folder
	// Doubts are those of the dependencies that were fetched.
	Doubts []string
}

// Complete returns the chart itself, or a copy with the dependencies that it lacks. Unlike
// helm dependency build, it writes nothing into the chart's folder, and takes charts from the cache.
func (c *Cache) Complete(ctx context.Context, chart checkout.Folder) (Completed, error) {
	return c.completed.Get(chart.Dir(), func() (Completed, error) {
		if err := chart.ConfineTree(chart.Path(".")); err != nil {
			return Completed{}, err
		}
		missing := slices.DeleteFunc(dependenciesIn(chart, declaringFiles),
			func(d dependency) bool { return isUnderCharts(chart, d.name) })
		if len(missing) == 0 {
			return Completed{Folder: chart}, nil
		}
		return c.withDependencies(ctx, chart, missing)
	})
}

func isUnderCharts(chart checkout.Folder, name string) bool {
	folderOrArchive := regexp.MustCompile(`^` + regexp.QuoteMeta(name) + `(-v?\d+\..*tgz)?$`)
	// A folder that is missing holds none.
	entries, _ := os.ReadDir(chart.Path("charts"))
	return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return folderOrArchive.MatchString(e.Name()) })
}

func (c *Cache) withDependencies(
	ctx context.Context, chart checkout.Folder, missing []dependency,
) (completed Completed, err error) {
	if completed.Folder, err = c.Copy(chart); err != nil {
		return Completed{}, err
	}
	locked := dependenciesIn(chart, lockingFiles)
	// Two aliases of one chart share its archive.
	isAdded := map[string]bool{}
	for i, d := range missing {
		found, err := c.find(ctx, chart, d, locked)
		if err == nil && !isAdded[found.Dir()] {
			isAdded[found.Dir()] = true
			err = pack(found.Folder, completed.Path(fmt.Sprintf("charts/dependency-%d.tgz", i)))
		}
		if err != nil {
			return Completed{}, fmt.Errorf("%s: %w", d.place, err)
		}
		if found.Doubt != "" {
			completed.Doubts = append(completed.Doubts, found.Doubt)
		}
	}
	return completed, nil
}

// Copy returns a copy of a chart that lasts for the run.
func (c *Cache) Copy(chart checkout.Folder) (checkout.Folder, error) {
	folder, err := os.MkdirTemp(c.Scratch, "chart-")
	if err == nil {
		err = chart.CopyTo(folder)
	}
	if err != nil {
		return checkout.Folder{}, err
	}
	return checkout.Open(folder)
}

// find takes a dependency's version from the lock file, if the chart has one.
func (c *Cache) find(ctx context.Context, chart checkout.Folder, d dependency, locked []dependency) (Fetched, error) {
	if path, isLocal := d.localPath(chart); isLocal {
		folder, err := chart.Enter(path)
		return Fetched{Folder: folder}, err
	}
	if wanted, err := semver.NewConstraint(d.version); err == nil && locked != nil {
		var versions []string
		for _, entry := range locked {
			if entry.name == d.name {
				versions = append(versions, entry.version)
			}
		}
		if d.version = newestOf(versions, wanted); d.version == "" {
			return Fetched{}, fmt.Errorf("the chart's lock file has no such version of %s, so the host fails too; "+
				"run helm dependency update", d.name)
		}
	}
	return c.Fetch(ctx, Remote{Repository: d.repository, Chart: d.name, Version: d.version})
}

// pack writes a chart as an archive. In a folder, its files would fall under the parent's .helmignore.
func pack(chart checkout.Folder, path string) error {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	err := chart.EachFile(func(name string, data []byte, _ fs.FileMode) error {
		if err := archive.WriteHeader(&tar.Header{Name: "chart/" + name, Size: int64(len(data))}); err != nil {
			return err
		}
		_, err := archive.Write(data)
		return err
	})
	if err := errors.Join(err, archive.Close(), zipped.Close(), os.MkdirAll(filepath.Dir(path), 0o700)); err != nil {
		return err
	}
	return os.WriteFile(path, packed.Bytes(), 0o600)
}
