package policy

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/tags"
)

// Mode is what a rule does to an image.
type Mode string

// The modes.
const (
	Float Mode = "float"
	Pin   Mode = "pin"
	Keep  Mode = "keep"
)

// Resolve says where digests come from. Empty means FromLock.
type Resolve string

// The sources of digests.
const (
	FromLock Resolve = "lock"
	Live     Resolve = "live"
)

// ChartDigest says what a pin does to the digest that a chart ships.
// Empty replaces it under a rule that names the image, and fails under a rule for every image.
type ChartDigest string

// The two ways.
const (
	ReplaceDigest ChartDigest = "replace"
	KeepDigest    ChartDigest = "keep"
)

// Kubernetes' pull policies.
const (
	Always       = "Always"
	IfNotPresent = "IfNotPresent"
	Never        = "Never"
)

// ImageRule is an entry of images.
type ImageRule struct {
	Scope
	Match                   imageref.Patterns
	Tag, Repository, Digest string
	PullPolicy              string
	Resolve                 Resolve
	Platforms               []string
	RollOnChange, MustMatch bool
	ChartDigest             ChartDigest
	// Track is nil unless the lock file chooses the tag.
	Track *tags.Track
	// MinAge is zero where an update need not wait.
	MinAge time.Duration

	mode Mode
	// stated holds the place of each key that is given, which may be in an earlier layer.
	stated map[string]Origin
	// merged lists the rules of earlier layers that this one took in.
	merged []Origin
}

// Origins is the rule's place, and those of the earlier layers' rules merged into it.
func (r *ImageRule) Origins() []Origin { return append([]Origin{r.Origin}, r.merged...) }

// OriginOf is the place of one of the rule's keys, which may be in an earlier layer.
func (r *ImageRule) OriginOf(key string) Origin { return r.stated[key] }

// Mode is the stated mode, or else the default.
func (r *ImageRule) Mode() Mode {
	switch {
	case r.mode != "":
		return r.mode
	case r.Digest != "", r.states("track") && !r.RollOnChange:
		return Pin
	}
	return Float
}

func (r *ImageRule) needsBuild() bool { return r.Mode() == Pin || r.RollOnChange || r.Track != nil }

// UsesLockFile reports a rule that takes a tag or a digest from there.
func (r *ImageRule) UsesLockFile() bool { return r.needsBuild() && r.Digest == "" && r.Resolve != Live }

// ForOwnTag returns the rule as it applies to an image that must keep its tag.
func (r *ImageRule) ForOwnTag(tag string) *ImageRule {
	own := *r
	own.mode, own.Tag, own.Track = r.Mode(), "", nil
	if tag == "" || tag != r.Tag {
		own.Digest = ""
	}
	return &own
}

// WithoutPin returns the rule as it applies to an image that must get no digest.
func (r *ImageRule) WithoutPin() *ImageRule {
	own := *r
	if r.Mode() == Pin {
		own.mode, own.Digest = Keep, ""
	}
	return &own
}

func repositoryName() codec[string] {
	return textThat(imageref.IsRepository, "a repository without tag or digest")
}

func imageRuleFields() []field[ImageRule] {
	type rule = ImageRule
	digest := scalar(func(text string) (string, error) {
		if text != "" && !imageref.IsDigest(text) {
			return "", fmt.Errorf("%q is not a digest, which is sha256: and 64 lower-case hex digits", text)
		}
		return text, nil
	})
	platform := textThat(func(text string) bool {
		matched, _ := regexp.MatchString(`^(?i)[a-z0-9]+/[a-z0-9_]+(/[a-z0-9.]+)?$`, text)
		return matched
	}, "a platform such as linux/amd64")
	return []field[rule]{
		required(key("match", "Globs on the repository, each optionally with :tag. "+
			"* stays inside a path segment and ** crosses them.", patterns(),
			func(r *rule) *imageref.Patterns { return &r.Match })),
		selectKey(func(r *rule) *Scope { return &r.Scope }),
		key("mode", "float drops the digest and pulls Always; pin adds a digest and pulls IfNotPresent; "+
			"keep applies only tag and repository.", enum(Float, Pin, Keep), func(r *rule) *Mode { return &r.mode }),
		key("tag", "Replaces the tag.", filledIn(textThat(imageref.IsTag, "a valid tag")),
			func(r *rule) *string { return &r.Tag }),
		key("track", "Lets pinfloat lock choose the tag: patch, minor, major, a range, a pattern, or off.",
			trackFormat(), func(r *rule) **tags.Track { return &r.Track }),
		key("minAge", "How long pinfloat lock must have seen a tag hold a build before an update takes it, "+
			"such as 3d, or off.", minAgeFormat(), func(r *rule) *time.Duration { return &r.MinAge }),
		key("repository", "Replaces the repository.", repositoryName(),
			func(r *rule) *string { return &r.Repository }),
		key("digest", "The digest to pin. Empty is the same as absent.", digest,
			func(r *rule) *string { return &r.Digest }),
		key("chartDigest", "With pin: whether a digest that the chart ships is replaced or kept.",
			enum(ReplaceDigest, KeepDigest), func(r *rule) *ChartDigest { return &r.ChartDigest }),
		key("pullPolicy", "Overrides the mode's pull policy.", enum(Always, IfNotPresent, Never),
			func(r *rule) *string { return &r.PullPolicy }),
		key("resolve", "Where digests come from: the lock file, or the registry while rendering.", enum(FromLock, Live),
			func(r *rule) *Resolve { return &r.Resolve }),
		key("rollOnChange", "With float: write the tag's digest into a pod-template annotation, "+
			"so that the workload rolls when the tag moves.", boolean(),
			func(r *rule) *bool { return &r.RollOnChange }),
		key("platforms", "Platforms that the image must offer. Enforced by lock and verify.",
			oneOrMore(convert(platform, strings.ToLower), mayBeEmpty), func(r *rule) *[]string { return &r.Platforms }),
		key("mustMatch", "Fail if the rule matches no image.", boolean(), func(r *rule) *bool { return &r.MustMatch }),
	}
}

func imageRuleFormat() codec[ImageRule] {
	return object(func(r *ImageRule) *Origin { return &r.Origin }, func(r *reader, n *yamledit.Node, rule *ImageRule) {
		rule.stated = map[string]Origin{}
		for _, child := range n.Fields() {
			if !child.IsNull() && (child.Key() != "digest" || rule.Digest != "") {
				rule.stated[child.Key()] = r.origin(child)
			}
		}
	}, imageRuleFields()...)
}

// identity is the same for rules that layers merge.
func (r *ImageRule) identity() string {
	patterns := make([]string, len(r.Match))
	for i, pattern := range r.Match {
		patterns[i] = pattern.String()
	}
	slices.Sort(patterns)
	return strings.Join(patterns, " ") + r.Select.String()
}

// inherit fills the keys that r does not state from an earlier layer's rule.
func (r *ImageRule) inherit(earlier *ImageRule, fields []field[ImageRule]) {
	r.merged = earlier.Origins()
	inherited := maps.Clone(earlier.stated)
	if r.Digest != "" {
		for _, overridden := range []string{"mode", "rollOnChange", "track", "chartDigest", "minAge"} {
			delete(inherited, overridden)
		}
	}
	// A digest is that of one tag. Under another, the rule still pins, from the lock file.
	if earlier.Digest != "" && r.Digest == "" && r.Tag != "" && r.Tag != earlier.Tag {
		delete(inherited, "digest")
		if !r.states("mode") {
			r.mode = Pin
			r.stated["mode"] = earlier.stated["digest"]
		}
	}
	for _, f := range fields {
		if origin, ok := inherited[f.name]; ok && !r.states(f.name) {
			f.copy(r, earlier)
			r.stated[f.name] = origin
		}
	}
}

func (r *ImageRule) states(keys ...string) bool {
	return slices.ContainsFunc(keys, func(name string) bool { return r.stated[name] != Origin{} })
}

// contradictions looks at the merged rule, since a layer may state only a part.
func (r *ImageRule) contradictions() Errors {
	switch mode := r.Mode(); {
	case r.Digest != "" && mode != Pin:
		return Errors{
			{r.stated["mode"], fmt.Sprintf("mode: %s contradicts the digest at %s; remove one of them", mode,
				r.stated["digest"])},
		}
	case r.Track != nil && r.Digest != "":
		return Errors{
			{r.stated["track"], fmt.Sprintf("track contradicts the digest at %s; remove one of them",
				r.stated["digest"])},
		}
	case r.Track != nil && r.Resolve == Live:
		return Errors{
			{r.stated["track"], fmt.Sprintf("track needs the lock file, and contradicts resolve: live at %s; "+
				"remove one of them", r.stated["resolve"])},
		}
	case r.ChartDigest == KeepDigest && r.Digest != "":
		return Errors{
			{r.stated["chartDigest"],
				fmt.Sprintf("chartDigest: keep contradicts the digest at %s; remove one of them", r.stated["digest"])},
		}
	case r.ChartDigest != "" && mode != Pin:
		return Errors{
			{r.stated["chartDigest"],
				fmt.Sprintf("chartDigest needs mode: pin, but the rule at %s has mode %s", r.Origin, mode)},
		}
	case r.RollOnChange && mode != Float:
		return Errors{
			{r.stated["rollOnChange"],
				fmt.Sprintf("rollOnChange needs mode: float, but the rule at %s has mode %s", r.Origin, mode)},
		}
	case !r.states("mode", "tag", "digest", "track") && !r.RollOnChange &&
		r.states("repository", "pullPolicy", "platforms", "resolve", "minAge"):
		return Errors{
			{r.Origin, "this rule must state its mode (float, pin or keep), so that nothing floats by accident"},
		}
	}
	return r.idleKeys()
}

// idleKeys reports a key about look-ups in a rule that makes none of that kind.
func (r *ImageRule) idleKeys() Errors {
	switch {
	case r.states("resolve") && !r.needsBuild():
		return Errors{{r.stated["resolve"], "resolve has no effect without mode: pin or rollOnChange"}}
	case r.MinAge > 0 && !r.UsesLockFile():
		return Errors{{r.stated["minAge"], fmt.Sprintf("minAge has no effect, since the rule at %s takes nothing from "+
			"the lock file; give it mode: pin, track or rollOnChange, or minAge: off", r.Origin)}}
	}
	return nil
}

// minAgeFormat wants a unit, since a bare 3 is more likely meant as days than as seconds.
func minAgeFormat() codec[time.Duration] {
	const longest = 10 * 365 * 24 * 60 * 60
	c := scalar(func(text string) (time.Duration, error) {
		if count, hasUnit := strings.CutSuffix(text, "M"); hasUnit && strings.Trim(count, "0123456789") == "" {
			return 0, fmt.Errorf("%q is ambiguous; write months as days, such as 30d, and minutes with a small m", text)
		}
		seconds, ok := parseSeconds(strings.ToLower(text))
		if _, isBare := parseCount(text); isOff(text) || ok && seconds <= longest && (!isBare || seconds == 0) {
			return time.Duration(seconds) * time.Second, nil
		}
		return 0, fmt.Errorf("%q is not off, or a duration of up to ten years such as 3d or 12h", text)
	})
	const pattern = `^(\d+[dhmsDHS]|(\d+[dhmsDHMS]){2,})$`
	c.schema = Schema{AnyOf: append(offSchema(), Schema{Type: []string{"string"}, Pattern: pattern})}
	return c
}

// DefaultPullPolicy is what the API server gives a container that states none.
func DefaultPullPolicy(ref imageref.Ref) string {
	if ref.EffectiveTag() == imageref.Latest {
		return Always
	}
	return IfNotPresent
}
