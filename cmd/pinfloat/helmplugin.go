package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/helmplugin"
)

func helmPluginCommand(s *session) *cobra.Command {
	install := &cobra.Command{
		Use:   "install",
		Short: "Register this binary as Helm 4's post-renderer plugin; under Helm 3, do nothing",
		Example: `  pinfloat helm-plugin install
  HELM_BIN=helm4 pinfloat helm-plugin install`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			folder, err := helmplugin.Install(command.Context(), version())
			if err != nil {
				return err
			}
			outcome := "Installed the plugin in " + folder + ". Use it with:"
			if folder == "" {
				outcome = "This is Helm 3, which needs no plugin. Keep pinfloat on the PATH, and run:"
			}
			_, err = fmt.Fprintln(s.stdout, outcome+"\n  helm install RELEASE CHART --post-renderer pinfloat")
			return written(err)
		},
	}
	uninstall := &cobra.Command{
		Use:     "uninstall",
		Short:   "Remove the plugin",
		Example: `  pinfloat helm-plugin uninstall`,
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			folder, err := helmplugin.Uninstall(command.Context())
			if err != nil {
				return err
			}
			message := "Removed " + folder
			if folder == "" {
				message = "The plugin is not installed."
			}
			_, err = fmt.Fprintln(s.stdout, message)
			return written(err)
		},
	}
	group := needsSubcommand(&cobra.Command{
		Use: "helm-plugin", Short: "Install or remove the Helm 4 plugin", Example: install.Example,
	})
	group.PersistentPreRun = func(*cobra.Command, []string) { catchClosedPipe() }
	group.AddCommand(install, uninstall)
	return group
}
