package report

// Build is what an image's annotations or labels say of it. It is a registry's text, and any of it may be empty.
type Build struct {
	Version  string `json:"version,omitempty"`
	Revision string `json:"revision,omitempty"`
	Created  string `json:"created,omitempty"`
}

// LockChange is the change to one entry of the lock file.
type LockChange struct {
	// Image is the normalised repository:tag. It has the new tag, unless the entry is removed.
	Image string `json:"image"`
	// Track names the tags that a tracked entry moves between, and OldTag is the one that it has left.
	Track  string `json:"track,omitempty"`
	OldTag string `json:"oldTag,omitempty"`
	// Old and New are digests. Old is empty for an entry that is added, and New for one that is removed.
	Old      string `json:"old"`
	New      string `json:"new"`
	OldBuild Build  `json:"oldBuild,omitzero"`
	NewBuild Build  `json:"newBuild,omitzero"`
	// Workloads are the objects of the input that use the entry, each once.
	Workloads []Workload `json:"workloads"`
	// File is the lock file. It is set only for manifests with their releases, which may have several.
	File string `json:"file,omitempty"`
}

// Workload is an object that runs an image.
type Workload struct {
	Kind      string `json:"kind"`
	Name      string `json:"name"`
	Namespace string `json:"namespace,omitempty"`
	// Release is as in a Place.
	Release string `json:"release,omitempty"`
}
