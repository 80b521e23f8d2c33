// Package streams reads streams of manifests, and writes them back with their edits.
package streams

import (
	"errors"
	"slices"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// The names of the streams that pinfloat renders itself.
const (
	ChartStream         = "helm template"
	KustomizationStream = "kustomize build"
)

// Input is one stream of manifests, split into documents.
type Input struct {
	Name string
	// Release is the full name of the Application or HelmRelease that deploys the stream, if one does.
	Release string
	// Text is UTF-8, whatever the stream was.
	Text      []byte
	Documents []yamledit.Document
	// Lists holds the documents that can be read item by item.
	Lists map[*yamledit.Document]*manifest.List
	// Faults is what keeps the input from being read at all.
	Faults []report.Finding
}

// NewInput splits data.
func NewInput(name string, data []byte) Input {
	in := Input{Name: name}
	text, err := yamledit.ToUTF8(data)
	if err != nil {
		in.Faults = append(in.Faults, in.Finding(yamledit.Document{}, err))
		return in
	}
	checked := make(chan error, 1)
	go func() { checked <- yamledit.CheckText(text) }()
	in.Text, in.Documents = text, yamledit.Split(text)
	if err := <-checked; err != nil {
		in.Faults = append(in.Faults, in.Finding(in.documentAt(err), err))
	}
	in.Lists = map[*yamledit.Document]*manifest.List{}
	for i := range in.Documents {
		doc := &in.Documents[i]
		units := in.Documents[i : i+1]
		if list := manifest.SplitList(*doc); list != nil {
			in.Lists[doc] = list
			units = list.Items
		}
		for _, unit := range units {
			if err := unit.CheckSize(); err != nil {
				in.Faults = append(in.Faults, in.Finding(*doc, err))
			}
		}
	}
	return in
}

// InRelease returns the input as that of a release.
func (in *Input) InRelease(release string) Input {
	placed := *in
	placed.Release = release
	placed.Faults = slices.Clone(in.Faults)
	for i := range placed.Faults {
		placed.Faults[i].Release = release
	}
	return placed
}

func (in *Input) documentAt(err error) (found yamledit.Document) {
	fault, ok := errors.AsType[*yamledit.Error](err)
	for _, doc := range in.Documents {
		if ok && doc.Line <= fault.Line {
			found = doc
		}
	}
	return found
}

// Finding turns an error about a whole document into a finding.
func (in *Input) Finding(doc yamledit.Document, err error) report.Finding {
	f := report.Finding{Check: report.Syntax, Severity: report.Error, Message: err.Error(),
		Place: report.Place{Source: in.Name, File: in.Name, Line: doc.Line, Release: in.Release}}
	if fault, ok := errors.AsType[*yamledit.Error](err); ok {
		if f.Message, f.Line = fault.Message, fault.Line; fault.Limit {
			f.Check = report.Limit
		}
	}
	if template := manifest.Template(doc); template != "" {
		f.Source = template
	}
	return f
}
