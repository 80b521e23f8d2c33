// Package render is the front of pinfloat's engine. Each command is one call here: Apply, Relock,
// Check, Diff, DiffLocks, Images, StarterFor, Lock, Verify, Overlay, Status or Guard.
// Filter is Apply for one stream. WithReleases and Generate render what the other calls take.
//
// A call's error matches ErrPolicy, ErrFindings or ErrRegistry under errors.Is,
// or is one of the context or of I/O. With findings, it returns its report too.
package render

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/krm"
	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Manifests is the input of a call: streams of YAML or JSON. Its zero value is
// empty. Once read, it may be given to any number of calls, also at once.
type Manifests struct {
	// Roots places the releases that WithReleases has found to be the roots of its Folders.
	Roots  []report.Place
	reader streams.Reader
	// rendered is set by WithReleases. Its first part is the streams that no release deploys.
	rendered []run.Part
	// layers are those that WithReleases has read. One may be a pipe, which would be empty a second time.
	layers []policy.Layer
	// base is set by WithReleases, if it is given one.
	base *run.Base
}

// Read adds a stream. name stands in findings. Its error is one of I/O: what is wrong with the text is a finding.
func (m *Manifests) Read(name string, stream io.Reader) error {
	locate.Preload()
	return m.reader.Read(name, stream)
}

// NotPlainError is ReadFolder's error for a folder that holds a chart, a kustomization or Jsonnet.
type NotPlainError = streams.NotPlainError

// ReadFolder adds the manifests in a folder at any depth, in name order. It
// passes over policies, lock files and other YAML or JSON that is no manifest.
func (m *Manifests) ReadFolder(folder string) error {
	locate.Preload()
	return m.reader.ReadFolder(folder)
}

// ReadPath is ReadFolder for a folder, and Read for a file.
func (m *Manifests) ReadPath(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("cannot read the input: %w", err)
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return m.ReadFolder(path)
	}
	return m.Read(path, file)
}

// Size is the number of bytes read, and of those that releases gave.
func (m *Manifests) Size() int64 {
	size := m.reader.Size()
	for _, part := range m.rendered {
		for _, input := range part.Inputs {
			if input.Provenance != (streams.Provenance{}) {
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
	inputs []streams.Input
	// result is nil if the call failed.
	result *pipeline.Result
	// takesResults is set for a ResourceList that has findings to add.
	takesResults bool
}

func outputOf(r *run.Run, manifests *Manifests, options Options) Output {
	output := Output{Report: r.Report, inputs: manifests.reader.Inputs, result: r.Result}
	if r.Findings != nil && !options.PlainLists {
		output.takesResults, _ = krm.Detect(output.inputs)
	}
	return output
}

func (o Options) applyTrusted(
	ctx context.Context, manifests *Manifests, purpose pipeline.Purpose, keep pipeline.Details,
) (*run.Run, error) {
	r, err := o.start(manifests, purpose, keep)
	if err != nil {
		return nil, err
	}
	return r, r.ApplyTrusted(ctx)
}

// Apply applies the policy. A KRM ResourceList comes back with its warnings in its results.
func Apply(ctx context.Context, manifests *Manifests, options Options) (Output, error) {
	r, err := options.applyTrusted(ctx, manifests, pipeline.ToFilter, 0)
	if err != nil {
		return Output{}, err
	}
	if err := r.Verdict(); err != nil {
		return Output{Report: r.Report}, err
	}
	return outputOf(r, manifests, options), nil
}

// Write writes the manifests. If Apply failed, it writes nothing and returns ErrFindings.
func (o Output) Write(w io.Writer) error {
	r := o.result
	if r == nil {
		return ErrFindings
	}
	if !o.takesResults {
		return streams.Write(w, o.inputs, r.Edited)
	}
	var list bytes.Buffer
	if err := streams.Write(&list, o.inputs, r.Edited); err != nil {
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
	r, err := options.applyTrusted(ctx, manifests, pipeline.ToCheck, 0)
	if err != nil {
		return report.Report{}, err
	}
	r.DropOldFindings()
	return r.Report, r.Verdict()
}
