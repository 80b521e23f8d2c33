package status

import (
	"crypto/sha256"
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/pinfloat/pinfloat/internal/base/parallel"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/builds"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/internal/rules/jobs"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// workload is a pod's owner, rebuilt from the pod, since the policy was applied to the owner.
// It also serves as a template.
type workload struct {
	APIVersion string `json:"apiVersion,omitempty"`
	Kind       string `json:"kind,omitempty"`
	Metadata   struct {
		Name        string            `json:"name,omitempty"`
		Namespace   string            `json:"namespace,omitempty"`
		Labels      map[string]string `json:"labels,omitempty"`
		Annotations map[string]string `json:"annotations,omitempty"`
	} `json:"metadata"`
	Spec struct {
		podSpec
		Template    *workload `json:"template,omitempty"`
		JobTemplate *workload `json:"jobTemplate,omitempty"`
	} `json:"spec"`
}

func workloadOf(p *pod) *workload {
	owner := p.owner()
	w := &workload{}
	w.Metadata.Annotations = map[string]string{images.RollAnnotation: p.Metadata.Annotations.Digests}
	w.Spec.podSpec = p.Spec
	// Pods on different nodes are one workload.
	w.Spec.NodeName = ""
	if owner.Kind != "Pod" {
		template := w
		w = &workload{}
		w.Spec.Template = template
	}
	if owner.Kind == "CronJob" && owner.APIVersion == "batch/v1" {
		job := w
		w = &workload{}
		w.Spec.JobTemplate = job
	}
	w.APIVersion, w.Kind = owner.APIVersion, owner.Kind
	w.Metadata.Name, w.Metadata.Namespace, w.Metadata.Labels = owner.Name, p.Metadata.Namespace, p.Metadata.Labels
	return w
}

// desiredWorkload is what the policy makes of a workload.
type desiredWorkload struct {
	namespace, owner string
	byContainer      map[string]images.DesiredImage
}

// workloads decides each workload once, however many pods it has.
type workloads struct {
	policy    *policy.Policy
	rules     *images.Rules
	namespace string
	decided   parallel.Memo[desiredWorkload]
}

func newWorkloads(options Options) (*workloads, error) {
	// The policy holds for every pod, also one whose owner is of a kind that no location knows.
	template, err := manifest.ParsePath("spec.template.spec")
	p := *options.Policy
	p.Locations = append(slices.Clip(p.Locations), policy.Location{PodSpec: template})
	return &workloads{
		policy: &p, rules: images.NewRules(&p, builds.ForRunning(options.Locked)), namespace: options.Namespace,
	}, err
}

func (w *workloads) desiredFor(p *pod) (desiredWorkload, error) {
	text, err := json.Marshal(workloadOf(p))
	if err != nil {
		return desiredWorkload{}, err
	}
	hash := sha256.Sum256(text)
	injected := p.injected()
	return w.decided.Get(string(hash[:])+strings.Join(injected, " "), func() (desiredWorkload, error) {
		tree, err := yamledit.Parse(yamledit.Document{Text: text, JSON: true, Line: 1})
		if err != nil {
			return desiredWorkload{}, err
		}
		return w.decide(manifest.NewObject(tree.Root(), w.namespace), injected), nil
	})
}

func (w *workloads) decide(o *manifest.Object, injected []string) desiredWorkload {
	target := manifest.SelectorTarget{Object: o, Former: jobs.LikelyFormerName(o, w.policy)}
	target.Containers = locate.Containers(target, w.policy)
	desired := w.desiredImages(target, injected)
	// A workload may have labels that its pods lack, and must not be called stale for want of those.
	target.MayHaveMoreLabels = !o.Is("", "Pod")
	lenient := sync.OnceValue(func() map[string]images.DesiredImage { return w.desiredImages(target, injected) })
	for name, image := range desired {
		if image.Instead != "" && target.MayHaveMoreLabels && lenient()[name].Instead+lenient()[name].WhyUnknown == "" {
			desired[name] = lenient()[name]
		}
	}
	return desiredWorkload{o.Namespace, o.Kind + "/" + o.Name, desired}
}

// desiredImages finds and decides the images as the filter does. An image that a container
// only passes on counts for that container if the policy would write another.
func (w *workloads) desiredImages(target manifest.SelectorTarget, injected []string) map[string]images.DesiredImage {
	r := object.Unlogged(target, w.policy)
	job := jobs.Of(r)
	keepsImages := job != nil && job.KeepsImages()
	undecided := slices.IndexFunc(r.Log.Findings,
		func(f report.Finding) bool { return f.Check == report.NamespaceUnknown })
	desired := map[string]images.DesiredImage{}
	for _, field := range locate.Find(r, false) {
		image := w.rules.Desired(target, field, keepsImages)
		if slices.Contains(injected, field.Container) {
			if field.IsOwn {
				desired[field.Container] = w.rules.DesiredIfInjected(target, field, image)
			}
			continue
		}
		own, hasOwn := desired[field.Container]
		ownDenials := own.Denials
		if field.IsOwn {
			ownDenials = image.Denials
		}
		switch {
		case undecided >= 0:
			desired[field.Container] = images.DesiredImage{
				WhyUnknown: r.Log.Findings[undecided].Message, Denials: ownDenials,
			}
		case field.IsOwn && !hasOwn:
			desired[field.Container] = image
		case hasOwn && own.Instead == "" && image.Instead != "":
			own.Instead, own.WhyUnknown = image.Instead+" in its variables or arguments", ""
			desired[field.Container] = own
		}
	}
	return desired
}
