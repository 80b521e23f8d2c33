package appset

import (
	"fmt"
	"slices"
	"strconv"
)

// selector is Kubernetes' label selector. Its zero value selects all.
type selector struct {
	MatchLabels      map[string]string `json:"matchLabels"`
	MatchExpressions []struct {
		Key      string   `json:"key"`
		Operator string   `json:"operator"`
		Values   []string `json:"values"`
	} `json:"matchExpressions"`
}

func (s selector) isEmpty() bool { return len(s.MatchLabels)+len(s.MatchExpressions) == 0 }

func (s selector) matches(labels map[string]string) (bool, error) {
	matchesAll := true
	for key, want := range s.MatchLabels {
		value, isSet := labels[key]
		matchesAll = matchesAll && isSet && value == want
	}
	for _, expression := range s.MatchExpressions {
		value, isSet := labels[expression.Key]
		isIn := isSet && slices.Contains(expression.Values, value)
		holds, isKnown := map[string]bool{
			"In": isIn, "NotIn": !isIn, "Exists": isSet, "DoesNotExist": !isSet,
		}[expression.Operator]
		if !isKnown {
			return false, fmt.Errorf("selector: the operator %q is not understood", expression.Operator)
		}
		matchesAll = matchesAll && holds
	}
	return matchesAll, nil
}

// filter keeps the sets whose flattened parameters match.
func (s selector) filter(sets []parameters) (kept []parameters, err error) {
	if s.isEmpty() {
		return sets, nil
	}
	for _, set := range sets {
		matches, err := s.matches(flattened(set))
		if err != nil {
			return nil, err
		}
		if matches {
			kept = append(kept, set)
		}
	}
	return kept, nil
}

// flattened gives each value as text, under its path with dots.
func flattened(set parameters) map[string]string {
	flat := map[string]string{}
	var add func(path string, value any)
	add = func(path string, value any) {
		switch value := value.(type) {
		case data:
			for key, inner := range value {
				add(path+"."+key, inner)
			}
		case map[string]string:
			for key, inner := range value {
				add(path+"."+key, inner)
			}
		case []any:
			for i, inner := range value {
				add(path+"."+strconv.Itoa(i), inner)
			}
		default:
			flat[path[1:]] = fmt.Sprint(value)
		}
	}
	add("", set)
	return flat
}
