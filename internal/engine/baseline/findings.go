package baseline

import (
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/pkg/report"
)

type findingKey struct {
	spot
	check, owner, fact string
	severity           report.Severity
}

// keyOf leaves out the cure that ends a message, and where the policy's entries are.
func (s side) keyOf(f report.Finding) findingKey {
	key := findingKey{spot: s.spotOf(f.Place), check: f.Check, severity: f.Severity}
	// The cause may name a version or a temporary folder.
	if f.Check != report.ReleaseNotRendered {
		fact, _, _ := strings.Cut(f.Message, "; ")
		key.fact = withoutNumbers(s.fileNames.Replace(fact), aFile+":")
	}
	return key
}

func (s side) keyWithOwnerOf(f report.Finding) findingKey {
	key := s.keyOf(f)
	key.owner = s.ownerOf(f.Place)
	return key
}

// hidesOthers reports a finding that keeps the run from judging some objects, so that no base can excuse it.
func hidesOthers(f report.Finding) bool {
	return lookups.IsRegistryFailure(f.Check) ||
		slices.Contains([]string{report.Syntax, report.Limit, report.NoObjects, report.Offline}, f.Check)
}

func releaseOf(f report.Finding) string {
	if f.Check != report.ReleaseNotRendered {
		return ""
	}
	return manifest.FullName(f.Kind, f.Namespace, f.Name)
}

// DropOldFindings takes those that the base has too out of the run's result, and returns how many they are.
// One about a release that is not rendered stays, as a note.
func (c *Comparison) DropOldFindings() (count int) {
	// A repository that is down excuses only a release that has not changed.
	isUnanswered, isUnexcused, wasThere := map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, release := range c.old.Releases {
		wasThere[release.Identity] = true
	}
	for _, release := range c.now.Releases {
		if release.IsUnanswered {
			isUnanswered[release.FullName] = true
			isUnexcused[release.FullName] = isUnexcused[release.FullName] || !wasThere[release.Identity]
		}
	}
	result := c.now.Result
	all := slices.Concat(result.Findings, result.Notes)
	old := slices.DeleteFunc(slices.Concat(c.old.Findings, c.old.Notes, c.old.Images.Unverifiable),
		func(f report.Finding) bool { return hidesOthers(f) || isUnexcused[releaseOf(f)] })
	// Of two equal findings in two files, the new one is in the file that had none.
	brought, old := without(all, old, c.now.keyWithOwnerOf, c.old.keyWithOwnerOf)
	brought, _ = without(brought, old, c.now.keyOf, c.old.keyOf)

	result.Findings, result.Notes, result.LacksAnswer = nil, nil, false
	for _, f := range all {
		switch {
		case len(brought) > 0 && brought[0] == f:
			brought = brought[1:]
			result.LacksAnswer = result.LacksAnswer || isUnanswered[releaseOf(f)] && f.Severity == report.Error
			result.Report.Add(f)
			continue
		case f.Check == report.ReleaseNotRendered:
			f.Severity = report.Note
			result.Report.Add(f)
		}
		count++
	}
	return count
}
