package flux

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/pinfloat/pinfloat/internal/gitops/release"
)

// step is a key of a map, or with an empty one an index of a list.
type step struct {
	key   string
	index int
}

// setPath acts as Helm's --set path=text does, or as --set-string for quoted text. It changes values in place.
// Helm's own flag would not do, since it beats all values files, whatever their order.
func setPath(values release.Values, path, text string, isLiteral bool) error {
	steps, err := parsePath(path)
	if err != nil {
		return err
	}
	var value any = text
	if !isLiteral {
		if value, err = parseValue(text); err != nil {
			return err
		}
	}
	_, err = withValue(values, steps, value)
	return err
}

func parsePath(path string) (steps []step, err error) {
	segment := regexp.MustCompile(`^((?:\\.|[^\\\[\],=])+)((?:\[\d{1,5}\])*)$`)
	for _, text := range splitUnescaped(path, '.') {
		parts := segment.FindStringSubmatch(text)
		if parts == nil {
			return nil, errors.New("that is not the path of one value")
		}
		steps = append(steps, step{key: unescape(parts[1])})
		for _, digits := range strings.FieldsFunc(parts[2], func(r rune) bool { return r == '[' || r == ']' }) {
			// The pattern allows only digits here.
			index, _ := strconv.Atoi(digits)
			steps = append(steps, step{index: index})
		}
	}
	return steps, nil
}

func parseValue(text string) (any, error) {
	read := typed
	if isBetween(text, `"`, `"`) || isBetween(text, "'", "'") {
		text = strings.Trim(text, `"'`)
		read = func(text string) any { return text }
	}
	if isBetween(text, "{", "}") {
		var items []any
		for _, item := range splitUnescaped(text[1:len(text)-1], ',') {
			items = append(items, read(unescape(item)))
		}
		return items, nil
	}
	if strings.HasPrefix(text, "{") || len(splitUnescaped(text, ',')) > 1 {
		return nil, errors.New(`the value is read as by Helm's --set, so write a comma or a brace in it as \, ` +
			`or \{, or set literal`)
	}
	return read(unescape(text)), nil
}

func isBetween(text, start, end string) bool {
	return strings.HasPrefix(text, start) && strings.HasSuffix(text, end)
}

// typed reads a value as --set does: a number with a leading zero, or with a point, stays text.
func typed(text string) any {
	switch strings.ToLower(text) {
	case "true":
		return true
	case "false":
		return false
	case "null":
		return nil
	}
	if number, err := strconv.ParseInt(text, 10, 64); err == nil && (text == "0" || text[0] != '0') {
		return number
	}
	return text
}

func splitUnescaped(text string, separator byte) (pieces []string) {
	start := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case separator:
			pieces = append(pieces, text[start:i])
			start = i + 1
		}
	}
	return append(pieces, text[start:])
}

func unescape(text string) string {
	return regexp.MustCompile(`(?s)\\(.?)`).ReplaceAllString(text, "$1")
}

// withValue returns holder with value at the end of steps. It makes the maps and list items that are missing.
func withValue(holder any, steps []step, value any) (_ any, err error) {
	if len(steps) == 0 {
		return value, nil
	}
	fields, isMap := holder.(release.Values)
	items, isList := holder.([]any)
	switch at := steps[0]; {
	case at.key != "" && (isMap || holder == nil):
		if fields == nil {
			fields = release.Values{}
		}
		fields[at.key], err = withValue(fields[at.key], steps[1:], value)
		return fields, err
	case at.key == "" && (isList || holder == nil):
		items = append(items, make([]any, max(at.index+1-len(items), 0))...)
		items[at.index], err = withValue(items[at.index], steps[1:], value)
		return items, err
	}
	return holder, errors.New("the path leads through a value of another type")
}
