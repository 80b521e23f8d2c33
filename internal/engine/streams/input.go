// Package streams reads streams of manifests, and writes them back with their edits.
package streams

import (
	"errors"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// The names of the streams that pinfloat renders itself.
const (
	ChartStream         = "helm template"
	KustomizationStream = "kustomize build"
	GeneratedStream     = "generated"
)

// StandardInput is the name that stdin has in reports.
const StandardInput = "stdin"

// IsFile is false for those names, and for that of a kustomization's stream with its folder after it.
func IsFile(name string) bool {
	return name != ChartStream && name != GeneratedStream && name != StandardInput &&
		!strings.HasPrefix(name, KustomizationStream)
}

// Input is one stream of manifests, split into documents.
type Input struct {
	Name string
	Provenance
	// IsInFolder is set for a file that was found in a folder, and not named by itself.
	IsInFolder bool
	// IsInCheckout is set for a file of the working tree that a release deploys as it is.
	IsInCheckout bool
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

// From returns the input with a provenance.
func (in *Input) From(provenance Provenance) Input {
	placed := *in
	placed.Provenance = provenance
	placed.Faults = slices.Clone(in.Faults)
	for i := range placed.Faults {
		placed.Faults[i].Release, placed.Faults[i].Origin = provenance.Release, provenance.Origin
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
		Place: report.Place{Source: in.Name, File: in.Name, Line: doc.Line, Release: in.Release, Origin: in.Origin}}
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
