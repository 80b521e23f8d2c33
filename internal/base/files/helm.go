package files

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
)

// HelmConfig returns the path of one of Helm's settings files, which a variable may name.
// It is empty for a user without a home. To ask Helm itself would take as long as a small run does.
func HelmConfig(variable, name string) string {
	base := os.Getenv("XDG_CONFIG_HOME")
	switch home, err := os.UserHomeDir(); {
	case base != "", err != nil:
	case runtime.GOOS == "windows":
		base = os.Getenv("APPDATA")
	case runtime.GOOS == "darwin":
		base = filepath.Join(home, "Library", "Preferences")
	default:
		base = filepath.Join(home, ".config")
	}
	folder := os.Getenv("HELM_CONFIG_HOME")
	if folder == "" && base == "" {
		return os.Getenv(variable)
	}
	return cmp.Or(os.Getenv(variable), filepath.Join(cmp.Or(folder, filepath.Join(base, "helm")), name))
}
