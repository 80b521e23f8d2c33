package status

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

type containerStatus struct {
	Name    string `json:"name"`
	ImageID string `json:"imageID"`
	State   struct {
		Running *struct {
			StartedAt time.Time `json:"startedAt"`
		} `json:"running"`
		Waiting struct {
			Reason string `json:"reason"`
		} `json:"waiting"`
		Terminated *struct{} `json:"terminated"`
	} `json:"state"`
}

// containerSpec keeps the fields that can hold an image.
type containerSpec struct {
	Name    string          `json:"name"`
	Image   string          `json:"image"`
	Command json.RawMessage `json:"command,omitempty"`
	Args    json.RawMessage `json:"args,omitempty"`
	Env     json.RawMessage `json:"env,omitempty"`
}

// container is one that runs, or is meant to.
type container struct {
	containerSpec
	status containerStatus
}

// containers leaves out those that are done. An init container counts while it runs or its image holds
// the pod up. A debug container counts only while it runs, since one that is mistyped can never be removed.
func (p *pod) containers() (live []container) {
	add := func(specs []containerSpec, statuses []containerStatus, counts func(container) bool) {
		for _, spec := range specs {
			c := container{containerSpec: spec}
			if i := slices.IndexFunc(statuses, func(s containerStatus) bool { return s.Name == spec.Name }); i >= 0 {
				c.status = statuses[i]
			}
			if c.status.State.Running != nil || counts(c) {
				live = append(live, c)
			}
		}
	}
	add(p.Spec.InitContainers, p.Status.InitContainerStatuses, func(c container) bool { return c.whyFailing() != "" })
	add(p.Spec.Containers, p.Status.ContainerStatuses,
		func(c container) bool { return c.status.State.Terminated == nil })
	add(p.Spec.EphemeralContainers, p.Status.EphemeralContainerStatuses, func(container) bool { return false })
	return live
}

// whyFailing is empty unless the kubelet cannot get the container's image.
// The kubelet's own message is left out, since it may quote a login or a signed URL.
func (c container) whyFailing() string {
	switch reason := c.status.State.Waiting.Reason; reason {
	case "InvalidImageName":
		return "its image is no valid reference (InvalidImageName)"
	case "ErrImagePull", "ImagePullBackOff", "ErrImageNeverPull", "ImageInspectError", "RegistryUnavailable",
		"SignatureValidationFailed":
		return "its image cannot be pulled (" + reason + "); kubectl describe pod tells why"
	}
	return ""
}

// whyNotStarted is for a container without an image id.
func (c container) whyNotStarted() string {
	if c.status.ImageID != "" {
		return "its imageID holds no digest"
	}
	return "it has no imageID yet: " + cmp.Or(c.status.State.Waiting.Reason, "it has not started")
}

// imageID is what a runtime says that a container runs.
type imageID struct {
	digest string
	// reference is the whole id, without its scheme.
	reference string
	// isBare is set without a repository in front, which is how runtimes give the digest of an image's config.
	isBare bool
}

// parseImageID gives no digest for a form that is unknown.
func parseImageID(text string) imageID {
	if _, rest, hasScheme := strings.Cut(text, "://"); hasScheme {
		text = rest
	}
	at := strings.LastIndexByte(text, '@')
	id := imageID{digest: text[at+1:], reference: text, isBare: at < 0}
	if !strings.Contains(id.digest, ":") {
		id.digest = "sha256:" + id.digest
	}
	if !imageref.IsDigest(id.digest) {
		return imageID{}
	}
	return id
}

// repository is normalised, and empty if the id has no valid one.
func (id imageID) repository() string {
	if id.isBare || !imageref.IsValid(id.reference) {
		return ""
	}
	return imageref.Parse(id.reference).Name()
}
