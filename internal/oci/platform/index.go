package platform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// MissingManifests completes the sentence `image "..."` for an index that lists an image which the registry lacks,
// as a clean-up job leaves it. It asks for the images of the wanted platforms, or for all if none is wanted.
func MissingManifests(batch *lookups.Lookups, index imageref.Ref, wanted []string) (string, *report.Fault) {
	if !batch.IsIndex(index) {
		return "", nil
	}
	contents, fault := batch.Contents(index)
	var gone []string
	for _, digest := range pulledFor(contents, wanted) {
		image := index.WithDigest(digest)
		switch _, absence := batch.Digest(image); {
		case absence == nil:
			if predicate, fault := MissingManifests(batch, image, wanted); predicate != "" || fault != nil {
				return predicate, fault
			}
		case absence.Check == report.ImageNotFound:
			gone = append(gone, cmp.Or(contents.Platforms[digest], digest))
		default:
			return "", absence
		}
	}
	if gone == nil {
		return "", fault
	}
	predicate := fmt.Sprintf("cannot be pulled for %s: its index lists a manifest that the registry lacks; "+
		"push the image again", strings.Join(gone, ", "))
	if wanted == nil && len(gone) < len(contents.Manifests) {
		predicate += ", or give its rule the platforms that your nodes have"
	}
	return predicate, nil
}

// pulledFor returns the manifests that nodes of the wanted platforms take from an index.
func pulledFor(index lookup.ImageContents, wanted []string) (digests []string) {
	if wanted == nil {
		return index.Manifests
	}
	offered := make([]string, len(index.Manifests))
	for i, digest := range index.Manifests {
		offered[i] = index.Platforms[digest]
	}
	for _, node := range wanted {
		if i := choose(offered, node); i >= 0 && !slices.Contains(digests, index.Manifests[i]) {
			digests = append(digests, index.Manifests[i])
		}
	}
	return digests
}
