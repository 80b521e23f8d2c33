package appset

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"github.com/gosimple/slug"
	"sigs.k8s.io/yaml"
)

// functions are Argo CD's. None reads the environment or asks a network.
var functions = sync.OnceValue(func() template.FuncMap {
	all := sprig.TxtFuncMap()
	delete(all, "env")
	delete(all, "expandenv")
	delete(all, "getHostByName")
	all["normalize"], all["slugify"] = normalize, slugify
	all["toYaml"] = func(value any) (string, error) {
		text, err := yaml.Marshal(value)
		return strings.TrimSuffix(string(text), "\n"), err
	}
	all["fromYaml"] = func(text string) (data, error) {
		value := data{}
		return value, yaml.Unmarshal([]byte(text), &value)
	}
	all["fromYamlArray"] = func(text string) (value []any, err error) {
		err = yaml.Unmarshal([]byte(text), &value)
		return value, err
	}
	// The template package has these built in. They are named here so that they get bounds too.
	all["print"], all["println"], all["printf"] = fmt.Sprint, fmt.Sprintln, printf
	all["html"], all["js"], all["urlquery"] = template.HTMLEscaper, template.JSEscaper, template.URLQueryEscaper
	return all
})

// normalize makes a DNS name of a text.
func normalize(text string) string {
	const longest = 253
	name := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || r == '.' {
			return r
		}
		return '-'
	}, strings.ToLower(text))
	return strings.Trim(name[:min(len(name), longest)], "-.")
}

// slugSettings guards those of the library, which are global.
var slugSettings sync.Mutex

// slugify takes a text, and before it a length, and after the length whether to cut between words.
func slugify(args ...any) (string, error) {
	length, cutsBetweenWords, text, isValid := 50, true, "", len(args) > 0
	for i := 0; i < len(args) && isValid; i++ {
		switch i {
		case len(args) - 1:
			text, isValid = args[i].(string)
		case 0:
			length, isValid = args[i].(int)
		case 1:
			cutsBetweenWords, isValid = args[i].(bool)
		}
	}
	if !isValid {
		return "", errors.New("it takes [LENGTH [BOOLEAN]] TEXT")
	}
	slugSettings.Lock()
	defer slugSettings.Unlock()
	slug.MaxLength, slug.EnableSmartTruncate = length, cutsBetweenWords
	return slug.Make(normalize(text)), nil
}

func printf(format string, args ...any) (string, error) {
	if strings.ContainsAny(format, "*0123456789") && regexp.MustCompile(`%[^a-zA-Z%]*(\*|\d{4})`).MatchString(format) {
		return "", errUnbounded
	}
	return fmt.Sprintf(format, args...), nil
}
