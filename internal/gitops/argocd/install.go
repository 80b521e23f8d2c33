package argocd

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/pinfloat/pinfloat/internal/base/files"
)

// pluginConfig has no version, so apps name the plugin plainly, and no discover rule, so only such apps use it.
const pluginConfig = `apiVersion: argoproj.io/v1alpha1
kind: ConfigManagementPlugin
metadata:
  name: ` + pluginName + `
spec:
  generate:
    command: %s
  parameters:
    dynamic:
      command: %s
`

// Install copies the running binary into a folder, with the plugin.yaml that has a sidecar run it from there.
// flags go to each run of generate.
func Install(folder string, flags []string) error {
	own, err := os.Executable()
	if err != nil {
		return err
	}
	binary, err := os.ReadFile(own)
	if err != nil {
		return err
	}
	path, err := filepath.Abs(filepath.Join(folder, pluginName))
	if err != nil {
		return err
	}
	if err := files.Replace(path, binary); err != nil {
		return err
	}
	// The sidecar runs as another user.
	if err := os.Chmod(path, 0o755); err != nil {
		return err
	}
	// Both are lists of strings.
	generate, _ := json.Marshal(slices.Concat([]string{path, "argocd", "generate"}, flags))
	parameters, _ := json.Marshal([]string{path, "argocd", "parameters"})
	return files.Replace(filepath.Join(folder, "plugin.yaml"), fmt.Appendf(nil, pluginConfig, generate, parameters))
}
