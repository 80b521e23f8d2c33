package output

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/pinfloat/pinfloat/internal/base/grouping"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// StatusJSON writes the containers as a JSON list.
func StatusJSON(w io.Writer, containers []report.Container) error {
	return JSON(w, orEmpty(containers))
}

// statusRow is the containers that are alike in the pods of one owner. The one that started first stands for them.
type statusRow struct {
	report.Container
	pods int
}

// StatusTable writes the containers by owner, the most urgent first. With eachPod it names every pod, and its digests.
func StatusTable(w io.Writer, containers []report.Container, now time.Time, eachPod bool) error {
	table := tabwriter.NewWriter(w, 0, 0, gap, ' ', 0)
	header := "NAMESPACE\tOWNER\tCONTAINER\tSTATE\tPODS\tRUNNING FOR\tIMAGE\tREASON"
	if eachPod {
		header = "NAMESPACE\tOWNER\tCONTAINER\tSTATE\tPOD\tRUNNING FOR\tIMAGE\tRUNNING\tWANTED\tREASON"
	}
	fmt.Fprintln(table, header)
	for _, row := range statusRows(containers, eachPod) {
		cells := []string{row.Namespace, row.Owner, row.Name, string(row.State)}
		if eachPod {
			cells = append(cells, row.Pod, age(row.Started, now), row.Image, row.Running, row.Wanted, row.Reason)
		} else {
			cells = append(cells, strconv.Itoa(row.pods), age(row.Started, now), shortDigests(row.Image),
				shortDigests(row.Reason))
		}
		for i, cell := range cells {
			cells[i] = Escape(cmp.Or(cell, "-"))
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}

func statusRows(containers []report.Container, eachPod bool) (rows []statusRow) {
	// Grouping keeps this order, so each owner stands where its most urgent container does.
	sorted := slices.SortedStableFunc(slices.Values(containers), byUrgency)
	owners := grouping.By(sorted, func(c *report.Container) (string, bool) { return c.Namespace + "/" + c.Owner, true })
	for _, owned := range owners {
		alike := grouping.By(owned, func(c **report.Container) (report.Container, bool) {
			likeness := **c
			if !eachPod {
				likeness = report.Container{
					Name: likeness.Name, Image: likeness.Image, State: likeness.State, Reason: likeness.Reason,
				}
			}
			return likeness, true
		})
		for _, same := range alike {
			rows = append(rows, statusRow{**same[0], len(same)})
		}
	}
	return rows
}

// byUrgency orders by state, and then puts what has run longest first.
func byUrgency(a, b report.Container) int {
	states := []report.State{report.Failing, report.Stale, report.Unknown, report.Current}
	byState := slices.Index(states, a.State) - slices.Index(states, b.State)
	byStart := a.Started.Compare(b.Started)
	if a.Started.IsZero() != b.Started.IsZero() {
		byStart = -byStart
	}
	return cmp.Or(byState, byStart)
}

// age is empty for what has not started.
func age(started, now time.Time) string {
	const day = 24 * time.Hour
	switch running := max(now.Sub(started), 0); {
	case started.IsZero():
		return ""
	case running >= 2*day:
		return fmt.Sprintf("%dd", running/day)
	case running >= 2*time.Hour:
		return fmt.Sprintf("%dh", running/time.Hour)
	case running >= 2*time.Minute:
		return fmt.Sprintf("%dm", running/time.Minute)
	default:
		return fmt.Sprintf("%ds", running/time.Second)
	}
}
