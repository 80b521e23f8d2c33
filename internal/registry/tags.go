package registry

import (
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/pinfloat/pinfloat/internal/imageref"
	"github.com/pinfloat/pinfloat/pkg/report"
)

const (
	tagsPath = "/tags/list"
	// ECR refuses a larger page.
	pageSize = 1000
	// Some registries give only 50 tags a page.
	maxPages     = 2000
	maxTags      = 200_000
	maxPageBytes = 32 << 20
)

// Tags lists those of a normalised repository. A listing that does not end is a fault, and never a part of one.
// The library's would follow a cycle of pages for ever.
func (c *Client) Tags(ctx context.Context, normalized string) ([]string, *report.Fault) {
	return askRepository(ctx, c, &c.tags, imageref.Ref{Repository: normalized}, func(ctx context.Context, s *session, repository name.Repository) ([]string, error) {
		l := listing{session: s, repository: repository, tags: map[string]bool{}}
		visited := map[string]bool{}
		for page := l.pageAfter(""); page != ""; {
			if visited[page] {
				return nil, l.refusal("its pages lead in a circle; check any proxy in front of the registry")
			}
			visited[page] = true
			var err error
			page, err = l.read(ctx, page)
			if err != nil {
				return nil, err
			}
			if len(l.tags) > maxTags || len(visited) >= maxPages && page != "" {
				return nil, l.refusal("it is past the limit of " + strconv.Itoa(maxTags) + " tags or " + strconv.Itoa(maxPages) + " pages; clean up old tags, or state the tag in place of track")
			}
		}
		return slices.Collect(maps.Keys(l.tags)), nil
	})
}

type listing struct {
	session    *session
	repository name.Repository
	tags       map[string]bool
	// sendsLinks is set once a page has named the next. Such a registry may take only its own marks for last.
	sendsLinks bool
}

func (l *listing) refusal(cause string) error {
	return fault(report.RegistryUnreachable, "the list of tags of %s is refused, since %s", l.repository, cause)
}

func (l *listing) pageAfter(tag string) string {
	query := url.Values{"n": {strconv.Itoa(pageSize)}}
	if tag != "" {
		query.Set("last", tag)
	}
	page := url.URL{Scheme: l.repository.Scheme(), Host: l.repository.RegistryStr(), Path: "/v2/" + l.repository.RepositoryStr() + tagsPath, RawQuery: query.Encode()}
	return page.String()
}

var nextLink = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)<([^>]+)>[^<]*\brel="?next\b`) })

// read adds the tags of a page, and returns the next one's address, or "".
func (l *listing) read(ctx context.Context, address string) (next string, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return "", err
	}
	response, err := l.session.client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	isGuess := len(l.tags) > 0 && !l.sendsLinks
	if isGuess && response.StatusCode == http.StatusBadRequest {
		return "", nil
	}
	if err := transport.CheckError(response, http.StatusOK); err != nil {
		return "", err
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxPageBytes))
	if err != nil {
		return "", err
	}
	var page struct {
		Name string
		Tags []string
	}
	if json.Unmarshal(body, &page) != nil || page.Name == "" && page.Tags == nil {
		return "", l.refusal("what was sent is no such list; check the host, and any proxy on the way")
	}
	before := len(l.tags)
	for _, tag := range page.Tags {
		l.tags[tag] = true
	}
	link := nextLink().FindStringSubmatch(strings.Join(response.Header.Values("Link"), ", "))
	switch {
	case link != nil:
		l.sendsLinks = true
		return l.resolve(request.URL, link[1])
	// A registry need not send a link, so a full page may have one after it.
	case !l.sendsLinks && len(page.Tags) == pageSize && len(l.tags) > before:
		return l.pageAfter(page.Tags[pageSize-1]), nil
	}
	return "", nil
}

func (l *listing) resolve(page *url.URL, link string) (string, error) {
	next, err := page.Parse(link)
	if err != nil || imageref.HostKey(next.Host) != imageref.HostKey(page.Host) {
		return "", l.refusal("its next page is on another host; correct the registry's own address in its settings")
	}
	// A registry behind a proxy may not know its scheme.
	next.Scheme = page.Scheme
	next.Host = page.Host
	return next.String(), nil
}
