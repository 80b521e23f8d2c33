package helm

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/build/rendercache"
	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/pkg/lookup"
)

// DefaultReleaseName is the one that helm template uses if it is given none.
const DefaultReleaseName = "release-name"

// Stdin stands for a template's Values among its ValueFiles.
const Stdin = "-"

// Template is one run of helm template.
type Template struct {
	// Program takes the place of the usual Helm, unless it is empty.
	Program string
	// Chart is the chart's folder, unless it comes Packaged. Only a folder gets Dependencies.
	Chart        source.Folder
	Packaged     *Archive
	Dependencies Dependencies
	// Hosts are for the chart's dependencies, as in a Remote.
	Hosts           []lookup.Host
	Name, Namespace string
	Cluster         Cluster
	// Defaults takes the place of the chart's values.yaml, unless it is nil.
	Defaults []byte
	// BuildMetadata goes after the plus of the chart's version, unless it is empty.
	BuildMetadata string
	// ValueFiles are absolute. Values is YAML that goes over them, and the three maps go over that.
	ValueFiles              []string
	Values                  []byte
	Set, SetString, SetFile map[string]string
	// Opened holds the texts that Helm gets in place of some ValueFiles.
	Opened map[string][]byte

	SkipCRDs, SkipTests, SkipHooks, SkipSchemaValidation bool
	// AsInstall renders as Helm's library does for a release: with the
	// chart's own CRDs in the cluster, and with each template's output as it is.
	AsInstall bool
	// TriesAnotherVersion asks for the output's OnAnotherVersion.
	TriesAnotherVersion bool
	// OutlinesCRDs leaves the spec out of each CustomResourceDefinition.
	OutlinesCRDs bool
	// IsFresh runs Helm whatever the cache holds, as is needed to tell whether a chart's output is random.
	IsFresh bool

	trace *rendercache.Trace
}

// Output is what a build gives.
type Output struct {
	Manifests []byte
	// CRDs and Templates take the place of Manifests under AsInstall.
	CRDs, Templates []Document
	// OnAnotherVersion is all of the output for another version of Kubernetes. It
	// is nil unless nobody has stated the cluster's version, and the chart asks for it.
	OnAnotherVersion []byte
	// Charts holds the outputs of a kustomization's helmCharts that have an OnAnotherVersion.
	Charts []Output
	// Caveats are sentences that say why the same build may give something else elsewhere. Some may be empty.
	Caveats []string
}

// All returns the manifests, in whichever form the output has them.
func (o *Output) All() []byte { return slices.Concat(o.Manifests, Join(o.CRDs), Join(o.Templates)) }

// Template renders a chart, with the dependencies that it lacks.
func (c *Client) Template(ctx context.Context, t Template) (Output, error) {
	if err := CheckReleaseName(t.Name); err != nil {
		return Output{}, err
	}
	chart, caveats, err := c.open(ctx, t)
	if err != nil {
		return Output{}, err
	}
	output, err := c.cached(ctx, t, chart.key, func(trace *rendercache.Trace) (Output, error) {
		files, err := t.filesOf(chart)
		if err != nil {
			return Output{}, err
		}
		t.trace = trace
		output, err := c.render(ctx, t, files)
		if err == nil && t.TriesAnotherVersion && c.mayDependOnVersion(ctx, t, files, output) {
			output.OnAnotherVersion = c.onAnotherVersion(ctx, t, files)
		}
		return output, cmp.Or(err, ctx.Err())
	})
	output.Caveats = caveats
	return output, err
}

// open returns the chart with its dependencies.
func (c *Client) open(ctx context.Context, t Template) (_ *Archive, caveats []string, err error) {
	if t.Packaged != nil {
		return t.Packaged, nil, nil
	}
	files, err := loadFolder(t.Chart)
	if err == nil {
		caveats, err = c.addDependencies(ctx, files, t)
	}
	return &Archive{key: files.key(), load: func() (Files, error) { return files, nil }}, caveats, err
}

// filesOf returns the chart as Helm gets it.
func (t Template) filesOf(chart *Archive) (Files, error) {
	files, err := chart.load()
	if files = maps.Clone(files); err == nil && t.BuildMetadata != "" {
		err = files.setBuildMetadata(t.BuildMetadata)
	}
	if err != nil {
		return nil, err
	}
	if t.Defaults != nil {
		files[ValuesFile] = t.Defaults
	}
	if t.SkipSchemaValidation {
		files = files.withoutSchemas()
	}
	return files, nil
}

func (c *Client) render(ctx context.Context, t Template, files Files) (output Output, err error) {
	if t.AsInstall {
		output, err = c.install(ctx, t, files)
	} else {
		output.Manifests, err = c.runWithSchemas(ctx, t, files)
	}
	if t.OutlinesCRDs {
		c.outline(&output)
	}
	return output, err
}

// arguments joins every value to its flag, so that none can become a flag itself.
func (t Template) arguments() []string {
	// Without a namespace, Helm would take that of the user's current context.
	namespace := cmp.Or(t.Namespace, "default")
	args := []string{"template", packedChart, "--name-template=" + t.Name, "--namespace=" + namespace}
	if version := t.Cluster.KubeVersion; version != "" {
		args = append(args, "--kube-version="+version)
	}
	args = slices.Concat(args,
		setFlags("--set", t.Set), setFlags("--set-string", t.SetString), setFlags("--set-file", t.SetFile))
	for _, file := range t.ValueFiles {
		args = append(args, valuesFlag(file))
	}
	for _, version := range t.Cluster.APIVersions {
		args = append(args, "--api-versions="+version)
	}
	addIf := func(isWanted bool, flag string) {
		if isWanted {
			args = append(args, flag)
		}
	}
	addIf(len(t.Values) > 0 && !slices.Contains(t.ValueFiles, Stdin), valuesFlag(Stdin))
	addIf(t.SkipHooks, "--no-hooks")
	addIf(!t.SkipCRDs, "--include-crds")
	addIf(t.SkipTests, "--skip-tests")
	return args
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
		value := values[key]
		if isList := strings.HasPrefix(value, "{") && strings.IndexByte(value, '}') == len(value)-1; !isList {
			value = escape.Replace(value)
		}
		args = append(args, flag+"="+key+"="+value)
	}
	return args
}

// CheckValueKey fails for a key of --set that would set more than one value.
func CheckValueKey(key string) error {
	if key == "" || strings.ContainsAny(strings.NewReplacer(`\,`, "", `\=`, "").Replace(key), ",=") {
		return fmt.Errorf(`%q is not the path of one value; write a comma or = in it as \, or \=`, key)
	}
	return nil
}

// CheckReleaseName matters twice: Helm runs the name as a template, which can read the environment.
func CheckReleaseName(name string) error {
	if !regexp.MustCompile(`^[a-z0-9]([-.a-z0-9]{0,51}[a-z0-9])?$`).MatchString(name) {
		return fmt.Errorf("%q is not a release name: up to 53 lower-case letters, digits, dashes and dots", name)
	}
	return nil
}
