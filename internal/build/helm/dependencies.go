package helm

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/pinfloat/pinfloat/internal/build/source"
)

// dependency is an entry of a chart's dependencies, or of its lock file.
type dependency struct {
	Remote
	file string
	line int
}

// dependenciesIn leaves out those without a repository, which must be under charts.
func (c chart) dependenciesIn(files ...string) (all []dependency) {
	for _, file := range files {
		for _, entry := range c.parse(file).Get("dependencies").Items() {
			remote := Remote{Chart: entry.TextOf("name"), Version: entry.TextOf("version")}
			if remote.Repository = entry.TextOf("repository"); remote.Repository != "" {
				all = append(all, dependency{remote, file, entry.Line()})
			}
		}
	}
	return all
}

// holds goes by the name that a folder's chart has, and by the file name of an archive.
func (c chart) holds(dependency string) bool {
	packed := regexp.MustCompile(`^charts/` + regexp.QuoteMeta(dependency) + `(-v?\d+\..*)?\.tgz$`)
	for name := range c {
		isChartFile, _ := path.Match("charts/*/"+ChartFile, name)
		if packed.MatchString(name) || isChartFile && c.parse(name).TextOf("name") == dependency {
			return true
		}
	}
	return false
}

// addDependencies gives a chart those that it lacks. Unlike helm dependency build, it writes nothing into the
// chart's folder, and takes charts from the cache. It returns the caveats about their versions.
func (c *Client) addDependencies(ctx context.Context, files chart, t Template) (caveats []string, err error) {
	// The second file of each pair is for charts of apiVersion v1.
	locked := files.dependenciesIn("Chart.lock", "requirements.lock")
	added := chart{}
	for _, d := range files.dependenciesIn(ChartFile, "requirements.yaml") {
		if files.holds(d.Chart) {
			continue
		}
		d.Hosts = t.Hosts
		own, caveat, err := c.loadDependency(ctx, t.Chart, d.Remote, locked)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", t.Chart.Path(d.file), d.line, err)
		}
		// Two aliases of one chart share its archive.
		name := d.Chart + "-" + own.parse(ChartFile).TextOf("version")
		added["charts/"+path.Base(name)+".tgz"] = own.pack()
		caveats = append(caveats, caveat)
	}
	maps.Copy(files, added)
	return caveats, nil
}

func (c *Client) loadDependency(
	ctx context.Context, parent source.Folder, remote Remote, locked []dependency,
) (own chart, caveat string, err error) {
	if remote.Version, err = lockedVersion(remote, locked); err != nil {
		return nil, "", err
	}
	name, isLocal := strings.CutPrefix(remote.Repository, "file://")
	if !isLocal {
		fetched, err := c.Fetch(ctx, remote)
		if err == nil {
			own, err = fetched.Files(func(string, fs.FileInfo) bool { return false })
		}
		return own, fetched.Caveat, err
	}
	folder, err := parent.Enter(parent.Resolve(name))
	if err == nil {
		own, err = loadFolder(folder)
	}
	version := own.parse(ChartFile).TextOf("version")
	if wanted, isNoRange := semver.NewConstraint(cmp.Or(remote.Version, "*")); err == nil &&
		(isNoRange != nil || newestOf([]string{version}, wanted) == "") {
		err = fmt.Errorf("%s has the version %q, and not %s", folder.Path(ChartFile), version, remote.Version)
	}
	return own, "", err
}

// lockedVersion leaves the version as it is for a chart without a lock file.
func lockedVersion(remote Remote, locked []dependency) (string, error) {
	wanted, err := semver.NewConstraint(remote.Version)
	if err != nil || locked == nil {
		return remote.Version, nil //nolint:nilerr // A version that is no range is reported when it is used.
	}
	var versions []string
	for _, entry := range locked {
		if entry.Chart == remote.Chart {
			versions = append(versions, entry.Version)
		}
	}
	if version := newestOf(versions, wanted); version != "" {
		return version, nil
	}
	return "", fmt.Errorf("the chart's lock file has no such version of %s; run helm dependency update", remote.Chart)
}
