package registry

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/pkg/report"
)

const (
	tagsPath = "/tags/list"
	// ECR refuses a larger page.
	pageSize = 1000
	maxTags  = 200_000
)

// Tags lists those of a normalised repository. A listing that does not end is a fault, and never a part of one.
func (c *Client) Tags(ctx context.Context, normalized string) ([]string, *report.Fault) {
	return askRepository(ctx, c, &c.tags, imageref.Ref{Repository: normalized},
		func(ctx context.Context, s *session, repository name.Repository) ([]string, error) {
			l := listing{pager: newPager(s), repository: repository, tags: map[string]bool{}}
			for page := l.pageAfter(""); page != ""; {
				var err error
				page, err = l.add(ctx, page)
				if len(l.tags) > maxTags || len(l.visited) >= maxPages && page != "" {
					err = listError{
						fmt.Errorf("it is past the limit of %d tags or %d pages; clean up old tags, "+
							"or state the tag in place of track", maxTags, maxPages),
					}
				}
				if err != nil {
					return nil, refuseList(err, "tags", repository)
				}
			}
			return slices.Collect(maps.Keys(l.tags)), nil
		})
}

type listing struct {
	*pager
	repository name.Repository
	tags       map[string]bool
	// sendsLinks is set once a page has named the next. Such a registry may take only its own marks for last.
	sendsLinks bool
}

func (l *listing) pageAfter(tag string) string {
	query := url.Values{"n": {strconv.Itoa(pageSize)}}
	if tag != "" {
		query.Set("last", tag)
	}
	return addressIn(l.repository, tagsPath, query)
}

// add takes in the tags of a page, and returns the next one's address, or "".
func (l *listing) add(ctx context.Context, address string) (next string, err error) {
	body, next, err := l.read(ctx, address)
	isGuess := len(l.tags) > 0 && !l.sendsLinks
	if isGuess && hasStatus(err, http.StatusBadRequest) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	var page struct {
		Name string
		Tags []string
	}
	if json.Unmarshal(body, &page) != nil || page.Name == "" && page.Tags == nil {
		return "", errNoList
	}
	before := len(l.tags)
	for _, tag := range page.Tags {
		l.tags[tag] = true
	}
	l.sendsLinks = l.sendsLinks || next != ""
	// A registry need not send a link, so a full page may have one after it.
	if !l.sendsLinks && len(page.Tags) == pageSize && len(l.tags) > before {
		return l.pageAfter(page.Tags[pageSize-1]), nil
	}
	return next, nil
}
