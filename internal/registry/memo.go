package registry

import "sync"

// memo runs one function for each key, and gives its result to all who ask.
type memo[V any] struct {
	mutex   sync.Mutex
	results map[string]func() (V, error)
}

func (m *memo[V]) get(key string, compute func() (V, error)) (V, error) {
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
