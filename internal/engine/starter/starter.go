// Package starter writes a first policy that fits some manifests.
package starter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/internal/rules/jobs"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/pkg/report"
)

const header = `## A pinfloat policy. As it stands it changes no image: the built-in checks run,
## and Jobs get their defaults. Remove the "# " from the lines that you want.
apiVersion: ` + policy.APIVersion + `
kind: Policy
`

const ttlAdvice = `These Jobs have no TTL, so they stay after they have finished. A TTL deletes a Job,
and the next deploy then runs it again. Leave out any Job that must run only once.`

// Policy returns a policy that changes nothing. Prose starts with "##" and proposals with "# ", and all
// manifest text is quoted onto one line. inventory is that of a run under the default policy.
func Policy(inventory *images.Inventory, jobsWithoutTTL []string) string {
	var b strings.Builder
	b.WriteString(header)
	writeHookAdvice(&b, inventory.Listed)
	section(&b, "images", `The first rule that matches an image decides it. "pin" takes the digest from
the lock file (run pinfloat lock); "float" drops any digest and pulls Always.`, imageRules(inventory.References()))
	section(&b, "locations", locationsAdvice(inventory.Suspects), locations(inventory.Suspects))
	section(&b, "mirrors", "To pull from a mirror, put its name in place of mirror.example.", mirrors(inventory.Hosts))
	section(&b, "jobs", ttlAdvice, jobRules(jobsWithoutTTL))
	return b.String()
}

func writeHookAdvice(b *strings.Builder, listed []report.Image) {
	var lines []string
	for _, image := range listed {
		if image.Note == images.Helm3Hook.Note {
			lines = append(lines, "##   "+yamledit.Quote(image.Image)+"\n")
		}
	}
	if lines != nil {
		b.WriteString("\n## Helm 3 does not pass hooks to pinfloat, so set their images in the chart's values:\n")
		b.WriteString(strings.Join(sortedSet(lines), ""))
	}
}

func section(b *strings.Builder, key, advice string, entries []string) {
	if len(entries) == 0 {
		return
	}
	fmt.Fprintf(b, "\n## %s\n# %s:\n", strings.ReplaceAll(advice, "\n", "\n## "), key)
	for _, entry := range entries {
		for line := range strings.SplitSeq(entry, "\n") {
			fmt.Fprintf(b, "#   %s\n", line)
		}
	}
}

func sortedSet(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

func locations(suspects []locate.Suspicion) (entries []string) {
	for _, suspect := range suspects {
		if suspect.Location != nil {
			entries = append(entries, "- "+strings.Join(suspect.Location, "\n  "))
		}
	}
	return sortedSet(entries)
}

func locationsAdvice(suspects []locate.Suspicion) string {
	advice := "These reach the images that pinfloat suspects, and does not reach by itself."
	if slices.ContainsFunc(suspects,
		func(s locate.Suspicion) bool { return strings.Contains(s.Location.String(), policy.UnknownRepository) }) {
		advice += "\nA digest that stands alone needs its real repository and tag under defaults."
	}
	return advice
}

func mirrors(hosts []string) (entries []string) {
	for _, host := range sortedSet(hosts) {
		to := "mirror.example/" + imageref.HostInPath(host)
		entries = append(entries, fmt.Sprintf("- {from: %s, to: %s}", yamledit.Quote(host), yamledit.Quote(to)))
	}
	return entries
}

func jobRules(names []string) (entries []string) {
	for _, name := range names {
		entries = append(entries, "- "+jobs.TTLEntry([]string{name}))
	}
	return entries
}
