package lock

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/tags"
)

const kind = "Lock"

// Read returns no entries for a file that does not exist.
func Read(path string) (Entries, error) {
	entries, err := ReadExisting(path)
	if errors.Is(err, os.ErrNotExist) {
		return Entries{}, nil
	}
	return entries, err
}

// ReadExisting reads a lock file, and fails if there is none.
func ReadExisting(path string) (Entries, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the lock file: %w", err)
	}
	// Conflict markers can happen to parse, as part of a key or a value.
	if line := conflictLine(data); line > 0 {
		return nil, fmt.Errorf("%s:%d: %w; pinfloat lock mends it, if the two sides have changed different entries",
			path, line, ErrConflict)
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
	root, err := yamledit.ParseFile(data)
	if err != nil || root.IsNull() {
		return Entries{}, err
	}
	if err := checkHeader(root); err != nil {
		return nil, err
	}
	entries := Entries{}
	for _, field := range slices.Concat(root.Get("images").Fields(), root.Get("tracks").Fields()) {
		entry, err := parseEntry(field, field.Parent().Key() == "tracks")
		if err != nil {
			return nil, err
		}
		entries.Add(entry)
	}
	return entries, nil
}

func parseEntry(field *yamledit.Node, isTracked bool) (Entry, error) {
	parseKey := parseImage
	if isTracked {
		parseKey = parseTrack
	}
	entry, err := parseKey(field)
	if err != nil {
		return Entry{}, err
	}
	if !imageref.IsDigest(entry.Digest) {
		return Entry{}, damaged(field, "the digest of %s is malformed", entry.Key())
	}
	entry.Build = parseDescription(field.Comment(), entry.Digest)
	return entry, nil
}

func parseImage(field *yamledit.Node) (Entry, error) {
	key := field.Key()
	ref := imageref.Parse(key)
	if imageref.Check(key) != nil || key != ref.Name()+":"+ref.Tag {
		return Entry{}, damaged(field, "%q is not a normalised repository:tag", shown(key))
	}
	return Entry{Repository: ref.Repository, Tag: ref.Tag, Digest: strings.TrimSpace(field.Text())}, nil
}

func parseTrack(field *yamledit.Node) (Entry, error) {
	repository, series, _ := strings.Cut(field.Key(), " ")
	if !imageref.IsRepository(repository) || repository != imageref.Normalize(repository) ||
		!tags.IsSeriesName(series) {
		return Entry{}, damaged(field, "the key for %q is not a normalised repository, a space and a series of tags",
			shown(repository))
	}
	tag, digest, _ := strings.Cut(strings.TrimSpace(field.Text()), "@")
	if !imageref.IsTag(tag) {
		return Entry{}, damaged(field, "the value of %s is not tag@digest", field.Key())
	}
	return Entry{Repository: repository, Series: series, Tag: tag, Digest: digest}, nil
}

// shown hides a name that may hold a login.
func shown(name string) string {
	safe, _ := imageref.Show(name)
	return cmp.Or(safe, "***")
}

func checkHeader(root *yamledit.Node) error {
	if root.Get("kind").Text() != kind {
		return damaged(root.Get("kind"), "this is not a lock file: it lacks kind: %s", kind)
	}
	if stated := root.Get("apiVersion"); stated.Text() != policy.APIVersion {
		return damaged(stated, "apiVersion is %q, and this release reads %s (a newer release may have written it)",
			stated.Text(), policy.APIVersion)
	}
	if repeats := root.Duplicates(); repeats != nil {
		return damaged(repeats[0], "%q is given twice", repeats[0].Key())
	}
	for _, field := range root.Fields() {
		if !slices.Contains([]string{"apiVersion", "kind", "images", "tracks"}, field.Key()) {
			return damaged(field, "unknown key %q", field.Key())
		}
	}
	if images := root.Get("images"); !images.Exists() || !images.IsNull() && !images.IsMap() {
		return damaged(images, "images must be a map from repository:tag to digest")
	}
	if tracks := root.Get("tracks"); !tracks.IsNull() && !tracks.IsMap() {
		return damaged(tracks, "tracks must be a map from a repository and its series to tag@digest")
	}
	return nil
}

// format leaves out tracks unless there are some, since a release that knows none refuses the key.
func (e Entries) format() []byte {
	var images, tracks bytes.Buffer
	for _, key := range slices.Sorted(maps.Keys(e)) {
		entry := e[key]
		if entry.Series == "" {
			fmt.Fprintf(&images, "  %s: %s%s\n", yamledit.Quote(key), entry.Digest, entry.comment())
		} else {
			fmt.Fprintf(&tracks, "  %s: %s@%s%s\n", yamledit.Quote(key), entry.Tag, entry.Digest, entry.comment())
		}
	}
	text := fmt.Appendf(nil, "# Written by `pinfloat lock`. Commit this file.\napiVersion: %s\nkind: %s\nimages:\n%s",
		policy.APIVersion, kind, &images)
	if tracks.Len() > 0 {
		text = fmt.Appendf(text, "tracks:\n%s", &tracks)
	}
	return text
}
