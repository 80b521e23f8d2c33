package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/output"
	"github.com/pinfloat/pinfloat/pkg/render"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// printer is one choice of -o, for results of type R.
type printer[R any] struct {
	name  string
	print func(*session, R) error
	// isForPeople allows a summary beside it.
	isForPeople bool
	// showsChanges needs the run to record them.
	showsChanges bool
}

var findingsPrinters = []printer[report.Report]{
	{name: "text", isForPeople: true,
		print: func(s *session, r report.Report) error { return output.Text(s.stdout, s.shown(r), s.verbose) }},
	{name: "json", showsChanges: true,
		print: func(s *session, r report.Report) error { return output.Report(s.stdout, r) }},
	{name: "sarif", print: func(s *session, r report.Report) error {
		return output.SARIF(s.stdout, slices.Concat(r.Findings, r.Notes), version())
	}},
	{name: "github", print: func(s *session, r report.Report) error { return output.GitHub(s.stdout, s.shown(r)) }},
}

const pairsFormat = "pairs"

var listingPrinters = []printer[render.Listing]{
	{name: "table", print: func(s *session, l render.Listing) error {
		return output.ImageTable(s.stdout, l.Images, s.verbose)
	}},
	{name: "json", print: func(s *session, l render.Listing) error { return output.ImageJSON(s.stdout, l.Images) }},
	{name: "list", print: func(s *session, l render.Listing) error {
		if !s.quiet && slices.ContainsFunc(l.Images, func(image report.Image) bool { return image.Suspected }) {
			fmt.Fprintln(s.stderr, "note: suspected images are not in this list; -o table shows them")
		}
		return output.References(s.stdout, l.References)
	}},
	{name: pairsFormat, print: func(s *session, l render.Listing) error {
		if !s.quiet {
			output.PairsWithoutTags(s.stderr, l.Pairs)
		}
		return output.Pairs(s.stdout, l.Pairs)
	}},
	{name: "markdown"},
}

// changePrinters take their place under --base.
var changePrinters = map[string]func(*session, report.ImageChanges) error{
	"table":    func(s *session, c report.ImageChanges) error { return output.ChangeTable(s.stdout, c, s.verbose) },
	"json":     func(s *session, c report.ImageChanges) error { return output.ChangeJSON(s.stdout, c) },
	"markdown": func(s *session, c report.ImageChanges) error { return output.ChangeMarkdown(s.stdout, c) },
}

var lockPrinters = []printer[output.LockOutcome]{
	{name: "text", isForPeople: true,
		print: func(s *session, o output.LockOutcome) error { return output.LockChanges(s.stdout, o) }},
	{name: "markdown", print: func(s *session, o output.LockOutcome) error { return output.LockMarkdown(s.stdout, o) }},
	{name: "json", print: func(s *session, o output.LockOutcome) error {
		if !s.quiet {
			// The list has only changes. As with findings, a closed stderr fails nothing.
			_ = output.LockRemarks(s.stderr, o)
		}
		return output.LockJSON(s.stdout, o)
	}},
}

var statusPrinters = []printer[render.Running]{
	{name: "table", isForPeople: true, print: func(s *session, r render.Running) error {
		return output.StatusTable(s.stdout, r.Containers, time.Now(), s.verbose)
	}},
	{name: "json", print: func(s *session, r render.Running) error {
		return output.StatusJSON(s.stdout, r.Containers)
	}},
}

// format is the value of -o.
type format[R any] struct {
	choice
	printers []printer[R]
}

// formatFlag adds -o. The first printer is the default.
func formatFlag[R any](command *cobra.Command, printers []printer[R]) *format[R] {
	f := &format[R]{choice{value: printers[0].name, label: "FORMAT"}, printers}
	for _, each := range printers {
		f.words = append(f.words, each.name)
	}
	f.addTo(command, "output", "o", "output format")
	return f
}

func (f *format[R]) chosen() printer[R] { return f.printers[slices.Index(f.words, f.value)] }

// needs adds to options what the format shows.
func (f *format[R]) needs(options render.Options) render.Options {
	options.SkipChanges = options.SkipChanges && !f.chosen().showsChanges
	return options
}
