package lock

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// ErrConflict matches the error for a lock file that has Git's conflict markers.
var ErrConflict = errors.New("an unresolved merge conflict")

const conflictStart = "<<<<<<<"

// conflictLine is that of the first marker, or 0.
func conflictLine(text []byte) int {
	return slices.IndexFunc(bytes.Split(text, []byte("\n")),
		func(line []byte) bool { return bytes.HasPrefix(line, []byte(conflictStart)) }) + 1
}

// Mended is a lock file whose conflict has a solution.
type Mended struct {
	Entries Entries
	// Text is the file with its markers.
	Text []byte
}

// Mend merges the two sides of a file, entry by entry. It never chooses between two builds that both sides
// have put into one entry. ancestor is the text that both started from, or nil if Git does not have it.
func Mend(path string, ancestor []byte) (Mended, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return Mended{}, fmt.Errorf("cannot read the lock file: %w", err)
	}
	entries, err := mend(text, ancestor)
	if err != nil {
		return Mended{}, fmt.Errorf("%s:%d: %w, which lock cannot mend: %w", path, conflictLine(text), ErrConflict, err)
	}
	return Mended{entries, text}, nil
}

func mend(text, ancestor []byte) (Entries, error) {
	sides, err := splitSides(text)
	if err != nil {
		return nil, err
	}
	ours, ourFault := parse(sides.ours)
	theirs, theirFault := parse(sides.theirs)
	if fault, isDamaged := errors.AsType[*yamledit.Error](errors.Join(ourFault, theirFault)); isDamaged {
		return nil, fmt.Errorf("in one of its sides, %s; restore the file from Git", fault.Message)
	}
	base := entriesAmong(slices.Concat(ancestor, []byte("\n"), sides.base))
	merged := maps.Clone(ours)
	maps.Copy(merged, theirs)
	for _, key := range slices.Sorted(maps.Keys(merged)) {
		switch our, their := ours[key], theirs[key]; {
		case our.IsSameBuild(their) && their.Build != report.Build{}:
		case our.IsSameBuild(their), their.IsSameBuild(base[key]):
			merged[key] = our
		case our.IsSameBuild(base[key]):
			merged[key] = their
		// One side has pruned what the other has moved, and still uses.
		case our.Digest == "", their.Digest == "":
		default:
			return nil, fmt.Errorf("one side has %s@%s and the other %s@%s; delete the line of the build that you do "+
				"not want, and run lock again", our.Image(), our.Digest, their.Image(), their.Digest)
		}
	}
	maps.DeleteFunc(merged, func(_ string, entry Entry) bool { return entry.Digest == "" })
	return merged, nil
}

// sides has the whole file as each side has it. base has only the ancestor's lines that the markers show.
type sides struct{ ours, theirs, base []byte }

func splitSides(text []byte) (s sides, err error) {
	errMarkers := errors.New("its markers are incomplete or nested; restore the file from Git")
	// section is the first character of the last marker, with > for the text between conflicts.
	section := byte('>')
	mayFollow := map[byte]string{'<': ">", '|': "<", '=': "<|", '>': "="}
	for line := range bytes.Lines(text) {
		switch earlier := mayFollow[line[0]]; {
		case earlier != "" && bytes.HasPrefix(line, bytes.Repeat(line[:1], len(conflictStart))):
			if strings.IndexByte(earlier, section) < 0 {
				return s, errMarkers
			}
			section = line[0]
		case section == '<':
			s.ours = append(s.ours, line...)
		case section == '|':
			s.base = append(s.base, line...)
		case section == '=':
			s.theirs = append(s.theirs, line...)
		default:
			s.ours = append(s.ours, line...)
			s.theirs = append(s.theirs, line...)
		}
	}
	if section != '>' {
		return s, errMarkers
	}
	return s, nil
}

// entriesAmong takes each line that is an entry, since the markers show no whole file.
func entriesAmong(text []byte) Entries {
	entries := Entries{}
	for line := range bytes.Lines(text) {
		root, err := yamledit.ParseFile(line)
		if err != nil {
			continue
		}
		for _, field := range root.Fields() {
			if entry, err := parseEntry(field, strings.Contains(field.Key(), " ")); err == nil {
				entries.Add(entry)
			}
		}
	}
	return entries
}
