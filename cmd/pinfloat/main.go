// Command pinfloat rewrites and checks the images in rendered Kubernetes manifests.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/helmplugin"
	"github.com/pinfloat/pinfloat/internal/output"
	"github.com/pinfloat/pinfloat/pkg/report"
)

func main() {
	widenPipes()
	tuneCollector(0)
	// A closed pipe then fails the write with a message, instead of killing the process.
	// Catching the signal would do too, but starts a thread that a small run feels.
	signal.Ignore(syscall.SIGPIPE)
	if args := os.Args[1:]; len(args) > 0 && args[0] == helmplugin.PluginFlag {
		os.Exit(runAsHelmPlugin(args[1:]))
	}
	s := &session{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	os.Exit(s.execute(rootCommand(s), os.Args[1:]))
}

func rootCommand(s *session) *cobra.Command {
	root := filterCommand(s)
	root.Version = version()
	root.SetVersionTemplate("pinfloat {{.Version}}\n")
	addGroup(root, "Write a policy:", imagesCommand(s), initCommand(s), diffCommand(s), schemaCommand(s))
	addGroup(root, "Lock and check before a merge:", lockCommand(s), checkCommand(s), verifyCommand(s))
	addGroup(root, "Deploy with Helm, Argo CD or Flux:", helmPluginCommand(s), argoCDCommand(s), overlayCommand(s))
	addGroup(root, "Hold a cluster to the policy:", guardCommand(s), statusCommand(s))
	root.AddCommand(versionCommand(s))
	root.SetOut(s.stdout)
	root.InitDefaultCompletionCmd()
	for _, command := range root.Commands() {
		if command.Name() == "completion" {
			command.Example = "  source <(pinfloat completion bash)"
			needsSubcommand(command)
		}
	}
	return root
}

// addGroup lists commands under a title in the help.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

// execute runs a command, reports how it failed, and returns the exit code.
func (s *session) execute(command *cobra.Command, args []string) int {
	command.SilenceErrors, command.SilenceUsage = true, true
	command.SetArgs(args)
	command.SetErr(s.stderr)
	command.SetFlagErrorFunc(func(c *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, c.CommandPath())
	})
	executed, err := command.ExecuteContextC(context.Background())
	defer s.countReleases(executed)
	if err == nil {
		return exitOK
	}
	if !errors.Is(err, errReported) {
		s.tell(err)
		reportErr := s.writeReport(report.Report{Findings: output.Failure(err)})
		if reportErr != nil && reportErr.Error() != err.Error() {
			s.tell(reportErr)
		}
	}
	return exitCode(err)
}

// needsSubcommand makes a command that only groups others fail, where cobra would print help and succeed.
func needsSubcommand(command *cobra.Command) *cobra.Command {
	command.Args = cobra.NoArgs
	command.RunE = func(c *cobra.Command, _ []string) error {
		return fmt.Errorf("%s needs a subcommand; see %[1]s --help", c.CommandPath())
	}
	return command
}
