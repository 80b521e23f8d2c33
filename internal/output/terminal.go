// Package output writes reports for people and for programs. Text from a
// manifest stays text in every format.
package output

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/term"
)

// IsTerminal reports whether a reader or writer is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// TerminalDevice is the name of a process's controlling terminal, which is taken on Windows too.
const TerminalDevice = "/dev/tty"

// OpenTerminal returns the controlling terminal, or nil if there is none. It reaches a person when a host drops stderr.
func OpenTerminal() *os.File {
	device := TerminalDevice
	if runtime.GOOS == "windows" {
		device = "CONOUT$"
	}
	terminal, _ := os.OpenFile(device, os.O_WRONLY, 0)
	return terminal
}

func isCapableTerminal(w io.Writer) bool { return IsTerminal(w) && os.Getenv("TERM") != "dumb" }

// palette colours text, or with false leaves it.
type palette bool

const (
	bold   = "1"
	red    = "31"
	green  = "32"
	yellow = "33"
	cyan   = "36"
)

func paletteFor(w io.Writer) palette {
	return palette(os.Getenv("NO_COLOR") == "" && isCapableTerminal(w))
}

func (p palette) paint(colour, text string) string {
	if !p {
		return text
	}
	return "\x1b[" + colour + "m" + text + "\x1b[0m"
}

// Escape makes text safe for one line of a terminal or a CI log: it spells out
// control characters, and breaks up what a CI runner would take for a command.
func Escape(text string) string {
	if strings.ContainsFunc(text, isUnsafe) {
		var b strings.Builder
		for _, r := range text {
			if isUnsafe(r) {
				b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
			} else {
				b.WriteRune(r)
			}
		}
		text = b.String()
	}
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		text = strings.Replace(text, "::", `\:\:`, 1)
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "##[", `##\[`), "##vso[", `##vso\[`)
}

func isUnsafe(r rune) bool { return !unicode.IsGraphic(r) || r == unicode.ReplacementChar }

// Progress returns a function that shows a count of things on w, or nil if w is no terminal.
func Progress(w io.Writer, activity, things string) func(done, total int) {
	if !isCapableTerminal(w) {
		return nil
	}
	return func(done, total int) {
		fmt.Fprint(w, "\r\x1b[K")
		if done < total {
			fmt.Fprintf(w, "%s: %d of %d %s", activity, done, total, things)
		}
	}
}
