package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/build/fetch"
)

// Dependencies says how a chart's folder gets those that it lacks.
type Dependencies int

const (
	// Rebuild is helm dependency build. If one is missing, it replaces all archives, and .helmignore applies to them.
	Rebuild Dependencies = iota
	// AddMissing is Flux's way. It adds only the missing ones, after .helmignore has applied.
	AddMissing
	// AddNone leaves the chart as it is.
	AddNone
)

// dependency is an entry of a chart's dependencies, or of its lock file.
type dependency struct {
	name, version, repository string
	file                      string
	line                      int
}

// dependenciesIn leaves out those without a repository, which must be under charts.
func (f Files) dependenciesIn(files ...string) (all []dependency) {
	for _, file := range files {
		for _, entry := range f.parse(file).Get("dependencies").Items() {
			d := dependency{file: file, line: entry.Line()}
			d.name, d.version = entry.TextOf("name"), entry.TextOf("version")
			if d.repository = entry.TextOf("repository"); d.repository != "" {
				all = append(all, d)
			}
		}
	}
	return all
}

// subcharts returns their folders, by the names that the charts have.
func (f Files) subcharts() map[string][]string {
	folders := map[string][]string{}
	for _, file := range f.matching(`^charts/[^/_.][^/]*/Chart\.yaml$`) {
		name := f.parse(file).TextOf("name")
		folders[name] = append(folders[name], strings.TrimSuffix(file, ChartFile))
	}
	return folders
}

// addDependencies writes nothing into the chart's folder. It returns the caveats about the versions that it took.
func (c *Client) addDependencies(ctx context.Context, files Files, t Template) (caveats []string, err error) {
	// The second file of each pair is for charts of apiVersion v1.
	wanted := files.dependenciesIn(ChartFile, "requirements.yaml")
	locked := files.dependenciesIn("Chart.lock", "requirements.lock")
	held := files.subcharts()
	isMissing := func(d dependency) bool { return held[d.name] == nil }
	if t.Dependencies == AddNone || !slices.ContainsFunc(wanted, isMissing) {
		return nil, nil
	}
	added := Files{}
	for _, d := range wanted {
		if t.Dependencies == AddMissing && !isMissing(d) {
			continue
		}
		for _, folder := range held[d.name] {
			maps.DeleteFunc(files, func(name string, _ []byte) bool {
				return strings.HasSuffix(folder, unpacked) && strings.HasPrefix(name, folder)
			})
		}
		caveat, err := c.addDependency(ctx, added, t, d, locked)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", t.Chart.Path(d.file), d.line, err)
		}
		caveats = append(caveats, caveat)
	}
	maps.Copy(files, added)
	return caveats, nil
}

func (c *Client) addDependency(
	ctx context.Context, to Files, t Template, d dependency, locked []dependency,
) (caveat string, err error) {
	if d.version, err = lockedVersion(d, locked, t.Dependencies); err != nil {
		return "", err
	}
	own, caveat, err := c.loadDependency(ctx, t, d)
	if err != nil {
		return "", err
	}
	// Two aliases of one chart share its archive.
	archive := "charts/" + path.Base(d.name+"-"+own.Version()) + ".tgz"
	for name, data := range own {
		to[archive+unpacked+name] = data
	}
	if t.Dependencies != Rebuild {
		return caveat, nil
	}
	rules, err := ignoreRules(t.Chart)
	for name, mode := range map[string]fs.FileMode{"charts": fs.ModeDir, archive: 0} {
		if err == nil && rules.Ignore(name, entry{mode: mode}) {
			err = fmt.Errorf("the chart's .helmignore names %s, so Helm would not find this dependency; "+
				"start that pattern with a slash, or remove it", name)
		}
	}
	return caveat, err
}

// entry is as much of a file that is not on the disk as .helmignore asks about.
type entry struct {
	fs.FileInfo
	mode fs.FileMode
}

func (e entry) IsDir() bool { return e.mode.IsDir() }

func (c *Client) loadDependency(ctx context.Context, t Template, d dependency) (_ Files, caveat string, _ error) {
	name, isLocal := strings.CutPrefix(d.repository, "file://")
	if isLocal {
		folder, err := t.Chart.Enter(t.Chart.Resolve(name))
		if err != nil {
			return nil, "", err
		}
		own, err := loadFolder(folder)
		_, mismatch := fetch.Rule{}.Choose(cmp.Or(d.version, "*"), []string{own.Version()})
		if err == nil && mismatch != nil {
			err = fmt.Errorf("%s has the version %q, and not %s", folder.Path(ChartFile), own.Version(), d.version)
		}
		return own, "", err
	}
	remote := fetch.Chart(d.repository, d.name, d.version)
	if remote.Hosts = t.Hosts; t.Dependencies == AddMissing {
		if remote.Rule = fetch.FluxRule(remote); !strings.Contains(d.repository, "://") {
			return nil, "", errors.New("only Helm itself knows a repository by a name; give its URL")
		}
	}
	artifact, err := c.Fetch(ctx, remote)
	if err != nil {
		return nil, "", err
	}
	own, err := loadArchive(artifact.Archive)
	return own, artifact.Caveat, err
}

// lockedVersion leaves the version as it is for a chart without a lock file.
func lockedVersion(d dependency, locked []dependency, how Dependencies) (string, error) {
	if locked == nil {
		return d.version, nil
	}
	var versions []string
	for _, entry := range locked {
		if entry.name == d.name {
			versions = append(versions, entry.version)
		}
	}
	version, err := fetch.Rule{}.Choose(cmp.Or(d.version, "*"), versions)
	switch {
	case err == nil:
		return version, nil
	// Flux goes by the lock file, even where Chart.yaml has moved on.
	case how == AddMissing && versions != nil:
		return versions[0], nil
	}
	return "", fmt.Errorf("the chart's lock file has no such version of %s; run helm dependency update", d.name)
}
