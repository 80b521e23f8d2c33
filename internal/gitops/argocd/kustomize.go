package argocd

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/pkg/util"
	"sigs.k8s.io/kustomize/api/types"
)

// editKustomization makes the changes that Argo CD makes with kustomize edit.
func (s *appSource) editKustomization(k *types.Kustomization) error {
	settings := s.spec.Kustomize
	k.NamePrefix = cmp.Or(settings.NamePrefix, k.NamePrefix)
	k.NameSuffix = cmp.Or(settings.NameSuffix, k.NameSuffix)
	k.Namespace = cmp.Or(settings.Namespace, k.Namespace)
	k.Patches = append(k.Patches, settings.Patches...)
	for _, name := range settings.Components {
		if !slices.Contains(k.Components, name) && (!settings.IgnoreMissingComponents || s.folder.Has(name)) {
			k.Components = append(k.Components, name)
		}
	}
	for _, replica := range settings.Replicas {
		count, err := replica.Count.Int64()
		if err != nil {
			return fmt.Errorf("replicas: the count of %s is no integer", replica.Name)
		}
		k.Replicas = slices.DeleteFunc(k.Replicas, func(old types.Replica) bool { return old.Name == replica.Name })
		k.Replicas = append(k.Replicas, types.Replica{Name: replica.Name, Count: count})
	}
	annotations := settings.CommonAnnotations
	if settings.CommonAnnotationsEnvsubst {
		annotations = mapValues(annotations, s.variables.expandAll)
	}
	return cmp.Or(s.setImages(k), s.addLabels(k),
		addPairs("commonAnnotations", &k.CommonAnnotations, annotations, settings.ForceCommonAnnotations))
}

// setImages takes entries of the form [name=]image[:tag][@digest], where a star keeps that part of the old entry.
func (s *appSource) setImages(k *types.Kustomization) error {
	if len(s.spec.Kustomize.Images) == 0 {
		return nil
	}
	old := map[string]types.Image{}
	for _, image := range slices.Backward(k.Images) {
		old[image.Name] = image
	}
	orKept := func(part, kept string) string {
		if part == "*" {
			return kept
		}
		return part
	}
	byName := maps.Clone(old)
	for _, text := range s.spec.Kustomize.Images {
		text = s.variables.expandAll(text)
		name, reference, renames := strings.Cut(text, "=")
		newName, tag, digest := util.SplitImageName(cmp.Or(reference, text))
		if newName == text {
			return fmt.Errorf("images: %q has no new name, tag or digest", text)
		}
		if !renames {
			name, newName = newName, ""
		}
		byName[name] = types.Image{
			Name: name, NewName: orKept(newName, old[name].NewName),
			NewTag: orKept(tag, old[name].NewTag), Digest: orKept(digest, old[name].Digest),
		}
	}
	k.Images = slices.SortedFunc(maps.Values(byName), func(a, b types.Image) int { return cmp.Compare(a.Name, b.Name) })
	return nil
}

func (s *appSource) addLabels(k *types.Kustomization) error {
	settings := s.spec.Kustomize
	labels := &k.CommonLabels //nolint:staticcheck // Argo CD writes to this field.
	switch {
	case len(settings.CommonLabels) == 0:
	case settings.LabelWithoutSelector:
		at := slices.IndexFunc(k.Labels, func(entry types.Label) bool {
			return !entry.IncludeSelectors && entry.IncludeTemplates == settings.LabelIncludeTemplates
		})
		if at < 0 {
			at = len(k.Labels)
			k.Labels = append(k.Labels, types.Label{IncludeTemplates: settings.LabelIncludeTemplates})
		}
		labels = &k.Labels[at].Pairs
	case settings.LabelIncludeTemplates:
		return errors.New("labelIncludeTemplates needs labelWithoutSelector")
	}
	more := mapValues(settings.CommonLabels, s.variables.expandAll)
	return addPairs("commonLabels", labels, more, settings.ForceCommonLabels)
}

func addPairs(setting string, to *map[string]string, more map[string]string, isForced bool) error {
	for _, key := range slices.Sorted(maps.Keys(more)) {
		if _, isTaken := (*to)[key]; isTaken && !isForced {
			return fmt.Errorf("%s: %s is in the kustomization already, and the app does not force it", setting, key)
		}
		if *to == nil {
			*to = map[string]string{}
		}
		// kustomize edit takes one pair of quotes off.
		value := more[key]
		if len(value) > 1 && strings.HasPrefix(value, `"`) && strings.HasSuffix(value, `"`) {
			value = value[1 : len(value)-1]
		}
		(*to)[key] = value
	}
	return nil
}
