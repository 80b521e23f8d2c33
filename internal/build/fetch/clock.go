package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"sync"
	"time"
)

// ErrNoAnswer matches the error for a repository that did not say whether it has something. A retry may help.
var ErrNoAnswer = errors.New("the repository gave no answer")

const defaultIdleTimeout = 45 * time.Second

// clock runs only while something is being fetched. Once it has run out, all its fetches fail, also later ones.
type clock struct {
	limit time.Duration
	// startsOver is set where each arrival gives the whole limit again.
	startsOver bool
	runOut     context.Context

	mutex  sync.Mutex
	timer  *time.Timer
	active int
	since  time.Time
	spent  time.Duration
}

// clockOf returns the one clock of a run with a Timeout, and else that of a server.
func (c *Client) clockOf(server string) *clock {
	isTotal := c.Timeout > 0 && c.IdleTimeout == 0
	if isTotal {
		server = ""
	}
	own, _ := c.clocks.Get(server, func() (*clock, error) {
		own := &clock{limit: cmp.Or(c.IdleTimeout, c.Timeout, defaultIdleTimeout), startsOver: !isTotal}
		runOut, cancel := context.WithCancel(context.Background())
		own.runOut, own.timer = runOut, time.AfterFunc(time.Hour, cancel)
		own.timer.Stop()
		return own, nil
	})
	return own
}

// count takes 1 for a fetch that starts, -1 for one that ends, and 0 for an arrival.
func (k *clock) count(change int) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	now := time.Now()
	if k.active > 0 {
		k.spent += now.Sub(k.since)
	}
	if k.startsOver && (change == 0 || k.active == 0) {
		k.spent = 0
	}
	k.active, k.since = k.active+change, now
	if k.timer.Stop(); k.active > 0 {
		k.timer.Reset(k.limit - k.spent)
	}
}

// TimeLeft is what remains of the Timeout, or else the time for which a server may stay silent.
func (c *Client) TimeLeft() time.Duration {
	own := c.clockOf("")
	own.mutex.Lock()
	defer own.mutex.Unlock()
	return max(own.limit-own.spent, time.Nanosecond)
}

// HasGivenUp reports a URL whose server has had all its time.
func (c *Client) HasGivenUp(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && c.clockOf(parsed.Host).runOut.Err() != nil
}

// ask runs work that asks a server. work calls arrived whenever some of its answer has come.
func (c *Client) ask(ctx context.Context, server string, work func(_ context.Context, arrived func()) error) error {
	own := c.clockOf(server)
	own.count(1)
	defer own.count(-1)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(own.runOut, cancel)()
	err := own.runOut.Err()
	if err == nil {
		err = work(ctx, func() { own.count(0) })
	}
	switch {
	case err == nil:
		own.count(0)
	case own.runOut.Err() != nil:
		return fmt.Errorf("%w in %s; check it, or raise --timeout", ErrNoAnswer, own.limit)
	}
	return err
}
