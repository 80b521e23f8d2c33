package locate

import (
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/guess"
)

// searchMap finds images by their shape, in a map of a custom resource that is called name.
func (f *finder) searchMap(n *yamledit.Node, name string, s scope) {
	if !f.mayPullFrom(n) {
		return
	}
	children := slices.DeleteFunc(n.Fields(), f.isUnpulledField)
	if n.Get("name").IsString() && (name == "container" || strings.HasSuffix(name, "Container")) {
		f.searchContainer(n, nil)
	}
	// Containers go first, so that each image is found with its pull policy.
	var pod *Pod
	if isPodSpec(n) {
		pod = f.podAt(n, "")
	}
	for _, child := range children {
		if guess.IsContainerList(child.Key()) {
			for _, item := range child.Items() {
				f.searchContainer(item, pod)
			}
		}
	}
	if n.Get("image").Exists() {
		s.field = f.fieldAt(n)
	}
	s.kind = policy.InCustomResources
	s.isMap = true
	f.addReplacedName(s, n)
	s.block = f.searchValues(s, name, fieldValues(children))
	for _, child := range children {
		f.searchBelow(child, child.Key(), s)
	}
	if pod != nil && pod.Template != nil {
		f.searchInjected(pod.Template.Get("metadata"))
	}
}

func (f *finder) searchBelow(n *yamledit.Node, name string, s scope) {
	switch {
	case n.IsMap():
		f.searchMap(n, name, s)
	case n.IsList():
		f.searchList(n, name, s)
	}
}

func (f *finder) searchList(list *yamledit.Node, name string, s scope) {
	s.kind = policy.InCustomResources
	s.isMap = false
	if name == "images" && list.Parent().Key() == "kustomize" {
		f.addOverrides(s, list)
	}
	var scalars, variables []*yamledit.Node
	for _, item := range list.Items() {
		switch {
		case item.IsScalar():
			scalars = append(scalars, item)
		case f.placeholders != nil && (name == "params" || name == "parameters"):
			f.searchParameter(item)
		case item.TextOf(variableNameKey) != "" && item.Get("value").IsScalar():
			variables = append(variables, item)
		default:
			f.searchBelow(item, name, s)
		}
	}
	f.searchValues(s, "", variableValues(variables))
	if name == "args" || name == "command" || strings.HasSuffix(name, "Args") {
		f.searchValues(s, "", argumentValues(argumentsIn(scalars)))
		return
	}
	f.searchValues(s, name, fieldValues(scalars))
}

// isPodSpec tells Kubernetes' own type, with all its fields, from a map that only has containers too.
func isPodSpec(n *yamledit.Node) bool {
	if n.Parent() == nil || !slices.ContainsFunc(containerLists, func(key string) bool { return n.Get(key).IsList() }) {
		return false
	}
	holder := n.Parent()
	isOfTemplate := n.Key() == "spec" && (strings.HasSuffix(holder.Key(), "emplate") || holder.TextOf("kind") == "Pod")
	return isOfTemplate || strings.HasSuffix(n.Key(), "odSpec") || n.Get("imagePullSecrets").Exists()
}

// searchContainer adds the image of what stands where a container would.
func (f *finder) searchContainer(n *yamledit.Node, pod *Pod) {
	image := n.Get("image")
	text := image.Text()
	// One that is left without a repository or a tag must fail as it would in a Deployment.
	isImage := image.IsString() && text != "" && text != "auto" && imageref.CanShow(text) &&
		!strings.ContainsAny(text, "${")
	if !isImage || hasVersionBeside(n) || f.isTaken(image) || !f.take(n) {
		return
	}
	c := container{n, n.TextOf("name"), pod}
	field := c.field()
	field.IsOwn = true
	field.Suspicion = &Suspicion{Discovery: policy.InCustomResources, Location: f.containerEntry(c)}
	f.addImage(field, image, n.Get("imagePullPolicy"))
	f.containersByPath()[n.PathFrom(nil)] = c
	if f.isDiscovered(policy.InCustomResources) {
		f.applyOwnLocations(c)
	}
}

// hasVersionBeside reports a map whose image is only a repository.
func hasVersionBeside(n *yamledit.Node) bool {
	ref := imageref.Parse(n.TextOf("image"))
	return ref.Tag+ref.Digest == "" && n.TextOf("tag")+n.TextOf("imageTag")+n.TextOf("version") != ""
}

func (f *finder) containerEntry(c container) Entry {
	if c.pod != nil && slices.Contains(containerLists, c.node.Parent().Key()) {
		return f.entry("", "podSpec: "+yamledit.Quote(f.stablePath(c.pod.spec)))
	}
	if list := c.node.Parent(); list.IsList() {
		return f.entry("", "containers: "+yamledit.Quote(f.stablePath(list)+"[]"))
	}
	return f.entry("", "containers: "+yamledit.Quote(f.stablePath(c.node)))
}

// applyOwnLocations looks for the policy's variables and flags in a container that was found by its shape.
func (f *finder) applyOwnLocations(c container) {
	for _, l := range f.own {
		f.findInContainers(l, []container{c})
	}
}
