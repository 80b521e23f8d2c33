package report

import "time"

// State says whether a container runs what it should.
type State string

// The states.
const (
	Current State = "current"
	Stale   State = "stale"
	Unknown State = "unknown"
	// Failing is for a container that waits because its image is invalid or cannot be pulled.
	Failing State = "failing"
)

// Container is the verdict on one container of a pod.
type Container struct {
	Namespace string `json:"namespace"`
	Pod       string `json:"pod"`
	Name      string `json:"container"`
	// Image is the one in the pod's spec.
	Image string `json:"image"`
	// Running is the digest in the container's status, and Wanted the one that it should have.
	// Either is empty if unknown.
	Running string `json:"running"`
	Wanted  string `json:"wanted"`
	State   State  `json:"state"`
	Reason  string `json:"reason"`

	// Owner is the workload behind the pod, as Kind/name.
	Owner string `json:"-"`
	// Started is zero for a container that is not running.
	Started time.Time `json:"-"`
}
