package main

import (
	"context"
	"io"
	"os"

	"github.com/pinfloat/pinfloat/internal/gitops/argocd"
	"github.com/pinfloat/pinfloat/internal/output"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/registry"
	"github.com/pinfloat/pinfloat/pkg/render"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// session is a process's flags and streams.
type session struct {
	flags
	stdin          io.Reader
	stdout, stderr io.Writer
	// log is nil without --log.
	log *os.File
	// delivered is set once the filter has started to write manifests.
	delivered bool
	// defaultPolicies is nil until the folders have been searched, which a run does once.
	defaultPolicies []string
	// needsNoPolicy is set by the commands that do their whole job without one.
	needsNoPolicy bool
	// skipsOverlays is set by the commands that must work while an overlay is stale.
	skipsOverlays bool
	// lacksPolicy is set where another command has found none.
	lacksPolicy bool
	// These are what the last report counted.
	releases report.Releases
	compared report.Base
}

// options turns the flags into the engine's options.
func (s *session) options() render.Options {
	options := render.Options{
		Layers:           s.layers(s.policyFiles()...),
		LockFile:         s.lockFile,
		FallbackLockFile: render.DefaultLockFile(),
		Host:             render.Host(s.host.value),
		Namespace:        s.namespace,
		UnderGitOps:      argocd.IsRendering(),
		Strict:           s.strict,
		SkipChanges:      !s.verbose && s.reportFile == "",
		Timeout:          s.timeout,
	}
	if s.allowEmpty {
		options.Empty = render.AllowEmpty
	}
	if !s.offline {
		options.Connect = s.connect
	}
	return options
}

func (s *session) connect(hosts []lookup.Host) (lookup.Registry, error) {
	client := registry.Client{UserAgent: "pinfloat/" + version()}
	if !s.quiet {
		client.Progress = output.Progress(s.stderr, "Asking registries", "images")
	}
	connected, err := client.Connect(hosts)
	return interruptibleRegistry{connected}, err
}

// interruptibleRegistry lets Ctrl-C end look-ups cleanly.
type interruptibleRegistry struct{ lookup.Registry }

func (r interruptibleRegistry) Answer(
	ctx context.Context, requests []lookup.Request,
) (answers []lookup.Answer, err error) {
	err = interruptibly(ctx, func(ctx context.Context) error {
		answers, err = r.Registry.Answer(ctx, requests)
		return err
	})
	return answers, err
}
