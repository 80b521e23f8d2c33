package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/gitops/argocd"
	"github.com/pinfloat/pinfloat/internal/output"
	"github.com/pinfloat/pinfloat/pkg/render"
	"github.com/pinfloat/pinfloat/pkg/report"
)

const renderFlag = "render"

// takesRender adds --render.
func takesRender(command *cobra.Command) *cobra.Command {
	command.Flags().Bool(renderFlag, true, "also render kustomizations, and all that Argo CD and Flux deploy")
	return command
}

// takesBase adds --base.
func (f *flags) takesBase(command *cobra.Command, effect string) *cobra.Command {
	command.Flags().Var(&f.base, "base", "a Git `REVISION`, such as origin/main; "+effect)
	return command
}

func renders(command *cobra.Command) bool {
	isSet, _ := command.Flags().GetBool(renderFlag)
	return isSet
}

// withReleases returns the manifests themselves under --render=false, and for a command without that flag.
func (s *session) withReleases(
	command *cobra.Command, manifests *render.Manifests, folders []string,
) (whole *render.Manifests, err error) {
	if !renders(command) {
		return manifests, nil
	}
	how := s.releaseOptions()
	how.Folders, how.Base = folders, string(s.base)
	how.SkipsOverlays, how.OutlinesCRDs = s.skipsOverlays, true
	err = s.building(command.Context(), func(ctx context.Context) error {
		whole, err = render.WithReleases(ctx, manifests, s.options(), how)
		return err
	})
	if err == nil && !s.quiet {
		output.Roots(s.stderr, whole.Roots, s.verbose)
	}
	return whole, err
}

// building runs work that renders charts and kustomizations.
func (s *session) building(ctx context.Context, work func(context.Context) error) error {
	trees := int64(1)
	if s.base != "" {
		trees++
	}
	tuneCollectorForBuilds(trees)
	return interruptibly(ctx, work)
}

// countReleases ends a command that takes --render. It also counts what --base has left out.
func (s *session) countReleases(command *cobra.Command) {
	if !s.quiet {
		output.OldFindings(s.stderr, s.compared)
	}
	if s.releases.Total > 0 && !s.quiet && command.Flags().Lookup(renderFlag) != nil {
		fmt.Fprintf(s.stderr, "releases rendered: %d of %d\n", s.releases.Rendered, s.releases.Total)
	}
}

// failsOnlyInReleases reports a failed run that still has the other releases to show.
func (s *session) failsOnlyInReleases(r report.Report, failure error) bool {
	return errors.Is(failure, errReported) && !slices.ContainsFunc(r.Findings, func(f report.Finding) bool {
		// Two repositories with one name must not be copied, wherever they are.
		isOfRelease := f.Check == report.ReleaseNotRendered || f.Release != "" && f.Check != report.ImageCollision
		return !isOfRelease && f.Fails(s.strict)
	})
}

// targetBranchVariables are those by which CI services name the branch that a pull request targets.
var targetBranchVariables = []string{
	"GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "SYSTEM_PULLREQUEST_TARGETBRANCH",
	"BITBUCKET_PR_DESTINATION_BRANCH", "BUILDKITE_PULL_REQUEST_BASE_BRANCH", "CHANGE_TARGET",
}

func (s *session) releaseOptions() render.ReleaseOptions {
	cluster := argocd.ClusterFromEnvironment()
	how := render.ReleaseOptions{
		Offline: s.offline, KubeVersion: cluster.KubeVersion, APIVersions: cluster.APIVersions,
		KustomizeOptions: strings.Fields(os.Getenv(kustomizeOptionsVariable)),
	}
	for _, name := range targetBranchVariables {
		how.TargetBranch = cmp.Or(how.TargetBranch, os.Getenv(name))
	}
	// A large tree's first run takes as long as it takes, unless the user says otherwise.
	if !s.statesTimeout {
		how.IdleTimeout = renderTimeout
	}
	if !s.quiet {
		how.Progress = output.Progress(s.stderr, "Rendering", "releases")
	}
	return how
}
