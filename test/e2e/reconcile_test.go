//go:build e2e

package e2e

import (
	"encoding/json"
	"os"
	"slices"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

// reconcile FOLDER RELEASE CHART [HELM-ARGUMENT...] stands in for Flux. It builds the folder, renders the chart
// with the release's values and all its hooks, and passes that through kustomize for each of its postRenderers.
func reconcile(ts *testscript.TestScript, wantsFailure bool, args []string) {
	write := func(name string, value any) {
		text, err := json.Marshal(value)
		ts.Check(err)
		ts.Check(os.WriteFile(ts.MkAbs(name), text, 0o644))
	}
	ts.Check(ts.Exec("kustomize", "build", args[0]))
	documents, err := testkit.Documents([]byte(ts.ReadFile("stdout")))
	ts.Check(err)
	at := slices.IndexFunc(documents, func(document any) bool {
		return testkit.Get[string](document, "kind") == "HelmRelease" && testkit.Get[string](document, "metadata", "name") == args[1]
	})
	if at < 0 {
		ts.Fatalf("the folder has no HelmRelease %s", args[1])
	}
	ts.Check(os.MkdirAll(ts.MkAbs("controller"), 0o755))
	write("controller/values.json", testkit.Get[map[string]any](documents[at], "spec", "values"))
	ts.Check(ts.Exec("helm", append([]string{"template", args[1], args[2], "--values=controller/values.json"}, args[3:]...)...))
	for _, entry := range testkit.Get[[]any](documents[at], "spec", "postRenderers") {
		ts.Check(os.WriteFile(ts.MkAbs("controller/all.yaml"), []byte(ts.ReadFile("stdout")), 0o644))
		kustomization := testkit.Get[map[string]any](entry, "kustomize")
		kustomization["resources"] = []string{"all.yaml"}
		write("controller/kustomization.yaml", kustomization)
		if err = ts.Exec("kustomize", "build", "controller"); err != nil {
			break
		}
	}
	if (err != nil) != wantsFailure {
		ts.Fatalf("the postRenderers gave the error %v", err)
	}
}
