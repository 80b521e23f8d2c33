package locate

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/object"
)

type container struct {
	node *yamledit.Node
	name string
	pod  *Pod
}

func (c container) field() ImageField {
	return ImageField{At: object.At{Container: c.name}, Pod: c.pod}
}

func (f *finder) findContainers(l *policy.Location) {
	if !l.Containers.IsZero() {
		for _, n := range l.Containers.Find(f.Node) {
			f.addContainer(l, n, nil)
		}
	}
	if l.PodSpec.IsZero() {
		return
	}
	for _, spec := range l.PodSpec.Find(f.Node) {
		pod := f.podAt(spec, l.Runs)
		for _, list := range containerLists {
			for _, n := range spec.Get(list).Items() {
				f.addContainer(l, n, pod)
			}
		}
		for _, volume := range spec.Get("volumes").Items() {
			if image := volume.Get("image"); image.IsMap() && f.Selects(&l.Scope, "") {
				f.addImage(ImageField{Pod: pod}, image.Get("reference"), image.Get("pullPolicy"))
			}
		}
	}
}

var containerLists = []string{"initContainers", "containers", "ephemeralContainers"}

func (f *finder) podAt(spec *yamledit.Node, runs policy.Runs) *Pod {
	pod := &Pod{Runs: runs, spec: spec}
	if spec.Key() == "spec" && spec.Parent() != f.Node {
		pod.Template = spec.Parent()
	}
	return pod
}

func (f *finder) addContainer(l *policy.Location, n *yamledit.Node, pod *Pod) {
	c := container{n, n.TextOf("name"), pod}
	if !n.IsMap() || !f.Selects(&l.Scope, c.name) || !f.take(n) {
		return
	}
	f.containers = append(f.containers, c)
	field, image := c.field(), n.Get("image")
	field.IsOwn = true
	field.ChangesTag = l.ChangesTag
	switch {
	case image.Text() == "auto":
		field.ManagedBy = ManagedByIstio
	case f.isTriggered(c):
		field.ManagedBy = ManagedByTrigger
	}
	f.addImage(field, image, n.Get("imagePullPolicy"))
}

func (f *finder) addImage(field ImageField, image, pullPolicy *yamledit.Node) {
	if field.ManagedBy == "" && !f.IsBuiltIn() && (image.IsNull() || image.IsString() && image.Text() == "") {
		field.ManagedBy = ManagedByOperator
	}
	field.isPulled = true
	field.PullPolicy = &Slot{Node: pullPolicy, after: image.Key()}
	f.addWhole(field, Slot{Node: image, after: "name"})
}

// isTriggered reports whether OpenShift sets the container's image from an image stream.
func (f *finder) isTriggered(c container) bool {
	if f.Is("apps.openshift.io", "DeploymentConfig") {
		for _, trigger := range f.Node.Get("spec", "triggers").Items() {
			names := trigger.Get("imageChangeParams", "containerNames").Items()
			if slices.ContainsFunc(names, func(name *yamledit.Node) bool { return name.Text() == c.name }) {
				return true
			}
		}
	}
	var triggers []struct{ FieldPath string }
	annotation := f.Annotation("image.openshift.io/triggers")
	if annotation == "" || json.Unmarshal([]byte(annotation), &triggers) != nil {
		return false
	}
	byName := f.Path(c.node.Parent()) + "[?(@.name==" + strconv.Quote(c.name) + ")].image"
	for _, trigger := range triggers {
		path := strings.NewReplacer(" ", "", "'", `"`).Replace(trigger.FieldPath)
		if path == byName || path == f.Path(c.node)+".image" {
			return true
		}
	}
	return false
}
