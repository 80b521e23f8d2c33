package roots

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/pinfloat/pinfloat/internal/base/files"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/images"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Streams returns those to start from, and those that only serve references.
func (p *Plan) Streams(ctx context.Context) (all []release.Stream, err error) {
	for _, u := range p.units {
		if u.isChosen {
			if err := p.build(ctx, u); err != nil {
				return nil, err
			}
			p.guessSeeds(u)
		}
	}
	judged := p.judged()
	homes, isJudged := p.homes(judged), map[string]bool{}
	add := func(u *unit, stream release.Stream) {
		stream.Path, stream.Lineage = u.path, filepath.ToSlash(u.path)+"/"
		// A file that is named by itself serves all clusters.
		if !u.isNamed || u.input.IsInFolder || u.kustomization != nil {
			stream.Cluster = p.clusterOf(u, homes)
		}
		all = append(all, stream)
	}
	for _, u := range judged {
		if err := p.build(ctx, u); err != nil {
			return nil, err
		}
		for _, path := range append(u.built, u.path) {
			isJudged[path] = true
		}
		if u.seeds == nil {
			add(u, release.Stream{Input: u.input})
			continue
		}
		// The rest of the unit is judged as those releases deploy it.
		seeds := u.input.WithoutDocuments(func(d *yamledit.Document) bool {
			return !slices.ContainsFunc(u.seeds, d.HasLine)
		})
		add(u, release.Stream{Input: &seeds})
		add(u, release.Stream{Input: u.input, Standing: release.Referenced})
	}
	for _, u := range p.spare {
		if !isJudged[u.path] {
			add(u, release.Stream{Input: u.input, Standing: release.Spare})
		}
	}
	return all, nil
}

// guessSeeds takes the releases of a unit that name a folder around it, when the unit is first chosen.
func (p *Plan) guessSeeds(u *unit) {
	if u.isFixed || u.hasGuessedSeeds {
		return
	}
	u.hasGuessedSeeds = true
	for _, one := range u.releases {
		if p.around(u, one) != "" {
			u.seeds = append(u.seeds, one.Node.Line())
		}
	}
}

// around returns a folder that a release seems to deploy, and that holds a unit, or "".
func (p *Plan) around(u *unit, one release.Object) string {
	for _, folder := range p.foldersOf(one) {
		if files.IsWithin(u.path, folder) {
			return folder
		}
	}
	return ""
}

// homes returns the folders that hold roots, or that their roots deploy as flux-system does.
func (p *Plan) homes(judged []*unit) map[string]bool {
	homes := map[string]bool{}
	for _, u := range judged {
		if u.isChosen && (u.hasRoot() || u.kustomization != nil) {
			homes[filepath.Dir(u.path)] = true
		}
		for _, one := range u.releases {
			if folder := p.around(u, one); folder != "" && u.seeds != nil {
				homes[folder] = true
			}
		}
	}
	return homes
}

// clusterOf names the uppermost home around a unit, or is empty. The top of a repository holds no other cluster.
func (p *Plan) clusterOf(u *unit, homes map[string]bool) (cluster string) {
	for folder := range above(u.path) {
		if homes[folder] && (folder != p.checkout || cluster == "") {
			cluster = folder
		}
	}
	if relative, err := filepath.Rel(p.checkout, cluster); err == nil && filepath.IsLocal(relative) {
		return filepath.ToSlash(relative)
	}
	return cluster
}

// Bypass is how the streams reach the cluster without the filter's edits, or nil if they may pass through the filter.
func (p *Plan) Bypass() (bypass *images.Bypass) {
	for _, u := range p.units {
		bypass = cmp.Or(bypass, u.bootstrap())
	}
	return bypass
}

// Roots places the releases that were found to start from.
func (p *Plan) Roots() (places []report.Place) {
	for _, u := range p.units {
		for _, one := range u.releases {
			if u.isChosen && !u.isNamed && !one.Of.IsNoRoot &&
				(u.seeds == nil || slices.Contains(u.seeds, one.Node.Line())) {
				at := u.input.PlaceOf(one.Object)
				places = append(places, report.Place{
					APIVersion: one.APIVersion, Kind: one.Kind, Name: one.Name, Namespace: one.Namespace,
					Source: at.File, File: at.File, Line: at.Line,
				})
			}
		}
	}
	return places
}
