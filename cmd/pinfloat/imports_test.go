package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

func TestUnwantedImports(t *testing.T) {
	for target, banned := range map[string][]string{
		".":                {"k8s.io/client-go", "k8s.io/apimachinery", "github.com/aws/", "cloud.google.com/", "github.com/Azure/", "testing", "sigs.k8s.io/controller-runtime"},
		"../../pkg/render": {"github.com/spf13/cobra"},
	} {
		out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", target).Output()
		testkit.Must(t, err)
		for dependency := range strings.FieldsSeq(string(out)) {
			if slices.ContainsFunc(banned, func(prefix string) bool { return strings.HasPrefix(dependency, prefix) }) {
				t.Errorf("%s imports %s", target, dependency)
			}
		}
	}
}

const module = "github.com/pinfloat/pinfloat/"

// levels lists the packages from the top down. Each may import only those on a later line.
var levels = []string{
	"cmd/pinfloat pkg/kiofilter",
	"pkg/render pkg/registry",
	"output helmplugin gitops/overlay",
	"gitops",
	"gitops/appset gitops/roots",
	"gitops/argocd gitops/flux",
	"gitops/release",
	"build",
	"build/kustomize",
	"build/helm build/git",
	"build/fetch",
	"build/source build/program build/rendercache",
	"engine/run",
	"engine/baseline",
	"engine/pipeline engine/audit engine/status engine/starter engine/diff engine/krm",
	"engine/streams",
	"rules/images rules/jobs rules/checks rules/guard",
	"rules/locate rules/mirror rules/builds",
	"rules/object rules/guess",
	"config/lock",
	"config/policy",
	"config/checkid config/expr",
	"kube/manifest",
	"kube/yamledit",
	"oci/platform",
	"oci/registry oci/lookups",
	"oci/signature",
	"oci/imageref oci/tags pkg/lookup",
	"base/textmatch base/grouping base/parallel base/files pkg/report",
}

func levelOf(name string) int {
	return slices.IndexFunc(levels, func(line string) bool {
		return slices.Contains(strings.Fields(line), strings.TrimPrefix(name, "internal/"))
	})
}

// isForCommands reports what a command may call: the library, the printers, and what it needs to know of its hosts.
func isForCommands(name string) bool {
	return strings.HasPrefix(name, "pkg/") || slices.Contains([]string{
		"output", "helmplugin", "gitops/argocd", "build/helm", "build/fetch", "build/program", "base/textmatch",
	}, strings.TrimPrefix(name, "internal/"))
}

func TestImportsPointDown(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, ".", "../../pkg/...", "../../internal/...").Output()
	testkit.Must(t, err)
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		importer := strings.TrimPrefix(paths[0], module)
		if strings.HasPrefix(importer, "internal/testkit") {
			continue
		}
		if levelOf(importer) < 0 {
			t.Errorf("%s has no level", importer)
		}
		for _, path := range paths[1:] {
			imported, isOwn := strings.CutPrefix(path, module)
			if isOwn && (levelOf(imported) <= levelOf(importer) || importer == "cmd/pinfloat" && !isForCommands(imported)) {
				t.Errorf("%s imports %s", importer, imported)
			}
		}
	}
}
