package output

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/pinfloat/pinfloat/pkg/report"
)

// ImageTable writes a row for each image.
func ImageTable(w io.Writer, all []report.Image) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "OBJECT\tWHERE\tIMAGE\tRULE\tRESULT")
	for _, image := range all {
		result := image.Result
		if result == image.Image {
			result = "(unchanged)"
		}
		row := []string{objectName(image.Place), whereInObject(image), image.Image, decidedBy(image), result}
		for i := range row {
			row[i] = Escape(row[i])
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}

// whereInObject shortens a path inside a container to the container's name and the rest.
func whereInObject(image report.Image) string {
	const list = "ontainers["
	at := strings.LastIndex(image.Path, list)
	if image.Container == "" || at < 0 {
		return image.Path
	}
	_, rest, _ := strings.Cut(image.Path[at:], "].")
	return strings.TrimSuffix(image.Container+" "+rest, " image")
}

func decidedBy(image report.Image) string {
	if image.Suspected {
		return "suspected"
	}
	var causes []string
	if image.Rule != "" {
		causes = append(causes, image.Rule+" "+image.Mode)
	}
	if image.Note != "" {
		causes = append(causes, image.Note)
	}
	if image.Mirror != "" {
		causes = append(causes, image.Mirror+" mirror")
	}
	return cmp.Or(strings.Join(causes, ", "), "-")
}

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
