// Package registry asks registries about images.
package registry

import (
	"context"
	"fmt"
	"net/http"
	"sync"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"
	"golang.org/x/sync/errgroup"

	"github.com/pinfloat/pinfloat/internal/base/parallel"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/signature"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// MaxPerHost bounds the look-ups that are under way at one registry.
const MaxPerHost = 16

// Client remembers every answer, so one run makes each look-up once.
type Client struct {
	// Progress, if set, is told how many of a batch's images are done.
	Progress func(done, total int)
	// Cosign verifies the signatures that the client fetches.
	Cosign signature.Cosign

	transport   http.RoundTripper
	settings    *hostSettings
	keychain    *keychain
	slots       parallel.Memo[chan struct{}]
	accesses    parallel.Memo[*access]
	digests     parallel.Memo[resolved]
	contents    parallel.Memo[lookup.ImageContents]
	tags        parallel.Memo[[]string]
	builds      parallel.Memo[report.Build]
	referrers   parallel.Memo[[]descriptor]
	attachments parallel.Memo[attachment]
	blobs       parallel.Memo[[]byte]
}

// New fails if a CA file cannot be used.
func New(hosts []lookup.Host, userAgent string) (*Client, error) {
	settings, err := newHostSettings(hosts)
	if err != nil {
		return nil, err
	}
	layers := hopLimit{&pingCache{next: &retrier{next: transport.NewUserAgent(settings, userAgent)}}}
	return &Client{settings: settings, transport: layers, keychain: newKeychain()}, nil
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
		found, fault := c.resolve(ctx, ref)
		answer = lookup.Answer{Digest: found.digest, IsIndex: found.isIndex, Fault: fault}
	case lookup.Platforms:
		answer.Platforms, answer.Fault = c.Platforms(ctx, ref)
	case lookup.Contents:
		answer.Contents, answer.Fault = c.Contents(ctx, ref)
	case lookup.Tags:
		answer.Tags, answer.Fault = c.Tags(ctx, ref.Repository)
	case lookup.Build:
		answer.Build, answer.Fault = c.Build(ctx, ref)
	case lookup.Signature:
		answer.Fault, err = c.WhyUnsigned(ctx, ref, request.Signer)
		answer.IsSigned = answer.Fault == nil && err == nil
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

// ask sends a request about one image.
func ask[V any](
	ctx context.Context, c *Client, answers *parallel.Memo[V], ref imageref.Ref,
	lookUp func(context.Context, *session, name.Reference) (V, error),
) (V, *report.Fault) {
	if ref.Digest != "" {
		ref = ref.WithTag("")
	} else {
		ref = ref.WithTag(ref.EffectiveTag())
	}
	return askRepository(ctx, c, answers, ref,
		func(ctx context.Context, s *session, repository name.Repository) (V, error) {
			if ref.Digest != "" {
				return lookUp(ctx, s, repository.Digest(ref.Digest))
			}
			return lookUp(ctx, s, repository.Tag(ref.Tag))
		})
}

// askRepository runs one look-up in a slot of the host, once however often it is wanted.
func askRepository[V any](
	ctx context.Context, c *Client, answers *parallel.Memo[V], ref imageref.Ref,
	lookUp func(context.Context, *session, name.Repository) (V, error),
) (V, *report.Fault) {
	host, _ := imageref.SplitHost(ref.Repository)
	ctx = forRegistry(ctx, host)
	value, err := answers.Get(ref.String(), func() (none V, err error) {
		slots, _ := c.slots.Get(host, func() (chan struct{}, error) { return make(chan struct{}, MaxPerHost), nil })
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
		way, _ := c.accesses.Get(repository.Name(), func() (*access, error) {
			return &access{repository: repository, keychain: c.keychain, next: c.transport}, nil
		})
		return with(ctx, way, func(s *session) (V, error) { return lookUp(ctx, s, repository) })
	})
	if err != nil {
		return value, c.keychain.remark(explain(ctx, err, host, ref))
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
