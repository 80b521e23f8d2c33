package helm

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/pkg/lookup"
)

// dependency is an entry of a chart's dependencies, or of its lock file.
type dependency struct {
	Name       string `json:"name"`
	Version    string `json:"version"`
	Repository string `json:"repository"`
	// place is its file and line.
	place string
}

// readChartFile returns nil for a file that is missing or broken, which Helm reports.
func readChartFile(chart source.Folder, name string) *yamledit.Node {
	data, _ := chart.ReadFile(name)
	root, _ := yamledit.ParseFile(data)
	return root
}

// dependenciesIn leaves out those without a repository, which must be under charts.
func dependenciesIn(chart source.Folder, files ...string) (all []dependency) {
	for _, file := range files {
		root := readChartFile(chart, file)
		if root == nil {
			continue
		}
		for _, entry := range root.Get("dependencies").Items() {
			if repository := entry.TextOf("repository"); repository != "" {
				place := fmt.Sprintf("%s:%d", chart.Path(file), entry.Line())
				all = append(all, dependency{entry.TextOf("name"), entry.TextOf("version"), repository, place})
			}
		}
	}
	return all
}

// isUnderCharts goes by the name that a folder's chart has, and by the file name of an archive.
func isUnderCharts(chart source.Folder, name string) bool {
	archive := regexp.MustCompile(`^` + regexp.QuoteMeta(name) + `(-v?\d+\..*)?\.tgz$`)
	// A folder that is missing holds none.
	entries, _ := os.ReadDir(chart.Path("charts"))
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		own := readChartFile(chart, filepath.Join("charts", entry.Name(), ChartFile))
		return archive.MatchString(entry.Name()) || own != nil && own.TextOf("name") == name
	})
}

// completed is a chart that has all its dependencies, with the doubts about their versions.
type completed struct {
	source.Folder
	doubts []string
}

// complete returns the chart itself, or a copy with the dependencies that it lacks. Unlike
// helm dependency build, it writes nothing into the chart's folder, and takes charts from the cache.
func (c *Client) complete(ctx context.Context, chart source.Folder, hosts []lookup.Host) (completed, error) {
	return c.completed.Get(chart.Dir(), func() (whole completed, err error) {
		if err := chart.ConfineTree(chart.Path(".")); err != nil {
			return whole, err
		}
		// The second file of each pair is for charts of apiVersion v1.
		declared := dependenciesIn(chart, ChartFile, "requirements.yaml")
		locked := dependenciesIn(chart, "Chart.lock", "requirements.lock")
		missing := slices.DeleteFunc(declared, func(d dependency) bool { return isUnderCharts(chart, d.Name) })
		if len(missing) == 0 {
			return completed{Folder: chart}, nil
		}
		if whole.Folder, err = c.copyOf(chart); err != nil {
			return whole, err
		}
		for _, d := range missing {
			if err := d.takeVersionFrom(locked); err != nil {
				return whole, fmt.Errorf("%s: %w", d.place, err)
			}
			doubt, err := c.add(ctx, chart, d, hosts, filepath.Join(whole.Dir(), "charts"))
			if err != nil {
				return whole, fmt.Errorf("%s: %w", d.place, err)
			}
			whole.doubts = append(whole.doubts, doubt)
		}
		return whole, nil
	})
}

// copyOf returns a copy of a chart that lasts for the run.
func (c *Client) copyOf(chart source.Folder) (source.Folder, error) {
	folder, err := c.temporaryFolder()
	if err == nil {
		err = chart.CopyTo(folder)
	}
	if err != nil {
		return source.Folder{}, err
	}
	return source.Open(folder)
}

// takeVersionFrom leaves the version as it is for a chart without a lock file.
func (d *dependency) takeVersionFrom(locked []dependency) error {
	wanted, err := semver.NewConstraint(d.Version)
	if err != nil || locked == nil {
		return nil //nolint:nilerr // Helm or the cache reports a version that is no range.
	}
	var versions []string
	for _, entry := range locked {
		if entry.Name == d.Name {
			versions = append(versions, entry.Version)
		}
	}
	if d.Version = newestOf(versions, wanted); d.Version == "" {
		return fmt.Errorf("the chart's lock file has no such version of %s; run helm dependency update", d.Name)
	}
	return nil
}

// add puts a dependency into the folder target, as an archive. In a folder of its own,
// its files would fall under the parent's .helmignore.
func (c *Client) add(
	ctx context.Context, chart source.Folder, d dependency, hosts []lookup.Host, target string,
) (doubt string, err error) {
	if err := os.MkdirAll(target, 0o700); err != nil {
		return "", err
	}
	if path, isLocal := strings.CutPrefix(d.Repository, "file://"); isLocal {
		if err := chart.ConfineTree(chart.Resolve(path)); err != nil {
			return "", err
		}
		d.Repository = "file://" + chart.Abs(chart.Resolve(path))
		return "", c.packLocal(ctx, d, target)
	}
	fetched, err := c.Fetch(ctx, Remote{Repository: d.Repository, Chart: d.Name, Version: d.Version, Hosts: hosts})
	if err != nil {
		return "", err
	}
	// Two aliases of one chart share its archive.
	name := filepath.Base(filepath.Dir(fetched.Dir())) + "-" + filepath.Base(fetched.Dir()) + ".tgz"
	return fetched.Doubt, pack(fetched.Folder, filepath.Join(target, name))
}

// packLocal has Helm check the version of a chart in a folder, and pack it without what its .helmignore names.
// Helm does both for the dependencies of any chart, so this makes up a chart with just that one.
func (c *Client) packLocal(ctx context.Context, d dependency, target string) error {
	parent, err := c.temporaryFolder()
	if err != nil {
		return err
	}
	list, err := yaml.Marshal([]dependency{d})
	text := append([]byte("apiVersion: v2\nname: parent\nversion: 0.0.0\ndependencies:\n"), list...)
	if err := cmp.Or(err, os.WriteFile(filepath.Join(parent, ChartFile), text, 0o600)); err != nil {
		return err
	}
	// Helm would refresh each repository that it knows, so this one knows none.
	env := []string{ownRepositoriesIn(parent), ownIndexesIn(parent)}
	if _, err := call(ctx, parent, env, "dependency", "build"); err != nil {
		return err
	}
	archives, err := os.ReadDir(filepath.Join(parent, "charts"))
	for _, archive := range archives {
		name := archive.Name()
		err = cmp.Or(err, os.Rename(filepath.Join(parent, "charts", name), filepath.Join(target, name)))
	}
	return err
}

// pack writes all of a chart's files as an archive.
func pack(chart source.Folder, path string) error {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	err := chart.EachFile(func(name string, data []byte) error {
		if err := archive.WriteHeader(&tar.Header{Name: "chart/" + name, Size: int64(len(data))}); err != nil {
			return err
		}
		_, err := archive.Write(data)
		return err
	})
	if err := errors.Join(err, archive.Close(), zipped.Close()); err != nil {
		return err
	}
	return os.WriteFile(path, packed.Bytes(), 0o600)
}
