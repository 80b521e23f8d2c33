// Package registry asks registries about images. It is the only network code.
package registry

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"sync"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"golang.org/x/sync/errgroup"

	"github.com/pinfloat/pinfloat/internal/imageref"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// MaxPerHost bounds the look-ups that are under way at one registry.
const MaxPerHost = 16

// Client remembers every answer, so one run asks each question once.
type Client struct {
	// Progress, if set, is told how many of a batch's images are done.
	Progress func(done, total int)

	transport http.RoundTripper
	settings  *hostSettings
	keychain  keychain
	slots     memo[chan struct{}]
	pullers   memo[*remote.Puller]
	digests   memo[string]
	platforms memo[[]v1.Platform]
}

// New fails if a CA file cannot be used.
func New(hosts []lookup.Host, userAgent string) (*Client, error) {
	settings, err := newHostSettings(hosts)
	if err != nil {
		return nil, err
	}
	return &Client{settings: settings, transport: transport.NewUserAgent(&pingCache{next: &retrier{next: settings}}, userAgent)}, nil
}

// memo runs one function for each key, and gives its result to all who ask.
type memo[V any] struct {
	mutex   sync.Mutex
	results map[string]func() (V, error)
}

func (m *memo[V]) get(key string, compute func() (V, error)) (V, error) {
	m.mutex.Lock()
	if m.results == nil {
		m.results = map[string]func() (V, error){}
	}
	result := m.results[key]
	if result == nil {
		result = sync.OnceValues(compute)
		m.results[key] = result
	}
	m.mutex.Unlock()
	return result()
}

// Answer asks all requests at once. Each host's slots keep the load on it within bounds.
func (c *Client) Answer(ctx context.Context, requests []lookup.Request) ([]lookup.Answer, error) {
	answers := make([]lookup.Answer, len(requests))
	var group errgroup.Group
	var progress sync.Mutex
	done := 0
	c.report(done, len(requests))
	for i, request := range requests {
		group.Go(func() (err error) {
			answers[i], err = c.answer(ctx, request)
			progress.Lock()
			defer progress.Unlock()
			done++
			c.report(done, len(requests))
			return err
		})
	}
	return answers, group.Wait()
}

func (c *Client) answer(ctx context.Context, request lookup.Request) (answer lookup.Answer, err error) {
	ref := imageref.Parse(request.Reference)
	switch request.Kind {
	case lookup.Digest:
		answer.Digest, answer.Fault = c.Digest(ctx, ref)
	case lookup.Platforms:
		answer.Platforms, answer.Fault = c.Platforms(ctx, ref)
	default:
		err = fmt.Errorf("unknown kind of request %q", request.Kind)
	}
	return answer, err
}

func (c *Client) report(done, total int) {
	if c.Progress != nil {
		c.Progress(done, total)
	}
}

// Digest returns the digest of a normalised reference: the index's, if it has several platforms.
func (c *Client) Digest(ctx context.Context, ref imageref.Ref) (string, *report.Fault) {
	return ask(ctx, c, &c.digests, ref, func(ctx context.Context, puller *remote.Puller, target name.Reference) (string, error) {
		// A HEAD does not count against Docker Hub's pull quota.
		head, err := puller.Head(ctx, target)
		if err == nil {
			return head.Digest.String(), nil
		}
		if !getMayHelp(err) {
			return "", err
		}
		manifest, err := puller.Get(ctx, target)
		if err != nil {
			return "", err
		}
		if _, err := v1.ParseManifest(bytes.NewReader(manifest.Manifest)); err != nil {
			return "", errNotARegistry
		}
		return manifest.Digest.String(), nil
	})
}

// getMayHelp reports a HEAD that is unsupported, or answered without the needed headers.
func getMayHelp(err error) bool {
	if status, ok := errors.AsType[*transport.Error](err); ok {
		return status.StatusCode == http.StatusMethodNotAllowed || status.StatusCode == http.StatusNotImplemented || status.StatusCode == http.StatusBadRequest
	}
	_, neverAnswered := errors.AsType[*url.Error](err)
	return !neverAnswered
}

// ask runs one look-up in a slot of the host, once however often it is wanted.
func ask[V any](ctx context.Context, c *Client, answers *memo[V], ref imageref.Ref, lookUp func(context.Context, *remote.Puller, name.Reference) (V, error)) (V, *report.Fault) {
	if ref.Digest != "" {
		ref = ref.WithTag("")
	} else {
		ref = ref.WithTag(ref.EffectiveTag())
	}
	host, _ := imageref.SplitHost(ref.Repository)
	ctx = forRegistry(ctx, host)
	value, err := answers.get(ref.String(), func() (none V, err error) {
		slots, _ := c.slots.get(host, func() (chan struct{}, error) { return make(chan struct{}, MaxPerHost), nil })
		select {
		case slots <- struct{}{}:
			defer func() { <-slots }()
		case <-ctx.Done():
			return none, ctx.Err()
		}
		repository, err := c.repository(ref.Repository)
		if err != nil {
			return none, err
		}
		puller, err := c.puller(ctx, repository)
		if err != nil {
			return none, err
		}
		if ref.Digest != "" {
			return lookUp(ctx, puller, repository.Digest(ref.Digest))
		}
		return lookUp(ctx, puller, repository.Tag(ref.Tag))
	})
	if err != nil {
		return value, explain(ctx, err, host, ref)
	}
	return value, nil
}

// repository builds the name from its pieces, since the library's parser has other rules than the kubelet's.
func (c *Client) repository(normalized string) (name.Repository, error) {
	host, path := imageref.SplitHost(normalized)
	var options []name.Option
	if c.settings.allowsHTTP(host) {
		options = append(options, name.Insecure)
	}
	registry, err := name.NewRegistry(host, options...)
	return registry.Repo(path), err
}

// puller authenticates once for a repository. A refusal is remembered too, so
// that wrong credentials are not tried for every tag.
func (c *Client) puller(ctx context.Context, repository name.Repository) (*remote.Puller, error) {
	return c.pullers.get(repository.Name(), func() (*remote.Puller, error) {
		credentials, err := c.keychain.find(ctx, repository)
		if err != nil {
			return nil, err
		}
		authenticator := authn.Anonymous
		if credentials != (authn.AuthConfig{}) {
			authenticator = authn.FromConfig(credentials)
		}
		authenticated, err := transport.NewWithContext(ctx, repository.Registry, authenticator, c.transport, []string{repository.Scope(transport.PullScope)})
		if err != nil {
			return nil, &handshakeError{err}
		}
		return remote.NewPuller(remote.WithTransport(authenticated))
	})
}
