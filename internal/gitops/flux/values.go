package flux

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"strings"

	"helm.sh/helm/v4/pkg/strvals"
	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
)

// mergeValues takes valuesFrom in order, and then values.
func (h *HelmRelease) mergeValues(find finder) error {
	h.Values = release.Values{}
	for _, ref := range h.Spec.ValuesFrom {
		text, isFound, err := h.read(ref, find)
		if isFound {
			err = h.take(ref, text)
		}
		if err != nil {
			return fmt.Errorf("valuesFrom: %w", err)
		}
	}
	h.Values = merge(h.Values, h.Spec.Values)
	return nil
}

func (ref valuesReference) key() string { return cmp.Or(ref.ValuesKey, helm.ValuesFile) }

// read returns the text that a reference stands for. It adds a caveat for one that it passes over.
func (h *HelmRelease) read(ref valuesReference, find finder) (text string, isFound bool, err error) {
	switch ref.Kind {
	case "Secret":
		h.Caveats = append(h.Caveats,
			fmt.Sprintf("it is rendered without the values in the Secret %s, since pinfloat reads no Secret", ref.Name))
		return "", false, nil
	case "ConfigMap":
	default:
		return "", false, fmt.Errorf("the kind %q is neither ConfigMap nor Secret", ref.Kind)
	}
	object, err := find(reference{Kind: ref.Kind, Name: ref.Name})
	if ref.Optional && errors.Is(err, release.ErrAbsent) {
		h.Caveats = append(h.Caveats, fmt.Sprintf(
			"it is rendered without the values in the optional ConfigMap %s, which is not in the input", ref.Name))
		return "", false, nil
	}
	if err != nil {
		return "", false, err
	}
	value := object.Node.Get("data", ref.key())
	if !value.Exists() && !ref.Optional {
		return "", false, fmt.Errorf("the ConfigMap %s has no key %s", ref.Name, ref.key())
	}
	return value.Text(), value.Exists(), nil
}

func (h *HelmRelease) take(ref valuesReference, text string) error {
	if ref.TargetPath != "" {
		// Flux merges values in first, and the result shares their maps. So a nested path changes values too, and
		// beats them at the end, unless an earlier reference held its parent map.
		h.Values = merge(h.Values, h.Spec.Values)
		if err := setPath(h.Values, ref.TargetPath, text, ref.Literal); err != nil {
			return fmt.Errorf("cannot set %s from the ConfigMap %s: %w", ref.TargetPath, ref.Name, err)
		}
		return nil
	}
	values, err := release.ParseValues([]byte(text))
	if err != nil {
		return fmt.Errorf("%s in the ConfigMap %s %w", ref.key(), ref.Name, err)
	}
	h.Values = merge(h.Values, values)
	return nil
}

// setPath acts as Helm's --set path=text does, or as --set-string for quoted text. It changes values in place.
// Helm's own flag would not do, since it beats all values files, whatever their order.
func setPath(values release.Values, path, text string, isLiteral bool) error {
	isQuotedBy := func(quote string) bool { return strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) }
	parse := strvals.ParseIntoString
	switch {
	case isLiteral:
		text = regexp.MustCompile(`[\\,{]`).ReplaceAllString(text, `\$0`)
	case isQuotedBy(`"`), isQuotedBy("'"):
		text = strings.Trim(text, `"'`)
	default:
		parse = strvals.ParseInto
	}
	if parse(path+"="+text, values) != nil {
		// The parser's message would quote the value.
		return errors.New(`helm --set refuses the path or the value; write a comma in the value as \, or set literal`)
	}
	return nil
}

// merge puts over on top of base, map by map. The result shares the maps that only one of them has.
func merge(base, over release.Values) release.Values {
	merged := release.Values{}
	maps.Copy(merged, base)
	for key, value := range over {
		lower, isLowerMap := base[key].(release.Values)
		if upper, isUpperMap := value.(release.Values); isLowerMap && isUpperMap {
			value = merge(lower, upper)
		}
		merged[key] = value
	}
	return merged
}

// defaultsIn merges valuesFiles, whose names start at folder. It returns nil where the chart keeps its own values.yaml.
func (c *chartSource) defaultsIn(folder source.Folder) ([]byte, error) {
	if len(c.ValuesFiles) == 0 || len(c.ValuesFiles) == 1 && path.Clean(c.ValuesFiles[0]) == helm.ValuesFile {
		return nil, nil
	}
	defaults := release.Values{}
	for _, name := range c.ValuesFiles {
		text, err := folder.ReadFile(name)
		switch isMissing := errors.Is(err, fs.ErrNotExist); {
		case isMissing && c.IgnoreMissingValuesFiles:
		case isMissing:
			return nil, fmt.Errorf("valuesFiles: %s does not exist in the chart's source", name)
		case err != nil:
			return nil, fmt.Errorf("valuesFiles: %w", err)
		}
		values, err := release.ParseValues(text)
		if err != nil {
			return nil, fmt.Errorf("valuesFiles: %s %w", name, err)
		}
		defaults = merge(defaults, values)
	}
	return yaml.Marshal(defaults)
}
