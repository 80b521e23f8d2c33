// Package release says what a kind of release must provide, and has what all kinds share.
package release

import (
	"context"
	"crypto/sha256"
	"encoding/json"

	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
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
	// Read is nil for a kind that is never rendered. After ErrAbsent, it is called again once more is rendered.
	Read func(Found) (Release, error)
}

// Found is an object of such a kind, with the stream that it is in and the objects that it may refer to.
type Found struct {
	*manifest.Object
	Input   *streams.Input
	Objects *Objects
	// Host is what deploys the object itself. It is empty for one in the input.
	Host pipeline.Host
}

// FullName is how findings name the release.
func (f Found) FullName() string { return manifest.FullName(f.Kind, f.Namespace, f.Name) }

// HashOf is the Identity of a release whose exported fields decide what it deploys.
func HashOf(release Release) string {
	// They were read from JSON, so they can be written as it.
	text, _ := json.Marshal(release)
	sum := sha256.Sum256(text)
	return string(sum[:])
}
