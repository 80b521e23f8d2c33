package policy

import (
	"path/filepath"
)

// LockFile is the value of lockFile.
type LockFile struct {
	Origin Origin
	// Path is as from Origin.beside.
	Path string
}

func lockFileFormat() codec[*LockFile] {
	return placed(someText(), func(name string, origin Origin) *LockFile {
		return &LockFile{Origin: origin, Path: origin.beside(name)}
	})
}

// beside joins a path to the policy file's folder.
// The result is clean, so that a .. after a link cannot lead elsewhere.
func (o Origin) beside(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(o.File), path)
}
