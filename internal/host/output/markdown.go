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
	if o.Changes == nil {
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
	return out.Flush()
}

func writeSection(out io.Writer, verb string, c report.LockChange) {
	ref := imageref.Parse(c.Image)
	fmt.Fprintf(out, "\n### %s %s\n\n", code(ref.Repository), verb)
	for _, f := range append([]fact{{"tag", c.OldTag, ref.Tag}, {"digest", c.Old, c.New}}, buildFacts(c)...) {
		fmt.Fprintf(out, "- %s: %s\n", f.name, f.show(code, " → "))
	}
	if len(c.Workloads) > 0 {
		fmt.Fprintf(out, "- reaches: %s\n", workloadList(c.Workloads))
	}
}

func workloadList(workloads []report.Workload) string {
	var names []string
	for _, w := range workloads[:min(len(workloads), maxListedWorkloads)] {
		name := code(w.Kind + "/" + w.Name)
		if w.Namespace != "" {
			name += " in " + code(w.Namespace)
		}
		if w.Release != "" {
			name += " of " + code(w.Release)
		}
		names = append(names, name)
	}
	if more := len(workloads) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(names, ", ")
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
