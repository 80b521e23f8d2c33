package fetch

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"strings"

	"github.com/Masterminds/semver/v3"
	yaml "go.yaml.in/yaml/v3"

	"github.com/pinfloat/pinfloat/internal/build/source"
)

// maxUnpackedBytes bounds what one archive may hold.
const maxUnpackedBytes = 1 << 30

// eachEntry visits what a tar archive holds, which may be compressed. Under isChart, names lack their top folder.
func eachEntry(archive []byte, isChart bool, visit func(name string, _ *tar.Header, _ io.Reader) error) error {
	var stream io.Reader = bytes.NewReader(archive)
	if unzipped, err := gzip.NewReader(bytes.NewReader(archive)); err == nil {
		stream = io.LimitReader(unzipped, maxUnpackedBytes)
	}
	for entries := tar.NewReader(stream); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("its archive cannot be read: %w", err)
		}
		name := path.Clean(header.Name)
		if isChart {
			_, name, _ = strings.Cut(name, "/")
		}
		if err := visit(name, header, entries); err != nil {
			return err
		}
	}
}

// keepChart puts an archive into the cache, unless it holds another chart than the one that was
// asked for. An empty version takes the chart's own.
func (c *Client) keepChart(remote Remote, version string, archive []byte) (Artifact, error) {
	var own struct{ Name, Version string }
	err := eachEntry(archive, true, func(name string, _ *tar.Header, content io.Reader) error {
		if name == "Chart.yaml" {
			// A file that does not parse leaves the name empty.
			_ = yaml.NewDecoder(content).Decode(&own)
		}
		return nil
	})
	if err != nil {
		return Artifact{}, err
	}
	if version = cmp.Or(version, own.Version); own.Name != remote.Chart || !IsSameVersion(own.Version, version) {
		return Artifact{}, fmt.Errorf("the repository lists the version %s, and its archive holds the chart %q at %q",
			version, own.Name, own.Version)
	}
	sum, err := c.store(archive, archiveFile)
	if err == nil {
		err = c.namesOf(remote.String()).set(version, sum)
	}
	return Artifact{Digest: sum, Version: version, IsChart: true}, err
}

// IsSameVersion leaves aside a v in front, and what follows a plus.
func IsSameVersion(one, other string) bool {
	first, firstErr := semver.NewVersion(one)
	second, secondErr := semver.NewVersion(other)
	return one == other || firstErr == nil && secondErr == nil && first.Equal(second)
}

// Unpack returns the files of an artifact, in a folder that lasts for the run.
func (c *Client) Unpack(artifact Artifact) (source.Folder, error) {
	return c.unpacked.Get(fmt.Sprint(artifact.Digest, artifact.IsChart), func() (source.Folder, error) {
		folder, err := c.TemporaryFolder()
		if err == nil {
			err = unpackInto(folder, artifact.Archive, artifact.IsChart)
		}
		if err != nil {
			return source.Folder{}, err
		}
		return source.Open(folder)
	})
}

func unpackInto(folder string, archive []byte, isChart bool) error {
	// Through a root, no name and no link can write outside the folder.
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	return eachEntry(archive, isChart, func(name string, header *tar.Header, content io.Reader) error {
		switch header.Typeflag {
		case tar.TypeDir:
			return root.MkdirAll(cmp.Or(name, "."), 0o700)
		case tar.TypeSymlink:
			return cmp.Or(root.MkdirAll(path.Dir(name), 0o700), root.Symlink(header.Linkname, name))
		case tar.TypeReg:
			data, err := io.ReadAll(content)
			return cmp.Or(err, root.MkdirAll(path.Dir(name), 0o700), root.WriteFile(name, data, 0o600))
		}
		return nil
	})
}
