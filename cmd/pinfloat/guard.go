package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/pkg/render"
)

func guardCommand(s *session) *cobra.Command {
	action := choice{value: string(render.Deny), words: render.GuardActions(), label: "ACTION"}
	command := &cobra.Command{
		Use:   "guard",
		Short: "Print an admission policy that refuses an upgrade which skips pinfloat",
		Long: `Prints a ValidatingAdmissionPolicy and its binding. They refuse an update that
drops the label which guard: true in a policy puts on each workload.`,
		Example: `  pinfloat guard | kubectl apply -f -
  pinfloat guard --action warn | kubectl apply -f -`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			text, err := render.Guard(render.GuardAction(action.value))
			if err != nil {
				return err
			}
			_, err = io.WriteString(s.stdout, text)
			return written(err)
		},
	}
	action.addTo(command, "action", "", "what the cluster does about such an update")
	return command
}
