package registry

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/pinfloat/pinfloat/internal/imageref"
	"github.com/pinfloat/pinfloat/pkg/report"
)

var errNotARegistry = errors.New("the answer is no manifest")

// handshakeError is a failure before any image was asked about, so its 404 does not mean a missing image.
type handshakeError struct{ error }

func (e *handshakeError) Unwrap() error { return e.error }

func fault(check, format string, args ...any) *report.Fault {
	return &report.Fault{Check: check, Message: fmt.Sprintf(format, args...)}
}

// explain words a failure itself: the library's errors quote URLs and the
// server's text, and either may hold a credential.
func explain(ctx context.Context, err error, host string, ref imageref.Ref) *report.Fault {
	if own, ok := errors.AsType[*report.Fault](err); ok {
		return own
	}
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fault(report.RegistryCertificate, "the certificate of %s is not trusted (%v); give its CA as caFile under registries", host, certificate.Err)
	}
	if limit, ok := errors.AsType[*rateLimitError](err); ok {
		return fault(report.RegistryRateLimit, "%s hit its rate limit and asks for a wait of %s, which is past the deadline; log in, use a mirror, or raise --timeout", host, limit.wait.Round(time.Second))
	}
	network, isNetwork := errors.AsType[*net.OpError](err)
	if errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil || isNetwork && network.Timeout() {
		return fault(report.RegistryTimeout, "%s timed out: it gave no answer before the deadline; check the network and proxy, or raise --timeout", host)
	}
	if status, ok := errors.AsType[*transport.Error](err); ok {
		_, inHandshake := errors.AsType[*handshakeError](err)
		return explainStatus(status.StatusCode, inHandshake, host, ref)
	}
	_, speaksHTTP := errors.AsType[tls.RecordHeaderError](err)
	switch {
	case isNetwork:
		return fault(report.RegistryUnreachable, "%s is unreachable: %v", host, network)
	case speaksHTTP, errors.Is(err, http.ErrSchemeMismatch), errors.Is(err, errPlainHTTP):
		return fault(report.RegistryUnreachable, "%s does not answer over HTTPS; if it speaks plain HTTP, mark it insecure under registries", host)
	}
	return fault(report.RegistryUnreachable, "%s gave no answer that a registry would; check the host, and any proxy on the way", host)
}

func explainStatus(status int, inHandshake bool, host string, ref imageref.Ref) *report.Fault {
	switch {
	case status == http.StatusNotFound && !inHandshake:
		return fault(report.ImageNotFound, "%s was not found in the registry; check the spelling, and that the build was pushed", ref)
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fault(report.RegistryAuth, "%s refused the credentials for %s (HTTP %d); log in with docker, podman or helm registry login; some registries also say this of a repository that does not exist",
			host, ref.Repository, status)
	case status == http.StatusTooManyRequests:
		return fault(report.RegistryRateLimit, "%s hit its rate limit (HTTP 429); log in, use a mirror, or try later", host)
	}
	return fault(report.RegistryUnreachable, "%s answered HTTP %d %s; check the host, or try later", host, status, http.StatusText(status))
}
