package parallel

import "sync"

// Memo runs one function for each key, and gives its result to all who ask. Its zero value is ready.
type Memo[V any] struct {
	mutex   sync.Mutex
	results map[string]func() (V, error)
}

// Get calls compute unless the key has been asked for before.
func (m *Memo[V]) Get(key string, compute func() (V, error)) (V, error) {
	m.mutex.Lock()
	if m.results == nil {
		m.results = map[string]func() (V, error){}
	}
	result := m.results[key]
	if result == nil {
		result = sync.OnceValues(compute)
		m.results[key] = result
	}
	m.mutex.Unlock()
	return result()
}
