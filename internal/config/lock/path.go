package lock

import (
	"fmt"
	"path/filepath"

	"al.essio.dev/pkg/shellescape"

	"github.com/pinfloat/pinfloat/internal/config/policy"
)

const fileName = "pinfloat.lock"

// DefaultPath is beside the first policy file, else in the working folder.
func DefaultPath(policyFiles []string) string {
	if len(policyFiles) == 0 {
		return fileName
	}
	return filepath.Join(filepath.Dir(policyFiles[0]), fileName)
}

// PathFor is the file that a policy names, else the one beside its first file, else fallback.
func PathFor(p *policy.Policy, fallback string) string {
	switch files := p.Files(); {
	case p.LockFile != nil:
		return p.LockFile.Path
	case files != nil:
		return DefaultPath(files)
	}
	return fallback
}

// Advice completes "needs the digest of repo:tag, " with the command that adds the entry.
func Advice(path, command string) string {
	return fmt.Sprintf("which the lock file %s lacks; give the same input to: %s", path, command)
}

// Command is the one that writes the lock file at path under a policy.
func Command(path string, p *policy.Policy, namespace string) string {
	command := "pinfloat lock"
	if p.Enforced != nil {
		command += " --enforce " + shellescape.Quote(p.Enforced.Name)
	}
	for _, file := range p.Files() {
		command += " --policy " + shellescape.Quote(file)
	}
	if path != "" && path != PathFor(p, fileName) {
		command += " --lock " + shellescape.Quote(path)
	}
	if namespace != "" {
		command += " --namespace " + shellescape.Quote(namespace)
	}
	return command
}
