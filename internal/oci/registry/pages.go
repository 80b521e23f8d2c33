package registry

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/pkg/report"
)

const (
	// Some registries give only 50 tags a page.
	maxPages     = 2000
	maxPageBytes = 32 << 20
)

// Each of these completes "the list is refused, since ...".
var (
	errPageCycle     = listError{errors.New("its pages lead in a circle; check any proxy in front of the registry")}
	errNoList        = listError{errors.New("what was sent is no such list; check its address, and any proxy")}
	errPageElsewhere = listError{
		errors.New("its next page is on another server; correct the registry's own address in its settings"),
	}
)

// listError is a reason to refuse a whole list.
type listError struct{ error }

// pager reads a list page by page. The library's own would follow a cycle for ever, or stop at the first page.
type pager struct {
	session *session
	visited map[string]bool
}

func newPager(s *session) *pager { return &pager{session: s, visited: map[string]bool{}} }

// addressIn is that of a path below the repository's.
func addressIn(repository name.Repository, suffix string, query url.Values) string {
	address := url.URL{
		Scheme: repository.Scheme(), Host: repository.RegistryStr(),
		Path: "/v2/" + repository.RepositoryStr() + suffix, RawQuery: query.Encode(),
	}
	return address.String()
}

var nextLink = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)<([^>]+)>[^<]*\brel="?next\b`) })

// read returns a page, and the address of the next that it links to, or "".
func (p *pager) read(ctx context.Context, address string) (body []byte, next string, err error) {
	if p.visited[address] {
		return nil, "", errPageCycle
	}
	p.visited[address] = true
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, "", err
	}
	response, err := p.session.client.Do(request)
	if err != nil {
		return nil, "", err
	}
	defer response.Body.Close()
	if err := transport.CheckError(response, http.StatusOK); err != nil {
		return nil, "", err
	}
	body, err = io.ReadAll(io.LimitReader(response.Body, maxPageBytes))
	link := nextLink().FindStringSubmatch(strings.Join(response.Header.Values("Link"), ", "))
	if err != nil || link == nil {
		return body, "", err
	}
	next, err = follow(request.URL, link[1])
	return body, next, err
}

func follow(page *url.URL, link string) (string, error) {
	next, err := page.Parse(link)
	// Artifactory's links drop a part of the repository's name, and Nexus's add one. Only their query is right.
	if err == nil && next.RawQuery != "" && path.Base(next.Path) == path.Base(page.Path) {
		sameList := *page
		sameList.RawQuery = next.RawQuery
		return sameList.String(), nil
	}
	if err != nil || imageref.HostKey(next.Host) != imageref.HostKey(page.Host) {
		return "", errPageElsewhere
	}
	// A registry behind a proxy may not know its scheme.
	next.Scheme = page.Scheme
	next.Host = page.Host
	return next.String(), nil
}

// refuseList words a listError, and leaves any other.
func refuseList(err error, what string, repository name.Repository) error {
	if cause, isRefusal := errors.AsType[listError](err); isRefusal {
		return fault(report.RegistryUnreachable, "the list of %s of %s is refused, since %v", what, repository, cause)
	}
	return err
}
