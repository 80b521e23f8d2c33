// Package manifest finds the Kubernetes objects in a document, and selects
// objects and their fields.
package manifest

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// HelmFilename is the annotation by which Helm 4 tells a post-renderer an object's template.
const HelmFilename = "postrenderer.helm.sh/postrender-filename"

// Placeholder stands for a value that no file holds, such as one from a Secret. It is valid in names and in images.
const Placeholder = "pinfloatplaceholder"

// Object is a document, or an item of a List, that should be a Kubernetes object.
type Object struct {
	Node, Metadata          *yamledit.Node
	APIVersion, Group, Kind string
	// Name is metadata.name, or else generateName.
	Name string
	// Namespace is the object's own, or else the run's. It is "" if unknown or cluster-wide.
	Namespace string
	// Template is the chart's file that rendered the object, if known.
	Template string
	// HoldsItems is set where the key items holds objects of their own.
	HoldsItems bool
	// inList is set for an item of a list, and inHookList if the outermost list is a Helm hook.
	inList, inHookList bool
}

// Objects returns the objects of a document, with Lists opened.
func Objects(doc yamledit.Document, root *yamledit.Node, namespace string) []*Object {
	return appendObjects(nil, root, Object{Namespace: namespace, Template: Template(doc)})
}

// NewObject returns the object at root, which must be no list.
func NewObject(root *yamledit.Node, namespace string) *Object {
	return newObject(root, Object{Namespace: namespace})
}

func appendObjects(objects []*Object, n *yamledit.Node, inherited Object) []*Object {
	if n.IsNull() {
		return objects
	}
	o := newObject(n, inherited)
	if o.IsClusterWide() {
		o.Namespace = ""
	}
	if !o.isList() {
		return append(objects, o)
	}
	if o.isObjectToo() {
		o.HoldsItems = true
		objects = append(objects, o)
	}
	inherited = o.inheritance(inherited.Namespace)
	for _, item := range n.Get("items").Items() {
		objects = appendObjects(objects, item, inherited)
	}
	return objects
}

func newObject(n *yamledit.Node, inherited Object) *Object {
	metadata := n.Get("metadata")
	o := &Object{
		Node: n, Metadata: metadata,
		APIVersion: cmp.Or(n.TextOf("apiVersion"), inherited.APIVersion),
		Kind:       cmp.Or(n.TextOf("kind"), inherited.Kind),
		Name:       cmp.Or(metadata.TextOf("name"), metadata.TextOf("generateName")),
		Namespace:  cmp.Or(metadata.TextOf("namespace"), inherited.Namespace),
		inList:     inherited.inList, inHookList: inherited.inHookList,
	}
	o.Template = cmp.Or(o.Annotation(HelmFilename), inherited.Template)
	if group, _, ok := strings.Cut(o.APIVersion, "/"); ok {
		o.Group = group
	}
	return o
}

// Rewritten returns the object as it reads with its edits made. That is a list's items, should they make one of it.
func (o *Object) Rewritten() []*Object {
	switch {
	case !o.Node.Edited():
		return []*Object{o}
	// Its items are objects of their own, and are read separately.
	case o.HoldsItems:
		final := newObject(o.Node.Reread(), *o)
		final.HoldsItems = true
		return []*Object{final}
	}
	return appendObjects(nil, o.Node.Reread(), *o)
}

// inheritance is what the items of the list o take from it.
func (o *Object) inheritance(namespace string) Object {
	inherited := Object{Namespace: namespace, Template: o.Template, inList: true, inHookList: o.IsHelmHook()}
	if o.Kind != "List" && o.Kind != ResourceList {
		// The items of a typed list may leave out their type.
		inherited.APIVersion = o.APIVersion
		inherited.Kind = strings.TrimSuffix(o.Kind, "List")
	}
	return inherited
}

// isList tells a list from an object whose kind merely ends in List.
func (o *Object) isList() bool {
	items := o.Node.Get("items")
	if !strings.HasSuffix(o.Kind, "List") {
		// kubectl applies the items of any kind, and gives that kind to those that state none.
		return slices.ContainsFunc(items.Items(), mayBeApplied)
	}
	if items.IsNull() {
		return o.Kind == "List" || o.Name == "" && (items.Exists() || o.Kind == ResourceList)
	}
	return items.IsList() && (o.Kind == "List" || o.Name == "" ||
		slices.ContainsFunc(items.Items(), (*yamledit.Node).IsMap))
}

// mayBeApplied tells an object, or a list of them, from other data under a key called items.
func mayBeApplied(item *yamledit.Node) bool {
	hasType := item.Get("kind").Exists() && item.Get("apiVersion").Exists()
	return hasType || item.Get("metadata").IsMap() || slices.ContainsFunc(item.Get("items").Items(), mayBeApplied)
}

// isObjectToo reports a list that has content of its own. kustomize keeps it as an object unless its kind ends in List.
func (o *Object) isObjectToo() bool {
	isContent := func(field *yamledit.Node) bool {
		return !slices.Contains([]string{"apiVersion", "kind", "metadata", "items"}, field.Key())
	}
	return o.Name != "" && !strings.HasSuffix(o.Kind, "List") && slices.ContainsFunc(o.Node.Fields(), isContent)
}

// IsPullReport reports the two lines that Helm 4.2.1 to 4.2.4 print before the manifests of an oci:// chart.
func IsPullReport(root *yamledit.Node) bool {
	return root.Get("Pulled").IsString() && root.Get("Digest").IsString() && len(root.Fields()) == 2
}

// Template returns the file that Helm's "# Source:" comment names, or "".
func Template(doc yamledit.Document) string {
	const marker = "# Source: "
	at := bytes.LastIndex(doc.Head, []byte(marker))
	if at < 0 {
		return ""
	}
	line, _, _ := bytes.Cut(doc.Head[at+len(marker):], []byte{'\n'})
	return string(bytes.TrimSpace(line))
}

// Annotation returns an annotation's value, or "".
func (o *Object) Annotation(key string) string { return o.Metadata.Get("annotations", key).Text() }

// Is reports whether the object has this group and kind.
func (o *Object) Is(group, kind string) bool { return o.Group == group && o.Kind == kind }

// IsSecret reports whether the object's values must stay out of every message.
func (o *Object) IsSecret() bool { return o.Kind == "Secret" }

// IsCRD reports whether the object is a CustomResourceDefinition.
func (o *Object) IsCRD() bool { return o.Is(CRDGroup, CRDKind) }

// IsBuiltIn reports whether the object is in a group that holds Kubernetes' own workloads.
func (o *Object) IsBuiltIn() bool {
	return o.Group == "" || o.Group == "apps" || o.Group == "batch" || o.Group == "extensions"
}

// IsKubernetesOwn reports whether the object's kind comes with Kubernetes.
func (o *Object) IsKubernetesOwn() bool {
	name, isUnderK8s := strings.CutSuffix(o.Group, ".k8s.io")
	return !strings.Contains(o.Group, ".") || isUnderK8s && slices.Contains(ownGroups, name)
}

// ownGroups leaves out the groups under k8s.io that come as CRDs.
var ownGroups = []string{
	"admissionregistration", "apiextensions", "apiregistration", "certificates", "coordination", "discovery", "events",
	"flowcontrol.apiserver", "networking", "node", "rbac.authorization", "resource", "scheduling", "storage",
}

// The type of a CustomResourceDefinition.
const (
	CRDGroup = "apiextensions.k8s.io"
	CRDKind  = "CustomResourceDefinition"
)

// CRDIdentity returns a CustomResourceDefinition with only its apiVersion, kind
// and metadata parsed. It returns nil unless doc is certain to be one.
func CRDIdentity(doc yamledit.Document) *Object {
	head, ok := doc.Before("spec", "status")
	if !ok || !MayHoldCRD(head.Text) {
		return nil
	}
	tree, err := yamledit.Parse(head)
	if err != nil || tree.HasMergeKeys() {
		return nil
	}
	objects := Objects(head, tree.Root(), "")
	if len(objects) == 1 && objects[0].Node.Parent() == nil && objects[0].IsCRD() && objects[0].Name != "" {
		return objects[0]
	}
	return nil
}
