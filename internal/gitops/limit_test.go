package gitops_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/testkit/gitopstest"
)

func TestTooManyReleasesAreRefused(t *testing.T) {
	const one = "---\n{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: a%d}, " +
		"spec: {sourceRef: {kind: GitRepository, name: flux-system}}}\n"
	var all strings.Builder
	for i := range release.MaxCount + 1 {
		fmt.Fprintf(&all, one, i)
	}
	gitopstest.Checkout(t, "-- all.yaml --\n"+all.String())
	walk := gitops.Walk{Builder: gitopstest.NewBuilder(t), Kinds: gitops.Kinds}
	if _, err := walk.Render(t.Context(), []streams.Input{streams.NewInput("all.yaml", []byte(all.String()))}, ""); !errors.Is(err, release.ErrTooMany) {
		t.Errorf("in the input they give %v", err)
	}
	if got := gitopstest.Describe(t, walk, fmt.Sprintf(one, 0)); !strings.HasPrefix(got, "a0 fails: "+release.ErrTooMany.Error()) {
		t.Errorf("in a build they give %.200s", got)
	}
}
