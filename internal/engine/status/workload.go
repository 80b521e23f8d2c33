package status

import (
	"encoding/json"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/internal/rules/jobs"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
	"github.com/pinfloat/pinfloat/internal/rules/review"
)

type metadata struct {
	Name        string            `json:"name,omitempty"`
	Namespace   string            `json:"namespace,omitempty"`
	Labels      map[string]string `json:"labels,omitempty"`
	Annotations map[string]string `json:"annotations,omitempty"`
}

// standIn is the pod's owner as far as rules ask of it, since they select workloads and not their pods.
type standIn struct {
	APIVersion string   `json:"apiVersion"`
	Kind       string   `json:"kind"`
	Metadata   metadata `json:"metadata"`
	Spec       struct {
		Template struct {
			Metadata metadata `json:"metadata"`
		} `json:"template"`
	} `json:"spec"`
}

func subjectFor(p *pod, options Options) (manifest.Subject, error) {
	owner := p.owner()
	workload := standIn{APIVersion: owner.APIVersion, Kind: owner.Kind}
	workload.Metadata = metadata{Name: owner.Name, Namespace: p.Metadata.Namespace, Labels: p.Metadata.Labels}
	workload.Spec.Template.Metadata.Annotations = map[string]string{images.RollAnnotation: p.Metadata.Annotations.Digests}
	text, err := json.Marshal(workload)
	if err != nil {
		return manifest.Subject{}, err
	}
	document := yamledit.Document{Text: text, JSON: true, Line: 1}
	tree, err := yamledit.Parse(document)
	if err != nil {
		return manifest.Subject{}, err
	}
	subject := manifest.Subject{Object: manifest.NewObject(tree.Root(), options.Namespace)}
	subject.Former = jobs.LikelyFormerName(subject.Object, options.Policy)
	for _, spec := range p.Spec.Containers {
		subject.Containers.Names = append(subject.Containers.Names, spec.Name)
	}
	return subject, nil
}

// wantedBy returns what the policy makes of a container, or else why it has no result.
func wantedBy(rules *images.Rules, p *policy.Policy, subject manifest.Subject, c container) (wanted images.Wanted, whyNot string) {
	wanted, whyNot = decide(rules, p, subject, c)
	if wanted.Instead == "" || subject.Is("", "Pod") {
		return wanted, whyNot
	}
	// A workload may have labels that its pods lack, and must not be called stale for want of those.
	subject.MayHaveMoreLabels = true
	lenient, fault := decide(rules, p, subject, c)
	if fault == "" && lenient.Instead == "" {
		return lenient, ""
	}
	return wanted, ""
}

func decide(rules *images.Rules, p *policy.Policy, subject manifest.Subject, c container) (wanted images.Wanted, whyNot string) {
	r := &review.Review{Subject: subject, Policy: p, Log: &review.Log{}}
	site := locate.Site{At: review.At{Node: r.Node, Container: c.Name}, Reference: c.Image, IsOwn: true}
	site.Pod = &locate.Pod{Template: r.Node.Get("spec", "template")}
	if r.Group == "batch" {
		site.Pod.Runs = policy.RunsOnce
	}
	job := jobs.Of(r)
	wanted, hasResult := rules.Wanted(r, &site, job != nil && job.KeepsImages())
	switch {
	case r.Log.Findings != nil:
		return images.Wanted{}, r.Log.Findings[0].Message
	case !hasResult:
		return images.Wanted{}, "its image is no valid reference"
	}
	return wanted, ""
}
