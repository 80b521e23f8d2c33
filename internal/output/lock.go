package output

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pinfloat/pinfloat/internal/base/grouping"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// LockOutcome is what a run did to its lock files.
type LockOutcome struct {
	// Path is the run's own file, and InUse lists those that the input needs an entry of.
	Path    string
	InUse   []string
	Changes []report.LockChange
	// IsPending says that nothing was written.
	IsPending bool
	// The rest is as in a LockUpdate.
	Repushed []report.Repush
	Waiting  []report.Waiting
	Failures []report.LockFailure
	Mended   []string
}

// byFile groups the changes. Each group has at least one.
func (o LockOutcome) byFile() [][]*report.LockChange {
	return grouping.By(o.Changes, func(c *report.LockChange) (string, bool) { return c.File, true })
}

// ChangedFiles lists the files that have changes.
func (o LockOutcome) ChangedFiles() (paths []string) {
	for _, changes := range o.byFile() {
		paths = append(paths, cmp.Or(changes[0].File, o.Path))
	}
	return slices.Compact(slices.Sorted(slices.Values(append(paths, o.Mended...))))
}

// unchanged is the sentence for an outcome without changes.
func (o LockOutcome) unchanged(quote func(string) string) string {
	switch len(o.InUse) {
	case 0:
		return quote(o.Path) + " is unchanged"
	case 1:
		return quote(o.InUse[0]) + " is unchanged"
	}
	return fmt.Sprintf("all %d lock files are unchanged", len(o.InUse))
}

// verb says what happens to an entry, or what is wrong with it while that is pending.
func (o LockOutcome) verb(c report.LockChange) string {
	done, pending := "updated", "outdated"
	switch {
	case c.Old == "":
		done, pending = "added", "missing"
	case c.New == "":
		done, pending = "removed", "unused"
	case c.IsOnlyCarriedOver():
		done = "carried over"
	case c.Old == c.New && c.OldTag == "":
		done, pending = "described", "undescribed"
	}
	if o.IsPending {
		return pending
	}
	return done
}

// fact is one thing that is known of an entry, before and after. Either may be empty.
type fact struct{ name, before, after string }

// show leaves out a side that is empty, or the same as the other.
func (f fact) show(quote func(string) string, arrow string) string {
	switch {
	case f.after == "":
		return quote(f.before)
	case f.before == "" || f.before == f.after:
		return quote(f.after)
	}
	return quote(f.before) + arrow + quote(f.after)
}

// buildFacts are those of the build that the entry now has.
func buildFacts(c report.LockChange) (facts []fact) {
	old, now := c.OldBuild, c.NewBuild
	for _, f := range []fact{
		{"version", old.Version, now.Version}, {"revision", old.Revision, now.Revision},
		{"created", old.Created, now.Created},
	} {
		if f.after != "" {
			facts = append(facts, f)
		}
	}
	return facts
}

// LockChanges writes each entry's old and new digest.
func LockChanges(w io.Writer, o LockOutcome) error {
	out := bufio.NewWriter(w)
	for i, c := range o.Changes {
		if c.File != "" && (i == 0 || c.File != o.Changes[i-1].File) {
			fmt.Fprintln(out, Escape(c.File+":"))
		}
		line := []string{o.verb(c), c.Image, fact{before: c.Old, after: c.New}.show(strings.Clone, " -> ")}
		if c.OldTag != "" {
			ref := imageref.Parse(c.Image)
			line = []string{o.verb(c), ref.WithTag(c.OldTag).String(), c.Old, "->", ref.Tag, c.New}
		}
		fmt.Fprintln(out, strings.Join(line, " "))
		for _, f := range buildFacts(c) {
			fmt.Fprintln(out, Escape("  "+f.name+" "+f.show(strconv.Quote, " -> ")))
		}
	}
	switch {
	case o.ChangedFiles() != nil:
	case len(o.InUse) == 0:
		fmt.Fprintln(out, "nothing to lock: no image needs a digest from the lock file")
	default:
		fmt.Fprintln(out, o.unchanged(Escape))
	}
	return cmp.Or(LockRemarks(out, o), out.Flush())
}

// LockRemarks writes what the changes do not show: mended conflicts, waiting builds and failed entries.
func LockRemarks(w io.Writer, o LockOutcome) error {
	out := bufio.NewWriter(w)
	for _, path := range o.Mended {
		fmt.Fprintln(out, o.mended(Escape(path)))
	}
	for _, waiting := range o.Waiting {
		fmt.Fprintln(out, "waiting", waiting.Image, waiting.Digest, untilWhen(waiting))
	}
	for _, failure := range o.Failures {
		fmt.Fprintln(out, Escape("failed "+failure.Image+", which stays as it was ["+failure.Check+"]"))
	}
	return out.Flush()
}

func (o LockOutcome) mended(file string) string {
	if o.IsPending {
		return file + " has a merge conflict that can be mended"
	}
	return "mended the merge conflict in " + file
}

func untilWhen(waiting report.Waiting) string {
	until := "until " + waiting.Until.UTC().Format(time.RFC3339)
	switch {
	case waiting.MovesTooOften():
		return fmt.Sprintf("%s; the tag has moved %d times in a row before its build was old enough, so it moves too "+
			"often ever to be taken; lower minAge, or follow a tag that stays", until, waiting.Moves)
	case waiting.Moves > 0:
		return until + "; the tag has moved, so its clock has started over"
	}
	return until
}

// LockJSON writes the changes as a JSON list.
func LockJSON(w io.Writer, o LockOutcome) error { return JSON(w, orEmpty(o.Changes)) }
