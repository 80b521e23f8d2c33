package diff

import (
	"bytes"
	"slices"

	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Between returns the edits that lead from one run's output to another's. Their inputs are the first run's output.
func Between(inputs []streams.Input, base, next []streams.Edited) (edited []streams.Edited) {
	inBase, inNext := byDocument(base), byDocument(next)
	for i := range inputs {
		in := &inputs[i]
		output := &streams.Input{Name: in.Name, Provenance: in.Provenance}
		var applied []yamledit.Splice
		shift := 0
		for j := range in.Documents {
			document := &in.Documents[j]
			p := pair{text: in.Text, base: inBase[document], next: inNext[document], shift: shift}
			applied = append(applied, p.base.Splices...)
			splices := p.splices()
			if splices != nil {
				rewritten := &yamledit.Document{
					Text:   p.apply(p.base.Splices, document.Offset, document.Offset+len(document.Text)),
					Offset: document.Offset + shift,
				}
				edited = append(edited, streams.Edited{
					Input: output, Document: rewritten, Splices: splices, Changes: p.changes,
					HasSecret: p.base.HasSecret || p.next.HasSecret,
				})
			}
			shift = p.shift
		}
		output.Text = yamledit.Apply(in.Text, applied)
	}
	return edited
}

func byDocument(edited []streams.Edited) map[*yamledit.Document]streams.Edited {
	found := map[*yamledit.Document]streams.Edited{}
	for _, e := range edited {
		found[e.Document] = e
	}
	return found
}

// pair is what two runs do to one document of text.
type pair struct {
	text       []byte
	base, next streams.Edited
	// shift is how much the base's splices so far have moved what follows them.
	shift int
	// changes is what the marks of the result index.
	changes []report.Change
}

// splices has one for each stretch of the input that the runs write differently.
func (p *pair) splices() (differing []yamledit.Splice) {
	base, next := p.base.Splices, p.next.Splices
	for len(base)+len(next) > 0 {
		start, end, inBase, inNext := firstStretch(base, next)
		before, after := p.apply(base[:inBase], start, end), p.apply(next[:inNext], start, end)
		if !bytes.Equal(before, after) {
			marks := p.mark(changesOf(p.base, base[:inBase]), changesOf(p.next, next[:inNext]))
			differing = append(differing, yamledit.Splice{
				Start: start + p.shift, End: start + p.shift + len(before), Text: string(after), Marks: marks,
			})
		}
		p.shift += len(before) - (end - start)
		base, next = base[inBase:], next[inNext:]
	}
	return differing
}

// firstStretch places the first splice and all that touch it, and counts how many of each list that is.
func firstStretch(base, next []yamledit.Splice) (start, end, inBase, inNext int) {
	if len(next) == 0 || len(base) > 0 && base[0].Start < next[0].Start {
		start = base[0].Start
	} else {
		start = next[0].Start
	}
	for end = start; ; {
		switch {
		case inBase < len(base) && base[inBase].Start <= end:
			end = max(end, base[inBase].End)
			inBase++
		case inNext < len(next) && next[inNext].Start <= end:
			end = max(end, next[inNext].End)
			inNext++
		default:
			return start, end, inBase, inNext
		}
	}
}

// apply returns a stretch of the input with its splices.
func (p *pair) apply(splices []yamledit.Splice, start, end int) []byte {
	return yamledit.Apply(p.text[start:end], yamledit.RelativeTo(start, splices))
}

func changesOf(e streams.Edited, splices []yamledit.Splice) (changes []report.Change) {
	for _, mark := range (hunk{splices: splices}).marks() {
		changes = append(changes, e.Changes[mark])
	}
	return changes
}

// mark records how the values of a stretch differ between the runs.
func (p *pair) mark(base, next []report.Change) (marks []int) {
	add := func(c report.Change) {
		if !slices.Contains(p.changes, c) {
			p.changes = append(p.changes, c)
		}
		marks = append(marks, slices.Index(p.changes, c))
	}
	for _, c := range next {
		twin := slices.IndexFunc(base, func(b report.Change) bool { return b.Place == c.Place })
		if twin < 0 {
			add(c)
			continue
		}
		c.From = base[twin].To
		base = slices.Delete(base, twin, twin+1)
		// A value that is withheld may still differ.
		if c.From != c.To || c.To == object.Withheld {
			add(c)
		}
	}
	// What only the base changes goes back to what the manifest has.
	for _, c := range base {
		c.From, c.To = c.To, c.From
		add(c)
	}
	return marks
}
