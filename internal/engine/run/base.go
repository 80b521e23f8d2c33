package run

import (
	"context"
	"slices"

	"github.com/pinfloat/pinfloat/internal/engine/baseline"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Base is the same input at an earlier Git revision, with its policies and lock files. No run changes it.
type Base struct {
	Revision string
	// Copy is the temporary folder that had its files, and Checkout the working tree that it is a revision of.
	Copy, Checkout string
	// Fault is why it has no parts, or empty.
	Fault string

	run  *Run
	keys map[string]string
}

// Load takes a run that has its parts. It reads the last files that are needed, so that Copy may then go.
func (b *Base) Load(r *Run) { b.run, b.keys = r, r.keyFiles() }

// keyFiles returns the contents of those that the policies name.
func (r *Run) keyFiles() map[string]string {
	var paths []string
	for i := range r.parts {
		for _, file := range r.parts[i].Policy.NamedFiles() {
			paths = append(paths, file.Path)
		}
	}
	return baseline.Contents(paths)
}

// applyBase does to the base what the run has just done to its own parts.
func (r *Run) applyBase(ctx context.Context) error {
	var then baseline.Side
	if r.Base.run != nil {
		old := *r.Base.run
		old.parts = slices.Clone(old.parts)
		for i := range old.parts {
			part := &old.parts[i]
			// With one resolver, no registry is asked twice, and both sides get one answer.
			part.Purpose, part.Keep, part.Resolver = r.Purpose, part.Keep|r.Keep, r.Resolver
		}
		if err := old.Apply(ctx); err != nil {
			return err
		}
		then = old.side(r.Base.keys)
	}
	r.Compared = baseline.New(then, r.side(r.keyFiles()), r.Base.Copy, r.Base.Checkout)
	return nil
}

func (r *Run) side(keys map[string]string) baseline.Side {
	side := baseline.Side{Result: r.Result, Keys: keys}
	for i := range r.parts {
		part := &r.parts[i]
		for _, layer := range part.Policy.Layers {
			side.Files = append(side.Files, layer.Name)
		}
		side.Files = append(side.Files, part.LockFile)
		for _, rendering := range part.Releases.Renderings {
			if rendering.Name != "" && !rendering.IsRepeat {
				side.Releases = append(side.Releases, baseline.Release{Rendering: rendering, Parent: r.owners[i]})
			}
		}
	}
	return side
}

// DropOldFindings leaves only those that the base lacks. It does nothing in a run without one.
func (r *Run) DropOldFindings() {
	if r.Compared != nil {
		count := r.Compared.DropOldFindings()
		r.Report.Base = report.Base{Revision: r.Base.Revision, Findings: count, Fault: r.Base.Fault}
	}
}
