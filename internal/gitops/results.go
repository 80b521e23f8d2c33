package gitops

import (
	"slices"

	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/gitops/roots"
)

// clusters tells which folders of roots are clusters of their own. A cluster has one release of a name, so two folders
// that each deploy such a release are two clusters. Any others may be parts of one, as infrastructure and apps are.
type clusters struct {
	byRelease map[string][]string
	apart     map[[2]string]bool
}

func newClusters() clusters { return clusters{map[string][]string{}, map[[2]string]bool{}} }

func (c clusters) add(cluster, release string) {
	if cluster == "" || slices.Contains(c.byRelease[release], cluster) {
		return
	}
	for _, other := range c.byRelease[release] {
		c.apart[[2]string{min(cluster, other), max(cluster, other)}] = true
	}
	c.byRelease[release] = append(c.byRelease[release], cluster)
}

func (c clusters) areApart(one, other string) bool {
	return c.apart[[2]string{min(one, other), max(one, other)}]
}

// qualified puts the name of a cluster, if there is one, in front of another name.
func qualified(cluster, name string) string {
	if cluster == "" {
		return name
	}
	return cluster + ":" + name
}

// results lists the parts depth first, so that each cluster and each release stays together.
func (p *pass) results() []Result {
	results := []Result{{Part: p.top.Part}}
	var addBelow func(n *node, at int)
	addBelow = func(n *node, at int) {
		for _, j := range n.jobs {
			rendering := n.Releases.Renderings[j.id]
			if len(p.clusters.apart) > 0 {
				rendering.Name = rendering.QualifiedName
				n.Releases.Renderings[j.id] = rendering
			}
			for _, own := range j.nodes {
				part := own.Part
				if part.Release != rendering.Name {
					part = j.placed(part, rendering.Name)
				}
				part.Parent = at
				results = append(results, Result{Part: part, From: j.release})
				addBelow(own, len(results)-1)
			}
		}
	}
	addBelow(p.top, 0)
	return results
}

func (p *pass) answers() (all []release.Answers) {
	for _, j := range p.jobs {
		all = append(all, j.Answers)
	}
	return all
}

// trees returns what each release of the input deploys, itself or through others.
func (p *pass) trees() []roots.Tree {
	trees, at := make([]roots.Tree, len(p.top.jobs)), map[*job]int{}
	for i, root := range p.top.jobs {
		trees[i].ID, at[root] = root.rootID, i
	}
	for _, j := range p.jobs {
		tree := &trees[at[j.root]]
		tree.Deployed, tree.Failed = append(tree.Deployed, j.deployed...), append(tree.Failed, j.failed...)
	}
	return trees
}
