package registry

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// handshakeError is a failure before any image was asked about, so its 404 does not mean a missing image.
type handshakeError struct{ error }

func (e *handshakeError) Unwrap() error { return e.error }

// tokenError is a failure to get a token from the realm that the registry names.
type tokenError struct {
	error
	realm string
}

func (e *tokenError) Unwrap() error { return e.error }

func fault(check, format string, args ...any) *report.Fault {
	return &report.Fault{Check: check, Message: fmt.Sprintf(format, args...)}
}

// explain words a failure itself: the library's errors quote URLs and the
// server's text, and either may hold a credential.
func explain(ctx context.Context, err error, host string, ref imageref.Ref) *report.Fault {
	if own, ok := errors.AsType[*report.Fault](err); ok {
		return own
	}
	if token, ok := errors.AsType[*tokenError](err); ok {
		return explainToken(ctx, token, host, ref)
	}
	if failure := explainFailure(ctx, err, host); failure != nil {
		return failure
	}
	if status, ok := errors.AsType[*transport.Error](err); ok {
		_, inHandshake := errors.AsType[*handshakeError](err)
		if status.StatusCode == http.StatusNotFound && !inHandshake {
			return fault(report.ImageNotFound,
				"%s was not found in the registry; check the spelling, and that the build was pushed", ref)
		}
		return explainStatus(status.StatusCode, host, ref)
	}
	_, speaksHTTP := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case speaksHTTP, errors.Is(err, http.ErrSchemeMismatch), errors.Is(err, errPlainHTTP):
		return fault(report.RegistryUnreachable,
			"%s does not answer over HTTPS; if it speaks plain HTTP, mark it insecure under registries", host)
	case errors.Is(err, errNoManifest):
		return fault(report.RegistryUnreachable, "%s gave no answer that a registry would: what it sent for %s is no "+
			"manifest; check its address, and any proxy on the way", host, ref)
	}
	return fault(report.RegistryUnreachable,
		"%s gave no answer that a registry would; check its address, and any proxy on the way", host)
}

// explainFailure words what keeps any server from answering, or returns nil.
func explainFailure(ctx context.Context, err error, server string) *report.Fault {
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fault(report.RegistryCertificate, "the certificate of %s is not trusted (%v); "+
			"give its CA as caFile under registries", server, certificate.Err)
	}
	const avoidLimit = "log in, use a mirror, or raise --timeout"
	limit, isLimited := errors.AsType[*rateLimitError](err)
	network, isNetwork := errors.AsType[*net.OpError](err)
	switch {
	case isLimited && limit.asked > 0:
		return fault(report.RegistryRateLimit, "%s hit its rate limit (HTTP 429) and asks for a wait of %s, "+
			"which is past the deadline; %s", server, limit.asked.Round(time.Second), avoidLimit)
	case isLimited:
		return fault(report.RegistryRateLimit, "%s hit its rate limit (HTTP 429), which lasted until the deadline; %s",
			server, avoidLimit)
	case errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil || isNetwork && network.Timeout():
		return fault(report.RegistryTimeout, "%s timed out: it gave no answer before the deadline; "+
			"check the network and proxy, or raise --timeout", server)
	case errors.Is(err, errRedirectLoop):
		return fault(report.RegistryUnreachable, "%s redirects in a loop, or for more than %d hops; "+
			"check any proxy or login page in front of it", server, maxHops)
	}
	if _, hasAnswered := errors.AsType[*transport.Error](err); isNetwork && !hasAnswered {
		return fault(report.RegistryUnreachable, "%s is unreachable: %v", server, network)
	}
	return nil
}

func explainStatus(status int, host string, ref imageref.Ref) *report.Fault {
	switch status {
	case http.StatusUnauthorized, http.StatusForbidden:
		return fault(report.RegistryAuth, "%s refused the credentials for %s (HTTP %d); log in with docker, "+
			"podman or helm registry login; some registries also say this of a repository that does not exist",
			host, ref.Repository, status)
	case http.StatusTooManyRequests:
		return fault(report.RegistryRateLimit, "%s hit its rate limit (HTTP 429); log in, use a mirror, or try later",
			host)
	case http.StatusPreconditionFailed:
		return fault(report.RegistryUnreachable, "%s blocks %s by a policy of its own (HTTP 412), "+
			"as Harbor does with an image that is unsigned or has vulnerabilities; "+
			"nodes cannot pull it either, so see the image's page in the registry", host, ref)
	}
	return fault(report.RegistryUnreachable, "%s answered HTTP %d %s; check its address, or try later", host, status,
		http.StatusText(status))
}

// explainToken shows only the realm's host, since the rest of it is the server's text.
func explainToken(ctx context.Context, err *tokenError, host string, ref imageref.Ref) *report.Fault {
	realm, parseErr := url.Parse(err.realm)
	if parseErr != nil || realm.Host == "" || realm.Scheme != "https" && realm.Scheme != "http" {
		return fault(report.RegistryUnreachable,
			"%s asks for a token, and its realm is no valid URL; correct the realm in the registry's settings", host)
	}
	service := fmt.Sprintf("the token service of %s at %s", host, realm.Host)
	if failure := explainFailure(ctx, err, service); failure != nil {
		return failure
	}
	if status, ok := errors.AsType[*transport.Error](err); ok {
		if hasStatus(err, http.StatusUnauthorized) || hasStatus(err, http.StatusForbidden) {
			service = host
		}
		return explainStatus(status.StatusCode, service, ref)
	}
	// The library tells its refusals apart only by their text.
	switch text := err.Error(); {
	case errors.Is(err, errPlainHTTP):
		return fault(report.RegistryUnreachable,
			"%s is refused, since that realm is plain HTTP; mark %s insecure under registries too", service, realm.Host)
	case strings.Contains(text, "realm scheme"):
		return fault(report.RegistryUnreachable, "%s is refused, since that realm is plain HTTP and the registry is "+
			"not; give the realm https in the registry's settings", service)
	case strings.Contains(text, "private or link-local"):
		return fault(report.RegistryUnreachable,
			"%s is refused, since that realm is a private address other than the registry's own; "+
				"give the realm a host name, or the registry's host and port, in the registry's settings", service)
	}
	return fault(report.RegistryUnreachable, "%s gave no token; check that realm, and any proxy on the way", service)
}
