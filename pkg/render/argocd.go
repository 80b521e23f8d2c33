package render

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/gitops/argocd"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
)

// Generate is Argo CD's config management plugin. It renders the working folder as the app that the environment
// describes, and returns it with the options to give Apply. Those have the app's own policy over the layers of
// options, and what is left of the timeout, which bounds the fetching of charts too.
func Generate(ctx context.Context, options Options, how ReleaseOptions) (*Manifests, Options, error) {
	if options.Host != "" && options.Host != ArgoCD {
		err := fmt.Errorf("--host is %s, and the plugin runs under %s", options.Host, ArgoCD)
		return nil, options, run.OfPolicy(err)
	}
	layers, err := readLayers(options.Layers, nil)
	if err != nil {
		return nil, options, err
	}
	layers = slices.Concat(options.Policy.loaded.Layers, layers)
	app, err := argocd.OpenInSidecar(layers, options.Namespace)
	if err != nil {
		return nil, options, run.OfPolicy(err)
	}
	own, lockFile, err := app.Load(layers)
	if err != nil {
		return nil, options, run.OfPolicy(err)
	}
	// Argo CD ends a plugin after a fixed time, whatever has arrived by then.
	how.IdleTimeout = 0
	// A sidecar serves many teams, so it keeps no renders.
	builder, err := how.builder(own, options, nil)
	if err != nil {
		return nil, options, err
	}
	defer builder.Close()
	manifests, renderer := &Manifests{}, &release.Renderer{Builder: builder, Cluster: how.cluster()}
	if err := app.Render(ctx, renderer, &manifests.reader); err != nil {
		return nil, options, err
	}
	options.Policy, options.Layers = Policy{*own}, nil
	options.LockFile = cmp.Or(options.LockFile, lockFile)
	options.Namespace = app.Namespace
	options.Host = ArgoCD
	options.PlainLists = true
	options.Empty = cmp.Or(options.Empty, RefuseEmpty)
	if options.Timeout > 0 {
		options.Timeout = builder.TimeLeft()
	}
	return manifests, options, nil
}
