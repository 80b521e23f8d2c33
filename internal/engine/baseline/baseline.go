// Package baseline compares a run with the same run at an earlier Git revision, which is its base.
package baseline

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/base/files"
	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/rules/checks"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Side is one of the two runs.
type Side struct {
	*pipeline.Result
	// Releases holds every release that the run has tried to render.
	Releases []Release
	// Files are the paths of its policies and lock files, as its messages spell them.
	Files []string
	// Keys holds the contents of the files that its policies name, by their paths.
	Keys map[string]string
}

// Contents returns the Keys at some paths. One that is no file, such as a key in a cloud service, stands for itself.
func Contents(paths []string) map[string]string {
	contents := map[string]string{}
	for _, path := range paths {
		if contents[path] == "" {
			text, _ := os.ReadFile(path)
			contents[path] = cmp.Or(string(text), path)
		}
	}
	return contents
}

// Release is one of a run's.
type Release struct {
	checks.Rendering
	// Parent is the name that findings give the release which deploys this one.
	Parent string
}

// Comparison matches the things of the two sides by what they are, since a change moves lines and files about.
type Comparison struct {
	old, now side
}

type side struct {
	Side
	// qualified holds, by a release's name in findings, its name as the other side would have it.
	qualified map[string]string
	// fileOf returns a stream's path from the working folder, as if the base were checked out.
	fileOf    func(stream string) string
	fileNames *strings.Replacer
}

// New takes the folder that holds the base's files, and the checkout that it is a copy of.
func New(old, now Side, copied, checkout string) *Comparison {
	// A name has its cluster in front only where there are several, which a change may bring about.
	isQualified := func(r Release) bool { return r.Name == r.QualifiedName && r.Name != r.FullName }
	needsClusters := slices.ContainsFunc(slices.Concat(old.Releases, now.Releases), isQualified)
	known, working := map[string]string{}, files.RealPath(".")
	fileOf := func(stream string) string {
		if known[stream] == "" {
			path := files.RealPath(strings.TrimPrefix(stream, streams.KustomizationStream+" "))
			if files.IsWithin(path, copied) {
				path = filepath.Join(checkout, strings.TrimPrefix(path, copied))
			}
			// Both paths are absolute.
			path, _ = filepath.Rel(working, path)
			known[stream] = filepath.ToSlash(path)
		}
		return known[stream]
	}
	sideOf := func(s Side) side {
		s.Result = cmp.Or(s.Result, &pipeline.Result{})
		own := side{Side: s, qualified: map[string]string{}, fileOf: fileOf}
		for _, release := range s.Releases {
			if own.qualified[release.Name] = release.Name; needsClusters {
				own.qualified[release.Name] = release.QualifiedName
			}
		}
		var pairs []string
		// A name that starts with another comes before it.
		for _, name := range slices.Backward(slices.Compact(slices.Sorted(slices.Values(s.Files)))) {
			if name != "" {
				pairs = append(pairs, name, aFile)
			}
		}
		own.fileNames = strings.NewReplacer(pairs...)
		return own
	}
	return &Comparison{sideOf(old), sideOf(now)}
}

// aFile stands for any of a side's Files.
const aFile = "\x00"

// spot is a place without what an unrelated edit may shift: its line, and its position in a list.
type spot struct{ release, kind, namespace, name, container, path string }

func (s side) spotOf(place report.Place) spot {
	return spot{
		s.qualified[place.Release], place.Kind, place.Namespace, place.Name, place.Container,
		withoutNumbers(place.Path, "["),
	}
}

// withoutNumbers drops each number that follows a mark.
func withoutNumbers(text, mark string) string {
	parts := strings.Split(text, mark)
	for i := 1; i < len(parts); i++ {
		parts[i] = strings.TrimLeft(parts[i], "0123456789")
	}
	return strings.Join(parts, mark)
}

// ownerOf is the release that a place is in, or else its file.
func (s side) ownerOf(place report.Place) string {
	if place.Release != "" || place.File == "" {
		return s.qualified[place.Release]
	}
	return s.fileOf(place.File)
}

// without lets each item of old cancel one equal item of now, and returns what is left of both.
func without[T any, K comparable](now, old []T, keyNow, keyOld func(T) K) (rest, restOfOld []T) {
	unused := map[K]int{}
	for _, item := range old {
		unused[keyOld(item)]++
	}
	for _, item := range now {
		if key := keyNow(item); unused[key] > 0 {
			unused[key]--
		} else {
			rest = append(rest, item)
		}
	}
	for _, item := range old {
		if key := keyOld(item); unused[key] > 0 {
			unused[key]--
			restOfOld = append(restOfOld, item)
		}
	}
	return rest, restOfOld
}
