package main

import (
	"cmp"
	"fmt"
	"os"

	"github.com/pinfloat/pinfloat/internal/base/files"
	"github.com/pinfloat/pinfloat/pkg/render"
)

// namedPolicies are the files that the flags or the environment name.
func (s *session) namedPolicies() []string {
	if file := os.Getenv("PINFLOAT_POLICY"); s.policies == nil && file != "" {
		return []string{file}
	}
	return s.policies
}

// policyFiles are those that are named, or else the one that applies by default.
func (s *session) policyFiles() []string {
	if named := s.namedPolicies(); named != nil {
		return named
	}
	return render.DefaultPolicyFiles()
}

// checkForPolicy says so if a run has no policy, and fails where a lock file shows that one was meant.
func (s *session) checkForPolicy(manifests *render.Manifests) error {
	if s.needsNoPolicy || len(s.layers(s.policyFiles()...)) > 0 || manifests.BringPolicy() {
		return nil
	}
	if lockFile := cmp.Or(s.lockFile, files.FindUpwards(render.DefaultLockFile())); lockFile != "" {
		return fmt.Errorf("there is no policy for the lock file %s, so no image would be pinned; "+
			"put pinfloat.yaml beside it, or name the policy with --policy", lockFile)
	}
	const note = "note: found no pinfloat.yaml, so only the built-in checks and Job defaults apply"
	// As with findings, a closed stderr must not fail a deploy.
	if !s.quiet {
		fmt.Fprintln(s.stderr, note)
	}
	if s.log != nil {
		fmt.Fprintln(s.log, note)
	}
	return nil
}
