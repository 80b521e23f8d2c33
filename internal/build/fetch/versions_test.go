package fetch_test

import (
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/build/fetch"
	"github.com/pinfloat/pinfloat/internal/testkit"
)

func TestEachToolChoosesItsOwnVersion(t *testing.T) {
	versions := []string{"1.0.0", "1.2", "1.2.5", "v1.5.0", "1.7", "2.0.0-rc.1", "4.1.1+up7", "2026.01.05"}
	cache, server, registry := newCache(t), newRepository(t, nil, versions...), testkit.NewRegistry(t, false, nil)
	for _, version := range versions {
		pushChart(t, registry, strings.ReplaceAll(version, "+", "_"), chart("web", version, ""))
	}
	index, tags := fetch.Chart(server.URL, "web", ""), fetch.Chart("oci://"+registry.Host, "web", "")
	under := func(remote fetch.Remote, rule fetch.Rule) fetch.Remote { remote.Rule = rule; return remote }
	fluxIndex, fluxTags := under(index, fetch.FluxRule(index)), under(tags, fetch.FluxRule(tags))
	semver := under(tags, fetch.Rule{Tags: fetch.None, Listed: fetch.ThreeParts})
	for _, c := range []struct {
		from          fetch.Remote
		request, want string
		moves         bool
	}{
		{index, "1.2", "1.2", false},
		{index, "2026.01.05", "2026.01.05", false},
		{index, "1.5.0", "v1.5.0", false},
		{index, "1.x", "1.7", true},
		{index, "<3", "1.7", true},
		{fluxIndex, "1.2", "1.2", false},
		{fluxIndex, "1.x", "v1.5.0", true},
		{fluxIndex, "4.1.1", "4.1.1+up7", false},
		{tags, "4.1.1_up7", "4.1.1+up7", false},
		{tags, "v1.5.0", "v1.5.0", false},
		{fluxTags, "1.x", "1.2.5", true},
		{fluxTags, "1.2", "1.2", true},
		{semver, "1.5.0", "v1.5.0", false},
		{semver, "1.2", "1.2.5", true},
		{under(tags, fetch.Rule{Tags: fetch.None, Filter: "rc"}), ">=1.0.0-0", "2.0.0-rc.1", true},
	} {
		c.from.Version = c.request
		for _, isOffline := range []bool{false, true} {
			artifact, err := (&fetch.Client{Cache: cache, Offline: isOffline}).Fetch(t.Context(), c.from)
			if err != nil || artifact.Version != c.want || (artifact.Caveat != "") != c.moves {
				t.Errorf("%+v, offline %t: got %s, %q, %v", c, isOffline, artifact.Version, artifact.Caveat, err)
			}
		}
	}
}
