// Package render is pinfloat's engine. Each command is one call here: Apply,
// Relock, Check, Diff, DiffLocks, Images, Starter, Lock, Verify, Status or Guard.
// Filter is Apply for one stream, and WithReleases is --render.
//
// A call's error matches ErrPolicy, ErrFindings or ErrRegistry under errors.Is,
// or is one of the context or of I/O. With findings, it returns its report too.
package render

import (
	"bytes"
	"context"
	"io"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/krm"
	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/source"
	"github.com/pinfloat/pinfloat/internal/host/gitops"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Manifests is the input of a call: streams of YAML or JSON. Its zero value is
// empty. Once read, it may be given to any number of calls, also at once.
type Manifests struct {
	reader source.Reader
	// rendered is set by WithReleases. Its first part is the reader's streams.
	rendered []*gitops.Part
	// layers are those that WithReleases has read. One may be a pipe, which would be empty a second time.
	layers []policy.Layer
}

// Read adds a stream. name stands in findings. Its error is one of I/O: what is wrong with the text is a finding.
func (m *Manifests) Read(name string, stream io.Reader) error {
	locate.Preload()
	return m.reader.Read(name, stream)
}

// ReadFolder adds the manifests in a folder at any depth, in name order. It
// passes over policies, lock files and other YAML or JSON that is no manifest.
func (m *Manifests) ReadFolder(folder string) error {
	locate.Preload()
	return m.reader.ReadFolder(folder)
}

// Size is the number of bytes read, and of those that releases gave.
func (m *Manifests) Size() int64 {
	size := m.reader.Size()
	for _, part := range m.rendered {
		for _, input := range part.Inputs {
			if input.Release != "" {
				size += int64(len(input.Text))
			}
		}
	}
	return size
}

// Filter returns the manifests with the policy applied. On any error it returns none.
func Filter(ctx context.Context, manifests io.Reader, options Options) ([]byte, report.Report, error) {
	var input Manifests
	if err := input.Read("input", manifests); err != nil {
		return nil, report.Report{}, err
	}
	output, err := Apply(ctx, &input, options)
	if err != nil {
		return nil, output.Report, err
	}
	var text bytes.Buffer
	if err := output.Write(&text); err != nil {
		return nil, output.Report, err
	}
	return text.Bytes(), output.Report, nil
}

// Output is manifests with the policy applied, ready to write.
type Output struct {
	report.Report
	// run is nil if the call failed.
	run *run
}

// Apply applies the policy. A KRM ResourceList comes back with its warnings in its results.
func Apply(ctx context.Context, manifests *Manifests, options Options) (Output, error) {
	r, err := startTrusted(ctx, manifests, options, call{})
	if err != nil {
		return Output{}, err
	}
	if err := r.verdict(); err != nil {
		return Output{Report: r.Report}, err
	}
	return Output{r.Report, r}, nil
}

// Write writes the manifests. If Apply failed, it writes nothing and returns ErrFindings.
func (o Output) Write(w io.Writer) error {
	r := o.run
	if r == nil {
		return ErrFindings
	}
	if !r.isResourceList || r.Findings == nil {
		return source.Write(w, r.inputs, r.Edited)
	}
	var list bytes.Buffer
	if err := source.Write(&list, r.inputs, r.Edited); err != nil {
		return err
	}
	answer, err := krm.AddResults(list.Bytes(), r.Findings, r.SplitLists > 0)
	if err != nil {
		return err
	}
	_, err = w.Write(answer)
	return err
}

// Check runs the policy for its findings. Unlike Apply, it also parses every CustomResourceDefinition.
func Check(ctx context.Context, manifests *Manifests, options Options) (report.Report, error) {
	check := call{
		Options: pipeline.Options{NeedObjects: true, ParseAll: true, WarnsOfHooks: true}, judgesWhatRuns: true,
	}
	r, err := startTrusted(ctx, manifests, options, check.reviewing(options))
	if err != nil {
		return report.Report{}, err
	}
	return r.Report, r.verdict()
}
