package argocd

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/host/helm"
)

func (a *App) renderChart(ctx context.Context) ([]byte, error) {
	if err := a.repository.confineTree("."); err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "pinfloat-")
	if err != nil {
		return nil, RenderError{err}
	}
	defer os.RemoveAll(scratch)
	args, err := a.templateArguments(scratch)
	if err != nil {
		return nil, err
	}
	rendered, err := run(ctx, nil, helm.Binary(), args...)
	if err == nil || !strings.Contains(err.Error(), "but missing in charts") {
		return rendered, err
	}
	if err := a.buildDependencies(ctx, scratch); err != nil {
		return nil, err
	}
	return run(ctx, nil, helm.Binary(), args...)
}

// templateArguments joins every value to its flag, so that none can become a flag itself.
func (a *App) templateArguments(scratch string) ([]string, error) {
	p := a.parameters
	// An app outside Argo CD's own namespace is called namespace_name.
	appName := os.Getenv("ARGOCD_APP_NAME")
	release := cmp.Or(p.releaseName, appName[strings.IndexByte(appName, '_')+1:], "release-name")
	if err := checkReleaseName(release); err != nil {
		return nil, fmt.Errorf("%w; set the releaseName parameter", err)
	}
	args := []string{"template", ".", "--name-template=" + release}
	if a.Namespace != "" {
		args = append(args, "--namespace="+a.Namespace)
	}
	// Argo CD drops a vendor's suffix, which version constraints would read as a pre-release.
	if version := regexp.MustCompile(`\d+(\.\d+)+`).FindString(os.Getenv("KUBE_VERSION")); version != "" {
		args = append(args, "--kube-version="+version)
	}
	args = slices.Concat(args, setFlags("--set", p.set), setFlags("--set-string", p.setString))
	for _, file := range p.valueFiles {
		args = append(args, valuesFlag(filepath.Join(a.repository.app, file)))
	}
	if p.values != "" {
		inline := filepath.Join(scratch, "values.yaml")
		if err := os.WriteFile(inline, []byte(p.values), 0o600); err != nil {
			return nil, RenderError{err}
		}
		args = append(args, valuesFlag(inline))
	}
	for version := range strings.FieldsFuncSeq(os.Getenv("KUBE_API_VERSIONS"), func(r rune) bool { return r == ',' }) {
		args = append(args, "--api-versions="+version)
	}
	if !p.skipCRDs {
		args = append(args, "--include-crds")
	}
	return args, nil
}

// valuesFlag quotes a path where needed: Helm reads this flag as CSV, so a comma would name a second file.
func valuesFlag(path string) string {
	if strings.ContainsAny(path, ",\"\r\n") {
		path = `"` + strings.ReplaceAll(path, `"`, `""`) + `"`
	}
	return "--values=" + path
}

// setFlags escapes commas as Argo CD does, except in Helm's {a,b} list form.
func setFlags(flag string, values map[string]string) (args []string) {
	escape := strings.NewReplacer(`\\`, `\\`, `\,`, `\,`, ",", `\,`)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		value := expand(values[key])
		if isList := strings.HasPrefix(value, "{") && strings.IndexByte(value, '}') == len(value)-1; !isList {
			value = escape.Replace(value)
		}
		args = append(args, flag+"="+key+"="+value)
	}
	return args
}
