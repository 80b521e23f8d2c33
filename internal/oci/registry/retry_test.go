package registry

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

func TestRetryAfterIsHonoured(t *testing.T) {
	var allowedFrom atomic.Int64
	server := testkit.NewRegistry(t, false, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Method == http.MethodHead && (allowedFrom.CompareAndSwap(0, time.Now().Add(time.Second).UnixNano()) || time.Now().UnixNano() < allowedFrom.Load()) {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		next.ServeHTTP(w, r)
	})
	client, _ := newClient(t)
	wantDigest(t, client, server.Host+"/app:1", server.Push(t, "app:1"))
	if heads := server.Count("HEAD", ""); heads != 2 {
		t.Errorf("got %d HEADs, want one before the pause and one after", heads)
	}
}

// limitedTo admits one request in each interval. With penalty, a refused request starts the interval anew.
func limitedTo(interval time.Duration, retryAfter string, penalty bool, content http.RoundTripper) fakeTransport {
	var mutex sync.Mutex
	var last time.Time
	return func(r *http.Request) (*http.Response, error) {
		mutex.Lock()
		isAdmitted := time.Since(last) >= interval
		if isAdmitted || penalty {
			last = time.Now()
		}
		mutex.Unlock()
		time.Sleep(20 * time.Millisecond)
		if isAdmitted {
			return content.RoundTrip(r)
		}
		return &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {retryAfter}}, Body: http.NoBody, Request: r}, nil
	}
}

// The clock and the transport are fakes.
func TestARateLimitSlowsTheHostUntilTheDeadline(t *testing.T) {
	content := testkit.NewRegistry(t, false, nil)
	var references []string
	for i := range 20 {
		content.Push(t, fmt.Sprintf("app%d:1", i))
		references = append(references, fmt.Sprintf("r.invalid/app%d:1", i))
	}
	for label, c := range map[string]struct {
		interval   time.Duration
		retryAfter string
		penalty    bool
		wantFault  string
	}{
		"one a second":     {interval: time.Second},
		"refusals count":   {interval: time.Second, penalty: true},
		"with Retry-After": {interval: time.Second, retryAfter: "1"},
		"a wait of zero":   {interval: time.Second, retryAfter: "0"},
		"used up":          {interval: time.Hour, wantFault: report.RegistryRateLimit},
	} {
		t.Run(label, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				client, _ := newClient(t)
				var requests atomic.Int32
				limited := limitedTo(c.interval, c.retryAfter, c.penalty, content)
				client.settings.otherwise = fakeTransport(func(r *http.Request) (*http.Response, error) {
					requests.Add(1)
					return limited(r)
				})
				ctx, cancel := context.WithTimeout(t.Context(), 45*time.Second)
				defer cancel()
				// Waiting for another's ping would hold the fake clock, so that goes first.
				_, _ = client.resolve(ctx, imageref.Parse(references[0]))
				for reference, answer := range digests(ctx, t, client, references) {
					if got := cmp.Or(answer.Fault, &report.Fault{}); got.Check != c.wantFault {
						t.Errorf("%s: got %v", reference, answer)
					}
				}
				if requests.Load() > 4*int32(len(references)) {
					t.Errorf("sent %d requests", requests.Load())
				}
			})
		})
	}
}
