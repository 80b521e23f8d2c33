package testkit

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"maps"
	"slices"
)

// Archive returns a tar.gz file that holds some texts under their names.
func Archive(files map[string]string) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	entries := tar.NewWriter(zipped)
	// No writer can fail on a buffer.
	for _, name := range slices.Sorted(maps.Keys(files)) {
		_ = entries.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))})
		_, _ = entries.Write([]byte(files[name]))
	}
	_, _ = entries.Close(), zipped.Close()
	return packed.Bytes()
}
