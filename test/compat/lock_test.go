//go:build compat

package compat

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

func TestEachReleaseReadsADescribedLockFile(t *testing.T) {
	registry, folder := testkit.NewRegistry(t, false, nil), t.TempDir()
	const revision = "9f2c1e7: \"#\n"
	digest := registry.PushMarked(t, "web:1", testkit.Marks{Labels: map[string]string{"org.opencontainers.image.revision": revision}})
	testkit.WriteFile(t, folder, "pinfloat.yaml", "images: [{match: '*', mode: pin}]")
	testkit.WriteFile(t, folder, "chart.yaml", "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{image: '"+registry.Host+"/web:1'}]}}")
	command := exec.CommandContext(t.Context(), current, "lock", "--describe", "chart.yaml")
	command.Dir = folder
	command.Env = []string{}
	locked, err := command.CombinedOutput()
	if err != nil || !strings.Contains(testkit.ReadFile(t, folder+"/pinfloat.lock"), "9f2c1e7") {
		t.Fatalf("nothing was described: %s", locked)
	}
	for release, binary := range released {
		if got := run(t, binary, folder, ""); !strings.Contains(got.stdout, "web:1@"+digest) {
			t.Errorf("%s gave %s", release, got)
		}
	}
}
