package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/provider"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/kio"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/kustomize/kyaml/yaml/merge2"
	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/build/fetch"
	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/build/program"
	"github.com/pinfloat/pinfloat/internal/build/source"
)

// chart is an entry of helmCharts, or a generator that says the same.
type chart struct {
	types.HelmGlobals
	types.HelmChart
	Kind string `json:"kind"`
}

const generatorKind = "HelmChartInflationGenerator"

// takeCharts removes a kustomization's charts from it, and returns them.
func takeCharts(folder source.Folder, k *types.Kustomization) (charts []chart) {
	for _, entry := range k.HelmCharts {
		charts = append(charts, chart{HelmGlobals: *cmp.Or(k.HelmGlobals, &types.HelmGlobals{}), HelmChart: entry})
	}
	k.HelmCharts = nil
	k.Generators = slices.DeleteFunc(k.Generators, func(reference string) bool {
		text, err := folder.ReadFile(reference)
		if err != nil {
			text = []byte(reference)
		}
		// The library reports a generator that does not parse.
		documents, _ := kio.FromBytes(text)
		own := make([]chart, len(documents))
		for i, document := range documents {
			if yaml.Unmarshal([]byte(document.MustString()), &own[i]) != nil || own[i].Kind != generatorKind {
				return false
			}
		}
		charts = append(charts, own...)
		return len(own) > 0
	})
	return charts
}

// renderChart gives what the library's own generator would, but takes the chart from the cache.
func (f *fileSystem) renderChart(folder source.Folder, c chart, namespace string) (_ []byte, err error) {
	if f.AsFlux {
		return nil, errors.New("kustomize-controller renders no chart; deploy it with a HelmRelease")
	}
	if !f.options.hasHelm {
		return nil, errors.New("charts are rendered only with --enable-helm; put that in PINFLOAT_KUSTOMIZE_OPTIONS")
	}
	if c.Namespace == "" && c.Kind == "" {
		c.Namespace = namespace
	}
	var output helm.Output
	f.library.whileOthersBuild(func() { output, err = f.template(folder, c) })
	if err != nil {
		return nil, err
	}
	if f.caveats = append(f.caveats, output.Caveats...); output.OnAnotherVersion != nil {
		f.rendered = append(f.rendered, output)
	}
	objects, err := provider.NewDefaultDepProvider().GetResourceFactory().RNodesFromBytes(output.Manifests)
	for _, object := range objects {
		// With this mark, the library leaves the object's namespace to Helm.
		err = cmp.Or(err, object.PipeE(kyaml.SetAnnotation(konfig.HelmGeneratedAnnotation, "true")))
	}
	if err != nil {
		return nil, program.NewFailure("kustomize build", "", err)
	}
	text, err := kio.StringAll(objects)
	return []byte(text), err
}

func (f *fileSystem) template(folder source.Folder, c chart) (_ helm.Output, err error) {
	template := helm.Template{
		Program: f.options.helmCommand, Dependencies: helm.AddNone, TriesAnotherVersion: f.TriesAnotherVersion,
		Name: cmp.Or(c.NameTemplate, c.ReleaseName, helm.DefaultReleaseName), Namespace: c.Namespace,
		Cluster: helm.Cluster{
			KubeVersion: cmp.Or(f.Cluster.KubeVersion, f.options.cluster.KubeVersion, c.KubeVersion),
			APIVersions: slices.Concat(c.ApiVersions, f.options.cluster.APIVersions, f.Cluster.APIVersions),
		},
		ValueFiles: []string{helm.Stdin},
		SkipCRDs:   !c.IncludeCRDs, SkipTests: c.SkipTests, SkipHooks: c.SkipHooks,
	}
	home := cmp.Or(c.ChartHome, types.HelmDefaultHome)
	if c.Repo != "" && c.Version != "" {
		home = filepath.Join(home, c.Name+"-"+c.Version)
	} else if c.Devel {
		c.Version = ">0.0.0-0"
	}
	path := folder.Resolve(filepath.Join(home, c.Name))
	var fetched fetch.Artifact
	if c.Repo == "" || folder.MustHold(path) == nil {
		template.Chart, err = folder.Enter(path)
	} else {
		remote := fetch.Chart(c.Repo, c.Name, c.Version)
		remote.Hosts = f.Hosts
		// kustomize unpacks a chart, so its .helmignore applies again.
		if fetched, err = f.charts.Fetch(f.ctx, remote); err == nil {
			template.Chart, err = f.charts.Unpack(fetched)
		}
	}
	if err != nil {
		return helm.Output{}, err
	}
	read := func(name string) ([]byte, error) {
		// A values file may be one of the chart's own, in the place where kustomize would have pulled it to.
		if inChart, err := filepath.Rel(path, folder.Resolve(name)); err == nil && filepath.IsLocal(inChart) {
			return template.Chart.ReadFile(inChart)
		}
		return f.readValues(folder, name)
	}
	if template.Values, err = c.values(read, filepath.Join(home, c.Name, helm.ValuesFile)); err != nil {
		return helm.Output{}, err
	}
	for _, name := range c.AdditionalValuesFiles {
		if _, err := f.readValues(folder, name); err != nil {
			return helm.Output{}, err
		}
		template.ValueFiles = append(template.ValueFiles, filepath.Join(folder.Dir(), name))
	}
	output, err := f.charts.Template(f.ctx, template)
	output.Caveats = append(output.Caveats, fetched.Caveat)
	return output, err
}

// values merges the values file and valuesInline as valuesMerge says.
func (c chart) values(read func(name string) ([]byte, error), defaultFile string) ([]byte, error) {
	if c.ValuesMerge == "replace" && len(c.ValuesInline) > 0 {
		return yaml.Marshal(c.ValuesInline)
	}
	text, err := read(cmp.Or(c.ValuesFile, defaultFile))
	if err != nil || len(c.ValuesInline) == 0 {
		return text, err
	}
	lower, fileErr := kyaml.Parse(string(text))
	upper, err := kyaml.FromMap(c.ValuesInline)
	if errors.Is(fileErr, io.EOF) {
		return yaml.Marshal(c.ValuesInline)
	}
	if c.ValuesMerge == "merge" {
		lower, upper = upper, lower
	}
	if err = cmp.Or(fileErr, err); err == nil {
		upper, err = merge2.Merge(upper, lower, kyaml.MergeOptions{})
	}
	if err != nil {
		// The parser's message could quote a value.
		return nil, errors.New("the values file is no YAML map that valuesInline can be merged with")
	}
	return upper.MarshalJSON()
}

func (f *fileSystem) readValues(folder source.Folder, name string) ([]byte, error) {
	if !strings.Contains(name, "://") {
		if !filepath.IsLocal(name) && !f.options.loadsAnyFile {
			return nil, fmt.Errorf("%s is outside the kustomization's folder, which needs --load-restrictor", name)
		}
		return folder.ReadFile(name)
	}
	return f.charts.File(f.ctx, name)
}
