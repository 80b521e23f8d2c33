package audit

import (
	"testing"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

func TestImages(t *testing.T) {
	a, b := testkit.Digest("a"), testkit.Digest("b")
	answers := testkit.Answers{
		"digest r.example/app:1":       {Digest: a},
		"digest r.example/app@" + a:    {Digest: a},
		"digest r.example/app@" + b:    {Digest: b},
		"digest r.example/ghost:1":     {Digest: a},
		"platforms r.example/app:1":    {Platforms: []string{"linux/amd64"}},
		"signature r.example/app@" + a: {IsSigned: true},
	}
	pulled := func(reference string) images.Final {
		return images.Final{Shown: reference, Lookup: imageref.Parse(reference)}
	}
	with := func(image images.Final, change func(*images.Final)) images.Final {
		change(&image)
		return image
	}
	follows := func(image *images.Final) { image.Follows = image.Lookup }
	signed := func(image *images.Final) {
		image.Signing = &images.Signing{Demands: []images.Demand{{Entry: &policy.Signature{}, Build: image.Lookup, Store: image.Lookup.Repository, Severity: report.Error}}}
	}
	for _, c := range []struct {
		image images.Final
		want  string
	}{
		{pulled("r.example/app:1"), ""},
		{pulled("r.example/app:2"), report.ImageNotFound},
		{pulled("r.example/ghost:1"), report.ImageNotFound},
		{with(pulled("r.example/app:1@"+a), follows), ""},
		{with(pulled("r.example/app:1@"+b), follows), report.DigestMoved},
		{with(pulled("r.example/app:1"), func(image *images.Final) { image.Platforms = []string{"linux/amd64"} }), ""},
		{with(pulled("r.example/app:1"), func(image *images.Final) { image.Platforms = []string{"linux/arm64"} }), report.PlatformMissing},
		{with(pulled("r.example/app:1"), signed), ""},
		{with(pulled("r.example/app@"+b), signed), report.ImageUnsigned},
	} {
		answers["signature r.example/app@"+b] = lookup.Answer{}
		c.image.Policy = &policy.Policy{}
		findings, err := Images(t.Context(), &lookups.Resolver{Connect: answers.Connect}, []images.Final{c.image})
		testkit.Must(t, err)
		got := ""
		for _, finding := range findings {
			got += finding.Check
		}
		if got != c.want {
			t.Errorf("%s: got %v, want %q", c.image.Shown, findings, c.want)
		}
	}
}
