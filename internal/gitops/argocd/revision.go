package argocd

import (
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/pinfloat/pinfloat/internal/build/git"
)

// Revision reads a targetRevision as Argo CD does.
func Revision(text, tagPrefix string) git.Revision {
	if text == "" || text == git.Head {
		return git.Revision{Refs: []string{git.Head}}
	}
	if git.IsWholeCommit(text) {
		return git.Revision{Commit: text}
	}
	var revision git.Revision
	// A version such as 1.2 is a name, though it would be a valid range too.
	if _, err := semver.NewVersion(text); err == nil {
		text = tagPrefix + text
	} else if _, err := semver.NewConstraint(text); err == nil {
		revision.Range, revision.TagPrefix = text, tagPrefix
	}
	revision.Refs, revision.Commit = []string{git.Branches + text, git.Tags + text}, text
	if strings.HasPrefix(text, "refs/") {
		revision.Refs = []string{text}
	}
	return revision
}

func (l location) revision() git.Revision { return Revision(l.TargetRevision, l.TagPrefix) }
