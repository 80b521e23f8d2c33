package argocd

import (
	"errors"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/build/helm"
	"github.com/pinfloat/pinfloat/internal/build/source"
)

// namedFile is a name, or a glob of names, with the folder that it starts at.
type namedFile struct {
	folder source.Folder
	name   string
}

// absolute fails unless the file exists in its repository.
func (f namedFile) absolute() (string, error) {
	path := f.folder.Path(f.name)
	return f.folder.Abs(path), f.folder.MustHold(path)
}

func (f namedFile) isGlob() bool { return strings.ContainsAny(f.name, "*?[") && !f.folder.Has(f.name) }

// withoutSecretsScheme turns the URLs of the plugin helm-secrets into the names of their files.
func withoutSecretsScheme(entries []string) (names []string, hasAny bool) {
	scheme := regexp.MustCompile(`^secrets(://|\+(gpg|age)-import[a-z-]*://[^?]*\?)`)
	for _, entry := range entries {
		names, hasAny = append(names, scheme.ReplaceAllString(entry, "")), hasAny || scheme.MatchString(entry)
	}
	return names, hasAny
}

// openSecrets stands in for helm-secrets. Each value that SOPS has encrypted becomes a placeholder.
func (s *appSource) openSecrets(template *helm.Template) error {
	template.Opened = map[string][]byte{}
	for _, path := range template.ValueFiles {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		if opened, isEncrypted := source.WithoutSOPS(text); isEncrypted {
			// A placeholder fits no schema's pattern or type.
			template.Opened[path], template.SkipSchemaValidation = opened, true
			s.Unknowns = []string{"an encrypted values file"}
		}
	}
	return nil
}

// findValueFiles returns absolute paths. As in Argo CD, a file keeps its first place, and a
// glob leaves out the files that an earlier one matched, and those that are named anywhere in the list.
func findValueFiles(entries []string, ignoresMissing bool, locate func(string) (namedFile, error)) ([]string, error) {
	fails := func(err error) bool { return err != nil && (!ignoresMissing || !errors.Is(err, fs.ErrNotExist)) }
	named := make([]namedFile, len(entries))
	paths := make([][]string, len(entries))
	taken := map[string]bool{}
	for i, entry := range entries {
		var err error
		if named[i], err = locate(entry); err != nil {
			return nil, err
		}
		if named[i].isGlob() {
			continue
		}
		switch path, err := named[i].absolute(); {
		case fails(err):
			return nil, err
		case err == nil && !taken[path]:
			paths[i] = []string{path}
			taken[path] = true
		}
	}
	for i, file := range named {
		if !file.isGlob() {
			continue
		}
		matches, err := file.folder.Glob(file.name)
		if fails(err) {
			return nil, err
		}
		for _, match := range matches {
			if path := file.folder.Abs(match); !taken[path] {
				paths[i] = append(paths[i], path)
				taken[path] = true
			}
		}
	}
	return slices.Concat(paths...), nil
}
