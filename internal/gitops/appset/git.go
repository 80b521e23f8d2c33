package appset

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gobwas/glob"
	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/build/source"
	"github.com/pinfloat/pinfloat/internal/gitops/argocd"
	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
)

type gitGenerator struct {
	common
	RepoURL         string            `json:"repoURL"`
	Revision        string            `json:"revision"`
	Directories     []pattern         `json:"directories"`
	Files           []pattern         `json:"files"`
	PathParamPrefix string            `json:"pathParamPrefix"`
	Values          map[string]string `json:"values"`

	RequeueAfterSeconds release.Ignored `json:"requeueAfterSeconds"`
}

type pattern struct {
	Path    string `json:"path"`
	Exclude bool   `json:"exclude"`
}

func (e *expansion) git(ctx context.Context, g *gitGenerator) (sets []parameters, err error) {
	found, err := e.renderer.Checkout(ctx, g.RepoURL, argocd.Revision(g.Revision, ""))
	if err != nil {
		return nil, err
	}
	names, err := found.Root.Names()
	switch {
	case err != nil:
	case len(g.Directories) > 0:
		for _, folder := range matching(foldersOf(names), g.Directories, folderMatcher) {
			sets = append(sets, e.withPath(parameters{}, g.PathParamPrefix, folder, ""))
		}
	case len(g.Files) > 0:
		sets, err = e.files(found.Root, matching(slices.Sorted(slices.Values(names)), g.Files, fileMatcher), g)
	default:
		err = errors.New("it has neither directories nor files")
	}
	for i := 0; i < len(sets) && err == nil; i++ {
		err = e.addValues(sets[i], g.Values)
	}
	return sets, err
}

// foldersOf returns those that hold the files and are not hidden. Git has no empty folder.
func foldersOf(names []string) (folders []string) {
	seen := map[string]bool{}
	for _, name := range names {
		for end, char := range name {
			if char == '.' && (end == 0 || name[end-1] == '/') {
				break
			}
			if char == '/' && !seen[name[:end]] {
				seen[name[:end]], folders = true, append(folders, name[:end])
			}
		}
	}
	return folders
}

// matching lets an exclusion win, wherever it stands.
func matching(names []string, patterns []pattern, matcherFor func(string) func(string) bool) (found []string) {
	matchers := map[bool][]func(string) bool{}
	for _, p := range patterns {
		matchers[p.Exclude] = append(matchers[p.Exclude], matcherFor(p.Path))
	}
	for _, name := range names {
		matches := func(matcher func(string) bool) bool { return matcher(name) }
		if slices.ContainsFunc(matchers[false], matches) && !slices.ContainsFunc(matchers[true], matches) {
			found = append(found, name)
		}
	}
	return found
}

// folderMatcher has a star stop at a slash. As in Argo CD, a pattern that is not valid matches nothing.
func folderMatcher(text string) func(string) bool {
	return func(name string) bool {
		matches, _ := path.Match(text, name)
		return matches
	}
}

// fileMatcher acts as git ls-files does. A star crosses slashes, and a folder's name stands for all in it.
func fileMatcher(text string) func(string) bool {
	text = path.Clean(text)
	compiled, err := glob.Compile(strings.NewReplacer("{", `\{`, "}", `\}`, "[^", "[!").Replace(text))
	return func(name string) bool {
		return text == "." || strings.HasPrefix(name+"/", text+"/") || err == nil && compiled.Match(name)
	}
}

func (e *expansion) files(root source.Folder, names []string, g *gitGenerator) (sets []parameters, err error) {
	for _, name := range names {
		text, err := root.ReadFile(name)
		if err != nil {
			return nil, err
		}
		text = []byte(manifest.WithoutCiphertext(string(text)))
		contents := []parameters{{}}
		if yaml.Unmarshal(text, &contents[0]) != nil && yaml.Unmarshal(text, &contents) != nil {
			return nil, fmt.Errorf("%s holds neither a map nor a list of maps", root.Path(name))
		}
		for _, content := range contents {
			set := content
			if !e.isGo || set == nil {
				set = parameters{}
				for key, value := range flattened(content) {
					set[key] = value
				}
			}
			sets = append(sets, e.withPath(set, g.PathParamPrefix, path.Dir(name), path.Base(name)))
		}
	}
	return sets, nil
}

// withPath adds the parameters of a folder, and of a file in it unless that is empty.
func (e *expansion) withPath(set parameters, prefix, folder, file string) parameters {
	own := parameters{"basename": path.Base(folder), "basenameNormalized": normalize(path.Base(folder))}
	if file != "" {
		own["filename"], own["filenameNormalized"] = file, normalize(file)
	}
	segments := strings.Split(folder, "/")
	if e.isGo {
		own["path"], own["segments"] = folder, segments
		if prefix == "" {
			set["path"] = own
		} else {
			set[prefix] = parameters{"path": own}
		}
		return set
	}
	key := strings.TrimPrefix(prefix+".path", ".")
	set[key] = folder
	for name, value := range own {
		set[key+"."+name] = value
	}
	for i, segment := range segments {
		set[fmt.Sprintf("%s[%d]", key, i)] = segment
	}
	return set
}
