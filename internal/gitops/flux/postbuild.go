package flux

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"github.com/fluxcd/pkg/envsubst/parse"
	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/build/program"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// Variables is what files tell of those of a postBuild.
type Variables struct {
	// Values has a placeholder for each key of a Secret.
	Values map[string]string
	// Unread names the Secrets, and the ConfigMaps that no file has.
	// Missing holds those of which not even keys are known.
	Unread, Missing []string
	// Apply is false where Flux substitutes nothing, not even a default.
	Apply bool
	// AreGuessed is set where no Kustomization is known, so that there may be no postBuild at all.
	AreGuessed bool
	// ConfigMaps are those that it takes values from, in order.
	ConfigMaps []*manifest.Object `json:"-"`
}

// Guessed gives each variable its default, or else a placeholder.
var Guessed = Variables{Apply: true, AreGuessed: true, Unread: []string{"a postBuild that is not known"}}

func (p postBuild) variables(find finder) (Variables, error) {
	found := Variables{Values: map[string]string{}}
	for _, ref := range p.SubstituteFrom {
		if ref.Kind != "ConfigMap" && ref.Kind != "Secret" {
			return found, fmt.Errorf("the kind %q is neither ConfigMap nor Secret", ref.Kind)
		}
		object, err := find(reference{Kind: ref.Kind, Name: ref.Name})
		switch name := fmt.Sprintf("the %s %s", ref.Kind, ref.Name); {
		case errors.Is(err, release.ErrAbsent):
			found.Unread, found.Missing = append(found.Unread, name), append(found.Missing, name)
		case err != nil:
			return found, err
		case object.IsSecret():
			found.Unread = append(found.Unread, name)
			for _, value := range object.SecretValues() {
				found.Values[value.Field.Key()] = manifest.Placeholder
			}
		default:
			found.ConfigMaps = append(found.ConfigMaps, object)
			for _, field := range object.Node.Get("data").Fields() {
				found.Values[field.Key()] = manifest.WithoutCiphertext(field.Text())
			}
		}
	}
	maps.Copy(found.Values, p.Substitute)
	identifier := regexp.MustCompile(`^[_[:alpha:]]\w*$`)
	for _, name := range slices.Sorted(maps.Keys(found.Values)) {
		if !identifier.MatchString(name) {
			return found, fmt.Errorf("the key %q is no name for a variable, so Flux refuses the build", name)
		}
		found.Values[name] = strings.ReplaceAll(found.Values[name], "\n", "")
	}
	found.Apply = len(found.Values) > 0 || found.Unread != nil || p.SubstituteStrategy == "Always"
	return found, nil
}

// finalSteps are what Flux does to each object after the build.
type finalSteps struct {
	Variables Variables
	Metadata  kustomize.Metadata
}

// finished is what comes of them.
type finished struct {
	Manifests []byte
	// Unset holds the variables that have neither a value nor a default.
	Unset map[string]bool
	// Defaulted holds objects with a placeholder for each default that a Missing source may replace.
	Defaulted []byte
}

// substitution is the work of one postBuild.
type substitution struct {
	Variables
	finished
}

func (steps finalSteps) run(built []byte) (finished, error) {
	s := substitution{steps.Variables, finished{Unset: map[string]bool{}}}
	for _, document := range yamledit.Split(built) {
		text, err := s.apply(document)
		if err == nil {
			text, err = steps.Metadata.Set(text)
		}
		if err != nil {
			return finished{}, err
		}
		s.Manifests = fmt.Appendf(s.Manifests, "---\n%s", text)
	}
	return s.finished, nil
}

// apply returns one object. Flux parses the text again, so a value may change its type.
func (s *substitution) apply(document yamledit.Document) (string, error) {
	text := string(document.Text[len(document.Head):])
	if !s.Apply || !bytes.Contains(document.Text, []byte("$")) {
		return text, nil
	}
	tree, err := yamledit.Parse(document)
	if err != nil {
		return "", err
	}
	object := manifest.NewObject(tree.Root(), "")
	const key, disabled = kustomizeGroup + "/substitute", "disabled"
	if object.Annotation(key) == disabled || object.Metadata.Get("labels", key).Text() == disabled {
		return text, nil
	}
	substituted, err := s.substitute(text)
	// A Job's name may hold a hash of its text, which a guess must not change.
	if s.AreGuessed && (err != nil || object.Is("batch", "Job")) {
		return text, nil //nolint:nilerr // There may be no postBuild, and then any text is valid.
	}
	if err != nil {
		return "", fmt.Errorf("%s %s: %w; write a dollar sign that starts no variable as $$",
			object.Kind, object.Name, program.NewFailure("postBuild", "", err))
	}
	return substituted, nil
}

func (s *substitution) substitute(text string) (string, error) {
	tree, err := parse.Parse(text)
	if err != nil {
		return "", err
	}
	needed := map[string]bool{}
	addUses(needed, tree.Root)
	tookDefault := false
	// evaluate takes what a variable without a value becomes, where it has no default and where it has one.
	evaluate := func(forNeeded, forOptional string) (string, error) {
		return envsubst.Eval(text, func(name string) (string, bool) {
			switch value, isSet := s.Values[name]; {
			case isSet:
				return value, true
			case !needed[name]:
				tookDefault = true
				return forOptional, true
			case s.Unread == nil:
				s.Unset[name] = true
				return "", true
			}
			return forNeeded, true
		})
	}
	substituted, err := evaluate(manifest.Placeholder, "")
	if err != nil {
		return "", err
	}
	if tookDefault && s.Missing != nil {
		// The same text has just been evaluated.
		other, _ := evaluate("x", manifest.Placeholder)
		s.Defaulted = fmt.Appendf(s.Defaulted, "---\n%s", other)
	}
	data, err := yaml.YAMLToJSON([]byte(substituted))
	if err == nil {
		data, err = yaml.JSONToYAML(data)
	}
	return string(data), err
}

// VariablesIn returns the names of those that a text uses, in order.
func VariablesIn(text string) []string {
	uses := map[string]bool{}
	if tree, err := parse.Parse(text); err == nil {
		addUses(uses, tree.Root)
	}
	return slices.Sorted(maps.Keys(uses))
}

// addUses notes, for each variable, whether any use of it lacks a default.
func addUses(isNeeded map[string]bool, node parse.Node) {
	var inner []parse.Node
	switch node := node.(type) {
	case *parse.ListNode:
		inner = node.Nodes
	case *parse.FuncNode:
		// Unlike in a shell, all of these give a default.
		inner, isNeeded[node.Param] = node.Args, isNeeded[node.Param] || !strings.ContainsAny(node.Name, "-+=?")
	}
	for _, node := range inner {
		addUses(isNeeded, node)
	}
}

func (f finished) addCaveats(v Variables, renderer *release.Renderer) {
	renderer.Unknowns = v.Unread
	if len(f.Unset) > 0 {
		renderer.AddCaveats(fmt.Sprintf("postBuild has no value for %s: such a variable is empty before "+
			"kustomize-controller 1.9, and fails the build from then on",
			strings.Join(slices.Sorted(maps.Keys(f.Unset)), ", ")))
	}
	defaulted := streams.NewInput("", f.Defaulted)
	renderer.NotePlaceholders(&defaulted,
		fmt.Sprintf("takes the default of a variable that %s may set", strings.Join(v.Missing, " or ")))
}
