package main

import (
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/internal/testkit/helmstandin"
	"github.com/pinfloat/pinfloat/internal/testkit/signing"
	"github.com/pinfloat/pinfloat/internal/testkit/styles"
)

func TestMain(m *testing.M) {
	// The race detector would sleep for a second whenever a command ends.
	if err := os.Setenv("GORACE", "atexit_sleep_ms=0"); err != nil {
		panic(err)
	}
	styles.Seed(25)
	testscript.Main(m, map[string]func(){"pinfloat": main, "cosign": signing.StandIn, "helm-stand-in": helmstandin.Main})
}

func TestScripts(t *testing.T) { testscript.Run(t, testkit.Scripts(t, "../..", "scripts")) }

// TestWhatANodeReported runs status on what make node recorded.
func TestWhatANodeReported(t *testing.T) { testscript.Run(t, testkit.Scripts(t, "../..", "node")) }
