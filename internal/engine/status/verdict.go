package status

import (
	"cmp"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// verdict is one container on its way to a state.
type verdict struct {
	report.Container
	running imageID
	desired images.DesiredImage
	// node is the platform of the pod's node, if that is known.
	node string
	// spec is the container's own image, which may have a digest.
	spec imageref.Ref
	// mayBeInjected is set where the input does not tell whether the policy ever saw the container.
	mayBeInjected bool
	// whyFailing says why the kubelet cannot get the image.
	whyFailing string
	// whyNoDigest says why the running image is unknown.
	whyNoDigest string
	// fault is what kept a registry from deciding.
	fault *report.Fault
	// denial is nil unless the container runs, or is about to run, a denied image.
	denial *images.Denial
}

func newVerdict(p *pod, c container, workload desiredWorkload, node string) verdict {
	v := verdict{
		running: parseImageID(c.status.ImageID), desired: workload.byContainer[c.Name], node: node,
		spec: imageref.Parse(c.Image), mayBeInjected: p.mayHideInjection(), whyFailing: c.whyFailing(),
	}
	v.Container = report.Container{
		Namespace: workload.namespace, Owner: workload.owner, Pod: p.Metadata.Name, Name: c.Name, Image: shown(c.Image),
		Running: v.running.digest,
	}
	v.denial = v.desired.Denials.Of(v.Running, v.spec.Digest)
	if v.Running == "" {
		v.whyNoDigest = c.whyNotStarted()
	}
	if running := c.status.State.Running; running != nil {
		v.Started = running.StartedAt
	}
	return v
}

func shown(image string) string {
	safe, _ := imageref.Show(image)
	return cmp.Or(safe, object.Withheld)
}

func (v *verdict) decide(batch *lookups.Lookups) {
	v.Wanted = v.desired.Lookup.Digest
	switch {
	case v.whyFailing != "":
		v.set(report.Failing, v.whyFailing)
	case v.denial != nil && v.denial.Severity == report.Error:
		v.set(report.Stale, "its image "+v.denial.Predicate())
	case v.desired.WhyUnknown != "":
		v.set(report.Unknown, v.desired.WhyUnknown)
	case v.desired.Instead != "":
		// The container is stale whatever the answer is. The digest only completes the report.
		_ = v.askForTag(batch)
		v.set(report.Stale, "the policy would write "+v.desired.Instead)
		if v.mayBeInjected {
			v.Reason += "; if a webhook added it, get the pods with --show-managed-fields"
		}
	case v.whyNoDigest != "":
		v.set(report.Unknown, v.whyNoDigest)
	default:
		v.compare(batch)
	}
}

func (v *verdict) askForTag(batch *lookups.Lookups) (fault *report.Fault) {
	if v.Wanted == "" && v.desired.Lookup.Repository != "" {
		v.Wanted, fault = batch.Digest(v.desired.Lookup)
	}
	return fault
}

func (v *verdict) compare(batch *lookups.Lookups) {
	state, doubt := report.Unknown, "its spec names no image"
	v.fault = v.askForTag(batch)
	builds := comparison{batch: batch, node: v.node, ownRepository: v.spec.Name()}
	if v.Wanted != "" {
		builds.wanted = imageref.Ref{Repository: v.desired.Lookup.Repository, Digest: v.Wanted}
		state, doubt = builds.stateOf(v.running)
		v.fault = builds.fault
	}
	source := "its tag has now"
	if v.desired.Lookup.Digest != "" {
		source = v.desired.GivenBy + " gives"
	}
	switch {
	case v.fault != nil && v.fault.Check == report.Offline && v.Wanted != "":
		v.set(report.Unknown, "its imageID is not the digest that "+source+
			"; this run is offline, and only the registry can tell if it is another name of that build")
	case v.fault != nil && v.fault.Check == report.Offline:
		v.set(report.Unknown, "this run is offline, and only the registry knows what its tag has now")
	case v.fault != nil:
		v.set(report.Unknown, v.fault.Message)
	// A runtime starts an image by the digest in its spec, whatever name it then reports.
	case state == report.Current, state == report.Unknown && v.spec.Digest != "" && v.spec.Digest == v.Wanted:
		v.set(report.Current, "it runs the build that "+source)
	// A registry that deletes untagged builds leaves nothing else to compare.
	case builds.isGone:
		v.set(report.Stale, "its build is gone from its repository, and is not the one that "+source)
	case state == report.Unknown:
		v.set(report.Unknown, doubt)
	default:
		v.set(report.Stale, "it does not run the build that "+source)
	}
}

func (v *verdict) set(state report.State, reason string) {
	v.State = state
	v.Reason = reason
}
