package locate

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/review"
)

type container struct {
	node *yamledit.Node
	name string
	pod  *Pod
}

func (c container) site() Site { return Site{At: review.At{Container: c.name}, Pod: c.pod} }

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
				f.addImage(Site{Pod: pod}, image.Get("reference"), image.Get("pullPolicy"))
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
	if !n.IsMap() || !f.Selects(&l.Scope, c.name) || !f.claim(n) {
		return
	}
	f.containers = append(f.containers, c)
	site, image := c.site(), n.Get("image")
	site.IsOwn = true
	site.ChangesTag = l.ChangesTag
	switch {
	case image.Text() == "auto":
		site.LeftTo = LeftToIstio
	case f.isTriggered(c):
		site.LeftTo = LeftToTrigger
	}
	f.addImage(site, image, n.Get("imagePullPolicy"))
}

func (f *finder) addImage(site Site, image, pullPolicy *yamledit.Node) {
	if site.LeftTo == "" && !f.IsBuiltIn() && (image.IsNull() || image.IsString() && image.Text() == "") {
		site.LeftTo = LeftToOperator
	}
	site.isPulled = true
	site.PullPolicy = &Slot{Node: pullPolicy, after: image.Key()}
	f.addWhole(site, Slot{Node: image, after: "name"})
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
		if path := strings.NewReplacer(" ", "", "'", `"`).Replace(trigger.FieldPath); path == byName || path == f.Path(c.node)+".image" {
			return true
		}
	}
	return false
}
