package appset

import (
	"errors"
	"fmt"
	"testing"

	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/testkit"
)

func TestNoTemplateRunsWithoutBound(t *testing.T) {
	for _, text := range []string{
		`{{ range 100000000000 }}{{ end }}`,
		`{{ define "a" }}{{ if . }}{{ template "a" (sub . 1) }}{{ template "a" (sub . 1) }}{{ end }}{{ end }}{{ template "a" 60 }}`,
		`{{ range 100000 }}` + fmt.Sprintf("%1000s", "") + `{{ end }}`,
		`{{ $a := "a" }}{{ range 60 }}{{ $a = print $a $a }}{{ end }}`,
		`{{ $a := list 1 }}{{ range 60 }}{{ $a = list $a $a }}{{ end }}{{ $a }}`,
		`{{ $a := dict }}{{ $_ := set $a "a" $a }}{{ $a }}`,
		`{{ until 1000000000 }}`, `{{ untilStep 0 1000000000 1 }}`, `{{ seq 1 1000000000 }}`, `{{ repeat 1000000000 "a" }}`,
		`{{ indent 1000000000 "a" }}`, `{{ randAlpha 1000000000 }}`, `{{ printf "%*d" 1000000 1 }}`,
		`{{ $a := repeat 100000 "a" }}{{ replace "" $a $a }}`, `{{ uniq (until 100000) }}`,
	} {
		templates, err := newTemplater(true, nil)
		testkit.Must(t, err)
		if _, err := templates.replace(text, nil); !errors.Is(err, errUnbounded) {
			t.Errorf("%.80s gives %v", text, err)
		}
	}
}

func TestAMatrixPastTheLimitIsRefused(t *testing.T) {
	var elements []data
	for i := range 101 {
		elements = append(elements, data{"name": fmt.Sprint(i)})
	}
	list := data{"list": data{"elements": elements}}
	var set applicationSet
	set.Spec.GoTemplate, set.Spec.Generators = true, []data{{"matrix": data{"generators": []data{list, list}}}}
	if _, err := set.Render(t.Context(), &release.Renderer{}); !errors.Is(err, errTooMany) {
		t.Errorf("got %v", err)
	}
}
