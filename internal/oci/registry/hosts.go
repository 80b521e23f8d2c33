package registry

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/pkg/lookup"
)

var errPlainHTTP = errors.New("plain HTTP is not allowed")

// hostSettings is the innermost RoundTripper. It applies a policy's registries to each request.
type hostSettings struct {
	insecure  map[string]bool
	withCA    map[string]http.RoundTripper
	otherwise http.RoundTripper
}

func newHostSettings(hosts []lookup.Host) (*hostSettings, error) {
	s := &hostSettings{
		insecure: map[string]bool{}, withCA: map[string]http.RoundTripper{}, otherwise: newTransport(nil),
	}
	for _, entry := range hosts {
		host := imageref.HostKey(entry.Name)
		if _, decided := s.insecure[host]; decided {
			continue
		}
		if s.insecure[host] = entry.Insecure; entry.CAFile == "" {
			continue
		}
		own, err := NewTransport(entry.CAFile)
		if err != nil {
			return nil, fmt.Errorf("%s:%d: caFile: %w", entry.PolicyFile, entry.PolicyLine, err)
		}
		s.withCA[host] = own
	}
	return s, nil
}

// NewTransport returns one that also trusts the CAs in a PEM file, unless that name is empty.
func NewTransport(file string) (*http.Transport, error) {
	if file == "" {
		return newTransport(nil), nil
	}
	pem, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	roots, err := x509.SystemCertPool()
	if err != nil {
		roots = x509.NewCertPool()
	}
	if !roots.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s holds no PEM certificate", file)
	}
	return newTransport(roots), nil
}

func newTransport(roots *x509.CertPool) *http.Transport {
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: 30 * time.Second}).DialContext,
		TLSClientConfig:     &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12},
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: MaxPerHost,
	}
}

func (s *hostSettings) allowsHTTP(host string) bool {
	return s.insecure[imageref.HostKey(host)] || imageref.IsLoopback(host)
}

// RoundTrip refuses the library's silent fall-back to plain HTTP on private addresses.
func (s *hostSettings) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme != "https" && !s.allowsHTTP(request.URL.Host) {
		return nil, errPlainHTTP
	}
	// A registry's token service often has another port or name, under the same CA.
	for _, host := range []string{request.URL.Host, registryOf(request.Context())} {
		if next := s.withCA[imageref.HostKey(host)]; next != nil {
			return next.RoundTrip(request)
		}
	}
	return s.otherwise.RoundTrip(request)
}

type registryKey struct{}

// forRegistry marks the requests made with ctx as being on behalf of host.
func forRegistry(ctx context.Context, host string) context.Context {
	return context.WithValue(ctx, registryKey{}, host)
}

func registryOf(ctx context.Context) string {
	host, _ := ctx.Value(registryKey{}).(string)
	return host
}
