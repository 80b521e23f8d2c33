package main

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/testkit"
)

func TestEveryCommandHasExamplesAndDocs(t *testing.T) {
	reference := testkit.ReadFile(t, "../../docs/commands.md")
	var visit func(*cobra.Command)
	visit = func(command *cobra.Command) {
		if !strings.Contains(command.Example, command.CommandPath()) || !strings.Contains(reference, command.CommandPath()) {
			t.Errorf("%s lacks an example or its row in the docs", command.CommandPath())
		}
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if !strings.Contains(reference, "--"+flag.Name) {
				t.Errorf("--%s is not in the docs", flag.Name)
			}
		})
		if command.Name() != "completion" {
			for _, child := range command.Commands() {
				visit(child)
			}
		}
	}
	visit(rootCommand(&session{}))
}

func TestEveryCheckIsDocumented(t *testing.T) {
	reference := testkit.ReadFile(t, "../../docs/checks.md")
	for _, check := range slices.Concat(checkid.Configurable, checkid.Fixed) {
		if !strings.Contains(reference, "| `"+check.ID+"` |") {
			t.Errorf("%s has no row", check.ID)
		}
		if checkid.Fix(check.ID) == "" {
			t.Errorf("%s has no help for SARIF", check.ID)
		}
	}
}

func TestHelpGroupsEveryCommandByTask(t *testing.T) {
	reference := testkit.ReadFile(t, "../../docs/commands.md")
	for _, command := range rootCommand(&session{}).Commands() {
		isAboutItself := command.Name() == "version" || command.Name() == "completion"
		if !isAboutItself && !strings.Contains(reference, "| **"+strings.TrimSuffix(command.GroupID, ":")+"** |") {
			t.Errorf("%s is in the group %q, which the docs lack", command.Name(), command.GroupID)
		}
	}
}

func TestPoliciesInTheDocsLoad(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	testkit.Must(t, err)
	isPolicy := regexp.MustCompile(`(?m)^(` + strings.Join(policy.Keys(), "|") + `):`)
	loaded := 0
	for _, page := range append(pages, "../../README.md") {
		for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(testkit.ReadFile(t, page), -1) {
			if !isPolicy.MatchString(block[1]) || strings.Contains(block[1], "kind: Lock") {
				continue
			}
			layer, err := policy.ParseLayer(page, []byte(block[1]))
			if loaded++; err == nil {
				_, err = policy.Build(layer)
			}
			if err != nil {
				t.Error(err)
			}
		}
	}
	if loaded == 0 {
		t.Error("found no policy in the docs")
	}
}
