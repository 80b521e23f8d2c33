package appset

import (
	"errors"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

const (
	typeLabel   = "argocd.argoproj.io/secret-type"
	localServer = "https://kubernetes.default.svc"
	// describeOne follows a sentence that says that no file describes a cluster.
	describeOne = "describe each in a file that you name as one more input, as a Secret with the label " + typeLabel +
		"=cluster, its other labels, and name and server under stringData; it needs no credential"
)

// cluster is what Argo CD's Secret for one tells a template. It holds no credential.
type cluster struct {
	Name, Server, Project string
	Labels, Annotations   map[string]string
}

type clusterGenerator struct {
	common
	Selector selector          `json:"selector"`
	Values   map[string]string `json:"values"`
	FlatList bool              `json:"flatList"`
}

func needsClusters(generators *yamledit.Node) bool {
	return slices.ContainsFunc(generators.Items(), func(g *yamledit.Node) bool {
		return g.Get("clusters").Exists() ||
			needsClusters(g.Get("matrix", "generators")) || needsClusters(g.Get("merge", "generators"))
	})
}

func findClusters(object release.Found) (clusters []cluster, err error) {
	secrets, err := object.Secrets(typeLabel, "cluster")
	for _, secret := range secrets {
		found := cluster{
			Name: secretText(secret, "name"), Server: secretText(secret, "server"),
			Project: secretText(secret, "project"),
			Labels:  textsOf(secret.Metadata.Get("labels")), Annotations: textsOf(secret.Metadata.Get("annotations")),
		}
		// kubectl keeps a copy of the whole Secret there.
		delete(found.Annotations, "kubectl.kubernetes.io/last-applied-configuration")
		if found.Name == manifest.Placeholder {
			found.Name += "-" + secret.Name
		}
		// Of two Secrets for one cluster, the last counts.
		clusters = slices.DeleteFunc(clusters, func(other cluster) bool { return other.Name == found.Name })
		clusters = append(clusters, found)
	}
	return clusters, err
}

func secretText(secret *manifest.Object, key string) string {
	for _, value := range secret.SecretValues() {
		switch {
		case value.Field.Key() != key:
		case strings.Contains(manifest.WithoutCiphertext(value.Field.Text()), manifest.Placeholder):
			return manifest.Placeholder
		default:
			return value.Text
		}
	}
	return ""
}

func textsOf(n *yamledit.Node) map[string]string {
	texts := map[string]string{}
	for _, field := range n.Fields() {
		texts[field.Key()] = field.Text()
	}
	return texts
}

func (e *expansion) clusters(g *clusterGenerator) (sets []parameters, err error) {
	all := e.Clusters
	switch isLocal := func(c cluster) bool { return c.Server == localServer }; {
	case all == nil && !g.Selector.isEmpty():
		return nil, errors.New("no file describes a cluster; " + describeOne)
	case g.Selector.isEmpty() && !slices.ContainsFunc(all, isLocal):
		all = append(slices.Clip(all), cluster{Name: "in-cluster", Server: localServer})
	}
	if e.Clusters == nil {
		e.renderer.AddCaveats("no file describes a cluster, so it is rendered only for Argo CD's own; " + describeOne)
	}
	for _, c := range all {
		matches, err := g.Selector.matches(c.Labels)
		if err != nil {
			return nil, err
		}
		if !matches {
			continue
		}
		set := e.parametersOf(c)
		if err := e.addValues(set, g.Values); err != nil {
			return nil, err
		}
		sets = append(sets, set)
	}
	if g.FlatList {
		return []parameters{{"clusters": sets}}, nil
	}
	return sets, nil
}

func (e *expansion) parametersOf(c cluster) parameters {
	set := parameters{"name": c.Name, "nameNormalized": normalize(c.Name), "server": c.Server, "project": c.Project}
	metadata, prefix := set, "metadata."
	// Argo CD's own cluster has no Secret, and so no metadata.
	if e.isGo && c.Labels != nil {
		metadata, prefix = parameters{}, ""
		set["metadata"] = metadata
	}
	e.addTexts(metadata, c.Labels, prefix+"labels")
	e.addTexts(metadata, c.Annotations, prefix+"annotations")
	return set
}
