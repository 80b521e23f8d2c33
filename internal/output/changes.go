package output

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/pinfloat/pinfloat/internal/base/grouping"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// maxCommentBytes keeps the text within the 65,536 characters that GitHub takes for a comment.
const maxCommentBytes = 60_000

func byRelease(changes []report.ImageChange) [][]*report.ImageChange {
	return grouping.By(changes, func(c *report.ImageChange) (string, bool) { return cmp.Or(c.Release, c.File), true })
}

// oldToNew shows each text with quote.
func oldToNew(c *report.ImageChange, quote func(string) string, arrow string) string {
	text := quote(cmp.Or(c.Old, c.New))
	if c.Change == report.Changed {
		text += arrow + quote(c.New)
	}
	if c.Suspected {
		text += " (suspected)"
	}
	return text
}

// fewOf names the first few of some items, and counts the rest.
func fewOf[T any](items []T, most int, nameOf func(T) string) string {
	var shown []string
	for _, item := range items[:min(len(items), most)] {
		shown = append(shown, nameOf(item))
	}
	if more := len(items) - most; more > 0 {
		shown = append(shown, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(shown, ", ")
}

// ChangeTable writes a row for each image that differs from the base. Unless inFull is set, digests are short.
func ChangeTable(w io.Writer, all report.ImageChanges, inFull bool) error {
	table, quote := tabwriter.NewWriter(w, 0, 0, gap, ' ', 0), Escape
	if !inFull {
		quote = func(text string) string { return Escape(shortDigests(text)) }
	}
	if all.Changes == nil {
		fmt.Fprintf(table, "no image differs from %s\n", Escape(all.Base))
	}
	for _, own := range byRelease(all.Changes) {
		fmt.Fprintf(table, "%s:\n", Escape(cmp.Or(own[0].Release, own[0].File)))
		for _, c := range own {
			objects := fewOf(c.Objects, maxNamed, Escape)
			fmt.Fprintf(table, "  %s\t%s\t%s\n", c.Change, oldToNew(c, quote, " -> "), objects)
		}
	}
	for _, name := range all.NotRendered {
		fmt.Fprintf(table, "%s: not rendered, so not compared\n", Escape(name))
	}
	return table.Flush()
}

// ChangeJSON writes the same with lists that are empty rather than null.
func ChangeJSON(w io.Writer, all report.ImageChanges) error {
	all.Changes, all.NotRendered = orEmpty(all.Changes), orEmpty(all.NotRendered)
	return JSON(w, all)
}

// ChangeMarkdown writes the same as a comment on a pull request.
func ChangeMarkdown(w io.Writer, all report.ImageChanges) error {
	var out bytes.Buffer
	fmt.Fprintf(&out, "## Images, compared with %s\n", code(all.Base))
	if all.NotRendered != nil {
		fmt.Fprintf(&out, "\nNot rendered, so not compared: %s.\n", fewOf(all.NotRendered, maxListedWorkloads, code))
	}
	if all.Changes == nil {
		fmt.Fprint(&out, "\nNo image changes.\n")
	}
	left := len(all.Changes)
	for _, own := range byRelease(all.Changes) {
		heading := fmt.Sprintf("\n### %s\n\n", code(cmp.Or(own[0].Release, own[0].File)))
		for _, c := range own {
			line := fmt.Sprintf("%s- %s: %s, in %s\n",
				heading, c.Change, oldToNew(c, code, " → "), fewOf(c.Objects, maxNamed, code))
			if out.Len()+len(line) <= maxCommentBytes {
				out.WriteString(line)
				heading = ""
				left--
			}
		}
	}
	if left > 0 {
		fmt.Fprintf(&out, "\n%d more changes do not fit a comment. `-o table` shows them all.\n", left)
	}
	_, err := out.WriteTo(w)
	return err
}

// OldFindings says how a run's findings relate to those of its base.
func OldFindings(w io.Writer, base report.Base) {
	if base.Fault != "" {
		fmt.Fprintln(w, paletteFor(w).paint(cyan, "note:"),
			Escape(fmt.Sprintf("%s does not render, so everything counts as new: %s", base.Revision, base.Fault)))
	} else if base.Revision != "" {
		fmt.Fprintf(w, "findings that %s has too, and that do not fail this run: %d\n",
			Escape(base.Revision), base.Findings)
	}
}
