package builds

import (
	"fmt"
	"slices"
	"testing"

	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

func TestTheRegistryTakesTheNewestCandidateThatMeetsEachCondition(t *testing.T) {
	answers := testkit.Answers{"tags r.example/app": {Tags: []string{"1.4.0", "1.4.1", "1.4.2", "1.4.3", "1.5.0"}}}
	for _, tag := range []string{"1.4.0", "1.4.1", "1.4.3"} {
		answers["digest r.example/app:"+tag] = lookup.Answer{Digest: testkit.Digest("a")}
	}
	layer, err := policy.ParseLayer("policy", []byte("images: [{match: '*', track: patch}]"))
	testkit.Must(t, err)
	rule := &layer.Entries.Images[0]
	series, err := rule.Track.From("1.4.0")
	testkit.Must(t, err)
	refuse := func(cause string, refused ...string) Condition {
		return func(tag, _ string, _ *lookups.Lookups) (refusal, fault *report.Fault) {
			return map[bool]*report.Fault{true: {Check: "check", Message: cause}}[slices.Contains(refused, tag)], nil
		}
	}
	for want, conditions := range map[string][]Condition{
		"1.4.3 [] false": nil,
		"1.4.0 [{1.4.3 check a} {1.4.2 image-not-found it is not in the registry} {1.4.1 check b}] false": {refuse("a", "1.4.3"), refuse("b", "1.4.3", "1.4.1")},
		"1.4.3 [{1.4.2 image-not-found it is not in the registry} {1.4.1 check a} {1.4.0 check a}] true":  {refuse("a", "1.4.3", "1.4.1", "1.4.0")},
	} {
		var build Build
		resolver := &lookups.Resolver{Connect: answers.Connect}
		testkit.Must(t, resolver.Rounds(t.Context(), func() []lookup.Request {
			batch := resolver.Lookups()
			wanted := Want{Repository: "r.example/app", LookupName: "r.example/app", Tag: "1.4.0", Series: &series, Rule: rule, Conditions: conditions}
			build, _ = ForLock(nil, lock.Refresh{}).Find(wanted, batch)
			return batch.Pending
		}))
		if got := fmt.Sprint(build.Tag, " ", build.Search.PassedOver, " ", build.Search.IsLastResort); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAnotherLockFileServesOnlyOneBuild(t *testing.T) {
	tracked := func(series, digit string) lock.Entry {
		return lock.Entry{Repository: "r.example/app", Tag: "1.4.2", Series: series, Digest: testkit.Digest(digit)}
	}
	for want, held := range map[string][]lock.Entry{
		testkit.Digest("a"): {tracked("1.4.*", "a"), tracked("1.*.*", "a")},
		testkit.Digest("b"): {tracked("1.4.*", "a"), tracked("", "b")},
		"":                  {tracked("1.4.*", "a"), tracked("1.*.*", "b")},
	} {
		from := &lock.Source{Entries: lock.Entries{}}
		for _, entry := range held {
			from.Entries.Add(entry)
		}
		build, fault := ForLock(nil, lock.Refresh{All: true, From: from}).Find(Want{Repository: "r.example/app", Tag: "1.4.2", Rule: &policy.ImageRule{}}, nil)
		if build.Digest != want || (fault != nil) != (want == "") {
			t.Errorf("from %v: got %v and %v", held, build, fault)
		}
	}
}
