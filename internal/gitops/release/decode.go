package release

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"

	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// Ignored is the type of a setting that does not change what is rendered.
type Ignored struct{}

// UnmarshalJSON takes any value.
func (*Ignored) UnmarshalJSON([]byte) error { return nil }

// Decode reads a part of an object. It passes over the keys that T lacks.
func Decode[T any](n *yamledit.Node, into *T) error { return decode(n.Data(), into) }

// DecodeStrict fails on a key that T lacks, since that setting might change what the host renders.
func DecodeStrict[T any](data any, into *T) error {
	return decode(data, into, yaml.DisallowUnknownFields)
}

func decode[T any](data any, into *T, options ...yaml.JSONOpt) error {
	text, err := json.Marshal(data)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	for _, option := range options {
		decoder = option(decoder)
	}
	// YAML's reader takes a number where a text is wanted, as people write versions. It is many times slower.
	if err = decoder.Decode(into); err != nil {
		err = yaml.Unmarshal(text, into, options...)
	}
	if err == nil {
		return nil
	}
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("the setting %q has a value of the wrong type", mistyped.Field)
	}
	if unknown := regexp.MustCompile(`unknown field (".*")$`).FindStringSubmatch(err.Error()); unknown != nil {
		return fmt.Errorf("the setting %s is not understood; check its spelling and its place", unknown[1])
	}
	return err
}

// Values is a chart's values, which have no fixed shape.
type Values = map[string]any

// Merge puts over on top of base, map by map. The result shares the maps that only one of them has.
// Two maps of texts stay one, because a template's index function tells that from a map of anything.
func Merge(base, over Values) Values {
	merged := Values{}
	maps.Copy(merged, base)
	for key, value := range over {
		lowerTexts, _ := base[key].(map[string]string)
		upperTexts, isUpperTexts := value.(map[string]string)
		lower, _ := asValues(base[key])
		switch upper, isUpperMap := asValues(value); {
		case len(lowerTexts) > 0 && isUpperTexts:
			texts := maps.Clone(lowerTexts)
			maps.Copy(texts, upperTexts)
			value = texts
		case len(lower) > 0 && isUpperMap:
			value = Merge(lower, upper)
		}
		merged[key] = value
	}
	return merged
}

// asValues also takes a map of texts, such as a generator's labels.
func asValues(value any) (_ Values, isMap bool) {
	texts, areTexts := value.(map[string]string)
	if !areTexts {
		values, isMap := value.(Values)
		return values, isMap
	}
	values := Values{}
	for key, text := range texts {
		values[key] = text
	}
	return values, true
}

// MergePatch is that of RFC 7386, but a null removes only under a key that removesIn accepts. With nil, each does.
func MergePatch(data, patch Values, removesIn func(key string) bool) Values {
	merged := Values{}
	maps.Copy(merged, data)
	for key, value := range patch {
		switch value := value.(type) {
		case nil:
			if removesIn == nil {
				delete(merged, key)
			}
		case Values:
			inner, _ := merged[key].(Values)
			if removesIn != nil && removesIn(key) {
				merged[key] = MergePatch(inner, value, nil)
			} else {
				merged[key] = MergePatch(inner, value, removesIn)
			}
		default:
			merged[key] = value
		}
	}
	return merged
}

// ParseValues reads values as Helm does. Its error quotes none of them.
func ParseValues(text []byte) (values Values, err error) {
	if yaml.Unmarshal(text, &values) != nil {
		return nil, errors.New("is no YAML map")
	}
	return values, nil
}
