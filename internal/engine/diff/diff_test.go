package diff

import (
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

const pod = `apiVersion: v1
kind: Pod
metadata:
  name: p
spec:
  containers:
  - name: c
    image: app:1 # a comment
    workingDir: hunter2
`

// withImage returns the edit that gives the pod's container an image.
func withImage(t *testing.T, inputs []streams.Input, image string) []streams.Edited {
	t.Helper()
	document := &inputs[0].Documents[0]
	tree, err := yamledit.Parse(*document)
	testkit.Must(t, err)
	testkit.Must(t, tree.Root().Get("spec", "containers").Item(0).Get("image").Set(yamledit.String(image), "", 0))
	splices, err := tree.Splices()
	testkit.Must(t, err)
	change := report.Change{Place: report.Place{Path: "spec.containers[0].image"}, From: "app:1", To: image}
	return []streams.Edited{{Input: &inputs[0], Document: document, Splices: splices, Changes: []report.Change{change}}}
}

func linesOf(edited []streams.Edited) string {
	var text strings.Builder
	for _, file := range Files(edited) {
		for _, hunk := range file.Hunks {
			for _, line := range hunk.Lines {
				text.WriteString(string(line.Sign) + line.Text + "\n")
			}
		}
	}
	return text.String()
}

func TestAHunkShowsNoCommentAndStopsAtAValueThatMayBeSecret(t *testing.T) {
	inputs := []streams.Input{streams.NewInput("in", []byte(pod))}
	got := linesOf(withImage(t, inputs, "app:2"))
	if !strings.HasSuffix(got, "   - name: c\n-    image: app:1\n+    image: app:2\n") {
		t.Errorf("got\n%s", got)
	}
}

func TestBetweenShowsOnlyWhatTwoRunsDoDifferently(t *testing.T) {
	inputs := []streams.Input{streams.NewInput("in", []byte(pod))}
	base := withImage(t, inputs, "app:2")
	if same := Between(inputs, base, withImage(t, inputs, "app:2")); same != nil {
		t.Errorf("two equal runs differ by %v", same)
	}
	if got := linesOf(Between(inputs, base, withImage(t, inputs, "app:3"))); !strings.HasSuffix(got, "-    image: app:2\n+    image: app:3\n") {
		t.Errorf("got\n%s", got)
	}
}
