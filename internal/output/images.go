package output

import (
	"fmt"
	"io"
	"strings"

	"github.com/pinfloat/pinfloat/pkg/report"
)

// ImageJSON writes the images as a JSON list.
func ImageJSON(w io.Writer, all []report.Image) error { return JSON(w, orEmpty(all)) }

// References writes one a line. They are valid, so need no escaping.
func References(w io.Writer, references []string) error {
	if references == nil {
		return nil
	}
	_, err := fmt.Fprintln(w, strings.Join(references, "\n"))
	return err
}

// Pairs writes a source and a target on each line.
func Pairs(w io.Writer, pairs []report.Pair) error {
	var lines []string
	for _, pair := range pairs {
		if !pair.LacksTag {
			lines = append(lines, pair.Source+" "+pair.Target)
		}
	}
	return References(w, lines)
}

// PairsWithoutTags names what Pairs leaves out.
func PairsWithoutTags(w io.Writer, pairs []report.Pair) {
	for _, pair := range pairs {
		if pair.LacksTag {
			fmt.Fprintf(w, "%s the manifests do not say which tags under %s are pulled; copy those to %s yourself\n",
				paletteFor(w).paint(cyan, "note:"), pair.Source, pair.Target)
		}
	}
}
