package registry

import (
	"errors"
	"net/http"
)

// maxHops bounds the requests in one chain of redirects.
const maxHops = 10

var errRedirectLoop = errors.New("too many redirects")

// hopLimit ends a chain of redirects, which the library would follow for ever.
type hopLimit struct{ next http.RoundTripper }

func (h hopLimit) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := h.next.RoundTrip(request)
	if err != nil || response.StatusCode/100 != 3 {
		return response, err
	}
	hops := 1
	for earlier := request.Response; earlier != nil; earlier = earlier.Request.Response {
		hops++
	}
	if hops < maxHops {
		return response, nil
	}
	_ = response.Body.Close()
	return nil, errRedirectLoop
}
