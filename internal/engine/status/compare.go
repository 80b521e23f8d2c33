package status

import (
	"cmp"
	"slices"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/oci/platform"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// comparison finds out whether an imageID names the wanted build. A runtime keeps one copy of each
// config, and reports the first name under which it got that. So it is configs that tell builds apart.
// It asks as little as it can, since Docker Hub counts each GET as a pull.
// While a look-up is pending, its answers mean nothing.
type comparison struct {
	batch *lookups.Lookups
	// wanted has a digest.
	wanted imageref.Ref
	// node is the platform of the pod's node, if that is known.
	node string
	// ownRepository is the one that the pod's spec names.
	ownRepository string
	// isGone is set once that repository turns out to have lost the digest that it gave the pod.
	isGone bool
	// fault is the first that kept the wanted image's registry from answering.
	fault *report.Fault
}

// image is the build for one platform. Each field is empty where it is not known.
type image struct {
	manifest         imageref.Ref
	platform, config string
}

// likeness is how a running image compares with the wanted build.
type likeness int

const (
	same likeness = iota
	different
	untold
	// unserved is for a platform that the registry has of neither build, as a mirror may hold only those it needs.
	unserved
)

// stateOf returns the state, and for an unknown one the reason.
func (c *comparison) stateOf(running imageID) (state report.State, doubt string) {
	if running.digest == c.wanted.Digest {
		return report.Current, ""
	}
	wanted, fault := c.imagesOf(c.wanted)
	if c.fault = fault; wanted == nil {
		return report.Unknown, "the wanted build has no image that a node can run"
	}
	if slices.ContainsFunc(wanted, func(w image) bool { return w.manifest.Digest == running.digest }) {
		return report.Current, ""
	}
	candidates, doubt := c.candidatesFor(running)
	if candidates == nil {
		return report.Unknown, doubt
	}
	found := map[likeness]bool{}
	for _, candidate := range candidates {
		found[c.likenessOf(candidate, wanted)] = true
	}
	// A node that is to run a single image has that image's platform.
	isSingle := wanted[0].manifest == c.wanted
	switch {
	case found[same] && (isSingle || !found[different] && !found[untold]):
		return report.Current, ""
	case found[same] && c.node == "":
		return report.Unknown, "it runs the wanted build only if its node has one of the platforms that were not " +
			"rebuilt; add the nodes, as in kubectl get pods,nodes"
	case found[different] && !found[same] && !found[untold]:
		return report.Stale, ""
	}
	return report.Unknown, "its imageID is not the wanted digest, and the registry lacks the manifests that " +
		"would tell if it is another name of that build"
}

// imagesOf returns the images of an index, or the one image of another manifest. It is nil while that is pending.
func (c *comparison) imagesOf(ref imageref.Ref) (images []image, fault *report.Fault) {
	contents, fault := c.batch.Contents(ref)
	switch {
	case fault != nil, c.batch.Pending != nil:
		return nil, fault
	case contents.Manifests == nil:
		return []image{{manifest: ref, config: contents.Config}}, nil
	}
	for _, manifest := range contents.Manifests {
		images = append(images, image{manifest: ref.WithDigest(manifest), platform: contents.Platforms[manifest]})
	}
	return images, nil
}

// candidatesFor returns the images of which the container runs one, or else why those are unknown.
func (c *comparison) candidatesFor(running imageID) (candidates []image, doubt string) {
	if running.isBare {
		return []image{{config: running.digest, platform: c.node}}, ""
	}
	// The wanted repository comes first, since the policy and the logins are meant for that one.
	candidates, fault := c.imagesOf(c.wanted.WithDigest(running.digest))
	c.keep(fault)
	if own := running.repository(); fault != nil && c.fault == nil && own != "" && own != c.wanted.Repository {
		candidates, fault = c.imagesOf(imageref.Ref{Repository: own, Digest: running.digest})
	}
	switch {
	case fault != nil && fault.Check == report.ImageNotFound:
		c.isGone = running.repository() == c.ownRepository
		return nil, "its imageID is from another repository, which no longer has it, " +
			"so it may be an old build or another name of the wanted one"
	case fault != nil:
		return nil, "its imageID is from another repository, which cannot be read: " + fault.Message
	}
	if own := onPlatform(candidates, c.node); own != nil {
		return own, ""
	}
	return candidates, ""
}

// onPlatform keeps the images that may be for a platform.
func onPlatform(images []image, wanted string) (some []image) {
	for _, candidate := range images {
		if platform.MayBeAlike(candidate.platform, wanted) {
			some = append(some, candidate)
		}
	}
	return some
}

func (c *comparison) likenessOf(running image, wanted []image) likeness {
	counterparts := onPlatform(wanted, cmp.Or(running.platform, c.node))
	if counterparts == nil {
		return different
	}
	if slices.ContainsFunc(counterparts, func(w image) bool { return w.manifest.Digest == running.manifest.Digest }) {
		return same
	}
	own := c.configOf(running)
	isServed := false
	// They are asked for one after another, since the first is most often the one.
	for _, counterpart := range counterparts {
		config := c.configOf(counterpart)
		switch {
		case c.batch.Pending != nil:
			return untold
		case config != "" && config == own:
			return same
		}
		isServed = isServed || config != ""
	}
	switch {
	case own == "" && !isServed:
		return unserved
	case own == "" || !isServed:
		return untold
	}
	return different
}

// configOf is empty if the registry does not tell.
func (c *comparison) configOf(of image) string {
	if of.config != "" {
		return of.config
	}
	contents, fault := c.batch.Contents(of.manifest)
	if of.manifest.Repository == c.wanted.Repository {
		c.keep(fault)
	}
	return contents.Config
}

// keep records a fault, unless that only says that a manifest is gone.
func (c *comparison) keep(fault *report.Fault) {
	if fault != nil && fault.Check != report.ImageNotFound {
		c.fault = cmp.Or(c.fault, fault)
	}
}
