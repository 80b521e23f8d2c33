package release

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/build"
	"github.com/pinfloat/pinfloat/internal/build/fetch"
	"github.com/pinfloat/pinfloat/internal/build/git"
	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/build/kustomize"
	"github.com/pinfloat/pinfloat/internal/build/rendercache"
	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// Renderer is the builder at work on one release. It collects what each build tells.
type Renderer struct {
	Builder build.Builder
	// Cluster is for a release that does not describe its own.
	Cluster helm.Cluster
	// Policy says where objects hold images. It is nil in the sidecar, whose output is deployed, and not judged.
	Policy *policy.Policy
	// Kinds are those of which one build may hold no more than MaxCount.
	Kinds Kinds
	// These two are as in a helm.Template.
	OutlinesCRDs, IsFresh bool
	// Caveats are sentences that say why the host may deploy something else.
	Caveats []string
	// Unknowns names what the release has put placeholders in for.
	Unknowns []string
	// Deployed holds the absolute paths of the checkout's files that the release
	// deploys, at any revision. Failed holds those of the folders that did not build.
	Deployed, Failed []string
	// Built holds the files of the working tree that its kustomizations have read.
	Built []streams.File

	copies []source.Folder
}

// AddCaveats adds the sentences that are not empty, and not in Caveats already.
func (r *Renderer) AddCaveats(sentences ...string) {
	for _, sentence := range sentences {
		if sentence != "" && !slices.Contains(r.Caveats, sentence) {
			r.Caveats = append(r.Caveats, sentence)
		}
	}
}

// checkKnown keeps a run from asking a server about a placeholder.
func checkKnown(address ...string) error {
	if strings.Contains(strings.Join(address, " "), manifest.Placeholder) {
		return errors.New("its source holds a value from a Secret, or from a ConfigMap that is not in the input; " +
			"write that value out, or name the ConfigMap's file as one more input")
	}
	return nil
}

// Checkout returns a revision of a Git repository.
func (r *Renderer) Checkout(ctx context.Context, url string, revision git.Revision) (git.Checkout, error) {
	if err := checkKnown(url, revision.String()); err != nil {
		return git.Checkout{}, err
	}
	found, err := r.Builder.Checkout(ctx, url, revision)
	if err == nil {
		r.AddCaveats(found.Caveat)
		r.copies = append(r.copies, found.Root)
	}
	return found, err
}

// Fetch returns a chart from a repository, or an artifact from a registry.
func (r *Renderer) Fetch(ctx context.Context, remote fetch.Remote) (fetch.Artifact, error) {
	if err := checkKnown(remote.String(), remote.Version); err != nil {
		return fetch.Artifact{}, err
	}
	artifact, err := r.Builder.Fetch(ctx, remote)
	if err == nil {
		r.AddCaveats(artifact.Caveat)
	}
	return artifact, err
}

// Unpack returns the files of what Fetch gave for a remote.
func (r *Renderer) Unpack(remote fetch.Remote, artifact fetch.Artifact) (source.Folder, error) {
	root, err := r.Builder.Unpack(artifact)
	return r.AsCopy(root, filepath.Base(remote.String())+"@"+artifact.Version, ""), err
}

// AsCopy is the folder's own method, and has Relabel use the label.
func (r *Renderer) AsCopy(root source.Folder, label, checkout string) source.Folder {
	if root = root.AsCopy(label, checkout); root.Root() != "" {
		r.copies = append(r.copies, root)
	}
	return root
}

// Relabel takes the paths of temporary folders out of a text.
func (r *Renderer) Relabel(text string) string {
	for _, root := range r.copies {
		text = root.Relabel(text)
	}
	return text
}

// Finish takes each stream of the release, once that is rendered. It gives the stream what is known of its files.
func (r *Renderer) Finish(input *streams.Input) {
	origin := cmp.Or(strings.Join(r.Unknowns, " or "), "a Secret or a ConfigMap")
	r.NotePlaceholders(input, fmt.Sprintf("holds a value from %s, which pinfloat does not read", origin))
	if input.Name == streams.KustomizationStream && r.Built != nil {
		input.Built = &streams.Built{Files: r.Built}
	}
	name := r.Relabel(input.Name)
	input.IsInCheckout, input.Name = streams.IsFile(name) && name == input.Name, name
	for i := range input.Faults {
		input.Faults[i].File, input.Faults[i].Source = name, r.Relabel(input.Faults[i].Source)
	}
}

// Deploys notes a file of a source that the release's objects come from.
func (r *Renderer) Deploys(folder source.Folder, path string) {
	if own := folder.InCheckout(path); own != "" {
		r.Deployed = append(r.Deployed, own)
	}
}

// Template renders a chart. For findings, it names the real files of one in the checkout.
func (r *Renderer) Template(ctx context.Context, template helm.Template) (helm.Output, error) {
	template.TriesAnotherVersion, template.OutlinesCRDs, template.IsFresh = r.Policy != nil, r.OutlinesCRDs, r.IsFresh
	output, err := r.Builder.Template(ctx, template)
	if r.AddCaveats(output.Caveats...); err != nil || r.Policy == nil {
		return output, err
	}
	r.noteKubeVersion(output)
	if path := template.Chart.Path("."); template.Packaged == nil && !filepath.IsAbs(path) {
		output.NamePaths(path)
	}
	return output, nil
}

// Outlined is OutlinesCRDs for the final output of a kustomization.
func (r *Renderer) Outlined(manifests []byte) []byte {
	if !r.OutlinesCRDs || !manifest.MayHoldCRD(manifests) {
		return manifests
	}
	outlined, _ := rendercache.Get(r.Builder.Renders(), rendercache.KeyOf("outline", manifests),
		func() ([]byte, error) { return manifest.ReadCRDs(manifests).Outlined(manifests), nil })
	return outlined
}

// Kustomize builds a kustomization.
func (r *Renderer) Kustomize(ctx context.Context, build kustomize.Build) ([]byte, error) {
	build.TriesAnotherVersion = r.Policy != nil
	// kustomize's time grows with the square of its objects, so it would take minutes to get past the limit.
	count := 0
	build.Admit = func(text []byte) error {
		for _, document := range yamledit.Split(text) {
			if r.Kinds.AreNamedIn(document.Text) {
				count++
			}
		}
		if count > MaxCount {
			return ErrTooMany
		}
		return nil
	}
	output, err := r.Builder.Kustomize(ctx, build)
	r.AddCaveats(output.Caveats...)
	for _, chart := range output.Charts {
		r.noteKubeVersion(chart)
	}
	folder := build.Folder
	for _, file := range output.Read {
		if r.Deploys(folder, file.Path); folder.IsCheckout() && folder.InCheckout(file.Path) != "" {
			r.Built = append(r.Built, streams.File{Path: folder.Shorten(file.Path), Text: file.Text})
		}
	}
	if own := folder.InCheckout(folder.Dir()); err != nil && own != "" {
		r.Failed = append(r.Failed, own)
	}
	return output.Manifests, err
}
