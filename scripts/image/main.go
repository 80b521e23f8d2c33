// Command image packs some Linux builds of pinfloat into one multi-platform image, with no Docker engine.
// It writes the image into a folder, pushes it if it is given a name, and prints its reference by digest.
package main

import (
	"archive/tar"
	"bytes"
	"debug/buildinfo"
	"flag"
	"fmt"
	"io"
	"log"
	"os"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// user is a number, since the kubelet cannot tell that a name is not root's.
const user = "65532:65532"

func main() {
	log.SetFlags(0)
	folder := flag.String("layout", "", "the folder to write the image into")
	target := flag.String("push", "", "the name to push it to, or empty")
	flag.Parse()
	if err := run(*folder, *target, flag.Args()); err != nil {
		log.Fatal("image: ", err)
	}
}

func run(folder, target string, binaries []string) error {
	index := mutate.IndexMediaType(empty.Index, types.OCIImageIndex)
	for _, path := range binaries {
		entry, err := imageOf(path)
		if err != nil {
			return err
		}
		index = mutate.AppendManifests(index, entry)
	}
	if _, err := layout.Write(folder, index); err != nil || target == "" {
		return err
	}
	tag, err := name.NewTag(target)
	if err != nil {
		return err
	}
	if err := remote.WriteIndex(tag, index, remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return err
	}
	digest, err := index.Digest()
	if err == nil {
		_, err = fmt.Printf("%s@%s\n", target, digest)
	}
	return err
}

// imageOf holds the binary and nothing else. No time goes in, so one source gives one digest.
func imageOf(path string) (entry mutate.IndexAddendum, err error) {
	platform, err := platformOf(path)
	if err != nil {
		return entry, err
	}
	layer, err := layerOf(path)
	if err != nil {
		return entry, err
	}
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	image, err := mutate.ConfigFile(base, &v1.ConfigFile{
		OS: platform.OS, Architecture: platform.Architecture, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{
			Entrypoint: []string{"/pinfloat"}, User: user,
			Labels: map[string]string{"org.opencontainers.image.source": "https://github.com/pinfloat/pinfloat"},
		},
	})
	if err == nil {
		image, err = mutate.AppendLayers(image, layer)
	}
	return mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: platform}}, err
}

func platformOf(path string) (*v1.Platform, error) {
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return nil, err
	}
	settings := map[string]string{}
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	if settings["GOOS"] != "linux" || settings["CGO_ENABLED"] != "0" {
		return nil, fmt.Errorf("%s is no static build for Linux", path)
	}
	return &v1.Platform{OS: "linux", Architecture: settings["GOARCH"]}, nil
}

func layerOf(path string) (v1.Layer, error) {
	binary, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	files := tar.NewWriter(&archive)
	// The writer cannot fail on a buffer.
	_ = files.WriteHeader(&tar.Header{Name: "pinfloat", Mode: 0o755, Size: int64(len(binary))})
	_, _ = files.Write(binary)
	_ = files.Close()
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
}
