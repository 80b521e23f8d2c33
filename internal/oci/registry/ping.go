package registry

import (
	"net/http"

	"github.com/pinfloat/pinfloat/internal/base/parallel"
)

const pingPath = "/v2/"

// pingCache asks each host only once how to authenticate. The library would ask for every repository.
type pingCache struct {
	next    http.RoundTripper
	answers parallel.Memo[*http.Response]
}

func (p *pingCache) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Path != pingPath {
		return p.next.RoundTrip(request)
	}
	shared, err := p.answers.Get(request.URL.String(), func() (*http.Response, error) {
		response, err := p.next.RoundTrip(request)
		if err == nil {
			_ = response.Body.Close()
		}
		return response, err
	})
	if err != nil {
		return nil, err
	}
	return &http.Response{
		Status: shared.Status, StatusCode: shared.StatusCode, Header: shared.Header.Clone(), Body: http.NoBody,
		Request: request,
	}, nil
}
