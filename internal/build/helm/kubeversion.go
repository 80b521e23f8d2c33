package helm

import (
	"bytes"
	"context"
	"regexp"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
)

// oldVersion is older than any that Kubernetes still supports. recentVersion matches it, and thirty more.
const (
	oldVersion    = "v1.29.7"
	recentVersion = `1\.(29|[3-5]\d)\b`
)

// mayDependOnVersion reports a chart that asks for the cluster's version, where nobody has stated that. Most such
// charts only compare it with versions that no cluster has any more, and need no second run of Helm. To depend on
// it, a chart must print it, take it apart, or hold a recent version in an action, a constraint or a key.
func (c *Client) mayDependOnVersion(ctx context.Context, t Template, files Files, output Output) bool {
	asks := hasText("KubeVersion")
	if t.Cluster.KubeVersion != "" || !t.mentions(asks, files) {
		return false
	}
	printed := regexp.MustCompile(`(^|[^\d.])` + c.defaultVersion(ctx, t.Program))
	compared := regexp.MustCompile(`(\{\{.*[^\d.]|[<>=~^] *v?)` + recentVersion + `|` + recentVersion + `[.\d"']*:`)
	return hasLine(output.Manifests, printed) || hasLine(Join(output.Templates), printed) ||
		t.mentions(func(text []byte) bool {
			return asks(text) && hasText("Minor")(text) || hasLine(text, compared)
		}, files)
}

// defaultVersion returns a pattern for the one that a Helm takes for the cluster's. It asks once in a run.
func (c *Client) defaultVersion(ctx context.Context, helm string) string {
	pattern, _ := c.defaults.Get(helm, func() (string, error) {
		printed, err := c.run(ctx, Template{Program: helm, Name: DefaultReleaseName}, Files{
			ChartFile:          []byte("{apiVersion: v2, name: probe, version: 0.0.0}"),
			"templates/a.yaml": []byte("kubernetes: {{ .Capabilities.KubeVersion.Version }}"),
		})
		if found := regexp.MustCompile(`kubernetes: v?(1\.\d+)`).FindSubmatch(printed); found != nil {
			return regexp.QuoteMeta(string(found[1])) + `\b`, nil
		}
		return recentVersion, err
	})
	return pattern
}

// hasLine looks at the lines that may hold a version, and that are no mere comment.
func hasLine(text []byte, pattern *regexp.Regexp) bool {
	for line := range bytes.Lines(text) {
		isComment := bytes.HasPrefix(bytes.TrimSpace(line), []byte("#")) && !bytes.Contains(line, []byte("{{"))
		if !isComment && bytes.Contains(line, []byte("1.")) && pattern.Match(line) {
			return true
		}
	}
	return false
}

// onAnotherVersion renders a chart with a version of Kubernetes that is not Helm's default, or returns nil.
func (c *Client) onAnotherVersion(ctx context.Context, t Template, files Files) []byte {
	files = files.withoutSchemas()
	files.setField("kubeVersion", "")
	// These hold no image, and take most of Helm's time.
	for _, name := range files.matching(inAnyChart + `templates/`) {
		text := files[name]
		crds := bytes.Count(text, []byte("\nkind: "+manifest.CRDKind))
		if crds > 0 && crds == bytes.Count(text, []byte("\nkind:")) && !hasText("define ")(text) {
			files[name] = nil
		}
	}
	// A chart may refuse the old one.
	for _, t.Cluster.KubeVersion = range []string{oldVersion, "v1.99.7"} {
		if output, err := c.render(ctx, t, files); err == nil {
			return output.All()
		}
	}
	return nil
}
