package output

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// maxListedWorkloads keeps a fleet's changes within the size of a pull request's body.
const maxListedWorkloads = 20

// LockMarkdown writes the changes as the body of a pull request.
// It uses no table, whose cells a | would end even in code.
func LockMarkdown(w io.Writer, o LockOutcome) error {
	out := bufio.NewWriter(w)
	writeRepushed(out, o.Repushed)
	for _, path := range o.Mended {
		fmt.Fprintf(out, "- %s\n\n", o.mended(code(path)))
	}
	if o.ChangedFiles() == nil {
		fmt.Fprintln(out, o.unchanged(code)+".")
	}
	for i, changes := range o.byFile() {
		if i > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprintf(out, "## Images in %s\n", code(cmp.Or(changes[0].File, o.Path)))
		for _, c := range changes {
			writeSection(out, o.verb(*c), *c)
		}
	}
	if o.Waiting != nil {
		fmt.Fprint(out, "\n## Waiting for `minAge`\n\n")
	}
	for _, waiting := range o.Waiting {
		fmt.Fprintf(out, "- %s at %s, %s\n", code(waiting.Image), code(waiting.Digest), untilWhen(waiting))
	}
	if o.Failures != nil {
		fmt.Fprint(out, "\n## Failed, and left as they were\n\n")
	}
	for _, failure := range o.Failures {
		fmt.Fprintf(out, "- %s: %s\n", code(failure.Image), code(failure.Check))
	}
	return out.Flush()
}

// writeRepushed comes first, since that is how attacks on images have spread.
func writeRepushed(out io.Writer, all []report.Repush) {
	if all == nil {
		return
	}
	fmt.Fprint(out, "## Pushed again (`tag-repushed`)\n\n"+
		"A released version should keep its build. Find out why these have not, before you merge.\n\n")
	for _, repush := range all {
		holder := "the lock file"
		if repush.IsOfChart {
			holder = "the chart"
		}
		fmt.Fprintf(out, "- %s: %s in %s → %s\n", code(repush.Image), code(repush.Old), holder, code(repush.New))
	}
	fmt.Fprintln(out)
}

func writeSection(out io.Writer, verb string, c report.LockChange) {
	ref := imageref.Parse(c.Image)
	fmt.Fprintf(out, "\n### %s %s\n\n", code(ref.Repository), verb)
	for _, f := range append([]fact{{"tag", c.OldTag, ref.Tag}, {"digest", c.Old, c.New}}, buildFacts(c)...) {
		fmt.Fprintf(out, "- %s: %s\n", f.name, f.show(code, " → "))
	}
	if len(c.Workloads) > 0 {
		fmt.Fprintf(out, "- reaches: %s\n", fewOf(c.Workloads, maxListedWorkloads, workloadName))
	}
}

func workloadName(w report.Workload) string {
	name := code(w.Kind + "/" + w.Name)
	if w.Namespace != "" {
		name += " in " + code(w.Namespace)
	}
	if w.Release != "" {
		name += " of " + code(w.Release)
	}
	return name
}

// code makes any text a code span, in which no link, mention or HTML is read.
func code(text string) string {
	text = Escape(text)
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if fence != "`" {
		text = " " + text + " "
	}
	return fence + text + fence
}
