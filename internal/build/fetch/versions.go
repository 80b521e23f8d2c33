package fetch

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

// Rule is how a deploy tool chooses a version. A listed one that is spelt just as it is asked for always wins.
type Rule struct {
	// Tags says which versions a registry is asked for as tags, without a look at its list.
	Tags Form
	// Listed says which of the listed versions a range can choose.
	Listed Form
	// Filter is a regular expression that they must match too.
	Filter string
}

// FluxRule is for a chart repository. In a registry Flux lists tags through Helm, which is stricter.
func FluxRule(remote Remote) Rule {
	if remote.IsOCI() {
		return Rule{Tags: ThreeParts, Listed: Strict}
	}
	return Rule{Listed: ThreeParts}
}

// Form is a way to spell a version.
type Form int

const (
	// Loose takes 1.2, v1.2.3 and 2026.01.05.
	Loose Form = iota
	// ThreeParts is Loose without 1.2.
	ThreeParts
	// Strict takes only what semantic versioning allows, and so no v in front.
	Strict
	// Any takes every text.
	Any
	// None takes no text.
	None
)

func (f Form) has(text string) bool {
	_, loose := semver.NewVersion(text)
	_, strict := semver.StrictNewVersion(text)
	return f == Any || f == Loose && loose == nil || f == Strict && strict == nil ||
		f == ThreeParts && loose == nil && strings.Count(text, ".") >= 2
}

// isTag reports a version that a registry is asked for as it is. So is a word such as latest, which is no range.
func (r Remote) isTag() bool {
	_, noRange := semver.NewConstraint(r.Version)
	return r.IsOCI() && imageref.IsTag(tagOf(r.Version)) && r.Tags != None && (r.Tags.has(r.Version) || noRange != nil)
}

// A tag has an underscore where its version has a plus.
func tagOf(version string) string { return strings.ReplaceAll(version, "+", "_") }

func versionOf(tag string) string { return strings.ReplaceAll(tag, "_", "+") }

// Choose returns the listed version that a request stands for. Between equals, the first one wins.
func (r Rule) Choose(request string, listed []string) (string, error) {
	filter, err := regexp.Compile(r.Filter)
	if err != nil {
		return "", err
	}
	if r.Tags != None && slices.Contains(listed, request) {
		return request, nil
	}
	wanted, err := semver.NewConstraint(request)
	if err != nil {
		return "", errors.New("that is no version that the repository lists, and no range of versions")
	}
	var newest *semver.Version
	for _, text := range listed {
		version, err := semver.NewVersion(text)
		if err == nil && wanted.Check(version) && (newest == nil || version.GreaterThan(newest)) &&
			r.Listed.has(text) && filter.MatchString(tagOf(text)) {
			newest = version
		}
	}
	if newest == nil {
		return "", fmt.Errorf("none of the %d versions that the repository lists matches", len(listed))
	}
	return newest.Original(), nil
}

// caveatOn is empty for a digest, a whole version, and a version that an index lists just so.
func (c *Client) caveatOn(r Remote, chosen Artifact) string {
	what, at, how := "range", chosen.Version, "its newest match"
	switch {
	case imageref.IsDigest(r.Version), ThreeParts.has(versionOf(r.Version)), !r.IsOCI() && r.Version == chosen.Version:
		return ""
	case r.IsOCI() && versionOf(r.Version) == chosen.Version:
		what, at, how = "tag", chosen.Manifest, "its digest"
	}
	if c.Offline {
		how += " in the cache"
	}
	return fmt.Sprintf("the version of %s is the %s %q, so it is rendered at %s, %s; "+
		"Argo CD or Flux may run another, and moves on without a commit",
		path.Base(r.String()), what, r.Version, at, how)
}
