package parallel

import "sync"

// Locks has a mutex for each key. Its zero value is ready.
type Locks struct{ mutexes Memo[*sync.Mutex] }

// Lock waits until nobody else holds the key.
func (l *Locks) Lock(key string) (unlock func()) {
	mutex, _ := l.mutexes.Get(key, func() (*sync.Mutex, error) { return &sync.Mutex{}, nil })
	mutex.Lock()
	return mutex.Unlock
}
