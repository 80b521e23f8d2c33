// Command servers holds Argo CD's own programs, built for the tests beside it. The first argument names one.
package main

import (
	"os"

	"github.com/spf13/cobra"

	controller "github.com/argoproj/argo-cd/v3/cmd/argocd-application-controller/commands"
	cmpserver "github.com/argoproj/argo-cd/v3/cmd/argocd-cmp-server/commands"
	reposerver "github.com/argoproj/argo-cd/v3/cmd/argocd-repo-server/commands"
)

func main() {
	root := &cobra.Command{Use: "servers"}
	root.AddCommand(controller.NewCommand(), cmpserver.NewCommand(), reposerver.NewCommand())
	if err := root.Execute(); err != nil {
		os.Exit(1)
	}
}
