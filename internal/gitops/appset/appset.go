// Package appset turns an Argo CD ApplicationSet into its Applications, as its controller would.
package appset

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"

	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/run"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops/argocd"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
)

// Kind is that of an ApplicationSet.
var Kind = release.Kind{ReleaseKind: checks.ReleaseKind{Group: argocd.Group, Name: "ApplicationSet"}, Read: read}

// data is what templates may change any text of, so that it has no shape before they have run.
type data = map[string]any

// applicationSet is all that decides which Applications a set makes.
type applicationSet struct {
	Namespace string
	Spec      struct {
		GoTemplate        bool     `json:"goTemplate"`
		GoTemplateOptions []string `json:"goTemplateOptions"`
		Generators        []data   `json:"generators"`
		Template          data     `json:"template"`
		TemplatePatch     string   `json:"templatePatch"`
	}
	Clusters []cluster
}

func read(object release.Found) (_ release.Release, err error) {
	set := &applicationSet{Namespace: object.Namespace}
	if err := release.Decode(object.Node.Get("spec"), &set.Spec); err != nil {
		return nil, err
	}
	if needsClusters(object.Node.Get("spec", "generators")) {
		set.Clusters, err = findClusters(object)
	}
	return set, err
}

func (s *applicationSet) Identity() string { return release.HashOf(s) }

// expansion is the work on one set.
type expansion struct {
	*applicationSet
	*templater
	renderer *release.Renderer
	// unfollowed is the error for the first generator that needs a live service.
	unfollowed error
	names      map[string]bool
	manifests  bytes.Buffer
}

// Render returns the Applications of the generators that need no live service. Any other error stops the whole set.
func (s *applicationSet) Render(ctx context.Context, renderer *release.Renderer) ([]run.Part, error) {
	templates, err := newTemplater(s.Spec.GoTemplate, s.Spec.GoTemplateOptions)
	if err != nil {
		return nil, err
	}
	e := &expansion{applicationSet: s, templater: templates, renderer: renderer, names: map[string]bool{}}
	for _, stated := range s.Spec.Generators {
		results, err := e.generate(ctx, stated, nil, 0)
		if _, isUnfollowed := errors.AsType[release.NotFollowed](err); isUnfollowed {
			e.unfollowed, err = cmp.Or(e.unfollowed, err), nil
		}
		for i := 0; i < len(results) && err == nil; i++ {
			err = e.addApplications(ctx, results[i])
		}
		if err != nil {
			return nil, err
		}
	}
	inputs := []streams.Input{streams.NewInput(streams.GeneratedStream, e.manifests.Bytes())}
	return []run.Part{{Inputs: inputs, Namespace: s.Namespace, Host: pipeline.ArgoCD}}, e.unfollowed
}

var errTooMany = fmt.Errorf("it would make more than %d Applications, which is past the limit", release.MaxCount)

func (e *expansion) addApplications(ctx context.Context, from result) error {
	if len(e.names)+len(from.sets) > release.MaxCount {
		return errTooMany
	}
	template := filledFrom(from.template, e.Spec.Template)
	for _, set := range from.sets {
		app, name, err := e.application(template, set)
		switch err = cmp.Or(ctx.Err(), err); {
		case err != nil:
			return err
		case name == "":
			return errors.New("its template gives an Application no name")
		case e.names[name]:
			return fmt.Errorf("its template gives two Applications the name %q", name)
		}
		text, err := yaml.Marshal(app)
		if err != nil {
			return err
		}
		e.names[name] = true
		fmt.Fprintf(&e.manifests, "---\n%s", text)
	}
	return nil
}

func (e *expansion) application(template data, set parameters) (app data, name string, err error) {
	if app, err = e.fill(template, set, nil); err != nil {
		return nil, "", fmt.Errorf("template: %w", err)
	}
	if e.Spec.TemplatePatch != "" {
		if app, err = e.patched(app, set); err != nil {
			return nil, "", fmt.Errorf("templatePatch: %w", err)
		}
	}
	// Each Application is in the namespace of its set.
	own := data{"apiVersion": argocd.Group + "/v1alpha1", "kind": "Application", "metadata": data{"namespace": nil}}
	app = release.MergePatch(app, own, nil)
	metadata, _ := app["metadata"].(data)
	if e.Namespace != "" {
		metadata["namespace"] = e.Namespace
	}
	name, _ = metadata["name"].(string)
	return app, name, nil
}

func (e *expansion) patched(app data, set parameters) (data, error) {
	text, err := e.replace(e.Spec.TemplatePatch, set)
	if err != nil {
		return nil, err
	}
	patch, err := release.ParseValues([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("what it gives %w", err)
	}
	if spec, hasSpec := patch["spec"].(data); hasSpec {
		delete(spec, "project")
	}
	return release.MergePatch(app, patch, nil), nil
}

// filledFrom takes the empty fields of a generator's template from that of the set.
func filledFrom(own, base data) data {
	filled := data{}
	maps.Copy(filled, base)
	for key, value := range own {
		inner, isMap := value.(data)
		list, isList := value.([]any)
		switch {
		// To Argo CD, valuesObject is one value.
		case isMap && key != "valuesObject":
			under, _ := base[key].(data)
			filled[key] = filledFrom(inner, under)
		case value != nil && !reflect.ValueOf(value).IsZero() && (!isList || len(list) > 0):
			filled[key] = value
		}
	}
	return filled
}
