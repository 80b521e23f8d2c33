package registry

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/docker/cli/cli/config"
	"github.com/docker/cli/cli/config/configfile"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"

	"github.com/pinfloat/pinfloat/pkg/report"
)

// keychain reads every file that a login may have written. The library's own
// stops at the first that exists, and does not know Helm's.
type keychain struct {
	files   memo[*configfile.ConfigFile]
	entries memo[authn.AuthConfig]
}

// credentialFiles lists Docker's, Podman's and Helm's files. All share Docker's format.
func credentialFiles() []string {
	home, _ := os.UserHomeDir()
	under := func(folder string, rest ...string) string {
		if folder == "" {
			return ""
		}
		return filepath.Join(folder, filepath.Join(rest...))
	}
	configHome := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), under(home, ".config"))
	helmBase := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), map[string]string{
		"darwin": under(home, "Library", "Preferences"), "windows": os.Getenv("APPDATA"),
	}[runtime.GOOS], configHome)
	return []string{
		under(cmp.Or(os.Getenv("DOCKER_CONFIG"), under(home, ".docker")), "config.json"),
		os.Getenv("REGISTRY_AUTH_FILE"),
		under(os.Getenv("XDG_RUNTIME_DIR"), "containers", "auth.json"),
		under(configHome, "containers", "auth.json"),
		cmp.Or(os.Getenv("HELM_REGISTRY_CONFIG"), under(cmp.Or(os.Getenv("HELM_CONFIG_HOME"), under(helmBase, "helm")), "registry", "config.json")),
	}
}

// find returns the first credentials for a repository, or none. It does not
// outwait ctx, though a credential helper may hang.
func (k *keychain) find(ctx context.Context, repository name.Repository) (authn.AuthConfig, error) {
	type result struct {
		credentials authn.AuthConfig
		err         error
	}
	done := make(chan result, 1)
	go func() {
		var r result
		for _, file := range credentialFiles() {
			if r.credentials, r.err = k.findIn(file, repository); r != (result{}) {
				break
			}
		}
		done <- r
	}()
	select {
	case r := <-done:
		return r.credentials, r.err
	case <-ctx.Done():
		return authn.AuthConfig{}, &report.Fault{Check: report.CredentialHelper, Message: "the credential helper for " + repository.RegistryStr() + " did not answer before the deadline"}
	}
}

func (k *keychain) findIn(file string, repository name.Repository) (authn.AuthConfig, error) {
	settings, err := k.files.get(file, func() (*configfile.ConfigFile, error) { return loadCredentials(file) })
	if settings == nil {
		return authn.AuthConfig{}, err
	}
	key := keyFor(settings, repository)
	return k.entries.get(file+"\x00"+key, func() (authn.AuthConfig, error) {
		entry, err := settings.GetAuthConfig(key)
		if err != nil {
			return authn.AuthConfig{}, helperFault(file, "docker-credential-"+cmp.Or(settings.CredentialHelpers[key], settings.CredentialsStore))
		}
		return authn.AuthConfig{Username: entry.Username, Password: entry.Password, IdentityToken: entry.IdentityToken, RegistryToken: entry.RegistryToken}, nil
	})
}

// keyFor picks the file's most specific key: Podman can log in to a part of a registry.
func keyFor(settings *configfile.ConfigFile, repository name.Repository) string {
	hosts := []string{repository.RegistryStr()}
	if hosts[0] == name.DefaultRegistry {
		hosts = []string{authn.DefaultAuthKey, "docker.io", name.DefaultRegistry, "registry-1.docker.io"}
	}
	for scope := "/" + repository.RepositoryStr(); ; scope = path.Dir(scope) {
		for _, host := range hosts {
			key := host + strings.TrimSuffix(scope, "/")
			if _, ok := settings.AuthConfigs[key]; ok || settings.CredentialHelpers[key] != "" {
				return key
			}
		}
		if scope == "/" {
			return hosts[0]
		}
	}
}

// loadCredentials returns nil for a file that does not exist. It passes on no
// parser's message, which could quote a credential.
func loadCredentials(file string) (*configfile.ConfigFile, error) {
	data, err := os.ReadFile(file)
	if file == "" || errors.Is(err, os.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	} else if err != nil {
		return nil, &report.Fault{Check: report.CredentialHelper, Message: "cannot read the credentials: " + err.Error()}
	}
	settings, err := config.LoadFromReader(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
	if err != nil {
		return nil, &report.Fault{Check: report.CredentialHelper, Message: file + " is not a valid credentials file; mend it, or log in again"}
	}
	return settings, nil
}

func helperFault(file, helper string) error {
	message := fmt.Sprintf("the credential helper %s, which %s names, failed; run it by hand to see why, or log in again", helper, file)
	if _, err := exec.LookPath(helper); err != nil {
		message = fmt.Sprintf("the credential helper %s, which %s names, is not on the PATH; install it, or remove it from that file", helper, file)
	}
	return &report.Fault{Check: report.CredentialHelper, Message: message}
}
