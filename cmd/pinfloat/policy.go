package main

import (
	"fmt"
	"os"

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
	if s.defaultPolicies == nil {
		s.defaultPolicies = append([]string{}, render.DefaultPolicyFiles()...)
	}
	return s.defaultPolicies
}

// checkForPolicy fails a run without a policy where a lock file shows that one was meant.
func (s *session) checkForPolicy(manifests *render.Manifests) error {
	s.lacksPolicy = !s.needsNoPolicy && len(s.layers(s.policyFiles()...)) == 0 && !manifests.BringPolicy()
	if !s.lacksPolicy {
		return nil
	}
	if lockFile := render.FindLockFile(s.lockFile); lockFile != "" {
		return fmt.Errorf("there is no policy for the lock file %s, so no image would be pinned; "+
			"put pinfloat.yaml beside it, or name the policy with --policy", lockFile)
	}
	return nil
}

// noteMissingPolicy follows the findings. As with them, a closed stderr must not fail a deploy.
func (s *session) noteMissingPolicy() {
	const note = "note: found no pinfloat.yaml, so only the built-in checks and Job defaults apply"
	if s.lacksPolicy && !s.quiet {
		fmt.Fprintln(s.stderr, note)
	}
	if s.lacksPolicy && s.log != nil {
		fmt.Fprintln(s.log, note)
	}
}
