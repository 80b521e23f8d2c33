// Package kiofilter is pinfloat's engine for programs that are built on kyaml.
package kiofilter

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/kio/kioutil"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pinfloat/pinfloat/internal/engine/krm"
	"github.com/pinfloat/pinfloat/internal/output"
	"github.com/pinfloat/pinfloat/pkg/render"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Filter applies a policy to kyaml's nodes, and keeps their comments and annotations.
// Its zero value applies the default policy, offline.
type Filter struct {
	Options render.Options
	// Context bounds look-ups. It may be nil.
	Context context.Context
	// OnReport, if set, gets each run's report, also if the run fails. Its places have no lines.
	OnReport func(report.Report)
}

var (
	_ kio.Filter                      = Filter{}
	_ framework.ResourceListProcessor = Filter{}
)

// Filter returns new nodes for those that change. On an error, which matches
// render's under errors.Is, it returns the nodes as they came.
func (f Filter) Filter(nodes []*yaml.RNode) ([]*yaml.RNode, error) {
	filtered, _, err := f.run(nodes)
	return filtered, err
}

// Process is Filter for a function: the policy that the functionConfig is or
// names is the last layer, and findings and notes are added to the results.
func (f Filter) Process(list *framework.ResourceList) error {
	f.Options.AsFunction = true
	if config := list.FunctionConfig; !config.IsNilOrEmpty() {
		text, err := textOf(config)
		if err != nil {
			return err
		}
		f.Options.FunctionConfig = []byte(text)
	}
	items, found, err := f.run(list.Items)
	list.Items = items
	for _, finding := range slices.Concat(found.Findings, found.Notes) {
		list.Results = append(list.Results, resultOf(finding))
	}
	return err
}

func (f Filter) run(nodes []*yaml.RNode) ([]*yaml.RNode, report.Report, error) {
	var manifests render.Manifests
	texts := make([]string, len(nodes))
	for i, node := range nodes {
		var err error
		texts[i], err = textOf(node)
		if err != nil {
			return nodes, report.Report{}, err
		}
		// The marker keeps one document for each node, whatever its style.
		if err := manifests.Read(fileOf(node), strings.NewReader("---\n"+texts[i])); err != nil {
			return nodes, report.Report{}, err
		}
	}
	f.Options.PlainLists = true
	applied, err := render.Apply(cmp.Or(f.Context, context.Background()), &manifests, f.Options)
	dropLines(&applied.Report)
	if f.OnReport != nil {
		f.OnReport(applied.Report)
	}
	if err != nil {
		return nodes, applied.Report, explain(err, applied.Findings)
	}
	filtered, err := readBack(applied, nodes, texts)
	if err != nil {
		return nodes, applied.Report, err
	}
	return filtered, applied.Report, nil
}

func fileOf(node *yaml.RNode) string {
	file, _, _ := kioutil.GetFileAnnotations(node)
	return file
}

// readBack pairs the output's documents with the nodes that they came from.
func readBack(applied render.Output, nodes []*yaml.RNode, texts []string) ([]*yaml.RNode, error) {
	var stream bytes.Buffer
	if err := applied.Write(&stream); err != nil {
		return nil, err
	}
	// kyaml indents whatever is inside a value, so only the markers start a line so.
	documents := strings.Split("\n"+stream.String(), "\n---\n")[1:]
	if len(documents) != len(nodes) {
		return nil, fmt.Errorf("%d nodes gave %d documents", len(nodes), len(documents))
	}
	filtered := slices.Clone(nodes)
	for i, text := range documents {
		if i+1 < len(documents) {
			text += "\n"
		}
		if text == texts[i] && !usesForeignAnchor(nodes[i]) {
			continue
		}
		var err error
		filtered[i], err = yaml.Parse(text)
		if err != nil {
			return nil, err
		}
	}
	return filtered, nil
}

// dropLines removes line numbers, which count in text that the caller never sees.
func dropLines(r *report.Report) {
	for _, findings := range [][]report.Finding{r.Findings, r.Notes} {
		for i := range findings {
			if findings[i].Kind != "" {
				findings[i].Line = 0
			}
		}
	}
	for i := range r.Changes {
		r.Changes[i].Line = 0
	}
	for i := range r.Exemptions {
		r.Exemptions[i].Line = 0
	}
}

// explain adds the findings to the error. It must not be of type
// framework.Results, which a processor takes for success.
func explain(err error, findings []report.Finding) error {
	var details strings.Builder
	for _, finding := range findings {
		fmt.Fprintf(&details, "\n%s", output.Escape(resultOf(finding).String()))
	}
	return fmt.Errorf("%w%s", err, &details)
}

func resultOf(f report.Finding) *framework.Result {
	result := &framework.Result{
		Message: krm.Message(f), Severity: framework.Severity(krm.Severity(f)),
		Tags: map[string]string{"check": f.Check},
	}
	if f.Kind != "" {
		result.ResourceRef = &yaml.ResourceIdentifier{
			TypeMeta: yaml.TypeMeta{APIVersion: f.APIVersion, Kind: f.Kind},
			NameMeta: yaml.NameMeta{Name: f.Name, Namespace: f.Namespace},
		}
	}
	if f.Path != "" {
		result.Field = &framework.Field{Path: f.Path}
	}
	if f.File != "" {
		result.File = &framework.File{Path: f.File}
	}
	return result
}
