package helm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/build/program"
	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/pkg/lookup"
)

// Cluster is what a chart can learn of the cluster. Helm has defaults for what is empty.
type Cluster struct {
	KubeVersion string
	APIVersions []string
}

// DefaultReleaseName is the one that helm template uses if it is given none.
const DefaultReleaseName = "release-name"

// Stdin stands for a template's Values among its ValueFiles.
const Stdin = "-"

// Template is one run of helm template.
type Template struct {
	// Program takes the place of the usual Helm, unless it is empty.
	Program string
	Chart   source.Folder
	// Archive names a packaged chart in that folder, which is then no chart itself.
	Archive string
	// Hosts are for the chart's dependencies, as in a Remote.
	Hosts           []lookup.Host
	Name, Namespace string
	Cluster         Cluster
	// Defaults takes the place of the chart's values.yaml, unless it is nil.
	Defaults []byte
	// ValueFiles are absolute. Values is YAML that goes over them, and the three maps go over that.
	ValueFiles              []string
	Values                  []byte
	Set, SetString, SetFile map[string]string

	SkipCRDs, SkipTests, SkipHooks, SkipSchemaValidation bool
}

// Output is what a build gives.
type Output struct {
	Manifests []byte
	// Caveats are sentences that say why the same build may give something else elsewhere. Some may be empty.
	Caveats []string
}

// Template renders a chart, with the dependencies that it lacks.
func (c *Client) Template(ctx context.Context, t Template) (output Output, err error) {
	if err := CheckReleaseName(t.Name); err != nil {
		return output, err
	}
	var files chart
	if t.Archive != "" {
		files, err = loadArchive(t.Chart, t.Archive)
	} else if files, err = loadFolder(t.Chart); err == nil {
		output.Caveats, err = c.addDependencies(ctx, files, t)
	}
	if err != nil {
		return output, err
	}
	if t.Defaults != nil {
		files[ValuesFile] = t.Defaults
	}
	folder, err := c.temporaryFolder()
	if err != nil {
		return output, err
	}
	defer os.RemoveAll(folder)
	if err := os.WriteFile(filepath.Join(folder, packedChart), files.pack(), 0o600); err != nil {
		return output, err
	}
	run := program.Call{Program: cmp.Or(t.Program, Binary()), Args: t.arguments(), Folder: folder, Stdin: t.Values}
	output.Manifests, err = run.Output(ctx)
	if failure, hasFailed := errors.AsType[*program.Failure](err); hasFailed {
		t.withholdValues(failure, files)
	}
	return output, err
}

const packedChart = "./chart.tgz"

// arguments joins every value to its flag, so that none can become a flag itself.
func (t Template) arguments() []string {
	// Without a namespace, Helm would take that of the user's current context.
	namespace := cmp.Or(t.Namespace, "default")
	args := []string{"template", packedChart, "--name-template=" + t.Name, "--namespace=" + namespace}
	// Argo CD drops a vendor's suffix, which version constraints would read as a pre-release.
	if version := regexp.MustCompile(`\d+(\.\d+)+`).FindString(t.Cluster.KubeVersion); version != "" {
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
	addIf(t.SkipSchemaValidation, "--skip-schema-validation")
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
