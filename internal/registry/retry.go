package registry

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"
)

const (
	maxAttempts = 4
	// maxInvitedAttempts applies while the registry says when to come back.
	maxInvitedAttempts = 10
	firstBackoff       = 200 * time.Millisecond
)

// rateLimitError says that a host asked for a longer pause than the deadline allows.
type rateLimitError struct{ wait time.Duration }

func (e *rateLimitError) Error() string { return fmt.Sprintf("asked to wait %s", e.wait) }

// retrier repeats requests that failed in passing. A Retry-After pauses all requests to the host.
type retrier struct {
	next        http.RoundTripper
	mutex       sync.Mutex
	pausedUntil map[string]time.Time
}

func (r *retrier) RoundTrip(request *http.Request) (*http.Response, error) {
	ctx, host := request.Context(), request.URL.Host
	for attempt := 1; ; attempt++ {
		if err := r.waitForHost(ctx, host); err != nil {
			return nil, err
		}
		response, err := r.next.RoundTrip(request)
		if !isPassing(response, err) || request.Body != nil && request.GetBody == nil {
			return response, err
		}
		wait, invited := retryAfter(response)
		if !invited {
			wait = firstBackoff << (attempt - 1)
		} else if response.StatusCode == http.StatusTooManyRequests {
			r.pause(host, wait)
		}
		if attempt >= maxInvitedAttempts || !invited && attempt >= maxAttempts || !fits(ctx, wait) {
			return response, err
		}
		if response != nil {
			_ = response.Body.Close()
		}
		if request, err = again(request, wait); err != nil {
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
	return slices.Contains([]int{http.StatusRequestTimeout, http.StatusTooManyRequests, http.StatusInternalServerError,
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

func (r *retrier) pause(host string, wait time.Duration) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.pausedUntil == nil {
		r.pausedUntil = map[string]time.Time{}
	}
	if until := time.Now().Add(wait); until.After(r.pausedUntil[host]) {
		r.pausedUntil[host] = until
	}
}

func (r *retrier) waitForHost(ctx context.Context, host string) error {
	r.mutex.Lock()
	wait := time.Until(r.pausedUntil[host])
	r.mutex.Unlock()
	switch {
	case wait <= 0:
		return nil
	case !fits(ctx, wait):
		return &rateLimitError{wait}
	}
	return sleep(ctx, wait)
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
