package policy

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

func validate(t *testing.T, text string) error {
	t.Helper()
	parse := func(data []byte, err error) any {
		testkit.Must(t, err)
		value, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
		testkit.Must(t, err)
		return value
	}
	compiler := jsonschema.NewCompiler()
	testkit.Must(t, compiler.AddResource("policy.json", parse(json.Marshal(JSONSchema()))))
	schema, err := compiler.Compile("policy.json")
	testkit.Must(t, err)
	return schema.Validate(parse(yaml.YAMLToJSON([]byte(text))))
}

func TestSchemaAgreesWithTheLoader(t *testing.T) {
	files, err := filepath.Glob("../../rules/locate/builtin/*.yaml")
	if err != nil || files == nil {
		t.Fatalf("found no built-in locations: %v", err)
	}
	valid := []string{"", "images:\njobs: [{onChange: null}]"}
	for _, file := range append(files, formatFiles...) {
		valid = append(valid, testkit.ReadFile(t, file))
	}
	for _, text := range valid {
		if err := validate(t, text); err != nil {
			t.Errorf("%.40q is refused: %v", text, err)
		}
	}
	for text := range shapeFaults {
		if validate(t, text) == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}

func TestEveryKeyIsDescribedAndInTheFormatFile(t *testing.T) {
	sample := ""
	for _, file := range formatFiles {
		sample += testkit.ReadFile(t, file)
	}
	var visit func(path string, s Schema)
	visit = func(path string, s Schema) {
		for name, property := range s.Properties {
			if property.Description == "" {
				t.Errorf("%s.%s has no description", path, name)
			}
			if !strings.HasPrefix(path, ".checks") && !regexp.MustCompile(`\b`+name+`:`).MatchString(sample) {
				t.Errorf("%s.%s is in no file of testdata/formats", path, name)
			}
			visit(path+"."+name, property)
		}
		for _, choice := range s.AnyOf {
			visit(path, choice)
		}
		if s.Items != nil {
			visit(path, *s.Items)
		}
	}
	visit("", JSONSchema())
}
