package main

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/pinfloat/pinfloat/internal/helmplugin"
	"github.com/pinfloat/pinfloat/internal/output"
	"github.com/pinfloat/pinfloat/pkg/render"
)

// runAsHelmPlugin allows only the filter: Helm would take any other output for
// the release's manifests, and delete what it lacks.
func runAsHelmPlugin(args []string) int {
	var messages bytes.Buffer
	stdout := &watchedOutput{file: os.Stdout}
	s := &session{stdin: os.Stdin, stdout: stdout, stderr: &messages}
	filter := filterCommand(s)
	s.host.value = string(render.Helm4)
	filter.Args = func(_ *cobra.Command, args []string) error {
		if len(args) > 0 {
			return fmt.Errorf("unexpected argument %q; the post-renderer takes only flags, such as --policy=FILE",
				args[0])
		}
		return nil
	}
	filter.CompletionOptions.DisableDefaultCmd = true
	filter.SetOut(&messages)
	var answer string
	if s.execute(filter, args) == exitOK && s.delivered {
		s.showOnTerminal(&messages)
		if !stdout.hasText {
			answer = helmplugin.NoManifests
		}
	} else {
		answer = helmplugin.Failure(messages.String())
	}
	if answer == "" {
		return exitOK
	}
	if _, err := io.WriteString(os.Stdout, answer); err != nil {
		return exitManifests
	}
	return exitOK
}

// showOnTerminal gets messages past Helm, unless the log has done so.
func (s *session) showOnTerminal(messages *bytes.Buffer) {
	if messages.Len() == 0 || s.log != nil && output.IsTerminal(s.log) {
		return
	}
	if terminal := output.OpenTerminal(); terminal != nil {
		// A terminal that has gone must not fail a deploy.
		_, _ = messages.WriteTo(terminal)
		_ = terminal.Close()
	}
}

// watchedOutput notes whether anything but white space was written. The filter
// drops nothing, so output without text means input without objects.
type watchedOutput struct {
	file    *os.File
	hasText bool
}

func (w *watchedOutput) Write(data []byte) (int, error) {
	w.hasText = w.hasText || len(bytes.TrimSpace(data)) > 0
	return w.file.Write(data)
}
