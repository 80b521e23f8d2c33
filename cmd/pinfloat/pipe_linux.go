package main

import (
	"os"

	"golang.org/x/sys/unix"
)

// widenPipes lets a large chart pass in a few reads and writes, where the default
// size takes a context switch for each 64 KiB.
func widenPipes() {
	const size = 1 << 20
	for _, stream := range []*os.File{os.Stdin, os.Stdout} {
		// It fails for what is no pipe, which is then as fast as it can be.
		_, _ = unix.FcntlInt(stream.Fd(), unix.F_SETPIPE_SZ, size)
	}
}
