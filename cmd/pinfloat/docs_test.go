package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/render"
)

// The manual leaves commands and flags to --help, so that must have them all.
func TestEveryCommandHasExamplesAndHelp(t *testing.T) {
	var visit func(*cobra.Command)
	visit = func(command *cobra.Command) {
		if command.Short == "" || !strings.Contains(command.Example, command.CommandPath()) {
			t.Errorf("%s lacks a summary or an example", command.CommandPath())
		}
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if flag.Usage == "" && !flag.Hidden {
				t.Errorf("--%s has no help", flag.Name)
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
	for _, check := range checkid.All {
		want := "`" + check.ID + "`"
		if checkid.IsConfigurable(check.ID) {
			want = fmt.Sprintf(`\| %s \| .*%s`, check.Default, want)
		}
		if !regexp.MustCompile(want).MatchString(reference) {
			t.Errorf("the page lacks %s", want)
		}
		if check.Fix == "" {
			t.Errorf("%s has no help for SARIF", check.ID)
		}
	}
}

func TestHelpGroupsEveryCommandByTask(t *testing.T) {
	for _, command := range rootCommand(&session{}).Commands() {
		isAboutItself := command.Name() == "version" || command.Name() == "completion"
		if !isAboutItself && command.GroupID == "" {
			t.Errorf("%s is in no group", command.Name())
		}
	}
}

func TestEveryKeyIsExplainedOrMarked(t *testing.T) {
	schema, err := render.PolicySchema()
	testkit.Must(t, err)
	var root any
	testkit.Must(t, json.Unmarshal(schema, &root))
	var manual string
	for _, page := range manualPages(t) {
		manual += testkit.ReadFile(t, page)
	}
	var visit func(value any)
	visit = func(value any) {
		for key, property := range testkit.Get[map[string]any](value, "properties") {
			isMarked := strings.HasPrefix(testkit.Get[string](property, "description"), "For built-in kinds.")
			if !isMarked && !strings.Contains(manual, "`"+key+"`") && !strings.Contains(manual, key+": ") && !strings.Contains(manual, key+":\n") {
				t.Errorf("the manual does not have the key %s", key)
			}
		}
		fields, _ := value.(map[string]any)
		items, _ := value.([]any)
		for _, inner := range slices.AppendSeq(items, maps.Values(fields)) {
			visit(inner)
		}
	}
	visit(root)
}

func TestPoliciesInTheDocsLoad(t *testing.T) {
	isPolicy := regexp.MustCompile(`(?m)^(` + strings.Join(policy.Keys(), "|") + `):`)
	isSomethingElse := regexp.MustCompile(`kind: Lock|kind: Application|runs-on:`)
	loaded := 0
	for _, page := range manualPages(t) {
		for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(testkit.ReadFile(t, page), -1) {
			if !isPolicy.MatchString(block[1]) || isSomethingElse.MatchString(block[1]) {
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
