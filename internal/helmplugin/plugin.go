package helmplugin

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"

	"github.com/pinfloat/pinfloat/internal/build/program"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

const pluginName = "pinfloat"

// manifest is also what a release's plugin archive holds, with its version filled in.
//
//go:embed plugin.yaml
var manifest string

func ask(ctx context.Context, args ...string) (string, error) {
	answer, err := program.Call{Program: program.Helm(), Args: args}.Output(ctx)
	if err != nil {
		// The message is all that counts, since a Helm that does not run is a fault of usage here.
		return "", errors.New("cannot run Helm: " + err.Error() + "; put Helm on the PATH, or name it in HELM_BIN")
	}
	return strings.TrimSpace(string(answer)), nil
}

// pluginFolder also returns what stands there now: nothing, or an earlier pinfloat plugin.
func pluginFolder(ctx context.Context) (folder string, exists bool, err error) {
	plugins, err := ask(ctx, "env", "HELM_PLUGINS")
	if err != nil {
		return "", false, err
	}
	if plugins == "" {
		return "", false, errors.New("helm env names no HELM_PLUGINS folder")
	}
	folder = filepath.Join(filepath.SplitList(plugins)[0], pluginName)
	if _, err := os.Lstat(folder); errors.Is(err, os.ErrNotExist) {
		return folder, false, nil
	}
	data, _ := os.ReadFile(filepath.Join(folder, "plugin.yaml"))
	if root, err := yamledit.ParseFile(data); err != nil || root.Get("name").Text() != pluginName {
		return "", false, fmt.Errorf("%s is not a pinfloat plugin; move it away first", folder)
	}
	return folder, true, nil
}

// Install registers the running binary, and returns the plugin's folder. Helm 3 needs no plugin, and gets none.
func Install(ctx context.Context, version string) (string, error) {
	helmVersion, err := ask(ctx, "version", "--short")
	if err != nil {
		return "", err
	}
	// Helm 3 cannot read this plugin.yaml, and would then disable all its plugins.
	if strings.HasPrefix(helmVersion, "v3.") || strings.Contains(helmVersion, "v2.") {
		return "", nil
	}
	folder, _, err := pluginFolder(ctx)
	if err != nil {
		return "", err
	}
	if err := write(folder, version); err != nil {
		return "", fmt.Errorf("cannot install the plugin: %w", err)
	}
	return folder, nil
}

// write builds the plugin aside and then swaps it in, so that a failure leaves the old one.
func write(folder, version string) error {
	if err := os.MkdirAll(filepath.Dir(folder), 0o755); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(filepath.Dir(folder), ".pinfloat-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)
	fresh := filepath.Join(staging, pluginName)
	if err := os.Mkdir(fresh, 0o755); err != nil {
		return err
	}
	if err := placeBinary(fresh, folder); err != nil {
		return err
	}
	text := manifest
	version = strings.TrimPrefix(version, "v")
	if regexp.MustCompile(`^\d+\.\d+\.\d+([-+][\w.+-]+)?$`).MatchString(version) {
		text = strings.Replace(text, "version: 0.0.0", "version: "+version, 1)
	}
	if err := os.WriteFile(filepath.Join(fresh, "plugin.yaml"), []byte(text), 0o644); err != nil {
		return err
	}
	if err := os.RemoveAll(folder); err != nil {
		return err
	}
	return os.Rename(fresh, folder)
}

// placeBinary links to the running binary, so that upgrading that upgrades the
// plugin. It copies where links are not allowed, or the binary is about to be replaced.
func placeBinary(fresh, replaced string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	target := filepath.Join(fresh, pluginName)
	if runtime.GOOS == "windows" {
		target += ".exe"
	}
	selfFolder, _ := os.Stat(filepath.Dir(self))
	replacedFolder, _ := os.Stat(replaced)
	if !os.SameFile(selfFolder, replacedFolder) && os.Symlink(self, target) == nil {
		return nil
	}
	binary, err := os.ReadFile(self)
	if err != nil {
		return err
	}
	return os.WriteFile(target, binary, 0o755)
}

// Uninstall removes the plugin, and returns its folder, or "" if there was none.
func Uninstall(ctx context.Context) (string, error) {
	folder, exists, err := pluginFolder(ctx)
	if err != nil || !exists {
		return "", err
	}
	return folder, os.RemoveAll(folder)
}
