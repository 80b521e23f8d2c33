package registry

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/pkg/report"
)

const referrersPath = "/referrers/"

// referrersOf is empty where the registry lacks the referrers API.
func (c *Client) referrersOf(ctx context.Context, image imageref.Ref) ([]descriptor, *report.Fault) {
	return askRepository(ctx, c, &c.referrers, image,
		func(ctx context.Context, s *session, repository name.Repository) (all []descriptor, err error) {
			pages := newPager(s)
			for address := addressIn(repository, referrersPath+image.Digest, nil); address != ""; {
				var body []byte
				body, address, err = pages.read(ctx, address)
				var page attachment
				switch {
				case len(pages.visited) == 1 && lacksReferrersAPI(err):
					return nil, nil
				case err == nil && json.Unmarshal(body, &page) != nil:
					err = errNoList
				case len(pages.visited) >= maxPages && address != "":
					err = listError{fmt.Errorf("it is past the limit of %d pages", maxPages)}
				}
				if err != nil {
					return nil, refuseList(err, "referrers", repository)
				}
				all = append(all, page.Manifests...)
			}
			return all, nil
		})
}

func lacksReferrersAPI(err error) bool {
	statuses := []int{
		http.StatusNotFound, http.StatusBadRequest, http.StatusMethodNotAllowed, http.StatusNotAcceptable,
		http.StatusNotImplemented,
	}
	return slices.ContainsFunc(statuses, func(status int) bool { return hasStatus(err, status) })
}
