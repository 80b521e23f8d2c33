// Package starter writes a first policy that fits some manifests.
package starter

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/pinfloat/pinfloat/internal/imageref"
	"github.com/pinfloat/pinfloat/internal/images"
	"github.com/pinfloat/pinfloat/internal/policy"
	"github.com/pinfloat/pinfloat/internal/yamledit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

const header = `## A pinfloat policy. As it stands it changes no image: the built-in checks run,
## and Jobs get their defaults. Remove the "# " from the lines that you want.
apiVersion: ` + policy.APIVersion + `
kind: Policy
`

// Policy returns a policy whose every entry is commented out. Prose starts with
// "##" and settings with "# ", and all manifest text is quoted onto one line.
// inventory is that of a run under the default policy.
func Policy(inventory *images.Inventory, plainJobs []string) string {
	tags, hosts, locations := map[string][]string{}, map[string]bool{}, map[string]bool{}
	addHost := func(reference string) {
		host, _ := imageref.SplitHost(imageref.Parse(reference).Repository)
		hosts[host] = true
	}
	for _, reference := range inventory.References() {
		ref := imageref.Parse(reference)
		tags[ref.Name()] = append(tags[ref.Name()], ref.EffectiveTag())
		addHost(reference)
	}
	for _, suspect := range inventory.Suspects {
		if suspect.Suggestion != "" {
			locations[fmt.Sprintf("- select: %s\n  %s", selector(suspect.Place), suspect.Suggestion)] = true
		}
		addHost(suspect.Shown)
	}
	var b strings.Builder
	b.WriteString(header)
	section(&b, "images", `The first rule that matches an image decides it. "pin" takes the digest from
the lock file (run pinfloat lock); "float" drops any digest and pulls Always.`, imageRules(tags))
	section(&b, "locations", `These look like images, outside any known location. Rules and mirrors reach
them only once they are listed here, or with discover: [env, args, configMaps].`, slices.Sorted(maps.Keys(locations)))
	section(&b, "mirrors", "To pull from a mirror, put its name in place of mirror.example.", mirrors(hosts))
	section(&b, "jobs", `A plain Job gets a TTL of 7 days. Once that deletes it, the next upgrade runs it
again. Turn the TTL off for a Job that must run only once, and for all of them
if you commit rendered output for Argo CD or Flux.`, jobRules(plainJobs))
	return b.String()
}

func section(b *strings.Builder, key, advice string, entries []string) {
	if len(entries) == 0 {
		return
	}
	fmt.Fprintf(b, "\n## %s\n# %s:\n", strings.ReplaceAll(advice, "\n", "\n## "), key)
	for _, entry := range entries {
		fmt.Fprintf(b, "#   %s\n", strings.ReplaceAll(entry, "\n", "\n#   "))
	}
}

func literal(text string) string { return yamledit.Quote(glob.QuoteMeta(text)) }

func selector(place report.Place) string {
	fields := "kind: " + literal(place.Kind)
	if place.Container != "" {
		return "{" + fields + ", container: " + literal(place.Container) + "}"
	}
	return "{" + fields + ", name: " + literal(place.Name) + "}"
}

func imageRules(tags map[string][]string) (entries []string) {
	for _, name := range slices.Sorted(maps.Keys(tags)) {
		slices.Sort(tags[name])
		inUse := strings.TrimPrefix(strings.Join(slices.Compact(tags[name]), ", "), ", ")
		if inUse == "" {
			inUse = "a digest"
		}
		entries = append(entries, fmt.Sprintf("- match: %s  # now at %s\n  mode: pin", literal(name), inUse))
	}
	return entries
}

func mirrors(hosts map[string]bool) (entries []string) {
	for _, host := range slices.Sorted(maps.Keys(hosts)) {
		entries = append(entries, fmt.Sprintf("- {from: %s, to: %s}", yamledit.Quote(host), yamledit.Quote("mirror.example/"+strings.ReplaceAll(host, ":", "-"))))
	}
	return entries
}

func jobRules(names []string) (entries []string) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		entries = append(entries, fmt.Sprintf("- select: {name: %s}\n  ttlSecondsAfterFinished: off", literal(name)))
	}
	if entries == nil {
		return []string{"- ttlSecondsAfterFinished: off"}
	}
	return entries
}
