package registry

import (
	"context"
	"sync"
	"time"
)

// The bounds of the gap between two requests to a host that has hit its limit.
const (
	shortestGap = 10 * time.Millisecond
	firstGap    = 200 * time.Millisecond
	longestGap  = 4 * time.Second
)

// rateLimitError says that a host's limit outlasts the deadline.
type rateLimitError struct {
	// asked is what is left of the host's Retry-After, if that is the cause.
	asked time.Duration
}

func (*rateLimitError) Error() string { return "the rate limit outlasts the deadline" }

// pace spaces out all requests to one host, from its first 429 on. Each refusal
// doubles the gap, and each success narrows it, faster the more come in a row.
type pace struct {
	mutex sync.Mutex
	gap   time.Duration
	// lastTurn is when the last request left, and askedUntil the end of a Retry-After.
	lastTurn, askedUntil time.Time
	slowedAt             time.Time
	successes            int
}

// waitForTurn returns the time at which the request may be taken to have left.
func (p *pace) waitForTurn(ctx context.Context) (time.Time, error) {
	for {
		now, wait, asked := p.takeTurn()
		switch {
		case wait <= 0:
			return now, nil
		case asked > 0 && !fits(ctx, asked):
			return now, &rateLimitError{asked}
		// A request that the deadline cuts off would pass for a timeout.
		case !fits(ctx, wait+firstGap):
			return now, &rateLimitError{}
		}
		// The gap may have narrowed by then.
		if err := sleep(ctx, min(wait, firstGap)); err != nil {
			return now, err
		}
	}
}

// takeTurn takes it only if there is no wait.
func (p *pace) takeTurn() (now time.Time, wait, asked time.Duration) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	now = time.Now()
	asked = p.askedUntil.Sub(now)
	wait = max(p.lastTurn.Add(p.gap).Sub(now), asked)
	if wait <= 0 {
		p.lastTurn = now
	}
	return now, wait, asked
}

// slowDown takes a 429 for a request that left at sent, and its Retry-After.
func (p *pace) slowDown(sent time.Time, asked time.Duration) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	now := time.Now()
	if until := now.Add(asked); until.After(p.askedUntil) {
		p.askedUntil = until
	}
	// Requests that left together count as one refusal.
	if sent.Before(p.slowedAt) {
		return
	}
	p.slowedAt = now
	p.successes = 0
	p.gap = min(max(2*p.gap, firstGap), longestGap)
}

// speedUp takes any other answer.
func (p *pace) speedUp(sent time.Time) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if sent.Before(p.slowedAt) {
		return
	}
	p.successes++
	p.gap -= p.gap * time.Duration(min(p.successes, 5)) / 10
	if p.gap < shortestGap {
		p.gap = 0
	}
}
