package argocd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pinfloat/pinfloat/internal/host/helm"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// ErrFetchTimeout marks a chart repository that gave no answer in time.
var ErrFetchTimeout = errors.New("helm dependency build did not finish")

// remoteDependency is one that Helm must fetch.
type remoteDependency struct {
	name, repository string
	// place is its file and line.
	place string
}

// buildDependencies holds Helm to the sidecar's --offline and --timeout.
func (a *App) buildDependencies(ctx context.Context, scratch string) error {
	remote, err := a.remoteDependencies()
	if err != nil {
		return err
	}
	if a.sidecar.Offline && remote != nil {
		return fmt.Errorf("%s: the dependency %q must be fetched, which --offline forbids; "+
			"commit every dependency under charts", remote[0].place, remote[0].name)
	}
	start := time.Now()
	ctx, cancel := context.WithTimeout(ctx, a.sidecar.Timeout)
	defer cancel()
	err = fetch(ctx, remote, scratch)
	a.FetchTime = time.Since(start)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("%w in %s; check the chart's repositories, commit the dependencies under charts, "+
			"or raise --timeout", ErrFetchTimeout, a.sidecar.Timeout)
	}
	return err
}

func fetch(ctx context.Context, remote []remoteDependency, scratch string) error {
	// Helm refreshes each repository that it knows, so local dependencies go straight to a Helm that knows none.
	if remote != nil {
		_, err := run(ctx, nil, helm.Binary(), "dependency", "build")
		if err == nil || !strings.Contains(err.Error(), "no repository definition") {
			return err
		}
	}
	// With a Chart.lock, Helm wants the repositories added first. Other apps must not see them.
	env := []string{
		"HELM_REPOSITORY_CONFIG=" + filepath.Join(scratch, "repositories.yaml"),
		"HELM_REPOSITORY_CACHE=" + filepath.Join(scratch, "cache"),
	}
	for i, url := range httpRepositories(remote) {
		if _, err := run(ctx, env, helm.Binary(), "repo", "add", fmt.Sprint("dependency", i), url); err != nil {
			return err
		}
	}
	_, err := run(ctx, env, helm.Binary(), "dependency", "build")
	return err
}

func httpRepositories(remote []remoteDependency) (urls []string) {
	for _, dependency := range remote {
		url := dependency.repository
		if (strings.HasPrefix(url, "https://") || strings.HasPrefix(url, "http://")) && !slices.Contains(urls, url) {
			urls = append(urls, url)
		}
	}
	return urls
}

// remoteDependencies also confines the local ones.
func (a *App) remoteDependencies() (remote []remoteDependency, err error) {
	for _, file := range []string{helm.ChartFile, "Chart.lock", "requirements.yaml", "requirements.lock"} {
		// Helm reports a file that is missing or broken.
		data, _ := os.ReadFile(file)
		root, err := yamledit.ParseFile(data)
		if err != nil {
			continue
		}
		for _, dependency := range root.Get("dependencies").Items() {
			place := fmt.Sprintf("%s:%d", file, dependency.Line())
			repository := dependency.TextOf("repository")
			if path, isLocal := strings.CutPrefix(repository, "file://"); isLocal {
				if err := a.repository.confineTree(path); err != nil {
					return nil, fmt.Errorf("%s: %w", place, err)
				}
			} else if repository != "" {
				remote = append(remote, remoteDependency{dependency.TextOf("name"), repository, place})
			}
		}
	}
	return remote, nil
}
