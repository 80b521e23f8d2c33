package release

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/base/grouping"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
)

// Scope is where a stream stands in a repository's tree.
type Scope struct {
	// Cluster is empty for a stream that all clusters share.
	Cluster string
	// Lineage is the path of the file that the stream's root is in, and then the releases that lead to it.
	// Each step ends in a slash.
	Lineage string
}

// Standing says how sure it is that the objects of a stream are in the cluster.
type Standing int

const (
	// Deployed objects are in the input, or a release has rendered them.
	Deployed Standing = iota
	// Referenced ones only serve references, and give way to those that are deployed.
	Referenced
	// Spare ones are in a file that nothing deploys. People apply sources and Secrets by hand, so those count.
	Spare
)

// Stream is one whose objects a release may refer to. Namespace is for those that state none.
type Stream struct {
	*streams.Input
	Scope
	Standing
	Namespace string
	// Path is absolute for a file of the checkout.
	Path string
}

// Objects answers the references of one walk.
type Objects struct {
	// AreApart reports two clusters of which neither can have the other's objects.
	AreApart func(one, other string) bool
	// IsDeployed reports a file that a release has read, so that it is no longer Spare.
	IsDeployed func(path string) bool
	// Expected holds what an earlier walk had in the end. It is nil for the first one.
	Expected Answers

	streams []Stream
	// byKind is filled as releases ask, so that no other document is parsed.
	byKind map[string]*index
}

// index holds the objects of one kind in the first few streams, by name.
type index struct {
	streams int
	byName  map[string][]candidate
}

type candidate struct {
	*manifest.Object
	stream Stream
}

// query asks for one object, or with a label for all that have it.
type query struct {
	Scope
	group, kind, namespace, name string
	label, value                 string
}

type answer struct {
	objects []*manifest.Object
	err     error
	// isFinal is false where a release that is rendered later may well bring a better answer.
	isFinal bool
}

// Answers holds what some releases have been told.
type Answers map[query]answer

// AreFinal is false if the release that got them should wait for others.
func (all Answers) AreFinal() bool {
	for _, one := range all {
		if !one.isFinal {
			return false
		}
	}
	return true
}

// Add takes a stream.
func (o *Objects) Add(stream Stream) { o.streams = append(o.streams, stream) }

// Review answers some queries again, now that all is rendered. It reports whether any release was misled.
func (o *Objects) Review(given []Answers) (right Answers, hasChanged bool) {
	right = Answers{}
	for _, answers := range given {
		for q, old := range answers {
			now, isKnown := right[q]
			if !isKnown {
				now = o.find(q)
				now.isFinal = true
				right[q] = now
			}
			hasChanged = hasChanged || (old.err == nil) != (now.err == nil) ||
				!slices.EqualFunc(old.objects, now.objects, haveSameContent)
		}
	}
	return right, hasChanged
}

func haveSameContent(one, other *manifest.Object) bool {
	contentOf := func(o *manifest.Object) [sha256.Size]byte {
		parts := []any{o.Node.Get("spec").Data(), o.Node.Get("data").Data(), o.Node.Get("stringData").Data()}
		// A cluster's Secret hands its labels and annotations to templates.
		if o.IsSecret() {
			parts = append(parts, o.Metadata.Data())
		}
		return sha256.Sum256(fmt.Appendf(nil, "%#v", parts))
	}
	return one == other || contentOf(one) == contentOf(other)
}

func (o *Objects) ofKind(kind string) map[string][]candidate {
	if o.byKind == nil {
		o.byKind = map[string]*index{}
	}
	if o.byKind[kind] == nil {
		o.byKind[kind] = &index{byName: map[string][]candidate{}}
	}
	own := o.byKind[kind]
	for _, s := range o.streams[own.streams:] {
		if s.Standing == Spare && (kind == "ConfigMap" || o.IsDeployed(s.Path)) {
			continue
		}
		for _, object := range s.OfKind(s.Namespace, kind) {
			own.byName[object.Name] = append(own.byName[object.Name], candidate{object, s})
		}
	}
	own.streams = len(o.streams)
	return own.byName
}

func (o *Objects) find(q query) answer {
	byName := o.ofKind(q.kind)
	names := []string{q.name}
	if q.label != "" {
		names = slices.Sorted(maps.Keys(byName))
	}
	var matching []candidate
	for _, name := range names {
		for _, c := range byName[name] {
			if c.Group == q.group && MayBeOneNamespace(c.Namespace, q.namespace) && o.isInReach(c.stream, q) &&
				(q.label == "" || c.Metadata.Get("labels", q.label).Text() == q.value) {
				matching = append(matching, c)
			}
		}
	}
	var found answer
	for _, rivals := range grouping.By(matching, func(c *candidate) (string, bool) { return c.Name, true }) {
		best, err := q.nearest(rivals)
		if err != nil {
			return answer{err: err}
		}
		found.objects = append(found.objects, best.Object)
		found.isFinal = q.label == "" && best.stream.Standing != Spare && q.isOfCluster(best.stream)
	}
	return found
}

func (o *Objects) isInReach(s Stream, q query) bool {
	return (s.Standing != Spare || !o.IsDeployed(s.Path)) && (q.isOfCluster(s) || !o.AreApart(q.Cluster, s.Cluster))
}

func (q query) isOfCluster(s Stream) bool {
	return s.Cluster == q.Cluster || s.Cluster == "" || q.Cluster == ""
}

// nearest chooses among objects of one name, since two environments may each have one.
func (q query) nearest(rivals []*candidate) (*candidate, error) {
	oneIf := func(isSo bool) int {
		if isSo {
			return 1
		}
		return 0
	}
	merit := func(c *candidate) []int {
		return []int{
			oneIf(q.isOfCluster(c.stream)), oneIf(c.stream.Standing != Spare), sharedSteps(q.Lineage, c.stream.Lineage),
			oneIf(c.Namespace == q.namespace), oneIf(c.stream.Standing == Deployed),
		}
	}
	best := slices.MaxFunc(rivals, func(a, b *candidate) int { return slices.Compare(merit(a), merit(b)) })
	for _, other := range rivals {
		if slices.Equal(merit(other), merit(best)) && !haveSameContent(best.Object, other.Object) {
			return nil, fmt.Errorf("%s is in the input twice, with different content; "+
				"give each environment as a file or a folder of its own",
				manifest.FullName(q.kind, q.namespace, best.Name))
		}
	}
	return best, nil
}

func sharedSteps(one, other string) int {
	length := 0
	for length < min(len(one), len(other)) && one[length] == other[length] {
		length++
	}
	return strings.Count(one[:length], "/")
}

func (f Found) ask(q query) ([]*manifest.Object, error) {
	q.Scope = f.Scope
	found, isExpected := f.Objects.Expected[q]
	if !isExpected {
		found = f.Objects.find(q)
	}
	f.Answers[q] = found
	return found.objects, found.err
}

// ErrAbsent matches the error for an object that no stream has.
var ErrAbsent = errors.New("is not in the input")

// Refer returns an object that the release refers to.
func (f Found) Refer(group, kind, namespace, name string) (*manifest.Object, error) {
	found, err := f.ask(query{group: group, kind: kind, namespace: namespace, name: name})
	if found == nil {
		return nil, cmp.Or(err, fmt.Errorf("%s %w; name the file that has it as one more input",
			manifest.FullName(kind, namespace, name), ErrAbsent))
	}
	return found[0], nil
}

// Secrets returns those of the release's cluster that have a label, in the order of their names.
func (f Found) Secrets(label, value string) ([]*manifest.Object, error) {
	return f.ask(query{kind: "Secret", label: label, value: value})
}

// MayBeOneNamespace allows for a Flux Kustomization, which gives its namespace to the objects that state none.
func MayBeOneNamespace(one, other string) bool { return one == other || one == "" || other == "" }
