package audit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/oci/platform"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// whyHollow reports an index that lists an image which the registry lacks, as a clean-up job leaves it.
// It asks for the images of the wanted platforms, or for all if none is wanted.
func whyHollow(batch *lookups.Lookups, index imageref.Ref, wanted []string) *report.Fault {
	if !batch.IsIndex(index) {
		return nil
	}
	contents, fault := batch.Contents(index)
	if fault != nil {
		return unverified(fault)
	}
	var gone []string
	for _, digest := range pulledFor(contents, wanted) {
		image := index.WithDigest(digest)
		switch _, fault := batch.Digest(image); {
		case fault == nil:
			if fault := whyHollow(batch, image, wanted); fault != nil {
				return fault
			}
		case fault.Check == report.ImageNotFound:
			gone = append(gone, cmp.Or(contents.Platforms[digest], digest))
		default:
			return unverified(fault)
		}
	}
	if gone == nil {
		return nil
	}
	message := fmt.Sprintf("cannot be pulled for %s: its index lists a manifest that the registry lacks; "+
		"push the image again", strings.Join(gone, ", "))
	if wanted == nil && len(gone) < len(contents.Manifests) {
		message += ", or give its rule the platforms that your nodes have"
	}
	return &report.Fault{Check: report.PlatformMissing, Message: message}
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
		if i := platform.Choose(offered, node); i >= 0 && !slices.Contains(digests, index.Manifests[i]) {
			digests = append(digests, index.Manifests[i])
		}
	}
	return digests
}

// buildOfTag returns the digest that a pin's tag has now, or the pin's own if the tag is an index that lists it.
func buildOfTag(batch *lookups.Lookups, pin imageref.Ref) (string, *report.Fault) {
	tag := pin.WithDigest("")
	current, fault := batch.Digest(tag)
	if current == pin.Digest || !batch.IsIndex(tag) {
		return current, fault
	}
	contents, fault := batch.Contents(pin.WithDigest(current))
	if slices.Contains(contents.Manifests, pin.Digest) {
		return pin.Digest, nil
	}
	return current, fault
}
