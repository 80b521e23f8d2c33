// Package images applies a policy's image rules and mirrors to the sites of an
// object, and checks the references that result.
package images

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pinfloat/pinfloat/internal/imageref"
	"github.com/pinfloat/pinfloat/internal/locate"
	"github.com/pinfloat/pinfloat/internal/policy"
	"github.com/pinfloat/pinfloat/internal/review"
	"github.com/pinfloat/pinfloat/internal/yamledit"
)

// RollAnnotation is the pod-template annotation that rollOnChange writes.
const RollAnnotation = "pinfloat.dev/digests"

// Rules is a policy prepared for one run. Apply may be called concurrently.
type Rules struct {
	Digests Digests
	// List makes Apply return each image, and the suspected ones too.
	List    bool
	mirrors mirrors
}

// NewRules prepares p.
func NewRules(p *policy.Policy, digests Digests, list bool) *Rules {
	return &Rules{Digests: digests, List: list, mirrors: newMirrors(p.Mirrors)}
}

type application struct {
	*Rules
	*review.Review
	keepImages bool
	questions  []string
}

// Apply records the edits and findings for an object's sites. With keepImages
// only mirrors apply. If it returns questions, which are tags to resolve, what
// it recorded is void and the object must be reviewed again with the answers.
func (rules *Rules) Apply(r *review.Review, sites []locate.Site, keepImages bool) (listed []Image, questions []string) {
	a := application{Rules: rules, Review: r, keepImages: keepImages}
	decisions := make([]decision, len(sites))
	for i := range sites {
		decisions[i] = a.decide(&sites[i])
	}
	a.writePullPolicies(decisions)
	a.writeRollAnnotations(decisions)
	for i := range decisions {
		d := &decisions[i]
		a.check(d)
		if rules.List && (d.site.Reference != "" || d.site.LeftTo == "") {
			listed = append(listed, a.describe(d))
		}
	}
	return listed, a.questions
}

// reportImage reports a sentence about the reference text.
func (a *application) reportImage(check string, site *locate.Site, text, predicate string) {
	a.Report(check, site.At, "%s", Sentence(a.Kind, text, predicate))
}

// Sentence joins a reference and what is said of it, for an object of this kind.
func Sentence(kind, reference, predicate string) string {
	if kind == "Secret" {
		return "an image in this Secret fails the check; its value is withheld"
	}
	return "image " + strconv.Quote(imageref.Redact(reference)) + " " + predicate
}

func canRoll(site *locate.Site) bool {
	return site.Pod != nil && site.Pod.Template != nil && site.Pod.Runs != policy.RunsOnce
}

func (a *application) writeRollAnnotations(decisions []decision) {
	for _, pod := range groupBy(decisions, func(d *decision) (*locate.Pod, bool) { return d.site.Pod, d.roll != "" }) {
		var entries []string
		var causes []policy.Origin
		for _, d := range pod {
			if entries = append(entries, d.roll); !slices.Contains(causes, d.rule.Origin) {
				causes = append(causes, d.rule.Origins()...)
			}
		}
		slices.Sort(entries)
		value := strings.Join(slices.Compact(entries), ",")
		if annotation := pod[0].site.Pod.Template.Get("metadata", "annotations", RollAnnotation); annotation.Text() != value {
			a.Set(review.At{Node: annotation}, yamledit.String(value), "", causes...)
		}
	}
}

// groupBy collects the decisions that have a key, in the order that keys first come.
func groupBy[K comparable](decisions []decision, keyOf func(*decision) (K, bool)) (groups [][]*decision) {
	index := map[K]int{}
	for i := range decisions {
		key, ok := keyOf(&decisions[i])
		if !ok {
			continue
		}
		if _, known := index[key]; !known {
			index[key], groups = len(groups), append(groups, nil)
		}
		groups[index[key]] = append(groups[index[key]], &decisions[i])
	}
	return groups
}
