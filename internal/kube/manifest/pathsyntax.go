package manifest

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// ParsePath reads a.b, a[], a[0], a[name=x], a.*, a["dotted.key"], a.{b,c} and a.**.b.
func ParsePath(text string) (Path, error) {
	p := Path{text: text}
	for rest := text; rest != "" || p.steps == nil; {
		s, after, err := parseStep(rest, p.steps == nil)
		if err == nil && s.kind == stepAnyDepth && strings.Count(text, ".**") > 1 {
			err = errors.New("** may appear only once")
		}
		if err != nil {
			return Path{}, fmt.Errorf("malformed path %q at character %d: %w", text, len(text)-len(rest)+1, err)
		}
		p.steps, rest = append(p.steps, s), after
	}
	return p, nil
}

func parseStep(text string, isFirst bool) (s pathStep, rest string, err error) {
	if inner, ok := strings.CutPrefix(text, "["); ok {
		return parseBrackets(inner)
	}
	text, hasDot := strings.CutPrefix(text, ".")
	switch {
	case isFirst && hasDot:
		return s, "", errors.New("a path starts with a key, not a dot")
	case !isFirst && !hasDot:
		return s, "", errors.New(`expected a dot or [; write a key with other characters as ["key"]`)
	case strings.HasPrefix(text, "**") && !isFirst:
		return pathStep{kind: stepAnyDepth}, text[2:], nil
	case strings.HasPrefix(text, "*"):
		return pathStep{kind: stepEveryKey}, text[1:], nil
	case strings.HasPrefix(text, "{"):
		return parseChoice(text[1:])
	}
	key, rest := cutBareKey(text)
	if key == "" {
		return s, "", errors.New("expected a key")
	}
	return pathStep{kind: stepKey, keys: []string{key}}, rest, nil
}

func cutBareKey(text string) (key, rest string) {
	rest = strings.TrimLeftFunc(text, yamledit.IsBareKeyRune)
	return text[:len(text)-len(rest)], rest
}

func parseChoice(text string) (s pathStep, rest string, err error) {
	list, rest, closed := strings.Cut(text, "}")
	if !closed {
		return s, "", errors.New("{ is not closed")
	}
	s.kind = stepKeys
	for choice := range strings.SplitSeq(list, ",") {
		key, extra := cutBareKey(strings.TrimSpace(choice))
		if key == "" || extra != "" {
			return s, "", errors.New("expected keys separated by commas inside { }")
		}
		s.keys = append(s.keys, key)
	}
	return s, rest, nil
}

func parseBrackets(text string) (s pathStep, rest string, err error) {
	key, afterKey := cutBareKey(text)
	quoted, afterQuoted, isQuoted := cutQuoted(text)
	index, indexErr := strconv.Atoi(key)
	switch {
	case isQuoted:
		s, rest = pathStep{kind: stepKey, keys: []string{quoted}}, afterQuoted
	case key != "" && strings.HasPrefix(afterKey, "="):
		value, after, ok := cutQuoted(afterKey[1:])
		if !ok {
			after = strings.TrimLeftFunc(afterKey[1:], func(r rune) bool { return !strings.ContainsRune(`[]="' `, r) })
			value = afterKey[1 : len(afterKey)-len(after)]
		}
		if value == "" {
			return s, "", errors.New("expected a value after =")
		}
		s, rest = pathStep{kind: stepItemsWhere, keys: []string{key, value}}, after
	case indexErr == nil && index >= 0:
		s, rest = pathStep{kind: stepIndex, index: index}, afterKey
	default:
		s, rest = pathStep{kind: stepEveryItem}, text
	}
	rest, closed := strings.CutPrefix(rest, "]")
	if !closed {
		return s, "", errors.New(`expected [], [0], [name=x] or ["key"]`)
	}
	return s, rest, nil
}

func cutQuoted(text string) (value, rest string, ok bool) {
	if inner, single := strings.CutPrefix(text, "'"); single {
		return strings.Cut(inner, "'")
	}
	quoted, err := strconv.QuotedPrefix(text)
	if err != nil {
		return "", "", false
	}
	value, err = strconv.Unquote(quoted)
	return value, text[len(quoted):], err == nil
}
