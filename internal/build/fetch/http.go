package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/registry"
	"github.com/pinfloat/pinfloat/pkg/lookup"
)

// server is the way to the files of one HTTP repository.
type server struct {
	address *url.URL
	known   knownRepository
	next    http.RoundTripper
}

func (c *Client) serverFor(address *url.URL, known knownRepository, hosts []lookup.Host) (*server, error) {
	hosts = slices.Concat(c.Hosts, hosts)
	isOwn := func(host lookup.Host) bool { return imageref.HostKey(host.Name) == imageref.HostKey(address.Host) }
	if at := slices.IndexFunc(hosts, isOwn); at >= 0 && known.CAFile == "" {
		known.CAFile = hosts[at].CAFile
	}
	if known.Username == "" {
		known.Username = address.User.Username()
		known.Password, _ = address.User.Password()
	}
	return c.servers.Get(fmt.Sprint(address.Scheme, address.Host, known), func() (*server, error) {
		transport, err := registry.NewTransport(known.CAFile)
		if err != nil {
			return nil, err
		}
		transport.MaxConnsPerHost = registry.MaxPerHost
		transport.TLSClientConfig.InsecureSkipVerify = known.SkipsVerification
		if known.CertFile != "" {
			certificate, err := tls.LoadX509KeyPair(known.CertFile, known.KeyFile)
			if err != nil {
				return nil, err
			}
			transport.TLSClientConfig.Certificates = []tls.Certificate{certificate}
		}
		return &server{address, known, registry.Retrying(transport)}, nil
	})
}

// RoundTrip gives the login only to the repository's own server, wherever an index or a redirect leads.
func (s *server) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("User-Agent", "pinfloat")
	isOwn := request.URL.Scheme == s.address.Scheme &&
		imageref.HostKey(request.URL.Host) == imageref.HostKey(s.address.Host)
	if s.known.Username != "" && (isOwn || s.known.PassesLogin && request.Response == nil) {
		request.SetBasicAuth(s.known.Username, s.known.Password)
	}
	return s.next.RoundTrip(request)
}

// validators tell a server which version of a file the cache has.
type validators struct{ ETag, LastModified string }

var errUnchanged = errors.New("the file has not changed")

// get fails with errUnchanged if the file still has the validators that were seen.
func (c *Client) get(
	ctx context.Context, from *server, address *url.URL, seen validators,
) (data []byte, now validators, err error) {
	open := func(ctx context.Context) (io.ReadCloser, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
		if err != nil {
			return nil, err
		}
		// With its own Accept-Encoding, Go would unpack an archive that a server marks as gzip.
		if !isIndex(address) {
			request.Header.Set("Accept-Encoding", "identity")
		}
		if seen.ETag != "" {
			request.Header.Set("If-None-Match", seen.ETag)
		} else if seen.LastModified != "" {
			request.Header.Set("If-Modified-Since", seen.LastModified)
		}
		response, err := (&http.Client{Transport: from}).Do(request)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrNoAnswer, err)
		}
		if response.StatusCode == http.StatusOK {
			now = validatorsOf(response)
			return response.Body, nil
		}
		return nil, errors.Join(statusError(response.StatusCode, address, seen), response.Body.Close())
	}
	err = c.ask(ctx, address.Host, func(ctx context.Context, arrived func()) (err error) {
		data, err = registry.Download(ctx, open, arrived)
		return err
	})
	if errors.Is(err, registry.ErrCutOff) {
		err = fmt.Errorf("%w: %w", ErrNoAnswer, err)
	}
	return data, now, err
}

// validatorsOf drops a time that is too recent, since the file may change again within that second.
func validatorsOf(response *http.Response) validators {
	found := validators{ETag: response.Header.Get("ETag")}
	modified, err := http.ParseTime(response.Header.Get("Last-Modified"))
	if sent, _ := http.ParseTime(response.Header.Get("Date")); err == nil && sent.After(modified) {
		found.LastModified = response.Header.Get("Last-Modified")
	}
	return found
}

func statusError(status int, address *url.URL, seen validators) error {
	err := fmt.Errorf("%s gives HTTP %d %s", address, status, http.StatusText(status))
	switch {
	case status == http.StatusNotModified && seen != validators{}:
		return errUnchanged
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		return fmt.Errorf("%w: %w; give Helm its login with helm repo add", ErrNoAnswer, err)
	case status == http.StatusNotFound, status == http.StatusGone:
		return err
	}
	return fmt.Errorf("%w: %w", ErrNoAnswer, err)
}

// Forbidden is the error for a URL in a run that is offline.
func Forbidden(address string) error {
	return fmt.Errorf("%s must be fetched, which --offline forbids; commit a copy of it", address)
}

// File returns what a URL holds. It is asked once in a run, and is not kept.
func (c *Client) File(ctx context.Context, address string) ([]byte, error) {
	return c.files.Get(address, func() ([]byte, error) {
		parsed, err := url.Parse(address)
		switch {
		case err != nil || parsed.Scheme != "http" && parsed.Scheme != "https":
			return nil, fmt.Errorf("%s is no HTTP URL", address)
		case c.Offline:
			return nil, Forbidden(address)
		}
		from, err := c.serverFor(parsed, knownRepository{}, nil)
		if err != nil {
			return nil, err
		}
		data, _, err := c.get(ctx, from, parsed, validators{})
		return data, c.failure(err)
	})
}

// Sample returns a URL's file if that comes at once. It is for a file that the
// run can do without, so it has a short bound of its own, and uses up none of the Timeout.
func (c *Client) Sample(ctx context.Context, address string) ([]byte, error) {
	const patience = 3 * time.Second
	return c.samples.Get(address, func() ([]byte, error) {
		quick := Client{Offline: c.Offline, Timeout: min(patience, c.TimeLeft())}
		return quick.File(ctx, address)
	})
}
