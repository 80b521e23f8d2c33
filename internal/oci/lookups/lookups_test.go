package lookups

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// fake gives one answer to everything, and records each round.
type fake struct {
	answers     []lookup.Answer
	connections int
	rounds      []string
	deadlines   []time.Time
}

func (f *fake) connect([]lookup.Host) (lookup.Registry, error) {
	f.connections++
	return f, nil
}

func (f *fake) Answer(ctx context.Context, requests []lookup.Request) ([]lookup.Answer, error) {
	deadline, _ := ctx.Deadline()
	f.deadlines = append(f.deadlines, deadline)
	f.rounds = append(f.rounds, fmt.Sprint(requests))
	return slices.Repeat(f.answers, len(requests)), nil
}

var app = imageref.Parse("r.example/app")

func TestAnAnswerMayRaiseANewQuestion(t *testing.T) {
	digest := testkit.Digest("a")
	registry := &fake{answers: []lookup.Answer{{Digest: digest, Platforms: []string{"linux/arm64"}}}}
	resolver := &Resolver{Connect: registry.connect, Timeout: time.Hour}
	var offered []string
	testkit.Must(t, resolver.Rounds(t.Context(), func() []lookup.Request {
		batch := resolver.Lookups()
		_, _ = batch.Digest(app.WithTag(imageref.Latest))
		if found, _ := batch.Digest(app); found != "" {
			offered, _ = batch.Platforms(app.WithTag("1").WithDigest(found))
		}
		return batch.Pending
	}))
	want := []string{"[{digest r.example/app:latest <nil>}]", "[{platforms r.example/app@" + digest + " <nil>}]"}
	if !slices.Equal(registry.rounds, want) || !slices.Equal(offered, []string{"linux/arm64"}) {
		t.Fatalf("got the rounds %v, and %v", registry.rounds, offered)
	}
	if registry.connections != 1 || registry.deadlines[0].IsZero() || !registry.deadlines[0].Equal(registry.deadlines[1]) {
		t.Errorf("got %d connections, and the deadlines %v", registry.connections, registry.deadlines)
	}
}

func TestAClientThatIgnoresSignaturesFailsClosed(t *testing.T) {
	resolver := &Resolver{Connect: (&fake{answers: []lookup.Answer{{Digest: testkit.Digest("a")}}}).connect}
	signer := &lookup.Signer{}
	var fault *report.Fault
	testkit.Must(t, resolver.Rounds(t.Context(), func() []lookup.Request {
		batch := resolver.Lookups()
		_, fault = batch.Signature(app.WithDigest(testkit.Digest("a")), signer)
		return batch.Pending
	}))
	if fault == nil || fault.Check != report.ImageUnsigned {
		t.Errorf("got %v", fault)
	}
}

func TestWhatAClientMayAnswer(t *testing.T) {
	faulty := func(check string) lookup.Connect {
		return (&fake{answers: []lookup.Answer{{Digest: testkit.Digest("a"), Fault: &report.Fault{Check: check}}}}).connect
	}
	for name, c := range map[string]struct {
		connect lookup.Connect
		want    string
	}{
		"offline":            {nil, report.Offline},
		"no digest":          {(&fake{answers: []lookup.Answer{{Digest: "latest\nkind: X"}}}).connect, report.ImageNotFound},
		"a refusal":          {faulty(report.RegistryAuth), report.RegistryAuth},
		"a check that's off": {faulty(report.MutableTag), report.RegistryUnreachable},
		"too few answers":    {new(fake).connect, "an error"},
	} {
		resolver := &Resolver{Connect: c.connect}
		got := "an error"
		_ = resolver.Rounds(t.Context(), func() []lookup.Request {
			batch := resolver.Lookups()
			if digest, fault := batch.Digest(app); batch.Pending == nil {
				got = digest + fault.Check
			}
			return batch.Pending
		})
		if got != c.want {
			t.Errorf("%s: got %s", name, got)
		}
	}
}
