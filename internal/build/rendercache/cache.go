// Package rendercache keeps the results of builds between runs, by the content of all that goes into them.
// An entry may hold a chart's Secrets, so only its owner can read it. No fault of the cache fails a run.
package rendercache

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/pinfloat/pinfloat/internal/base/parallel"
)

// Cache is one run's use of a folder. It is safe for concurrent use, also by several runs. A nil Cache keeps nothing.
type Cache struct {
	folder string
	// program returns what tells this build of pinfloat from any other. It fails if the folder cannot be used.
	program func() ([]byte, error)
	// building holds a lock for each entry, so that a run builds none twice.
	building parallel.Locks
}

// Open makes the folder when it is first needed.
func Open(folder string) *Cache {
	return &Cache{folder: folder, program: sync.OnceValues(func() ([]byte, error) {
		own, err := os.Executable()
		if err := cmp.Or(err, makePrivate(folder)); err != nil {
			return nil, err
		}
		return Checksum(own)
	})}
}

// Prepare does ahead what the first Get would.
func (c *Cache) Prepare() {
	if c != nil {
		_, _ = c.program()
	}
}

// Checksum stands in for a program's version, which two builds from a working tree share.
func Checksum(program string) ([]byte, error) {
	file, err := os.Open(program)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	sum := crc32.NewIEEE()
	size, err := io.Copy(sum, file)
	return fmt.Appendln(nil, size, sum.Sum32()), err
}

// Key stands for some content.
type Key [sha256.Size]byte

// KeyOf returns the key of a build's settings, which must be able to become JSON, and of the texts that it takes.
func KeyOf[Settings any](settings Settings, texts ...[]byte) Key {
	text, err := json.Marshal(settings)
	if err != nil {
		panic(err)
	}
	sum := sha256.New()
	for _, part := range append(slices.Clip(texts), text) {
		fmt.Fprintf(sum, "%d:", len(part))
		sum.Write(part)
	}
	return Key(sum.Sum(nil))
}

// Trace holds the inputs that a build learns of only as it goes, such as the files that a kustomization lists.
type Trace struct {
	steps     []step
	discarded bool
}

type step struct {
	Question string
	Answer   Key
}

// Answer is the outcome of a read, for a Trace. It is nil for a failure, which so differs from an empty text.
func Answer(text []byte, err error) []byte {
	if err != nil {
		return nil
	}
	return slices.Concat([]byte("="), text)
}

// Add notes an answer that the build has been given. What it asks next must depend on nothing but earlier answers.
func (t *Trace) Add(question string, answer []byte) {
	t.steps = append(t.steps, step{question, sha256.Sum256(answer)})
}

// Discard keeps the result out of the cache, for a build that has an input which cannot be traced.
func (t *Trace) Discard() { t.discarded = true }

// Get returns what build gives, or has given before for the same key. It keeps no failure.
func Get[T any](c *Cache, key Key, build func() (T, error)) (T, error) {
	return GetTraced(c, key, nil, func(*Trace) (T, error) { return build() })
}

// GetTraced is Get for a build with a Trace. It puts an entry's questions to ask, in
// their order, and takes the entry only if every answer is the same as before.
func GetTraced[T any](c *Cache, key Key, ask func(question string) []byte, build func(*Trace) (T, error)) (T, error) {
	if c == nil {
		return build(&Trace{})
	}
	program, err := c.program()
	if err != nil {
		return build(&Trace{})
	}
	// An entry is named by the answers up to the first that differs from an earlier entry's. So
	// two branches or two clusters that build one folder each keep theirs.
	var now Trace
	for {
		name := KeyOf(now.steps, key[:], program, fmt.Appendf(nil, "%T", (*T)(nil)))
		found, isNew, err := loadOrBuild(c, name, now, build)
		if isNew {
			return found.Result, err
		}
		if now.follows(found.Steps, ask) {
			c.markUsed(name)
			return found.Result, nil
		}
	}
}

// follows asks the questions that the trace lacks, until an answer differs.
func (t *Trace) follows(steps []step, ask func(question string) []byte) bool {
	for _, recorded := range steps[len(t.steps):] {
		if t.Add(recorded.Question, ask(recorded.Question)); t.steps[len(t.steps)-1] != recorded {
			return false
		}
	}
	return true
}

// startsWith is false if an input has changed since the other trace was taken.
func (t *Trace) startsWith(other Trace) bool {
	return len(t.steps) >= len(other.steps) && slices.Equal(t.steps[:len(other.steps)], other.steps)
}

// loadOrBuild takes the name of an entry, and the answers that lead to it.
func loadOrBuild[T any](
	c *Cache, name Key, before Trace, build func(*Trace) (T, error),
) (found entry[T], isNew bool, err error) {
	unlock := c.building.Lock(string(name[:]))
	defer unlock()
	if found, err = load[T](c, name); err == nil {
		return found, false, nil
	}
	var trace Trace
	result, err := build(&trace)
	if found = (entry[T]{trace.steps, result}); err == nil && !trace.discarded && trace.startsWith(before) {
		store(c, name, found)
	}
	return found, true, err
}
