package output

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/pinfloat/pinfloat/pkg/report"
)

// terminalWidth is what the table of images must fit.
const terminalWidth = 120

// Where the cells of a stacked row start, if there is room.
const (
	whereColumn = 2
	imageColumn = 30
	ruleColumn  = 92
)

const (
	unchanged = "(unchanged)"
	gap       = 2
)

var longDigest = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(sha\d+:[0-9a-f]{12})[0-9a-f]{52,}`)
})

func shortDigests(text string) string { return longDigest().ReplaceAllString(text, "$1") }

type imageRow struct {
	release, object, where, image, rule, result string
	// cure is for a suspect that only a location can reach.
	cure string
}

func newImageRow(image report.Image, inFull bool) imageRow {
	row := imageRow{
		object: objectName(image.Place), where: whereInObject(image), image: image.Image,
		rule: decidedBy(image, inFull), result: image.Result, release: image.Release,
	}
	if row.result == row.image {
		row.result = unchanged
	}
	if image.Discover == "" && image.Location != "" {
		row.cure = "needs the location " + image.Location
	}
	if !inFull {
		row.image = shortDigests(row.image)
		row.result = shortDigests(row.result)
	}
	cells := []*string{&row.release, &row.object, &row.where, &row.image, &row.rule, &row.result, &row.cure}
	for _, cell := range cells {
		*cell = Escape(*cell)
	}
	return row
}

// ImageTable writes a row for each image. Unless inFull is set, digests are
// short, and rows that would not fit a terminal are stacked under their objects.
func ImageTable(w io.Writer, all []report.Image, inFull bool) error {
	rows := make([]imageRow, len(all))
	for i, image := range all {
		rows[i] = newImageRow(image, inFull)
	}
	text, err := inColumns(rows)
	if err != nil {
		return err
	}
	isTooWide := func(line string) bool { return utf8.RuneCountInString(line) > terminalWidth }
	if !inFull && slices.ContainsFunc(strings.Split(text, "\n"), isTooWide) {
		text = stacked(rows)
	}
	_, err = io.WriteString(w, text)
	return err
}

func inColumns(rows []imageRow) (string, error) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, gap, ' ', 0)
	hasReleases := slices.ContainsFunc(rows, func(row imageRow) bool { return row.release != "" })
	if hasReleases {
		fmt.Fprint(table, "RELEASE\t")
	}
	fmt.Fprintln(table, "OBJECT\tWHERE\tIMAGE\tRULE\tRESULT")
	for _, row := range rows {
		if hasReleases {
			fmt.Fprint(table, cmp.Or(row.release, "-")+"\t")
		}
		fmt.Fprintln(table, strings.Join([]string{
			row.object, row.where, row.image, row.rule, cmp.Or(row.cure, row.result),
		}, "\t"))
	}
	err := table.Flush()
	return text.String(), err
}

func stacked(rows []imageRow) string {
	var page page
	page.put("OBJECT, WHERE", 0)
	page.put("IMAGE -> RESULT", imageColumn)
	page.put("RULE", ruleColumn)
	page.endLine()
	for i, row := range rows {
		isNewRelease := row.release != "" && (i == 0 || row.release != rows[i-1].release)
		if isNewRelease {
			page.endLine()
			page.put(row.release+":", 0)
			page.endLine()
		}
		if i == 0 || row.object != rows[i-1].object || isNewRelease {
			page.put(row.object, 0)
			page.endLine()
		}
		page.put(row.where, whereColumn)
		page.put(row.image, imageColumn)
		page.put(row.rule, ruleColumn)
		page.endLine()
		if row.result != unchanged {
			page.put("-> "+row.result, imageColumn-len("-> "))
			page.endLine()
		}
		if row.cure != "" {
			page.put(row.cure, whereColumn+gap)
			page.endLine()
		}
	}
	return page.String()
}

// page lays cells out within terminalWidth.
type page struct {
	strings.Builder
	column int
}

func (p *page) endLine() {
	p.WriteByte('\n')
	p.column = 0
}

// put writes a cell at its column, or as near to it as fits. Only a cell that is wider than a line is broken.
func (p *page) put(cell string, column int) {
	runes := []rune(cell)
	if p.column > 0 && p.column+gap+len(runes) > terminalWidth {
		p.endLine()
	}
	least := min(column, whereColumn)
	if p.column > 0 {
		least = p.column + gap
	}
	start := max(least, min(column, terminalWidth-len(runes)))
	p.WriteString(strings.Repeat(" ", start-p.column))
	fitting := min(len(runes), terminalWidth-start)
	if fitting < len(runes) {
		fitting = breakPoint(runes[:fitting])
	}
	p.WriteString(strings.TrimRight(string(runes[:fitting]), " "))
	p.column = start + fitting
	if fitting < len(runes) {
		p.endLine()
		// What starts a line must be made safe again.
		p.put(Escape(string(runes[fitting:])), whereColumn+gap)
	}
}

// breakPoint is the length of line up to its last space, slash or @.
func breakPoint(line []rune) int {
	for i := len(line); i > len(line)/2; i-- {
		if strings.ContainsRune(" /@", line[i-1]) {
			return i
		}
	}
	return len(line)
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

func decidedBy(image report.Image, inFull bool) string {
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
	if inFull && image.LockEntry != "" {
		build := slices.DeleteFunc([]string{
			image.Digest, image.Build.Version, image.Build.Revision, image.Build.Created,
		}, func(text string) bool { return text == "" })
		causes = append(causes, fmt.Sprintf("lock entry %q (%s)", image.LockEntry, strings.Join(build, " ")))
	}
	return cmp.Or(strings.Join(causes, ", "), "-")
}
