package output

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/base/grouping"
	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Grouping keeps a large chart's warnings to a screenful.
const (
	// A check with more warnings than this shows the first, and names others in one line.
	maxUngrouped = 3
	maxNamed     = 4
)

func objectName(p report.Place) string {
	if p.Kind == "" && p.Name == "" {
		return ""
	}
	return cmp.Or(p.Kind, "?") + "/" + cmp.Or(p.Name, "?")
}

// Where names a place: the release, the object, its file and line, its template, and the container.
func Where(p report.Place) string {
	where := whereInRelease(p)
	if where == "" || p.Release == "" {
		return cmp.Or(where, p.Release)
	}
	return p.Release + ": " + where
}

func whereInRelease(p report.Place) string {
	object, source := objectName(p), p.Source
	switch origin := fmt.Sprintf("%s:%d", p.Origin.File, p.Origin.Line); {
	// The line of a stream that pinfloat has rendered itself leads the user nowhere.
	case p.Origin.File != "" && (p.Source == "" || !streams.IsFile(p.Source)):
		source = origin
	case p.Origin.File != "" && p.Source == p.File:
		source = fmt.Sprintf("%s:%d, from %s", p.File, p.Line, origin)
	case p.Origin.File != "":
		source += ", from " + origin
	case p.Line == 0:
	case p.Source == p.File:
		source = fmt.Sprintf("%s:%d", p.File, p.Line)
	case object == "":
		source = fmt.Sprintf("%s:%d (%s)", p.File, p.Line, p.Source)
	}
	where := cmp.Or(object, source)
	if object != "" && source != "" {
		where += " (" + source + ")"
	}
	if p.Container != "" {
		where += fmt.Sprintf(", container %q", p.Container)
	}
	return where
}

// Sentence is a finding without its severity and id. It is not escaped.
func Sentence(f report.Finding) string {
	where := Where(f.Place)
	if where == "" {
		return f.Message
	}
	// Other checks name their field, and a container's own image needs no path.
	isOwnImage := f.Container != "" && strings.HasSuffix(f.Path, "].image")
	if checkid.IsAboutAnImage(f.Check) && !isOwnImage && !strings.Contains(f.Message, f.Path) {
		where += ", at " + f.Path
	}
	return where + ": " + f.Message
}

// Level is the word for a severity in text and SARIF.
func Level(severity report.Severity) string {
	if severity == report.Warn {
		return "warning"
	}
	return string(severity)
}

var severities = []report.Severity{report.Error, report.Warn, report.Note}

// bySeverity puts errors first, then warnings, then notes.
func bySeverity(findings []report.Finding) []report.Finding {
	return slices.SortedStableFunc(slices.Values(findings), func(a, b report.Finding) int {
		return slices.Index(severities, a.Severity) - slices.Index(severities, b.Severity)
	})
}

// Text writes a line for each finding, errors first.
// Unless all is set, it groups repeated warnings and notes, and the releases that one cause keeps from rendering.
func Text(w io.Writer, findings []report.Finding, all bool) error {
	out, colours := bufio.NewWriter(w), paletteFor(w)
	write := func(f *report.Finding, text string) {
		colour := map[report.Severity]string{report.Error: red, report.Warn: yellow, report.Note: cyan}[f.Severity]
		fmt.Fprintf(out, "%s %s [%s]\n", colours.paint(colour, Level(f.Severity)+":"), Escape(text), Escape(f.Check))
	}
	for _, severity := range severities {
		for _, alike := range groups(findings, severity) {
			shown := len(alike)
			isOfRelease := alike[0].Check == report.ReleaseNotRendered
			if !all && (isOfRelease || severity != report.Error) && shown > maxUngrouped {
				shown = 1
			}
			for _, f := range alike[:shown] {
				write(f, Sentence(*f))
			}
			if shown < len(alike) {
				write(alike[0], summarize(alike[shown:]))
			}
		}
	}
	return out.Flush()
}

// groups collects the findings of one severity that are alike, in the order
// that they first come. Errors about the policy stay in the order of the input.
func groups(findings []report.Finding, severity report.Severity) [][]*report.Finding {
	type likeness struct{ check, detail string }
	return grouping.By(findings, func(f *report.Finding) (likeness, bool) {
		var key likeness
		if severity != report.Error || f.Check == report.ReleaseNotRendered {
			key.check = f.Check
		}
		switch key.check {
		case report.UnusedRule:
			key.detail = f.Path
		// Such a message goes from the release to the cause, and ends with the cure.
		case report.ReleaseNotRendered:
			key.detail, _, _ = strings.Cut(f.Message, "; ")
			key.detail = key.detail[strings.LastIndex(key.detail, ": ")+1:]
		// Each of these needs a decision of its own.
		case report.ImagePossible, report.PartialRewrite:
			key.detail = f.Message
		}
		return key, f.Severity == severity
	})
}

func summarize(findings []*report.Finding) string {
	var names []string
	for _, f := range findings {
		name := cmp.Or(f.Release, objectName(f.Place), f.Source)
		switch f.Check {
		case report.UnusedRule:
			name = Where(f.Place)
		case report.ReleaseNotRendered, report.ReleaseUncertain:
			name = objectName(f.Place)
		}
		if !slices.Contains(names, name) {
			if len(names) == maxNamed {
				names = append(names, "...")
				break
			}
			names = append(names, name)
		}
	}
	return fmt.Sprintf("and %d more like it, in %s (-v lists them all)", len(findings), strings.Join(names, ", "))
}

// Roots writes a line for each. Unless all is set, it counts those past a screenful.
func Roots(w io.Writer, roots []report.Place, all bool) {
	const most = 12
	for i, root := range roots {
		if i == most && !all && len(roots) > most+1 {
			fmt.Fprintf(w, "and %d more roots (-v lists them all)\n", len(roots)-most)
			return
		}
		fmt.Fprintln(w, "root:", Escape(Where(root)))
	}
}

// Changes writes a line for each change.
func Changes(w io.Writer, changes []report.Change) error {
	out := bufio.NewWriter(w)
	for _, c := range changes {
		fmt.Fprintln(out, Escape(fmt.Sprintf("changed: %s: %s: %s -> %s (%s)", Where(c.Place), c.Path,
			cmp.Or(c.From, "(unset)"), cmp.Or(c.To, `""`), c.Rule)))
	}
	return out.Flush()
}

// Exemptions writes a line for each exemption that applied.
func Exemptions(w io.Writer, exemptions []report.Exemption) error {
	out := bufio.NewWriter(w)
	for _, e := range exemptions {
		fmt.Fprintln(out, Escape(fmt.Sprintf("exempt: %s: from %s: %s (%s)", Where(e.Place), e.From, e.Reason, e.Rule)))
	}
	return out.Flush()
}

// Failure is the findings for an error that stopped a run, one for each of its lines.
func Failure(err error) []report.Finding {
	var findings []report.Finding
	for line := range strings.Lines(err.Error()) {
		findings = append(findings, report.Finding{
			Check: report.Run, Severity: report.Error, Message: strings.TrimSuffix(line, "\n"),
		})
	}
	return findings
}

// Error writes an error that stopped a run.
func Error(w io.Writer, err error) {
	for _, f := range Failure(err) {
		fmt.Fprintln(w, paletteFor(w).paint(red, "error:"), Escape(f.Message))
	}
}
