package argocd

import (
	"path"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/base/files"
)

// generatePathsAnnotation lists the paths whose commits make Argo CD render an app again.
const generatePathsAnnotation = "argocd.argoproj.io/manifest-generate-paths"

// Unwatched returns those of the app's policy files and its lock file that the annotation leaves out, in its form.
// Files that do not exist are passed over, and so are all if the app has no such annotation.
func (p *Plugin) Unwatched(lockFile string) (unwatched []string) {
	entries := strings.FieldsFunc(p.generatePaths, func(r rune) bool { return r == ';' })
	for _, file := range append(slices.Clone(p.policyFiles), lockFile) {
		// A commit changes the file that a link leads to.
		name := p.folder.NameFromRoot(files.RealPath(file))
		isWatched := slices.ContainsFunc(entries, func(entry string) bool { return p.watches(entry, name) })
		if len(entries) > 0 && !isWatched && p.folder.MustHold(file) == nil {
			unwatched = append(unwatched, name)
		}
	}
	return unwatched
}

// watches follows Argo CD, where an entry is a file, a folder or a glob of files.
func (p *Plugin) watches(entry, name string) bool {
	if !path.IsAbs(entry) {
		entry = path.Join(p.folder.NameFromRoot(p.folder.Dir()), entry)
	}
	isMatch, _ := path.Match(entry, name)
	return isMatch || strings.HasPrefix(name+"/", strings.TrimSuffix(path.Clean(entry), "/")+"/")
}
