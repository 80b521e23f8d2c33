package status

import (
	"slices"
	"strconv"
	"strings"
)

// pod is the little of a pod that is read. It also reads a list, a Node's labels, and the type of any other object.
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
			injectorMarks
		} `json:"annotations"`
		ManagedFields   []managedFields  `json:"managedFields"`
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
	NodeName            string          `json:"nodeName,omitempty"`
	InitContainers      []containerSpec `json:"initContainers,omitempty"`
	Containers          []containerSpec `json:"containers,omitempty"`
	EphemeralContainers []containerSpec `json:"ephemeralContainers,omitempty"`
}

func (p *pod) isFinished() bool { return p.Status.Phase == "Succeeded" || p.Status.Phase == "Failed" }

// platform is for a Node. It is empty if the node's labels do not tell.
func (p *pod) platform() string {
	system, architecture := p.Metadata.Labels["kubernetes.io/os"], p.Metadata.Labels["kubernetes.io/arch"]
	if system == "" || architecture == "" {
		return ""
	}
	return system + "/" + architecture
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
