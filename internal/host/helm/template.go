package helm

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/host/checkout"
	"github.com/pinfloat/pinfloat/internal/host/program"
)

// Cluster is what a chart can learn of the cluster. Helm has defaults for what is empty.
type Cluster struct {
	KubeVersion string
	APIVersions []string
}

// KustomizeFlags tell kustomize of the cluster, for the charts that it renders.
func (c Cluster) KustomizeFlags() []string {
	return slices.Concat(c.versionFlag("--helm-kube-version"), c.apiFlags("--helm-api-versions"))
}

func (c Cluster) versionFlag(flag string) []string {
	// Argo CD drops a vendor's suffix, which version constraints would read as a pre-release.
	if version := regexp.MustCompile(`\d+(\.\d+)+`).FindString(c.KubeVersion); version != "" {
		return []string{flag + "=" + version}
	}
	return nil
}

func (c Cluster) apiFlags(flag string) (flags []string) {
	for _, version := range c.APIVersions {
		flags = append(flags, flag+"="+version)
	}
	return flags
}

// Template is one run of helm template.
type Template struct {
	Chart checkout.Folder
	// Archive names a packaged chart in that folder, which is then no chart itself.
	Archive         string
	Name, Namespace string
	Cluster         Cluster
	// ValueFiles are absolute. Values is YAML that goes over them, and the three maps go over that.
	ValueFiles              []string
	Values                  []byte
	Set, SetString, SetFile map[string]string

	SkipCRDs, SkipTests, SkipSchemaValidation bool
}

// Run returns the manifests.
func (t Template) Run(ctx context.Context) ([]byte, error) {
	if err := CheckReleaseName(t.Name); err != nil {
		return nil, err
	}
	return program.Call{Program: Binary(), Args: t.arguments(), Folder: t.Chart.Dir(), Stdin: t.Values}.Output(ctx)
}

// arguments joins every value to its flag, so that none can become a flag itself.
func (t Template) arguments() []string {
	args := []string{"template", ".", "--name-template=" + t.Name}
	if t.Archive != "" {
		args[1] = "./" + t.Archive
	}
	if t.Namespace != "" {
		args = append(args, "--namespace="+t.Namespace)
	}
	args = slices.Concat(args, t.Cluster.versionFlag("--kube-version"),
		setFlags("--set", t.Set), setFlags("--set-string", t.SetString), setFlags("--set-file", t.SetFile))
	for _, file := range t.ValueFiles {
		args = append(args, valuesFlag(file))
	}
	args = append(args, t.Cluster.apiFlags("--api-versions")...)
	addIf := func(isWanted bool, flag string) {
		if isWanted {
			args = append(args, flag)
		}
	}
	addIf(len(t.Values) > 0, "--values=-")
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

// call runs Helm with more variables.
func call(ctx context.Context, folder string, env []string, args ...string) ([]byte, error) {
	return program.Call{Program: Binary(), Args: args, Folder: folder, Env: env}.Output(ctx)
}
