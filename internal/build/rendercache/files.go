package rendercache

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A file's time says only when it may be dropped, and never whether it is right.
const (
	maxAge   = 7 * 24 * time.Hour
	maxBytes = 512 << 20
	// tick is how often a use is noted, and how often the folder is trimmed.
	tick = time.Hour
)

// trimMark is the file whose time is that of the last trim.
const trimMark = "trimmed"

// entry is what a file holds after its checksum.
type entry[T any] struct {
	Steps  []step
	Result T
}

// makePrivate fails for another user's folder. It narrows one that an archive has restored with a wider mode.
func makePrivate(folder string) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	return os.Chmod(folder, 0o700)
}

func (c *Cache) path(name Key) string { return filepath.Join(c.folder, hex.EncodeToString(name[:])) }

// checksum covers the name too, so that no entry passes for another.
func checksum(name Key, encoded []byte) []byte {
	sum := sha256.New()
	sum.Write(name[:])
	sum.Write(encoded)
	return sum.Sum(nil)
}

func load[T any](c *Cache, name Key) (found entry[T], err error) {
	data, err := os.ReadFile(c.path(name))
	if err != nil {
		return found, err
	}
	if len(data) < sha256.Size || !bytes.Equal(data[:sha256.Size], checksum(name, data[sha256.Size:])) {
		return found, errors.New("the entry is damaged")
	}
	return found, gob.NewDecoder(bytes.NewReader(data[sha256.Size:])).Decode(&found)
}

// store lets another run see the whole entry or none of it. It waits for no disk, since load checks each entry.
func store[T any](c *Cache, name Key, made entry[T]) {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(made); err != nil {
		return
	}
	file, err := os.CreateTemp(c.folder, "")
	if err != nil {
		return
	}
	_, err = file.Write(append(checksum(name, encoded.Bytes()), encoded.Bytes()...))
	if errors.Join(err, file.Close()) != nil || os.Rename(file.Name(), c.path(name)) != nil {
		_ = os.Remove(file.Name())
	}
}

func isRecent(path string) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()).Abs() < tick
}

func (c *Cache) markUsed(name Key) {
	if path := c.path(name); !isRecent(path) {
		_ = os.Chtimes(path, time.Time{}, time.Now())
	}
}

// Trim drops the entries that have not been used for maxAge, and then the least recently used beyond maxBytes.
func (c *Cache) Trim() {
	if c == nil {
		return
	}
	// The mark cannot be written if no run has made the folder.
	if mark := filepath.Join(c.folder, trimMark); isRecent(mark) || os.WriteFile(mark, []byte("\n"), 0o600) != nil {
		return
	}
	// Another run may remove any file meanwhile.
	entries, _ := os.ReadDir(c.folder)
	var all []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			all = append(all, info)
		}
	}
	slices.SortFunc(all, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var size int64
	for _, info := range all {
		if size += info.Size(); size > maxBytes || time.Since(info.ModTime()) > maxAge {
			_ = os.Remove(filepath.Join(c.folder, info.Name()))
		}
	}
}
