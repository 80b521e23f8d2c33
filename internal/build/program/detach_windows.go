package program

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// detach leaves a command without a console to prompt at.
func detach(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS}
}
