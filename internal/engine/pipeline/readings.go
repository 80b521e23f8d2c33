package pipeline

import (
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/object"
)

// compareReadings refuses an output that kubectl and kustomize read differently, if the
// difference matters to the policy. pinfloat cannot know which of them will deploy it.
func (a *attempt) compareReadings(t *task, tree *yamledit.Tree) error {
	readings, err := tree.Readings(a.outcome.splices)
	if readings == nil {
		return err
	}
	byKubernetes, isKnown := a.summarize(t, readings.Kubernetes)
	byKustomize, _ := a.summarize(t, readings.Kustomize)
	if isKnown && slices.Equal(byKubernetes, byKustomize) {
		return nil
	}
	return &yamledit.Error{Line: readings.Line,
		Message: "a key is given twice here, or also by a merge key (<<), and kubectl and Helm take another value " +
			"than kustomize, Flux and Argo CD; give the key once, or put the merge key first in its map"}
}

// summarize lists the images, changes and findings that the policy gives for a tree.
// isKnown is false if an expression has yet to read the tree together with the whole input.
func (a *attempt) summarize(t *task, tree *yamledit.Tree) (summary []string, isKnown bool) {
	log := object.Log{File: a.log.File, KeepChanges: true}
	trial := attempt{run: a.run, log: log, batch: a.batch, keepsImages: true}
	for _, o := range t.objectsIn(tree, a.Namespace) {
		trial.applyPolicy(o)
	}
	for _, image := range trial.details.inventory.Listed {
		summary = append(summary, fmt.Sprintln(image.Kind, image.Path, image.Image))
	}
	for _, change := range trial.log.Changes {
		summary = append(summary, fmt.Sprintln(change.Path, change.To))
	}
	for _, finding := range trial.log.Findings {
		summary = append(summary, fmt.Sprintln(finding.Check, finding.Path, finding.Message))
	}
	slices.Sort(summary)
	return summary, trial.details.deferred == nil
}
