package registry

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/pinfloat/pinfloat/internal/base/parallel"
)

const challengeHeader = "WWW-Authenticate"

// access is the way into one repository. It is also the RoundTripper of its requests.
//
// The library learns from /v2/ alone whether it needs a token. Where that is open
// and a manifest is not, the manifest's challenge is put into the answer for /v2/.
type access struct {
	repository name.Repository
	keychain   *keychain
	next       http.RoundTripper
	// challenge is set once the registry has asked for a token.
	challenge atomic.Pointer[[]string]
	// sessions has one for before that, and one for after. A refusal is remembered
	// too, so that wrong credentials are not tried for every tag.
	sessions parallel.Memo[*session]
	// usesToken is set once a handshake has asked for one.
	usesToken atomic.Bool
}

// session is a repository that has been logged in to.
type session struct {
	*remote.Puller
	// client is for the requests that the library makes without bounds.
	client *http.Client
}

func (a *access) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := a.next.RoundTrip(request)
	// Whoever a request is redirected to must not be the one to say where credentials go.
	if err != nil || request.URL.Host != a.repository.RegistryStr() || a.usesToken.Load() {
		return response, err
	}
	challenges := response.Header.Values(challengeHeader)
	late := a.challenge.Load()
	isForContent := strings.Contains(request.URL.Path, "/manifests/") || strings.HasSuffix(request.URL.Path, tagsPath)
	switch {
	case request.URL.Path == pingPath && late != nil:
		response.StatusCode = http.StatusUnauthorized
		response.Header[http.CanonicalHeaderKey(challengeHeader)] = *late
	case isForContent && response.StatusCode == http.StatusUnauthorized &&
		slices.ContainsFunc(challenges, asksForToken):
		a.challenge.CompareAndSwap(nil, &challenges)
	}
	return response, nil
}

func asksForToken(challenge string) bool {
	return strings.HasPrefix(strings.ToLower(challenge), "bearer")
}

// with runs a look-up, and once more if the registry then asks for a token.
func with[V any](ctx context.Context, a *access, lookUp func(*session) (V, error)) (value V, err error) {
	for {
		key := "unchallenged"
		wasChallenged := a.challenge.Load() != nil
		if wasChallenged {
			key = "challenged"
		}
		loggedIn, err := a.sessions.Get(key, func() (*session, error) { return a.handshake(ctx) })
		if err != nil {
			return value, err
		}
		value, err = lookUp(loggedIn)
		if wasChallenged || a.challenge.Load() == nil || !hasStatus(err, http.StatusUnauthorized) {
			return value, err
		}
	}
}

func hasStatus(err error, code int) bool {
	status, ok := errors.AsType[*transport.Error](err)
	return ok && status.StatusCode == code
}

func (a *access) handshake(ctx context.Context) (*session, error) {
	credentials, err := a.keychain.find(ctx, a.repository)
	if err != nil {
		return nil, err
	}
	authenticator := authn.Anonymous
	if credentials != (authn.AuthConfig{}) {
		authenticator = authn.FromConfig(credentials)
	}
	challenge, err := transport.Ping(ctx, a.repository.Registry, a)
	if err != nil {
		return nil, &handshakeError{err}
	}
	authenticated, err := transport.NewWithContext(ctx, a.repository.Registry, authenticator, a,
		[]string{a.repository.Scope(transport.PullScope)})
	if err != nil {
		return nil, &tokenError{err, challenge.Parameters["realm"]}
	}
	if asksForToken(challenge.Scheme) {
		a.usesToken.Store(true)
	}
	puller, err := remote.NewPuller(remote.WithTransport(authenticated))
	return &session{puller, &http.Client{Transport: authenticated}}, err
}
