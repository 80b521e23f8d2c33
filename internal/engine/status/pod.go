package status

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

// pod is the little of a pod that is read. It also reads a list of pods, and the type of any other object.
type pod struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Items      []pod  `json:"items"`
	Metadata   struct {
		Name        string            `json:"name"`
		Namespace   string            `json:"namespace"`
		Labels      map[string]string `json:"labels"`
		Annotations struct {
			Digests string `json:"pinfloat.dev/digests"`
		} `json:"annotations"`
		OwnerReferences []ownerReference `json:"ownerReferences"`
	} `json:"metadata"`
	Spec   podSpec `json:"spec"`
	Status struct {
		Phase                      string            `json:"phase"`
		InitContainerStatuses      []containerStatus `json:"initContainerStatuses"`
		ContainerStatuses          []containerStatus `json:"containerStatuses"`
		EphemeralContainerStatuses []containerStatus `json:"ephemeralContainerStatuses"`
	} `json:"status"`
}

type ownerReference struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Name       string `json:"name"`
	Controller bool   `json:"controller"`
}

type podSpec struct {
	InitContainers      []containerSpec `json:"initContainers,omitempty"`
	Containers          []containerSpec `json:"containers,omitempty"`
	EphemeralContainers []containerSpec `json:"ephemeralContainers,omitempty"`
}

// containerSpec keeps the fields that can hold an image.
type containerSpec struct {
	Name    string          `json:"name"`
	Image   string          `json:"image"`
	Command json.RawMessage `json:"command,omitempty"`
	Args    json.RawMessage `json:"args,omitempty"`
	Env     json.RawMessage `json:"env,omitempty"`
}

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

func (p *pod) isFinished() bool { return p.Status.Phase == "Succeeded" || p.Status.Phase == "Failed" }

// container is one that runs, or is meant to.
type container struct {
	containerSpec
	status containerStatus
}

// containers leaves out those that are done. An init or debug container counts only while it runs.
func (p *pod) containers() (live []container) {
	add := func(specs []containerSpec, statuses []containerStatus, mustRun bool) {
		for _, spec := range specs {
			c := container{containerSpec: spec}
			if i := slices.IndexFunc(statuses, func(s containerStatus) bool { return s.Name == spec.Name }); i >= 0 {
				c.status = statuses[i]
			}
			if c.status.State.Running != nil || !mustRun && c.status.State.Terminated == nil {
				live = append(live, c)
			}
		}
	}
	add(p.Spec.InitContainers, p.Status.InitContainerStatuses, true)
	add(p.Spec.Containers, p.Status.ContainerStatuses, false)
	add(p.Spec.EphemeralContainers, p.Status.EphemeralContainerStatuses, true)
	return live
}

// imageID is what a runtime says that a container runs.
type imageID struct {
	digest string
	// isBare is set without a repository in front, which is how runtimes give the digest of an image's config.
	isBare bool
}

// parseImageID gives no digest for a form that is unknown.
func parseImageID(text string) imageID {
	if _, rest, hasScheme := strings.Cut(text, "://"); hasScheme {
		text = rest
	}
	at := strings.LastIndexByte(text, '@')
	digest := text[at+1:]
	if !strings.Contains(digest, ":") {
		digest = "sha256:" + digest
	}
	if !imageref.IsDigest(digest) {
		return imageID{}
	}
	return imageID{digest: digest, isBare: at < 0}
}

// owner returns the workload that a chart would hold, as far as the pod tells. Without one it is the pod.
func (p *pod) owner() ownerReference {
	references := p.Metadata.OwnerReferences
	if len(references) == 0 || references[0].Kind == "Node" {
		return ownerReference{APIVersion: "v1", Kind: "Pod", Name: p.Metadata.Name}
	}
	direct := references[max(0, slices.IndexFunc(references, func(r ownerReference) bool { return r.Controller }))]
	dash := strings.LastIndexByte(direct.Name, '-')
	base, suffix := direct.Name[:max(dash, 0)], direct.Name[dash+1:]
	switch {
	case base == "":
	case direct.Kind == "ReplicaSet" && suffix == p.Metadata.Labels["rollouts-pod-template-hash"]:
		return ownerReference{APIVersion: "argoproj.io/v1alpha1", Kind: "Rollout", Name: base}
	case direct.Kind == "ReplicaSet" && suffix == p.Metadata.Labels["pod-template-hash"]:
		return ownerReference{APIVersion: "apps/v1", Kind: "Deployment", Name: base}
	case direct.Kind == "Job" && isScheduledMinute(suffix):
		return ownerReference{APIVersion: "batch/v1", Kind: "CronJob", Name: base}
	}
	return direct
}

// isScheduledMinute reports what a CronJob puts after its Jobs' names: minutes
// since 1970. A date such as 20260101 is lower.
func isScheduledMinute(suffix string) bool {
	const in2021, in2084 = 27_000_000, 60_000_000
	minute, err := strconv.Atoi(suffix)
	return err == nil && minute >= in2021 && minute < in2084
}

// whyNotStarted is for a container without an image id.
func (c container) whyNotStarted() string {
	if c.status.ImageID != "" {
		return "its imageID holds no digest"
	}
	return "it has no imageID yet: " + cmp.Or(c.status.State.Waiting.Reason, "it has not started")
}
