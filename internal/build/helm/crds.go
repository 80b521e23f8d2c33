package helm

import (
	"crypto/sha256"
	"slices"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
)

// crdsIn parses a text once in a run. CRDs are most of many charts' bytes, and the same in each release of a chart.
func (c *Client) crdsIn(text []byte) manifest.CRDs {
	sum := sha256.Sum256(text)
	found, _ := c.crds.Get(string(sum[:]), func() (manifest.CRDs, error) { return manifest.ReadCRDs(text), nil })
	return found
}

// withCRDs adds to a cluster what some CRDs serve, in order and once.
func (c *Client) withCRDs(cluster Cluster, files []Document) Cluster {
	var served []string
	for _, file := range files {
		served = append(served, c.crdsIn(trimmed(file.Text)).Served...)
	}
	slices.Sort(served)
	cluster.APIVersions = slices.Concat(cluster.APIVersions, slices.Compact(served))
	return cluster
}

// outline leaves out the spec of each CRD.
func (c *Client) outline(output *Output) {
	outlined := func(text []byte) []byte {
		if !manifest.MayHoldCRD(text) {
			return text
		}
		return c.crdsIn(text).Outlined(text)
	}
	output.Manifests = outlined(output.Manifests)
	for _, documents := range [][]Document{output.CRDs, output.Templates} {
		for i := range documents {
			documents[i].Text = outlined(documents[i].Text)
		}
	}
}
