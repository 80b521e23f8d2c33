// Package helmstandin acts as helm template for tests that must not need Helm. It knows the few template
// functions that the tests' charts use. make e2e runs the real Helm.
package helmstandin

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"text/template"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/strvals"
	"sigs.k8s.io/yaml"
)

type values = map[string]any

// call is one command line.
type call struct {
	flags map[string][]string
	// crds are printed before the templates.
	crds, templates strings.Builder
}

func (c *call) flag(name string) string { return strings.Join(c.flags[name], ",") }

// Main is the program.
func Main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "Error:", err)
		os.Exit(1)
	}
}

// logCall adds the subcommand to the file that $HELM_STANDIN_LOG names, if it names one.
func logCall(args []string) error {
	path := os.Getenv("HELM_STANDIN_LOG")
	if path == "" || len(args) == 0 {
		return nil
	}
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, args[0])
	return cmp.Or(err, file.Close())
}

func run(args []string) error {
	if err := logCall(args); err != nil {
		return err
	}
	if slices.Equal(args, []string{"version"}) {
		_, err := fmt.Println("stand-in", os.Getenv("HELM_STANDIN_VERSION"))
		return err
	}
	if len(args) < 2 || args[0] != "template" {
		return errors.New("this stand-in knows only helm template")
	}
	c := &call{flags: map[string][]string{}}
	for _, arg := range args[2:] {
		name, value, _ := strings.Cut(strings.TrimPrefix(arg, "--"), "=")
		c.flags[name] = append(c.flags[name], value)
	}
	given, err := c.values()
	if err != nil {
		return err
	}
	packed, err := os.ReadFile(args[1])
	if err != nil {
		return err
	}
	loaded, err := archive.LoadArchiveFiles(bytes.NewReader(packed))
	if err != nil {
		return err
	}
	files := map[string][]byte{}
	for _, file := range loaded {
		files[file.Name] = file.Data
	}
	if err := c.render(files, "", given); err != nil {
		return err
	}
	_, err = io.WriteString(os.Stdout, c.crds.String()+c.templates.String())
	return err
}

func (c *call) values() (values, error) {
	all := values{}
	for _, flag := range c.flags["values"] {
		names, err := csv.NewReader(strings.NewReader(flag)).Read()
		if err != nil {
			return nil, err
		}
		text, err := os.ReadFile(names[0])
		if names[0] == "-" {
			text, err = io.ReadAll(os.Stdin)
		}
		var own values
		if err := cmp.Or(err, yaml.Unmarshal(text, &own)); err != nil {
			return nil, err
		}
		all = merge(all, own)
	}
	readFile := func(name []rune) (any, error) {
		text, err := os.ReadFile(string(name))
		return string(text), err
	}
	return all, errors.Join(strvals.ParseInto(c.flag("set"), all), strvals.ParseIntoString(c.flag("set-string"), all),
		strvals.ParseIntoFile(c.flag("set-file"), all, readFile))
}

func merge(base, over values) values {
	merged := values{}
	maps.Copy(merged, base)
	for key, value := range over {
		lower, isLowerMap := base[key].(values)
		if upper, isUpperMap := value.(values); isLowerMap && isUpperMap {
			value = merge(lower, upper)
		}
		merged[key] = value
	}
	return merged
}

type apiVersions []string

func (all apiVersions) Has(version string) bool { return slices.Contains(all, version) }

// render takes a chart's files. prefix is empty unless that is a dependency, which its value enabled can turn off.
func (c *call) render(files map[string][]byte, prefix string, given values) (err error) {
	var chart struct{ Name, Version string }
	var defaults values
	if err := cmp.Or(yaml.Unmarshal(files["Chart.yaml"], &chart), yaml.Unmarshal(files["values.yaml"], &defaults)); err != nil {
		return err
	}
	if chart.Name == "" {
		return errors.New("Chart.yaml file is missing") //nolint:staticcheck // These are Helm's words.
	}
	if prefix != "" {
		given, _ = given[chart.Name].(values)
	}
	all := merge(defaults, given)
	if prefix != "" && all["enabled"] == false {
		return nil
	}
	if schema := string(files["values.schema.json"]); strings.Contains(schema, "refuses") {
		return errors.New("values don't meet the specifications of the schema")
	}
	data := values{
		"Helm": os.Getenv("HELM_STANDIN_VERSION"), "Values": all, "Chart": chart, "Flags": c.flags, "FileNames": slices.Sorted(maps.Keys(files)),
		"Release": values{"Name": c.flag("name-template"), "Namespace": c.flag("namespace")},
		"Capabilities": values{
			"KubeVersion": values{"Version": cmp.Or(c.flag("kube-version"), "v1.34.0")}, "APIVersions": apiVersions(c.flags["api-versions"]),
		},
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		source := path.Join(prefix, chart.Name, name)
		switch folder, _, _ := strings.Cut(name, "/"); {
		case folder == "crds" && c.flags["include-crds"] != nil:
			fmt.Fprintf(&c.crds, "---\n# Source: %s\n%s\n", source, files[name])
		case folder == "templates":
			data["Template"] = values{"Name": source}
			err = c.execute(source, string(files[name]), data)
		case folder == "charts" && strings.Count(name, "/") == 2 && path.Base(name) == "Chart.yaml":
			err = c.render(below(files, path.Dir(name)), path.Join(prefix, chart.Name, folder), all)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func below(files map[string][]byte, folder string) map[string][]byte {
	own := map[string][]byte{}
	for name, data := range files {
		if rest, isBelow := strings.CutPrefix(name, folder+"/"); isBelow {
			own[rest] = data
		}
	}
	return own
}

func (c *call) execute(source, text string, data values) error {
	parsed, err := template.New(source).Option("missingkey=zero").Funcs(functions).Parse(text)
	if err != nil {
		return err
	}
	var out strings.Builder
	if err := parsed.Execute(&out, data); err != nil {
		return err
	}
	for document := range strings.SplitSeq("\n"+strings.ReplaceAll(out.String(), "<no value>", ""), "\n---") {
		isLeftOut := c.flags["no-hooks"] != nil && strings.Contains(document, "helm.sh/hook") ||
			c.flags["skip-tests"] != nil && strings.Contains(document, "helm.sh/hook: test")
		if document = strings.TrimSpace(document); document != "" && !isLeftOut {
			fmt.Fprintf(&c.templates, "---\n# Source: %s\n%s\n", source, document)
		}
	}
	return nil
}

var functions = template.FuncMap{
	"random":    rand.Text,
	"quote":     func(value any) string { return fmt.Sprintf("%q", fmt.Sprint(value)) },
	"kindIs":    func(kind string, value any) bool { return reflect.ValueOf(value).Kind().String() == kind },
	"hasSuffix": func(suffix, text string) bool { return strings.HasSuffix(text, suffix) },
	"fail":      func(message any) (string, error) { return "", fmt.Errorf("%v", message) },
	"toJson": func(value any) (string, error) {
		text, err := json.Marshal(value)
		return string(text), err
	},
	"default": func(fallback, value any) any {
		if isTrue, _ := template.IsTrue(value); isTrue {
			return value
		}
		return fallback
	},
	"required": func(message string, value any) (any, error) {
		if value == nil || value == "" {
			return nil, errors.New(message)
		}
		return value, nil
	},
}
