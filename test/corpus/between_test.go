//go:build corpus

package corpus

import (
	"bytes"
	"testing"

	"github.com/pinfloat/pinfloat/internal/engine/diff"
	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/testkit"
)

// The two policies differ by more than two lock files could, so that their edits overlap in every way.
func TestTheEditsBetweenTwoRunsLeadFromOneOutputToTheOther(t *testing.T) {
	pinning := "images: [{match: 'docker.io/**', digest: " + testkit.Digest("a") + "}]\njobs: [{onChange: rename}]\ndiscover: []\nchecks: {image-unreached: off}"
	const floating = "images: [{match: '**:*'}]\nguard: true"
	total := 0
	for _, c := range charts(t) {
		inputs := []streams.Input{streams.NewInput(c.name, c.text)}
		before, base := runOn(t, pinning, inputs, pipeline.Options{Keep: pipeline.Changes})
		after, next := runOn(t, floating, inputs, pipeline.Options{Keep: pipeline.Changes})
		edited := diff.Between(inputs, base.Edited, next.Edited)
		var splices []yamledit.Splice
		for _, document := range edited {
			splices = append(splices, document.Splices...)
		}
		if !bytes.Equal(yamledit.Apply(before, splices), after) {
			t.Errorf("%s: the edits lead elsewhere", c.name)
		}
		for _, file := range diff.Files(edited) {
			total += len(file.Hunks)
		}
	}
	t.Logf("%d hunks", total)
	if total == 0 {
		t.Error("the two runs differ on no chart")
	}
}
