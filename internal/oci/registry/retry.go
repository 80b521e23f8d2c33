package registry

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/pinfloat/pinfloat/internal/base/parallel"
)

const (
	maxAttempts = 4
	// maxInvitedAttempts applies while the registry says when to come back, and to a
	// rate limit in a run without a deadline.
	maxInvitedAttempts = 10
	firstBackoff       = 200 * time.Millisecond
)

// retrier repeats requests that failed in passing. A rate limit slows all requests to the host, until the deadline.
type retrier struct {
	next  http.RoundTripper
	paces parallel.Memo[*pace]
}

// Retrying puts a retrier before a transport.
func Retrying(next http.RoundTripper) http.RoundTripper { return &retrier{next: next} }

func (r *retrier) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx := request.Context()
	_, hasDeadline := ctx.Deadline()
	hostPace, _ := r.paces.Get(request.URL.Host, func() (*pace, error) { return &pace{}, nil })
	failures, refusals := 0, 0
	for {
		sent, err := hostPace.waitForTurn(ctx)
		if err != nil {
			return nil, err
		}
		response, err := r.next.RoundTrip(request)
		wait, invited := retryAfter(response)
		var mayRetry bool
		switch {
		case err == nil && response.StatusCode == http.StatusTooManyRequests:
			hostPace.slowDown(sent, wait)
			wait = 0
			refusals++
			mayRetry = hasDeadline || refusals < maxInvitedAttempts
		case isPassing(response, err):
			if !invited {
				wait = firstBackoff << failures
			}
			failures++
			mayRetry = fits(ctx, wait) && (failures < maxAttempts || invited && failures < maxInvitedAttempts)
		case err == nil:
			hostPace.speedUp(sent)
		}
		if !mayRetry || request.Body != nil && request.GetBody == nil {
			return response, err
		}
		if response != nil {
			_ = response.Body.Close()
		}
		request, err = again(request, wait)
		if err != nil {
			return nil, err
		}
	}
}

// again waits, and returns a copy of request with its body rewound.
func again(request *http.Request, wait time.Duration) (next *http.Request, err error) {
	if err := sleep(request.Context(), wait); err != nil {
		return nil, err
	}
	if next = request.Clone(request.Context()); request.GetBody != nil {
		next.Body, err = request.GetBody()
	}
	return next, err
}

func isPassing(response *http.Response, err error) bool {
	if err != nil {
		return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET)
	}
	return slices.Contains([]int{http.StatusRequestTimeout, http.StatusInternalServerError,
		http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}, response.StatusCode)
}

func retryAfter(response *http.Response) (wait time.Duration, given bool) {
	if response == nil {
		return 0, false
	}
	header := response.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if when, err := http.ParseTime(header); err == nil {
		return max(time.Until(when), 0), true
	}
	return 0, false
}

func fits(ctx context.Context, wait time.Duration) bool {
	deadline, ok := ctx.Deadline()
	return !ok || wait < time.Until(deadline)
}

func sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
