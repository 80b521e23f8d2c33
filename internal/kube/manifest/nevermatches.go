package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/base/textmatch"
)

// workloadGroups gives the group of the kinds that selectors name most, in lower case.
var workloadGroups = map[string]string{
	"pod": "", "service": "", "configmap": "", "secret": "", "job": "batch", "cronjob": "batch",
	"deployment": "apps", "statefulset": "apps", "daemonset": "apps", "replicaset": "apps",
}

// WhyNeverMatches says which part of the selector can never match and why, or is empty.
func (s *Selector) WhyNeverMatches() string {
	return cmp.Or(
		s.Group.WhyNeverMatches("group", groupMismatch),
		s.Kind.WhyNeverMatches("kind", kindMismatch),
		s.Name.WhyNeverMatches("name", nameMismatch),
		s.Namespace.WhyNeverMatches("namespace", dnsLabelMismatch),
		s.Container.WhyNeverMatches("container", dnsLabelMismatch),
		s.labelsMismatch(),
		s.combinationMismatch(),
	)
}

// WhyNeverMatches tries a sample of each alternative, and describes the first that no image can match.
func (g Globs) WhyNeverMatches(key string, whyNeverMatches func(sample string) string) string {
	for _, alternative := range g.alternatives() {
		sample := textmatch.GlobSample(alternative)
		flaw := whyNeverMatches(sample)
		if flaw == "" {
			continue
		}
		if strings.Contains(sample, ",") {
			flaw = "holds a comma; write a list, or put the alternatives in braces"
		}
		return fmt.Sprintf("the %s %q %s", key, alternative, flaw)
	}
	return ""
}

func groupMismatch(group string) string {
	_, isKind := workloadGroups[group]
	switch {
	case strings.Contains(group, "/"):
		return "is an apiVersion; leave out the slash and the version"
	case group == "v1":
		return "is a version; its group is core"
	case isKind:
		return "is a kind"
	case group != "" && !IsSubdomain(group):
		return "is no API group"
	}
	return ""
}

func kindMismatch(kind string) string {
	_, isPlural := workloadGroups[strings.TrimSuffix(kind, "s")]
	switch {
	case strings.ContainsAny(kind, "/."):
		return "holds a group; give that under group"
	case !isDNSLabel(kind):
		return "is no kind"
	case isPlural && strings.HasSuffix(kind, "s"):
		return "is a plural; write the kind as manifests do"
	}
	return ""
}

func nameMismatch(name string) string {
	switch {
	case strings.Contains(name, "/"):
		return "holds a slash; give a kind or namespace under its own key"
	case name == "", strings.ContainsAny(name, ",^$|"):
		return "is no name; a pattern is a glob, not a regular expression"
	}
	return ""
}

func dnsLabelMismatch(name string) string {
	if isDNSLabel(name) {
		return ""
	}
	return "is no valid name, which has only lower-case letters, digits and dashes"
}

func (s *Selector) labelsMismatch() string {
	for _, key := range slices.Sorted(maps.Keys(s.Labels)) {
		if fault := LabelKeyFault(key); fault != "" {
			return fmt.Sprintf("the label key %q %s", key, fault)
		}
		if flaw := s.Labels[key].WhyNeverMatches("label value", LabelValueFault); flaw != "" {
			return flaw
		}
	}
	return ""
}

// combinationMismatch finds keys that are each valid, but that no object has together.
func (s *Selector) combinationMismatch() string {
	kinds := s.Kind.alternatives()
	if len(kinds) != 1 {
		return ""
	}
	kind := kinds[0]
	group, isKnown := workloadGroups[kind]
	// A custom group may have a kind of the same name, and extensions once held workloads.
	mayBeOther := slices.ContainsFunc(s.Group.alternatives(), func(name string) bool {
		return !slices.Contains([]string{"", "core", "apps", "batch"}, name)
	})
	if isKnown && !mayBeOther && !s.MatchesType(group, kind) {
		return fmt.Sprintf("the kind %q is in the group %s", kind, cmp.Or(group, "core"))
	}
	if s.Namespace != nil && isAlwaysClusterWide(kind) {
		return fmt.Sprintf("the kind %q has no namespace", kind)
	}
	return ""
}

// isAlwaysClusterWide leaves out custom kinds, whose names other groups use too.
func isAlwaysClusterWide(kind string) bool {
	for group, kinds := range clusterWideKinds {
		isOwn := group == "" || strings.HasSuffix(group, ".k8s.io")
		if isOwn && slices.ContainsFunc(kinds, func(known string) bool { return strings.EqualFold(known, kind) }) {
			return true
		}
	}
	return false
}
