package policy

import (
	"cmp"
	"maps"
	"slices"
)

// Build merges layers, and leaves each as it was. Its error is of type Errors.
func Build(layers ...Layer) (*Policy, error) {
	enforced := slices.IndexFunc(layers, func(layer Layer) bool { return layer.IsEnforced })
	if enforced < 0 {
		return merge(layers...)
	}
	return buildEnforced(layers[enforced], slices.Concat(layers[:enforced], layers[enforced+1:]))
}

func merge(layers ...Layer) (*Policy, error) {
	merged := &Policy{Layers: layers}
	for _, layer := range layers {
		if faults := merged.add(layer.Entries); faults != nil {
			return nil, faults.byLine()
		}
	}
	if faults := merged.unknownExemptions(); faults != nil {
		return nil, faults
	}
	return merged, nil
}

// add puts a later layer's entries in front.
func (p *Policy) add(later Entries) (faults Errors) {
	// Merging fills in the later rules.
	later.Images = slices.Clone(later.Images)
	for i := range later.Images {
		later.Images[i].stated = maps.Clone(later.Images[i].stated)
	}
	left := mergeRules(later.Images, p.Images)
	p.Images = slices.Concat(later.Images, left)
	for i := range later.Images {
		faults = append(faults, later.Images[i].contradictions()...)
	}
	p.Mirrors = slices.Concat(later.Mirrors, p.Mirrors)
	p.Allowed = cmp.Or(later.Allowed, p.Allowed)
	p.Locations = slices.Concat(later.Locations, p.Locations)
	p.Discover = addDiscoveries(p.Discover, later.Discover)
	p.Jobs = slices.Concat(later.Jobs, p.Jobs)
	p.Require = slices.Concat(later.Require, p.Require)
	p.Exempt = slices.Concat(later.Exempt, p.Exempt)
	p.Registries = slices.Concat(later.Registries, p.Registries)
	p.Signatures = slices.Concat(later.Signatures, p.Signatures)
	p.Deny = slices.Concat(later.Deny, p.Deny)
	p.Guard = cmp.Or(later.Guard, p.Guard)
	p.LockFile = cmp.Or(later.LockFile, p.LockFile)
	p.Checks = overlay(p.Checks, later.Checks)
	return faults
}

// mergeRules lets each later rule take in the earlier one with the same match
// and select. It returns the earlier rules that are left.
func mergeRules(later, earlier []ImageRule) (left []ImageRule) {
	if len(earlier) == 0 {
		return nil
	}
	fields := imageRuleFields()
	unmerged := map[string]*ImageRule{}
	for i := range slices.Backward(later) {
		unmerged[later[i].identity()] = &later[i]
	}
	for _, rule := range earlier {
		if heir := unmerged[rule.identity()]; heir != nil {
			heir.inherit(&rule, fields)
			delete(unmerged, rule.identity())
		} else {
			left = append(left, rule)
		}
	}
	return left
}
