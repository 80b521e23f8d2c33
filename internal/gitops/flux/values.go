package flux

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/strvals"
	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
)

// mergeValues takes valuesFrom in order, and then values.
func (h *HelmRelease) mergeValues(find finder) error {
	all := &merger{release.Values{}, h.Spec.Values}
	// Only a release with placeholders may have to be rendered without them.
	var known *merger
	if slices.ContainsFunc(h.Spec.ValuesFrom, valuesReference.getsPlaceholder) {
		known = &merger{values: release.Values{}}
		// They were read from JSON, so they can be again.
		_ = release.DecodeStrict(h.Spec.Values, &known.own)
	}
	for _, ref := range h.Spec.ValuesFrom {
		text, isFound, err := h.read(ref, find)
		if isFound {
			err = all.take(ref, text)
		}
		if isFound && err == nil && known != nil && !ref.getsPlaceholder() {
			err = known.take(ref, text)
		}
		if err != nil {
			return fmt.Errorf("valuesFrom: %w", err)
		}
	}
	if h.Values = release.Merge(all.values, all.own); known != nil {
		h.known = release.Merge(known.values, known.own)
	}
	return nil
}

// merger holds the values of the references so far, and the release's own, which a targetPath may change.
type merger struct{ values, own release.Values }

func (ref valuesReference) getsPlaceholder() bool {
	return ref.Kind == "Secret" && ref.TargetPath != ""
}

func withoutSecret(name string) string {
	return fmt.Sprintf("it is rendered without the values in the Secret %s, since pinfloat reads no Secret", name)
}

func (ref valuesReference) key() string { return cmp.Or(ref.ValuesKey, helm.ValuesFile) }

// read returns the text that a reference stands for. It adds a caveat for one that it passes over.
func (h *HelmRelease) read(ref valuesReference, find finder) (text string, isFound bool, err error) {
	switch {
	case ref.getsPlaceholder():
		if !slices.Contains(h.Secrets, ref.Name) {
			h.Secrets = append(h.Secrets, ref.Name)
		}
		return manifest.Placeholder, true, nil
	case ref.Kind == "Secret":
		h.Caveats = append(h.Caveats, withoutSecret(ref.Name))
		return "", false, nil
	case ref.Kind != "ConfigMap":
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
	text = manifest.WithoutCiphertext(value.Text())
	if text == manifest.Placeholder && ref.TargetPath == "" {
		h.Caveats = append(h.Caveats, fmt.Sprintf(
			"it is rendered without the values in the ConfigMap %s, which are encrypted or come from a Secret",
			ref.Name))
		return "", false, nil
	}
	return text, value.Exists(), nil
}

func (m *merger) take(ref valuesReference, text string) error {
	if ref.TargetPath != "" {
		// Flux merges values in first, and the result shares their maps. So a nested path changes values too, and
		// beats them at the end, unless an earlier reference held its parent map.
		m.values = release.Merge(m.values, m.own)
		if err := setPath(m.values, ref.TargetPath, text, ref.Literal); err != nil {
			return fmt.Errorf("cannot set %s from the %s %s: %w", ref.TargetPath, ref.Kind, ref.Name, err)
		}
		return nil
	}
	values, err := release.ParseValues([]byte(text))
	if err != nil {
		return fmt.Errorf("%s in the ConfigMap %s %w", ref.key(), ref.Name, err)
	}
	m.values = release.Merge(m.values, values)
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

// addIntegers adds those that a targetPath has set, by their paths for --set. Helm reads a file's as floats.
func addIntegers(set map[string]string, path string, value any) {
	switch value := value.(type) {
	case int64:
		set[strings.TrimPrefix(path, ".")] = strconv.FormatInt(value, 10)
	case []any:
		for i, item := range value {
			addIntegers(set, fmt.Sprintf("%s[%d]", path, i), item)
		}
	case release.Values:
		escape := strings.NewReplacer(`\`, `\\`, ".", `\.`, ",", `\,`, "=", `\=`, "[", `\[`)
		for key, field := range value {
			addIntegers(set, path+"."+escape.Replace(key), field)
		}
	}
}

// fileReader is a folder, or a packaged chart.
type fileReader interface {
	ReadFile(name string) ([]byte, error)
}

// defaultsIn merges valuesFiles, whose names start at folder. It returns nil where the chart keeps its own values.yaml.
func (c *chartSource) defaultsIn(folder fileReader) ([]byte, error) {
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
		defaults = release.Merge(defaults, values)
	}
	return yaml.Marshal(defaults)
}
