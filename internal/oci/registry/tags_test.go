package registry

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// page writes count tags, numbered from first.
func page(w http.ResponseWriter, first, count int) {
	tags := make([]string, count)
	for i := range tags {
		tags[i] = strconv.Quote(strconv.Itoa(first + i))
	}
	fmt.Fprintf(w, `{"name": "app", "tags": [%s]}`, strings.Join(tags, ","))
}

// linksTo serves three pages, whose links name an address that it does not serve.
func linksTo(address string) func(w http.ResponseWriter, r *http.Request, at int) {
	return func(w http.ResponseWriter, r *http.Request, at int) {
		if r.URL.Path != "/v2/app"+tagsPath {
			http.NotFound(w, r)
			return
		}
		if at < 20 {
			w.Header().Set("Link", fmt.Sprintf(`<%s?last=%d&n=10>; rel="next"`, address, at+9))
		}
		page(w, at, 10)
	}
}

func TestTags(t *testing.T) {
	// Each server gets the number of the first tag that it has yet to send.
	for name, c := range map[string]struct {
		serve          func(w http.ResponseWriter, r *http.Request, at int)
		tags, requests int
		check, message string
	}{
		"links": {tags: 30, requests: 3, serve: func(w http.ResponseWriter, r *http.Request, at int) {
			if at < 20 {
				w.Header().Set("Link", fmt.Sprintf(`</other>; rel="prev", <https://%s%s?last=%d>; rel="next"`, r.Host, r.URL.Path, at+9))
			}
			page(w, at, 10)
		}},
		"Artifactory's links":      {tags: 30, requests: 3, serve: linksTo("/v2/tags/list")},
		"Nexus's links":            {tags: 30, requests: 3, serve: linksTo("https://nexus.invalid/repository/docker/v2/app/tags/list")},
		"full pages without links": {tags: 2500, requests: 3, serve: func(w http.ResponseWriter, _ *http.Request, at int) { page(w, at, min(pageSize, 2500-at)) }},
		"last is ignored":          {tags: pageSize, requests: 2, serve: func(w http.ResponseWriter, _ *http.Request, _ int) { page(w, 0, pageSize) }},
		"a link's last page is full": {tags: 2 * pageSize, requests: 2, serve: func(w http.ResponseWriter, _ *http.Request, at int) {
			if at == 0 {
				w.Header().Set("Link", `<?last=999>; rel="next"`)
			}
			page(w, at, pageSize)
		}},
		"last is refused": {tags: pageSize, requests: 2, serve: func(w http.ResponseWriter, _ *http.Request, at int) {
			if at > 0 {
				w.WriteHeader(http.StatusBadRequest)
			}
			page(w, 0, pageSize)
		}},
		"n is ignored": {tags: 5000, requests: 1, serve: func(w http.ResponseWriter, _ *http.Request, _ int) { page(w, 0, 5000) }},
		"none":         {requests: 1, serve: func(w http.ResponseWriter, _ *http.Request, _ int) { fmt.Fprint(w, `{"name": "app", "tags": null}`) }},
		"a circle": {requests: 3, check: report.RegistryUnreachable, message: "in a circle", serve: func(w http.ResponseWriter, _ *http.Request, at int) {
			w.Header().Set("Link", fmt.Sprintf(`<?last=%d>; rel=next`, at%2))
			page(w, at, 1)
		}},
		"pages without end": {requests: maxPages, check: report.RegistryUnreachable, message: "2000 pages", serve: func(w http.ResponseWriter, _ *http.Request, at int) {
			w.Header().Set("Link", fmt.Sprintf(`<?last=%d>; rel="next"`, at))
			page(w, 0, 1)
		}},
		"too many tags": {requests: 1, check: report.RegistryUnreachable, message: "200000 tags", serve: func(w http.ResponseWriter, _ *http.Request, _ int) { page(w, 0, maxTags+1) }},
		"a later page fails": {requests: 2, check: report.RegistryAuth, serve: func(w http.ResponseWriter, _ *http.Request, at int) {
			if at > 0 {
				w.WriteHeader(http.StatusForbidden)
			}
			page(w, 0, pageSize)
		}},
		"another host": {requests: 1, check: report.RegistryUnreachable, message: "on another server", serve: func(w http.ResponseWriter, _ *http.Request, _ int) {
			w.Header().Set("Link", `<https://other.invalid/v2/app/tags/list>; rel="next"`)
			page(w, 0, 1)
		}},
		"a login page":  {requests: 1, check: report.RegistryUnreachable, message: "no such list", serve: func(w http.ResponseWriter, _ *http.Request, _ int) { fmt.Fprint(w, `{"message": "sign in"}`) }},
		"no repository": {requests: 1, check: report.ImageNotFound, serve: func(w http.ResponseWriter, r *http.Request, _ int) { http.NotFound(w, r) }},
	} {
		t.Run(name, func(t *testing.T) {
			server := testkit.NewRegistry(t, false, func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
				last, err := strconv.Atoi(r.FormValue("last"))
				switch {
				case r.URL.Path == pingPath:
				case err != nil:
					c.serve(w, r, 0)
				default:
					c.serve(w, r, last+1)
				}
			})
			client, _ := newClient(t)
			tags, fault := client.Tags(t.Context(), server.Host+"/app")
			if fault == nil {
				fault = &report.Fault{}
			}
			requests := server.Count("GET", tagsPath)
			if len(tags) != c.tags || requests != c.requests || fault.Check != c.check || !strings.Contains(fault.Message, c.message) {
				t.Errorf("got %d tags in %d requests, and %v", len(tags), requests, fault)
			}
		})
	}
}

func TestTokenForTagsAlone(t *testing.T) {
	server := testkit.NewRegistry(t, false, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.URL.Path != pingPath {
			tokenAuth(false)(w, r, next)
		}
	})
	server.Push(t, "app:1")
	client, _ := newClient(t)
	if tags, fault := client.Tags(t.Context(), server.Host+"/app"); !slices.Equal(tags, []string{"1"}) {
		t.Errorf("got %v, %v", tags, fault)
	}
}

// FuzzNextPage wants no Link header to lead a listing, with its login, to another server.
func FuzzNextPage(f *testing.F) {
	f.Add(`</v2/other/tags/list?last=1>; rel="next"`)
	f.Add(`<http://R.example:443/page/2>; rel=next`)
	f.Add(`<//me@elsewhere.example/list?n=1>; rel=next`)
	f.Fuzz(func(t *testing.T, header string) {
		page := &url.URL{Scheme: "https", Host: "r.example", Path: "/v2/app" + tagsPath}
		link := nextLink().FindStringSubmatch(header)
		if link == nil {
			return
		}
		text, err := follow(page, link[1])
		if err != nil {
			return
		}
		if next, err := url.Parse(text); err == nil && (next.Scheme != page.Scheme || next.Host != page.Host) {
			t.Fatalf("%q leads to %s", header, text)
		}
	})
}
