package appset

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/template"

	"github.com/valyala/fasttemplate"
)

// templater fills parameters into the texts of one set.
type templater struct {
	isGo bool
	// missingKey is the last of goTemplateOptions, which has no other option.
	missingKey string
	parsed     map[string]*template.Template
	bounds     bounds
}

const failOnMissing = "missingkey=error"

func newTemplater(isGo bool, options []string) (*templater, error) {
	t := &templater{isGo: isGo, missingKey: "missingkey=default", parsed: map[string]*template.Template{}}
	known := []string{t.missingKey, "missingkey=invalid", "missingkey=zero", failOnMissing}
	for _, option := range options {
		if t.missingKey = option; isGo && !slices.Contains(known, option) {
			return nil, fmt.Errorf("goTemplateOptions: %q is not understood", option)
		}
	}
	return t, nil
}

func (t *templater) replace(text string, set parameters) (string, error) {
	return t.replaceWith(t.missingKey, text, set)
}

func (t *templater) replaceWith(option, text string, set parameters) (_ string, err error) {
	hasTag := func(line string) bool {
		_, rest, _ := strings.Cut(line, "{{")
		return strings.Contains(rest, "}}")
	}
	if !strings.Contains(text, "{{") || !t.isGo && !slices.ContainsFunc(strings.Split(text, "\n"), hasTag) {
		return text, nil
	}
	if !t.isGo {
		return t.bounds.run(func(out io.Writer) error { return replaceTags(out, text, set) })
	}
	if t.parsed[text] == nil {
		if t.parsed[text], err = t.bounds.parse(text); err != nil {
			return "", err
		}
	}
	return t.bounds.run(func(out io.Writer) error { return t.parsed[text].Option(option).Execute(out, set) })
}

// replaceTags leaves a tag as it is, unless a parameter of that name is a string.
func replaceTags(out io.Writer, text string, set parameters) error {
	parsed, err := fasttemplate.NewTemplate(text, "{{", "}}")
	if err != nil {
		// The library's message would quote the whole text, which may hold a chart's values.
		return errors.New("a text has {{ that nothing closes")
	}
	_, err = parsed.ExecuteFunc(out, func(out io.Writer, tag string) (int, error) {
		if value, isText := set[strings.TrimSpace(tag)].(string); isText {
			return io.WriteString(out, value)
		}
		return io.WriteString(out, "{{"+tag+"}}")
	})
	return err
}

// exception fills in a field by a rule of its own, or reports that it does not. parent is the key above.
type exception func(parent, key string, value any, set parameters) (filled any, isTaken bool)

// fill runs each string and each key as a template of its own, and drops the nulls in maps. except may be nil.
func (t *templater) fill(stated data, set parameters, except exception) (data, error) {
	if len(set) == 0 {
		return stated, nil
	}
	var failure error
	text := func(text string) string {
		if failure == nil {
			text, failure = t.replace(text, set)
		}
		return text
	}
	var fill func(parent string, value any) any
	fill = func(parent string, value any) any {
		switch value := value.(type) {
		case string:
			return text(value)
		case []any:
			items := make([]any, len(value))
			for i := range value {
				items[i] = fill("", value[i])
			}
			return items
		case data:
			fields := data{}
			for _, key := range slices.Sorted(maps.Keys(value)) {
				isTaken := value[key] == nil
				if !isTaken && except != nil {
					if fields[key], isTaken = except(parent, key, value[key], set); !isTaken {
						delete(fields, key)
					}
				}
				if !isTaken {
					fields[text(key)] = fill(key, value[key])
				}
			}
			return fields
		}
		return value
	}
	filled, _ := fill("", stated).(data)
	return filled, failure
}

// fillOwnValues is for the values of a matrix's second generator.
// One that needs that generator's own parameters stays as it is, until they are known.
func (t *templater) fillOwnValues(parent, key string, value any, set parameters) (any, bool) {
	values, isMap := value.(data)
	if key != "values" || parent != "git" && parent != "clusters" || !isMap {
		return nil, false
	}
	filled := maps.Clone(values)
	for name, value := range values {
		if text, isText := value.(string); isText {
			if text, err := t.replaceWith(failOnMissing, text, set); err == nil {
				filled[name] = text
			}
		}
	}
	return filled, true
}
