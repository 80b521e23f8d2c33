package status

import (
	"slices"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// comparison finds out whether two digests in one repository name the same build.
// It asks as little as it can, since Docker Hub counts each GET as a pull.
// While a look-up is pending, its answers mean nothing.
type comparison struct {
	batch      *lookups.Lookups
	repository string
}

func (c comparison) contents(digest string) (lookup.ImageContents, *report.Fault) {
	return c.batch.Contents(imageref.Ref{Repository: c.repository, Digest: digest})
}

func (c comparison) isSameBuild(running imageID, wanted string) (bool, *report.Fault) {
	if running.digest == wanted {
		return true, nil
	}
	inWanted, fault := c.contents(wanted)
	switch {
	case fault != nil, c.batch.Pending != nil:
		return false, fault
	case running.digest == inWanted.Config, slices.Contains(inWanted.Manifests, running.digest):
		return true, nil
	case running.isBare && inWanted.Config == "" && inWanted.Manifests == nil:
		return false, &report.Fault{
			Check: report.ImageNotFound, Message: "the wanted image names no config to compare its imageID with",
		}
	case running.isBare:
		return c.hasConfig(inWanted.Manifests, running.digest)
	}
	return c.isOtherNameOf(running.digest, wanted, inWanted)
}

// hasConfig asks for one image after another, since the first is most often the one.
func (c comparison) hasConfig(manifests []string, config string) (bool, *report.Fault) {
	for _, manifest := range manifests {
		image, fault := c.contents(manifest)
		// A mirror may hold only the platforms that it needs.
		if fault != nil && fault.Check == report.ImageNotFound {
			continue
		}
		if fault != nil || c.batch.Pending != nil || image.Config == config {
			return image.Config == config, fault
		}
	}
	return false, nil
}

// isOtherNameOf is for a node that first pulled the same image under another digest, and keeps reporting that one.
func (c comparison) isOtherNameOf(running, wanted string, inWanted lookup.ImageContents) (bool, *report.Fault) {
	inRunning, fault := c.contents(running)
	// An old build has often been cleaned up.
	if fault != nil && fault.Check == report.ImageNotFound {
		return false, nil
	}
	if inRunning.Manifests == nil {
		return inRunning.Config != "" && inRunning.Config == inWanted.Config, fault
	}
	isUnwanted := func(manifest string) bool { return !slices.Contains(inWanted.Manifests, manifest) }
	return slices.Contains(inRunning.Manifests, wanted) || !slices.ContainsFunc(inRunning.Manifests, isUnwanted), nil
}
