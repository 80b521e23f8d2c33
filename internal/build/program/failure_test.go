package program

import (
	"errors"
	"testing"
)

func TestAMessageShowsNoLogin(t *testing.T) {
	for text, want := range map[string]string{
		"https://me:hunter2@git.example/a":          "https://git.example/a",
		"https://token@git.example/a":               "https://git.example/a",
		`Get "https://me:hun/ter@a.example": gone`:  `Get "https://a.example": gone`,
		"me:hunter2@charts.example/a":               "charts.example/a",
		"https://a.example/x?sig=hunter2&ref=main":  "https://a.example/x?sig=(withheld)&ref=main",
		"git@git.example:acme/deploy":               "git@git.example:acme/deploy",
		"oci://a.example/web:1@sha256:abc is wrong": "oci://a.example/web:1@sha256:abc is wrong",
	} {
		cause := errors.New(text)
		if got := Screen(cause); got.Error() != want || !errors.Is(got, cause) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAFailureKeepsItsCauseAndNoValue(t *testing.T) {
	const output = "WARNING: old\nError: at (web/templates/a.yaml:3): set password, not hunter2: map[a:hunter3]\n\nUse --debug flag"
	failure := NewFailure("helm template", output, errors.New("exit status 1"))
	failure.Withhold([]string{"hunter2", "password"}, `required "set password"`)
	if want := "helm template failed: at (web/templates/a.yaml:3): set password, not (withheld): (withheld)"; failure.Error() != want {
		t.Errorf("got %q", failure)
	}
}
