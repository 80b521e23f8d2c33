package checks

import (
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// ReleaseKey tells a release from the others in some streams.
type ReleaseKey struct {
	File, Name string
	Line       int
}

// KeyOf returns the key of a release in the stream named file.
func KeyOf(file string, release *manifest.Object) ReleaseKey {
	return ReleaseKey{file, release.Name, release.Node.Line()}
}

// Rendering is what came of rendering one release.
type Rendering struct {
	// Fault is why the release, or a part of it, is missing from the run. IsUnanswered says that a retry may help.
	Fault        string
	IsUnanswered bool
	// IsRepeat is set where another object of the run is the same release.
	IsRepeat bool
	// isNeverRendered is set for a kind that pinfloat does not follow.
	isNeverRendered bool
	// Doubts are sentences that say why the host may deploy something else.
	Doubts []string
	// Unwatched lists the policy and lock files of a plugin app whose commits Argo CD would not render.
	Unwatched []string
}

// Renderings holds those of the releases in some streams. It is nil in a run that renders none.
type Renderings map[ReleaseKey]Rendering

// Of returns what came of a release. Its fault is never empty for one that was not rendered.
func (all Renderings) Of(r *object.Context) Rendering {
	switch r.ReleaseKind() {
	case manifest.ApplicationSet:
		return Rendering{isNeverRendered: true, Fault: "pinfloat expands no ApplicationSet; " +
			"pipe its Applications in, from: argocd appset generate FILE -o json | jq '[.] | flatten[]'"}
	case manifest.Kustomization:
		return Rendering{isNeverRendered: true, Fault: "pinfloat follows no Flux Kustomization; " +
			"pipe its objects in, from: " +
			"flux build kustomization NAME --path FOLDER --kustomization-file FILE --dry-run"}
	}
	if all == nil {
		return Rendering{Fault: "leave out --render=false"}
	}
	if rendering, isKnown := all[KeyOf(r.Log.File, r.Object)]; isKnown {
		return rendering
	}
	return Rendering{Fault: "it was not found when the releases were rendered; write its apiVersion as plain text"}
}

// BeyondOverlay notes a release that an overlay cannot patch.
func BeyondOverlay(r *object.Context) {
	r.Note(report.ReleaseNotRendered, object.At{Node: r.Node}, "deploys objects that this overlay does not reach; "+
		"give them an overlay or pinfloat's plugin of their own, and judge them with pinfloat check")
}

// GeneratePaths reports an app that Argo CD would not render again after a commit to its policy or lock file.
func GeneratePaths(r *object.Context, rendering Rendering) {
	if len(rendering.Unwatched) > 0 {
		r.Report(report.GeneratePaths, object.At{Node: r.Metadata.Get("annotations")},
			"its manifest-generate-paths leaves out %s, so after a commit there, Argo CD shows Synced and keeps the "+
				"old images; add this to the annotation: ;%s",
			strings.Join(rendering.Unwatched, " and "), strings.Join(rendering.Unwatched, ";"))
	}
}

// HidesImages reports a release that may use lock entries which the run does not see. No severity or exemption
// changes that for one that failed, since the next run may render it again.
func HidesImages(r *object.Context, rendering Rendering) bool {
	return rendering.Fault != "" && (!rendering.isNeverRendered || !r.IsObjectExempt(report.ReleaseNotRendered))
}

// Release reports a release whose objects the run lacks, or may have otherwise than its host.
// It returns whether that fails the run.
func Release(r *object.Context, rendering Rendering, wasAsked bool) (fails bool) {
	at := object.At{Node: r.Node}
	for _, doubt := range rendering.Doubts {
		r.Report(report.ReleaseUncertain, at, "%s", doubt)
	}
	if rendering.Fault == "" {
		return false
	}
	severity := r.Policy.Severity(report.ReleaseNotRendered)
	if !wasAsked {
		severity = r.Policy.SeverityOr(report.ReleaseNotRendered, report.Note)
	}
	isReported := r.ReportAs(severity, report.ReleaseNotRendered, at,
		"is not rendered, so what it deploys is not checked: %s", rendering.Fault)
	return isReported && severity == report.Error
}
