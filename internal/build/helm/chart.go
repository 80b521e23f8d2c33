package helm

import (
	"archive/tar"
	"bufio"
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"sync"

	"github.com/Masterminds/semver/v3"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/ignore"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pinfloat/pinfloat/internal/build/rendercache"
	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// Files are those of a chart, by their names with slashes. Helm gets them packed.
type Files map[string][]byte

// notesFile is a template that gives no object.
const notesFile = "NOTES.txt"

// inAnyChart matches the folder of the chart itself, or of a subchart at any depth.
const inAnyChart = `^(?:charts/[^/]+/)*`

// matching returns the names that a regular expression matches, in order.
func (f Files) matching(pattern string) []string {
	compiled := regexp.MustCompile(pattern)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(name string) bool { return !compiled.MatchString(name) })
}

func ignoreRules(folder source.Folder) (*ignore.Rules, error) {
	text, err := folder.ReadFile(ignore.HelmIgnore)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	rules, err := ignore.Parse(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", folder.Path(ignore.HelmIgnore), err)
	}
	rules.AddDefaults()
	return rules, nil
}

// loadFolder leaves out what the folder's .helmignore names.
func loadFolder(folder source.Folder) (Files, error) {
	if err := folder.CheckPresent(folder.Path(ChartFile)); err != nil {
		return nil, err
	}
	rules, err := ignoreRules(folder)
	if err != nil {
		return nil, err
	}
	files, err := folder.Files(rules.Ignore)
	if err != nil {
		return nil, err
	}
	return files, Files(files).unpackSubcharts()
}

// Archive is a packaged chart. It is unpacked only if the cache lacks its render.
type Archive struct {
	key  rendercache.Key
	load func() (Files, error)
}

// NewArchive takes one whose .helmignore does not apply again.
func NewArchive(packed []byte) *Archive {
	load := sync.OnceValues(func() (Files, error) { return loadArchive(packed) })
	return &Archive{rendercache.KeyOf("archive", packed), load}
}

// ReadFile gives fs.ErrNotExist for a file that is missing.
func (a *Archive) ReadFile(name string) ([]byte, error) {
	files, err := a.load()
	if data, isThere := files[path.Clean(name)]; isThere || err != nil {
		return data, err
	}
	return nil, fs.ErrNotExist
}

// Version is the one in Chart.yaml.
func (a *Archive) Version(cache *rendercache.Cache) (string, error) {
	return rendercache.Get(cache, a.key, func() (string, error) {
		files, err := a.load()
		return files.Version(), err
	})
}

func loadArchive(packed []byte) (Files, error) {
	files := Files{}
	if err := files.unpack("", packed); err != nil {
		return nil, err
	}
	return files, files.unpackSubcharts()
}

func (f Files) unpack(folder string, packed []byte) error {
	entries, err := archive.LoadArchiveFiles(bytes.NewReader(packed))
	for _, entry := range entries {
		f[folder+entry.Name] = entry.Data
	}
	return err
}

// unpacked ends the name of the folder that stands for a subchart's archive. Helm goes by the name in Chart.yaml.
const unpacked = ".unpacked/"

// unpackSubcharts brings the schemas, templates and CRDs of all subcharts within reach.
func (f Files) unpackSubcharts() error {
	for {
		archives := f.matching(inAnyChart + `charts/[^/_.][^/]*\.tgz$`)
		if len(archives) == 0 {
			return nil
		}
		for _, name := range archives {
			if err := f.unpack(name+unpacked, f[name]); err != nil {
				return fmt.Errorf("%s is no packaged chart: %w", name, err)
			}
			delete(f, name)
			if f.size() > archive.MaxDecompressedChartSize {
				return fmt.Errorf("with %s, the chart is larger than Helm allows", name)
			}
		}
	}
}

func (f Files) size() (total int64) {
	for name, data := range f {
		total += int64(len(name) + len(data))
	}
	return total
}

// pack does not compress, since the archive lasts for one run of Helm.
func (f Files) pack(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 64<<10)
	// The level is valid, and each writer keeps its first error until it is closed.
	zipped, _ := gzip.NewWriterLevel(buffered, gzip.NoCompression)
	files := tar.NewWriter(zipped)
	for _, name := range slices.Sorted(maps.Keys(f)) {
		_ = files.WriteHeader(&tar.Header{Name: "chart/" + name, Size: int64(len(f[name]))})
		_, _ = files.Write(f[name])
	}
	return cmp.Or(files.Close(), zipped.Close(), buffered.Flush(), file.Close())
}

// parse takes a file that is missing or broken, which Helm reports, for an empty one.
func (f Files) parse(name string) *yamledit.Node {
	root, err := yamledit.ParseFile(f[name])
	if err != nil {
		return f.parse("")
	}
	return root
}

// Version is the one in Chart.yaml.
func (f Files) Version() string { return f.parse(ChartFile).TextOf("version") }

// setField changes a key of Chart.yaml, unless that file is broken, which Helm reports.
func (f Files) setField(key, value string) {
	root, err := kyaml.Parse(string(f[ChartFile]))
	if err == nil && root.PipeE(kyaml.SetField(key, kyaml.NewStringRNode(value))) == nil {
		f[ChartFile] = []byte(root.MustString())
	}
}

// setBuildMetadata puts text after the plus of the chart's version, which loses a v in front.
func (f Files) setBuildMetadata(text string) error {
	version, err := semver.NewVersion(f.Version())
	if err == nil {
		*version, err = version.SetMetadata(text)
	}
	if err != nil {
		return fmt.Errorf("the chart's version is %q: %w", f.Version(), err)
	}
	f.setField("version", version.String())
	return nil
}
