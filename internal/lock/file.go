// Package lock reads and writes the lock file, which maps normalised repo:tag to a digest.
package lock

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/pinfloat/pinfloat/internal/imageref"
	"github.com/pinfloat/pinfloat/internal/policy"
	"github.com/pinfloat/pinfloat/internal/yamledit"
)

const (
	fileName = "pinfloat.lock"
	kind     = "Lock"
)

// Entry is the digest of one tag.
type Entry struct {
	// Repository is normalised, and not mirrored.
	Repository, Tag string
	Digest          string
}

// Key is repository:tag.
func (e Entry) Key() string { return e.Repository + ":" + e.Tag }

// Entries is the content of a lock file, by Key.
type Entries map[string]Entry

// Add puts an entry in, in place of any for the same tag.
func (e Entries) Add(entry Entry) { e[entry.Key()] = entry }

// Digest returns that of a tag, or "".
func (e Entries) Digest(repository, tag string) string {
	return e[Entry{Repository: repository, Tag: tag}.Key()].Digest
}

// DefaultPath is beside the first policy file, else in the working folder.
func DefaultPath(policyFiles []string) string {
	if len(policyFiles) == 0 {
		return fileName
	}
	return filepath.Join(filepath.Dir(policyFiles[0]), fileName)
}

// Read returns no entries for a file that does not exist.
func Read(path string) (Entries, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return Entries{}, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the lock file: %w", err)
	}
	entries, err := parse(data)
	if fault, ok := errors.AsType[*yamledit.Error](err); ok {
		return nil, fmt.Errorf("%s:%d: %s; mend the lock file, or restore it from Git", path, fault.Line, fault.Message)
	}
	return entries, err
}

func damaged(n *yamledit.Node, format string, args ...any) error {
	return &yamledit.Error{Line: n.Line(), Message: fmt.Sprintf(format, args...)}
}

func parse(data []byte) (Entries, error) {
	// Conflict markers can happen to parse, as part of a key or a value.
	for i, line := range bytes.Split(data, []byte("\n")) {
		if bytes.HasPrefix(line, []byte("<<<<<<<")) {
			return nil, &yamledit.Error{Line: i + 1, Message: "an unresolved merge conflict"}
		}
	}
	root, err := yamledit.ParseFile(data)
	if err != nil || root.IsNull() {
		return Entries{}, err
	}
	if err := checkHeader(root); err != nil {
		return nil, err
	}
	entries := Entries{}
	for _, entry := range root.Get("images").Fields() {
		key, digest := entry.Key(), strings.TrimSpace(entry.Text())
		ref := imageref.Parse(key)
		if imageref.Check(key) != nil || key != ref.Name()+":"+ref.Tag {
			shown, _ := imageref.Show(key)
			return nil, damaged(entry, "%q is not a normalised repository:tag", cmp.Or(shown, "***"))
		}
		if !imageref.IsDigest(digest) {
			return nil, damaged(entry, "the digest of %s is malformed", key)
		}
		entries.Add(Entry{ref.Repository, ref.Tag, digest})
	}
	return entries, nil
}

func checkHeader(root *yamledit.Node) error {
	if root.Get("kind").Text() != kind {
		return damaged(root.Get("kind"), "this is not a lock file: it lacks kind: %s", kind)
	}
	if version := root.Get("apiVersion"); version.Text() != policy.APIVersion {
		return damaged(version, "apiVersion is %q, and this release reads %s (a newer release may have written it)", version.Text(), policy.APIVersion)
	}
	if repeats := root.Duplicates(); repeats != nil {
		return damaged(repeats[0], "%q is given twice", repeats[0].Key())
	}
	for _, field := range root.Fields() {
		if !slices.Contains([]string{"apiVersion", "kind", "images"}, field.Key()) {
			return damaged(field, "unknown key %q", field.Key())
		}
	}
	if images := root.Get("images"); !images.Exists() || !images.IsNull() && !images.IsMap() {
		return damaged(images, "images must be a map from repository:tag to digest")
	}
	return nil
}

func (e Entries) format() []byte {
	var b bytes.Buffer
	fmt.Fprintf(&b, "# Written by `pinfloat lock`. Commit this file.\napiVersion: %s\nkind: %s\nimages:\n", policy.APIVersion, kind)
	for _, key := range slices.Sorted(maps.Keys(e)) {
		fmt.Fprintf(&b, "  %s: %s\n", yamledit.Quote(key), e[key].Digest)
	}
	return b.Bytes()
}

// Advice completes "needs the digest of repo:tag, " with the command that adds the entry.
func Advice(path string, p *policy.Policy, namespace string) string {
	command := "pinfloat lock"
	if p.Enforced != nil {
		command += " --enforce " + shellescape.Quote(p.Enforced.Name)
	}
	policyFiles := p.Files()
	for _, file := range policyFiles {
		command += " --policy " + shellescape.Quote(file)
	}
	if path != DefaultPath(policyFiles) {
		command += " --lock " + shellescape.Quote(path)
	}
	if namespace != "" {
		command += " --namespace " + shellescape.Quote(namespace)
	}
	return fmt.Sprintf("which the lock file %s lacks; pipe the same manifests to: %s", path, command)
}
