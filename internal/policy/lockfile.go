package policy

import (
	"path/filepath"

	"github.com/pinfloat/pinfloat/internal/yamledit"
)

// LockFile is the value of lockFile.
type LockFile struct {
	Origin Origin
	// Path is as from besidePolicy.
	Path string
}

func lockFileFormat() codec[*LockFile] {
	name := someText()
	return codec[*LockFile]{name.schema, func(r *reader, n *yamledit.Node) *LockFile {
		return &LockFile{Origin: r.origin(n), Path: r.besidePolicy(name.read(r, n))}
	}}
}

// besidePolicy joins a path to the policy file's folder. The result is clean, so that a .. after a link cannot lead elsewhere.
func (r *reader) besidePolicy(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(r.file), path)
}
