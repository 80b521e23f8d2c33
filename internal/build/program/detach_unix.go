//go:build unix

package program

import (
	"os/exec"
	"syscall"
)

// detach gives a command a session of its own, which has no terminal to prompt at. What it starts ends with it.
func detach(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
}
