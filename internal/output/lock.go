package output

import (
	"bufio"
	"fmt"
	"io"

	"github.com/pinfloat/pinfloat/pkg/report"
)

// LockChanges writes each entry's old and new digest. used counts the entries that the input needs.
func LockChanges(w io.Writer, path string, changes []report.LockChange, used int) error {
	out := bufio.NewWriter(w)
	for _, c := range changes {
		switch {
		case c.Old == "":
			fmt.Fprintf(out, "added %s %s\n", c.Image, c.New)
		case c.New == "":
			fmt.Fprintf(out, "removed %s %s\n", c.Image, c.Old)
		default:
			fmt.Fprintf(out, "updated %s %s -> %s\n", c.Image, c.Old, c.New)
		}
	}
	switch {
	case changes != nil:
	case used == 0:
		fmt.Fprintln(out, "nothing to lock: no image needs a digest from the lock file")
	default:
		fmt.Fprintf(out, "%s is unchanged\n", Escape(path))
	}
	return out.Flush()
}
