// Package release says what a kind of release must provide, and has what all kinds share.
package release

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
	"github.com/pinfloat/pinfloat/internal/rules/images"
)

// Release is all that decides what one object has its host deploy.
type Release interface {
	// Identity is the same for two releases of one name that deploy the same.
	Identity() string
	// Render returns the parts that it can render, even with an error. It leaves their place in the walk empty.
	Render(ctx context.Context, renderer *Renderer) ([]run.Part, error)
}

// Kind is a kind of release.
type Kind struct {
	checks.ReleaseKind
	// Read is nil for a kind that is never rendered. It may be called again once more is rendered.
	Read func(Found) (Release, error)
	// Folders guesses which of this repository's folders an object deploys, to save work. It may be nil.
	Folders func(*manifest.Object) []string
	// IsNoRoot is set for a kind that runs only if another release deploys it.
	IsNoRoot bool
	// Bootstrap is set for a kind whose roots are deployed with all else in their folder. It says how.
	Bootstrap *images.Bypass
}

// Kinds is some of them.
type Kinds []Kind

// AreNamedIn reports a text that may hold such a release, even if it does not parse.
func (kinds Kinds) AreNamedIn(text []byte) bool {
	return slices.ContainsFunc(kinds, func(kind Kind) bool {
		return bytes.Contains(text, []byte(kind.Group+"/v")) && bytes.Contains(text, []byte(kind.Name))
	})
}

// Object is a release with its kind.
type Object struct {
	*manifest.Object
	Of *Kind
}

// In returns the releases in a stream.
func (kinds Kinds) In(input *streams.Input, namespace string) (found []Object) {
	mayHold := func(document *yamledit.Document) bool {
		return manifest.CRDIdentity(*document) == nil && kinds.AreNamedIn(document.Text)
	}
	for _, object := range input.ObjectsIf(namespace, mayHold) {
		for i := range kinds {
			if object.Is(kinds[i].Group, kinds[i].Name) {
				found = append(found, Object{object, &kinds[i]})
			}
		}
	}
	return found
}

// MaxCount is how many releases a run may have.
const MaxCount = 10_000

// ErrTooMany ends a run that has more.
var ErrTooMany = fmt.Errorf("the input leads to more than %d releases, which is past the limit; "+
	"name one cluster's folder at a time", MaxCount)

// NotFollowed is the error for a release that files can never tell the objects of.
type NotFollowed string

func (n NotFollowed) Error() string { return string(n) }

// Found is a release with the objects that it may refer to.
type Found struct {
	*manifest.Object
	Scope   Scope
	Objects *Objects
	// Answers is filled as it refers to them.
	Answers Answers
	// Host is what deploys the object itself. It is empty for one in the input.
	Host pipeline.Host
}

// FullName is how findings name the release.
func (f Found) FullName() string { return manifest.FullName(f.Kind, f.Namespace, f.Name) }

// Step is what the release adds to the Lineage of its objects.
func (f Found) Step() string { return f.Kind + " " + f.Namespace + " " + f.Name + "/" }

// HashOf is the Identity of a release whose exported fields decide what it deploys.
func HashOf(release Release) string {
	// They were read from JSON, so they can be written as it.
	text, _ := json.Marshal(release)
	sum := sha256.Sum256(text)
	return string(sum[:])
}
