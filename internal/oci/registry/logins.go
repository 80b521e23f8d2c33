package registry

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/docker/cli/cli/config"
	"github.com/docker/cli/cli/config/configfile"
	"github.com/docker/cli/cli/config/credentials"
	"github.com/docker/cli/cli/config/types"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"

	"github.com/pinfloat/pinfloat/internal/base/files"
	"github.com/pinfloat/pinfloat/internal/base/parallel"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// loginVariable holds logins in Docker's format.
const loginVariable = configfile.DockerEnvConfigKey

// podmanRunFolder is where Podman keeps each user's logins if there is no XDG_RUNTIME_DIR.
const podmanRunFolder = "/run/containers"

// loginFiles lists Docker's, Podman's and Helm's files. All share Docker's format.
func loginFiles(podmanRun string) []string {
	home, _ := os.UserHomeDir()
	under := func(folder string, rest ...string) string {
		if folder == "" {
			return ""
		}
		return filepath.Join(folder, filepath.Join(rest...))
	}
	configHome := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), under(home, ".config"))
	withoutSession := filepath.Join(podmanRun, strconv.Itoa(os.Getuid()), "auth.json")
	// The folder is often root's alone, which is no fault of this user's logins.
	if _, err := os.Stat(withoutSession); err != nil {
		withoutSession = ""
	}
	return []string{
		under(cmp.Or(os.Getenv("DOCKER_CONFIG"), under(home, ".docker")), "config.json"),
		os.Getenv("REGISTRY_AUTH_FILE"),
		cmp.Or(under(os.Getenv("XDG_RUNTIME_DIR"), "containers", "auth.json"), withoutSession),
		under(configHome, "containers", "auth.json"),
		files.HelmConfig("HELM_REGISTRY_CONFIG", "registry/config.json"),
	}
}

// logins is the content of one file.
type logins struct {
	file     string
	settings *configfile.ConfigFile
	// fromHelpers has a helper's answer for each key, since asking may prompt a person.
	fromHelpers parallel.Memo[authn.AuthConfig]
}

func parseLogins(file string, data []byte) (*logins, bool) {
	settings, err := config.LoadFromReader(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
	return &logins{file: file, settings: settings}, err == nil
}

// readLogins returns nil for a file that does not exist. It passes on no
// parser's message, which could quote a credential.
func readLogins(file string) (*logins, error) {
	data, err := os.ReadFile(file)
	if file == "" || errors.Is(err, os.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	if err != nil {
		return nil, fault(report.CredentialHelper, "cannot read the credentials: %v", err)
	}
	read, ok := parseLogins(file, data)
	if !ok {
		return nil, fault(report.CredentialHelper, "%s is not a valid credentials file; mend it, or log in again", file)
	}
	return read, nil
}

// find returns the credentials for a repository, or none. Docker's own look-up
// will not do: it takes a login for one part of a host for all of it.
func (l *logins) find(repository name.Repository) (authn.AuthConfig, error) {
	helper, key := l.helperFor(repository)
	if helper == "" {
		return l.stored(repository), nil
	}
	return l.fromHelpers.Get(key, func() (authn.AuthConfig, error) {
		entry, err := credentials.NewNativeStore(l.settings, helper).Get(key)
		if err != nil {
			return authn.AuthConfig{}, l.helperFault("docker-credential-" + helper)
		}
		entry.RegistryToken = l.settings.AuthConfigs[key].RegistryToken
		return credentialsOf(entry), nil
	})
}

// helperFor returns the helper to ask, if any, and the key to ask it for.
func (l *logins) helperFor(repository name.Repository) (helper, key string) {
	named := closestKey(l.settings.CredentialHelpers, repository)
	stored := closestKey(l.settings.AuthConfigs, repository)
	switch namedRank := rankOf(named, repository); {
	case rankOf(stored, repository) > max(namedRank, forHostAsDockerWritesIt):
		return l.settings.CredentialsStore, stored
	case namedRank >= forHost:
		return l.settings.CredentialHelpers[named], named
	}
	return l.settings.CredentialsStore, dockersKey(repository)
}

// stored returns the credentials that are in the text itself.
func (l *logins) stored(repository name.Repository) authn.AuthConfig {
	key := closestKey(l.settings.AuthConfigs, repository)
	if key == "" {
		return authn.AuthConfig{}
	}
	return credentialsOf(l.settings.AuthConfigs[key])
}

func credentialsOf(entry types.AuthConfig) authn.AuthConfig {
	return authn.AuthConfig{
		Username: entry.Username, Password: entry.Password, IdentityToken: entry.IdentityToken,
		RegistryToken: entry.RegistryToken,
	}
}

func (l *logins) helperFault(helper string) error {
	advice := "failed; run it by hand to see why, or log in again"
	if _, err := exec.LookPath(helper); err != nil {
		advice = "is not on the PATH; install it, or remove it from that file"
	}
	return &report.Fault{
		Check:   report.CredentialHelper,
		Message: fmt.Sprintf("the credential helper %s, which %s names, %s", helper, l.file, advice),
	}
}

// dockersKey is what docker login stores the repository's login under.
func dockersKey(repository name.Repository) string {
	if repository.RegistryStr() == name.DefaultRegistry {
		return authn.DefaultAuthKey
	}
	return repository.RegistryStr()
}

// closestKey returns the key for the narrowest part of the registry that holds the repository, or "".
func closestKey[V any](entries map[string]V, repository name.Repository) string {
	closest, closestRank := "", 0
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if rank := rankOf(key, repository); rank > closestRank {
			closest, closestRank = key, rank
		}
	}
	return closest
}

// How well a key fits a repository. A key for a part of the host adds that part's length.
const (
	forOthers = iota
	forHostAsURL
	forHost
	forHostAsDockerWritesIt
)

func rankOf(key string, repository name.Repository) int {
	if key == dockersKey(repository) {
		return forHostAsDockerWritesIt
	}
	bare := strings.TrimPrefix(strings.TrimPrefix(key, "https://"), "http://")
	host, part, _ := strings.Cut(strings.TrimSuffix(bare, "/"), "/")
	switch {
	case canonicalHost(host) != canonicalHost(repository.RegistryStr()):
		return forOthers
	case part != "" && strings.HasPrefix(repository.RepositoryStr()+"/", part+"/"):
		return forHostAsDockerWritesIt + len(part)
	case key == host:
		return forHost
	// Old versions of Docker stored the address of the API. Docker and Podman both ignore a URL's path.
	case part == "", part == "v1", part == "v2", bare != key:
		return forHostAsURL
	}
	return forOthers
}

func canonicalHost(host string) string {
	if slices.Contains([]string{"docker.io", "registry-1.docker.io"}, host) {
		return name.DefaultRegistry
	}
	return strings.ToLower(host)
}
