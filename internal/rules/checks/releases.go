package checks

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// ReleaseKind is a kind of object that has a GitOps tool deploy other objects.
type ReleaseKind struct {
	Group, Name string
	// WhyNotRendered is set for a kind that the run never renders. It also says what to do instead.
	WhyNotRendered string
	// IsOutOfScope makes that a note, for a run that is not meant to cover the kind.
	IsOutOfScope bool
}

// ReleaseID tells a release from the others in some streams. Objects with one ID deploy the same.
type ReleaseID struct {
	File, Name string
	Line       int
	content    [sha256.Size]byte
}

// IDOf returns the ID of a release in the stream named file.
func IDOf(file string, release *manifest.Object) ReleaseID {
	content := sha256.Sum256(fmt.Appendf(nil, "%s %#v", release.Kind, release.Node.Data()))
	return ReleaseID{file, release.Name, release.Node.Line(), content}
}

// Rendering is what came of rendering one release.
type Rendering struct {
	// FullName is Kind/namespace/name, and QualifiedName has its cluster in front. Name is the one that findings have.
	Name, FullName, QualifiedName string
	// Identity is the same for two releases that have the same settings.
	Identity string
	// Fault is why the release, or a part of it, is missing from the run. IsUnanswered says that a retry may help.
	Fault        string
	IsUnanswered bool
	// IsNeverRendered says that no later run will render it either.
	IsNeverRendered bool
	// IsRepeat is set where another object of the run is the same release.
	IsRepeat bool
	// Caveats are sentences that say why the host may deploy something else.
	Caveats []string
	// Unwatched lists the policy and lock files of a plugin app whose commits Argo CD would not render.
	Unwatched []string
}

// Releases is what a run knows of those among some objects.
type Releases struct {
	Kinds []ReleaseKind
	// Renderings is nil in a run that renders none.
	Renderings map[ReleaseID]Rendering
}

// Release is an object that deploys others. Its fault is never empty unless it was rendered.
type Release struct {
	ReleaseKind
	Rendering
	wasAsked bool
}

// Find takes an object of the stream named file. It returns nil for one that is no release.
func (all Releases) Find(file string, o *manifest.Object) *Release {
	for _, kind := range all.Kinds {
		if !o.Is(kind.Group, kind.Name) {
			continue
		}
		found := &Release{ReleaseKind: kind, wasAsked: all.Renderings != nil}
		rendering, isKnown := all.Renderings[IDOf(file, o)]
		switch found.Rendering = rendering; {
		case kind.WhyNotRendered != "":
			found.Fault, found.IsNeverRendered = kind.WhyNotRendered, true
		case !found.wasAsked:
			found.Fault = "leave out --render=false"
		case !isKnown:
			found.Fault = "it was not found when the releases were rendered; write its apiVersion as plain text"
		}
		return found
	}
	return nil
}

// CheckGeneratePaths reports an app that Argo CD would not render again after a commit to its policy or lock file.
func (release *Release) CheckGeneratePaths(r *object.Context) {
	if unwatched := release.Unwatched; len(unwatched) > 0 {
		r.Report(report.GeneratePaths, object.At{Node: r.Metadata.Get("annotations")},
			"its manifest-generate-paths leaves out %s, so after a commit there, Argo CD shows Synced and keeps the "+
				"old images; add this to the annotation: ;%s",
			strings.Join(unwatched, " and "), strings.Join(unwatched, ";"))
	}
}

// HidesImages reports a release that may use lock entries which the run does not see. No severity or exemption
// changes that for one that failed, since the next run may render it again.
func (release *Release) HidesImages(r *object.Context) bool {
	return release.Fault != "" && (!release.IsNeverRendered || !r.IsObjectExempt(report.ReleaseNotRendered))
}

// Check reports a release whose objects the run lacks, or may have otherwise than its host.
// It returns whether that fails the run.
func (release *Release) Check(r *object.Context) (fails bool) {
	at := object.At{Node: r.Node}
	for _, caveat := range release.Caveats {
		r.Report(report.ReleaseUncertain, at, "%s", caveat)
	}
	if release.Fault == "" {
		return false
	}
	severity := r.Policy.Severity(report.ReleaseNotRendered)
	if !release.wasAsked {
		severity = r.Policy.SeverityOr(report.ReleaseNotRendered, report.Note)
	}
	isReported := r.ReportAs(severity, report.ReleaseNotRendered, at,
		"is not rendered, so what it deploys is not checked: %s", release.Fault)
	return isReported && severity == report.Error
}
