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
		".":                {"k8s.io/client-go", "k8s.io/apimachinery", "github.com/aws/", "cloud.google.com/", "github.com/Azure/", "testing"},
		"../../pkg/render": {"net/http", "github.com/google/go-containerregistry", "github.com/spf13/cobra"},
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
