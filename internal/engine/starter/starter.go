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
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/pkg/report"
)

const header = `## A pinfloat policy. As it stands it changes no image: the built-in checks run,
## and Jobs get their defaults. Remove the "# " from the lines that you want.
apiVersion: ` + policy.APIVersion + `
kind: Policy

## Fail where a rule or a mirror would change an image that it cannot reach.
checks:
  ` + report.ImageUnreached + `: error
`

const ttlAdvice = `A plain Job gets a TTL of 7 days. Once that deletes it, the next upgrade runs it
again. Turn the TTL off for a Job that must run only once, and for all of them
if you commit rendered output for Argo CD or Flux.`

// How a section's lines start.
const (
	inForce  = ""
	proposed = "# "
)

// Jobs is what the starter needs to know of them.
type Jobs struct {
	// Plain has the names of the plain Jobs.
	Plain []string
	// BesideWorkload tells of a long-running workload in the same input.
	BesideWorkload bool
	// UnderGitOps says that they get no default TTL.
	UnderGitOps bool
}

// Policy returns a policy that changes no image. Prose starts with "##" and
// proposals with "# ", and all manifest text is quoted onto one line. inventory is
// that of a run under the default policy.
func Policy(inventory *images.Inventory, jobs Jobs) string {
	var b strings.Builder
	b.WriteString(header)
	writeHookAdvice(&b, inventory.Listed)
	section(&b, proposed, "images", `The first rule that matches an image decides it. "pin" takes the digest from
the lock file (run pinfloat lock); "float" drops any digest and pulls Always.`, imageRules(inventory.References()))
	section(&b, proposed, "discover", `Some images are outside any known location (pinfloat images lists them as
suspected). These values let rules and mirrors reach all of their kind.`, discoveries(inventory.Suspects))
	section(&b, proposed, "locations", locationsAdvice(inventory.Suspects), locations(inventory.Suspects))
	section(&b, proposed, "mirrors", "To pull from a mirror, put its name in place of mirror.example.",
		mirrors(inventory.Hosts))
	switch {
	case jobs.UnderGitOps:
	case jobs.BesideWorkload && jobs.Plain != nil:
		const why = "\nThese ship beside a long-running workload, so they are probably its set-up."
		section(&b, inForce, "jobs", ttlAdvice+why, jobRules(jobs.Plain))
	default:
		section(&b, proposed, "jobs", ttlAdvice, jobRules(jobs.Plain))
	}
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

func section(b *strings.Builder, margin, key, advice string, entries []string) {
	if len(entries) == 0 {
		return
	}
	fmt.Fprintf(b, "\n## %s\n%s%s:\n", strings.ReplaceAll(advice, "\n", "\n## "), margin, key)
	for _, entry := range entries {
		for line := range strings.SplitSeq(entry, "\n") {
			fmt.Fprintf(b, "%s  %s\n", margin, line)
		}
	}
}

func sortedSet(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }

func discoveries(suspects []locate.Suspicion) (entries []string) {
	for _, suspect := range suspects {
		if suspect.Discovery != "" {
			entries = append(entries, "- "+string(suspect.Discovery))
		}
	}
	return sortedSet(entries)
}

func locations(suspects []locate.Suspicion) (entries []string) {
	for _, suspect := range suspects {
		if suspect.Location != nil {
			entries = append(entries, "- "+strings.Join(suspect.Location, "\n  "))
		}
	}
	return sortedSet(entries)
}

func locationsAdvice(suspects []locate.Suspicion) string {
	advice := "These reach suspected images one by one, with or without discover."
	if slices.ContainsFunc(suspects,
		func(s locate.Suspicion) bool { return strings.Contains(s.Location.String(), locate.UnknownRepository) }) {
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
	for _, name := range sortedSet(names) {
		entries = append(entries, fmt.Sprintf("- select: {name: %s}\n  ttlSecondsAfterFinished: off",
			locate.Literal(name)))
	}
	if entries == nil {
		return []string{"- ttlSecondsAfterFinished: off"}
	}
	return entries
}
