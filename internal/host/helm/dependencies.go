package helm

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/host/checkout"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// dependency is an entry of a chart's dependencies, or of its lock file.
type dependency struct {
	name, version, repository string
	// place is its file and line.
	place string
}

// localPath returns the path of a dependency that is a folder.
func (d dependency) localPath(chart checkout.Folder) (path string, isLocal bool) {
	path, isLocal = strings.CutPrefix(d.repository, "file://")
	if !filepath.IsAbs(path) {
		path = chart.Path(path)
	}
	return path, isLocal
}

// The files that declare and lock dependencies, in today's charts and in those of apiVersion v1.
var (
	declaringFiles = []string{ChartFile, "requirements.yaml"}
	lockingFiles   = []string{"Chart.lock", "requirements.lock"}
)

// dependenciesIn leaves out those without a repository, which must be under charts.
func dependenciesIn(chart checkout.Folder, files []string) (all []dependency) {
	for _, file := range files {
		// Helm reports a file that is missing or broken.
		data, _ := chart.ReadFile(file)
		root, err := yamledit.ParseFile(data)
		if err != nil {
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

// LacksDependencies reports whether err is Helm's refusal of a chart whose dependencies are not built.
func LacksDependencies(err error) bool {
	return err != nil && strings.Contains(err.Error(), "but missing in charts")
}

// BuildDependencies runs helm dependency build, which writes into the chart's folder.
func BuildDependencies(ctx context.Context, chart checkout.Folder, isOffline bool) error {
	var remote []dependency
	for _, d := range dependenciesIn(chart, slices.Concat(declaringFiles, lockingFiles)) {
		if path, isLocal := d.localPath(chart); !isLocal {
			remote = append(remote, d)
		} else if err := chart.ConfineTree(path); err != nil {
			return fmt.Errorf("%s: %w", d.place, err)
		}
	}
	if isOffline && remote != nil {
		return fmt.Errorf("%s: the dependency %q must be fetched, which --offline forbids; "+
			"commit every dependency under charts", remote[0].place, remote[0].name)
	}
	// Helm refreshes each repository that it knows, so local dependencies go straight to a Helm that knows none.
	if remote != nil {
		_, err := call(ctx, chart.Dir(), nil, "dependency", "build")
		if err == nil || !strings.Contains(err.Error(), "no repository definition") {
			return err
		}
	}
	return buildWithOwnRepositories(ctx, chart, remote)
}

// buildWithOwnRepositories adds them first, as Helm wants with a Chart.lock. Other apps must not see them.
func buildWithOwnRepositories(ctx context.Context, chart checkout.Folder, remote []dependency) error {
	scratch, err := os.MkdirTemp("", "pinfloat-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	env := []string{ownRepositoriesIn(scratch), ownIndexesIn(scratch)}
	var added []string
	for _, d := range remote {
		if !isHTTP(d.repository) || slices.Contains(added, d.repository) {
			continue
		}
		if _, err := call(ctx, "", env, "repo", "add", fmt.Sprint("dependency", len(added)), d.repository); err != nil {
			return err
		}
		added = append(added, d.repository)
	}
	_, err = call(ctx, chart.Dir(), env, "dependency", "build")
	return err
}

func ownRepositoriesIn(folder string) string {
	return "HELM_REPOSITORY_CONFIG=" + filepath.Join(folder, "repositories.yaml")
}

func ownIndexesIn(folder string) string {
	return "HELM_REPOSITORY_CACHE=" + filepath.Join(folder, "cache")
}

func isHTTP(url string) bool {
	return strings.HasPrefix(url, "https://") || strings.HasPrefix(url, "http://")
}
