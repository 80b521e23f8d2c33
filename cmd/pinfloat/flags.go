package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/pkg/render"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Deadlines for all registry work of a run. Argo CD kills a plugin at 60 s.
const (
	renderTimeout = 45 * time.Second
	auditTimeout  = 5 * time.Minute
)

// flags are those of every command that runs a policy.
type flags struct {
	policies                        []string
	lockFile, namespace, reportFile string
	logFile, sourceRoot             string
	host                            choice
	enforce, base                   oneName
	strict, quiet, verbose, offline bool
	allowEmpty, statesTimeout       bool
	timeout                         time.Duration
}

// register adds the common flags to a command, with timeout as its default deadline.
func (s *session) register(command *cobra.Command, timeout time.Duration) *cobra.Command {
	f, set := &s.flags, command.Flags()
	f.takesHost(command)
	f.takesEnforce(command)
	set.StringArrayVarP(&f.policies, "policy", "p", nil,
		"policy `FILE`; repeat it for layers (default $PINFLOAT_POLICY, else the nearest pinfloat.yaml)")
	set.StringVar(&f.lockFile, "lock", "",
		"lock `FILE` (default the policy's lockFile, else pinfloat.lock beside the first policy file)")
	set.StringVarP(&f.namespace, "namespace", "n", "", "`NAMESPACE` of objects that state none, for selectors")
	set.BoolVar(&f.strict, "strict", false, "fail on warnings too")
	set.StringVar(&f.reportFile, "report", "", "write findings and changes to `FILE` as JSON, on failure too")
	set.StringVar(&f.logFile, "log", "",
		"append errors, warnings and notes to `FILE` as text; /dev/tty shows them under Helm 3")
	set.BoolVarP(&f.quiet, "quiet", "q", false, "print only errors")
	set.BoolVarP(&f.verbose, "verbose", "v", false, "print each change and exemption, and every warning and note")
	set.BoolVar(&f.offline, "offline", false, "fail instead of asking a registry")
	// Commands share f but not this default, so it is read once the command is known.
	deadline := set.Duration("timeout", timeout, "deadline for all registry work and, if stated, for fetching charts")
	command.PreRunE = func(*cobra.Command, []string) error {
		f.timeout, f.statesTimeout = *deadline, set.Changed("timeout")
		if f.timeout <= 0 {
			return fmt.Errorf("--timeout is %s, and must be above 0", f.timeout)
		}
		return s.openLog()
	}
	return command
}

// takesHost adds --host.
func (f *flags) takesHost(command *cobra.Command) *cobra.Command {
	f.host = choice{words: render.HostNames(), label: "TOOL"}
	f.host.addTo(command, "host", "", "the tool that will deploy the manifests")
	return command
}

// printsFindings adds the flags of a command whose output is its findings.
func (f *flags) printsFindings(command *cobra.Command) *format[report.Report] {
	command.Flags().StringVar(&f.sourceRoot, "source-root", "",
		"the chart's folder `DIR`, so that findings name its templates by their paths")
	return formatFlag(command, findingsPrinters)
}

// needsObjects adds --allow-empty to a command that refuses input without objects.
func (f *flags) needsObjects(command *cobra.Command) *cobra.Command {
	command.Flags().BoolVar(&f.allowEmpty, "allow-empty", false, "accept input without objects")
	return command
}
