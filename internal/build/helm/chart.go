package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// chart is the files of a chart, by their names with slashes. It is completed in memory, and Helm gets it packed.
type chart map[string][]byte

// loadFolder leaves out what the folder's .helmignore names.
func loadFolder(folder source.Folder) (chart, error) {
	text, err := folder.ReadFile(ignore.HelmIgnore)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	rules, err := ignore.Parse(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", folder.Path(ignore.HelmIgnore), err)
	}
	rules.AddDefaults()
	return folder.Files(rules.Ignore)
}

func loadArchive(folder source.Folder, name string) (chart, error) {
	packed, err := folder.ReadFile(name)
	if err != nil {
		return nil, err
	}
	files, err := archive.LoadArchiveFiles(bytes.NewReader(packed))
	unpacked := chart{}
	for _, file := range files {
		unpacked[file.Name] = file.Data
	}
	return unpacked, err
}

// pack does not compress, since the archive lasts for one run of Helm.
func (c chart) pack() []byte {
	var packed bytes.Buffer
	// Neither writer can fail on a buffer.
	zipped, _ := gzip.NewWriterLevel(&packed, gzip.NoCompression)
	files := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(c)) {
		_ = files.WriteHeader(&tar.Header{Name: "chart/" + name, Size: int64(len(c[name]))})
		_, _ = files.Write(c[name])
	}
	_, _ = files.Close(), zipped.Close()
	return packed.Bytes()
}

// parse takes a file that is missing or broken, which Helm reports, for an empty one.
func (c chart) parse(name string) *yamledit.Node {
	root, err := yamledit.ParseFile(c[name])
	if err != nil {
		return c.parse("")
	}
	return root
}
