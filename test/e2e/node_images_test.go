//go:build e2e && node

package e2e

import (
	"archive/tar"
	"bytes"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/partial"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/static"
	"github.com/google/go-containerregistry/pkg/v1/types"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

// otherArchitecture is one that the node does not have.
const otherArchitecture = "s390x"

// runnable is an image that prints text. With arguments it then ends, as a Job does, and else it waits to be stopped.
func runnable(t *testing.T, text string) v1.Image {
	t.Helper()
	program := []byte(testkit.ReadFile(t, tool(t, "busybox")))
	var archive bytes.Buffer
	files := tar.NewWriter(&archive)
	testkit.Must(t, files.WriteHeader(&tar.Header{Name: "busybox", Mode: 0o755, Size: int64(len(program))}))
	_, err := files.Write(program)
	testkit.Must(t, err)
	testkit.Must(t, files.Close())
	const script = `echo "$TEXT"; test $# = 0 || exit 0; trap "exit 0" TERM; /busybox sleep 3600 & wait`
	// With the test's name in it, no two scenarios share a config, by which containerd keeps its images.
	image, err := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: "linux", Architecture: runtime.GOARCH, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{Entrypoint: []string{"/busybox", "sh", "-c", script, "sh"}, Env: []string{"TEXT=" + text, "TEST=" + t.Name()}},
	})
	testkit.Must(t, err)
	image, err = mutate.AppendLayers(image, static.NewLayer(archive.Bytes(), types.DockerUncompressedLayer))
	testkit.Must(t, err)
	return image
}

// repackaged has the image's config and layers under another manifest.
func repackaged(image v1.Image, note string) v1.Image {
	other, _ := mutate.Annotations(image, map[string]string{"note": note}).(v1.Image)
	return other
}

// indexOf has one image for the node's platform, and one for another.
func indexOf(own, other v1.Image) v1.ImageIndex {
	onLinux := func(architecture string) v1.Descriptor {
		return v1.Descriptor{Platform: &v1.Platform{OS: "linux", Architecture: architecture}}
	}
	return mutate.AppendManifests(empty.Index,
		mutate.IndexAddendum{Add: own, Descriptor: onLinux(runtime.GOARCH)}, mutate.IndexAddendum{Add: other, Descriptor: onLinux(otherArchitecture)})
}

// builds pushes to the real registry, and remembers under which names.
type builds struct {
	t *testing.T
	// pushed has each image before the index that lists it.
	pushed []name.Reference
}

func newBuilds(t *testing.T) *builds { return &builds{t: t} }

func digestOf(t *testing.T, built remote.Taggable) string {
	t.Helper()
	digest, err := partial.Digest(built)
	testkit.Must(t, err)
	return digest.String()
}

func (b *builds) push(image string, built remote.Taggable) string {
	b.t.Helper()
	tag, err := name.NewTag(image)
	testkit.Must(b.t, err)
	testkit.Must(b.t, remote.Push(tag, built, remote.WithContext(b.t.Context())))
	if index, isIndex := built.(v1.ImageIndex); isIndex {
		listed, err := index.IndexManifest()
		testkit.Must(b.t, err)
		for _, child := range listed.Manifests {
			b.pushed = append(b.pushed, tag.Digest(child.Digest.String()))
		}
	}
	digest := digestOf(b.t, built)
	b.pushed = append(b.pushed, tag.Digest(digest), tag)
	return digest
}

// manifests returns what the registry has now, in the form that a script's load reads.
func (b *builds) manifests() string {
	var tagged, untagged strings.Builder
	seen := map[string]bool{}
	for _, reference := range b.pushed {
		manifest, err := remote.Get(reference, remote.WithContext(b.t.Context()))
		if seen[reference.Name()] || err != nil && strings.Contains(err.Error(), "MANIFEST_UNKNOWN") {
			continue
		}
		testkit.Must(b.t, err)
		seen[reference.Name()] = true
		lines := &untagged
		if _, isTag := reference.(name.Tag); isTag {
			lines = &tagged
		}
		fmt.Fprintln(lines, reference.Context().RepositoryStr(), reference.Identifier(), string(manifest.Manifest))
	}
	return untagged.String() + tagged.String()
}
