package registry

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"

	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

func TestCredentialsFromEachFile(t *testing.T) {
	server := testkit.NewRegistry(t, false, tokenAuth(true))
	digest := server.Push(t, "team/app:1")
	for file, key := range map[string]string{
		".docker/config.json":               server.Host,
		".config/containers/auth.json":      server.Host + "/team",
		".config/helm/registry/config.json": "https://" + server.Host,
	} {
		client, home := newClient(t)
		testkit.WriteFile(t, home, ".docker/config.json", auths("other.example", "x"))
		testkit.WriteFile(t, home, file, auths(key, password))
		wantDigest(t, client, server.Host+"/team/app:1", digest)
	}
}

func TestCredentialHelpers(t *testing.T) {
	server := testkit.NewRegistry(t, false, tokenAuth(true))
	digest, image := server.Push(t, "app:1"), server.Host+"/app:1"
	helpers := t.TempDir()
	t.Setenv("PATH", helpers+string(os.PathListSeparator)+os.Getenv("PATH"))
	for name, script := range map[string]string{"good": `echo '{"Username":"me","Secret":"` + password + `"}'`, "bad": "echo " + password + "; exit 1"} {
		testkit.Must(t, os.Chmod(testkit.WriteFile(t, helpers, "docker-credential-"+name, "#!/bin/sh\n"+script+"\n"), 0o755))
	}
	withConfig := func(text string) *Client {
		client, home := newClient(t)
		testkit.WriteFile(t, home, ".docker/config.json", text)
		return client
	}
	wantDigest(t, withConfig(`{"credHelpers": {"`+server.Host+`": "good"}}`), image, digest)
	wantFault(t.Context(), t, withConfig(`{"credsStore": "bad"}`), image, report.CredentialHelper, "failed")
	wantFault(t.Context(), t, withConfig(`{"credsStore": "absent"}`), image, report.CredentialHelper, "docker-credential-absent")
	wantFault(t.Context(), t, withConfig(`{"auths": `+password), image, report.CredentialHelper, "not a valid credentials file")

	tokens, refused := server.Count("GET", "/token"), withConfig(auths(server.Host, password+"-old"))
	wantFault(t.Context(), t, refused, image, report.RegistryAuth, "refused the credentials")
	wantFault(t.Context(), t, refused, server.Host+"/app:2", report.RegistryAuth, "refused the credentials")
	if tries := server.Count("GET", "/token") - tokens; tries != 1 {
		t.Errorf("wrong credentials were tried %d times", tries)
	}
}

// passwordFor asks no registry.
func passwordFor(t *testing.T, keys *keychain, repository string) string {
	t.Helper()
	parsed, err := name.NewRepository(repository)
	testkit.Must(t, err)
	found, err := keys.find(t.Context(), parsed)
	testkit.Must(t, err)
	return found.Password
}

func TestTheNarrowestLoginThatFitsIsUsed(t *testing.T) {
	for _, c := range []struct{ keys, repository, want string }{
		{"r.example/team-a", "r.example/team-a/app", "r.example/team-a"},
		{"r.example/team-a", "r.example/team-b/app", ""},
		{"r.example/team", "r.example/team-a/app", ""},
		{"r.example/team-a https://r.example", "r.example/team-b/app", "https://r.example"},
		{"r.example r.example/a r.example/a/b r.example/a/c", "r.example/a/b", "r.example/a/b"},
		{"https://r.example/v1/ r.example", "r.example/app", "r.example"},
		{"r.example/v2/", "r.example/app", "r.example/v2/"},
		{"r.example:5000", "r.example/app", ""},
		{"docker.io", "docker.io/library/app", "docker.io"},
		{"registry-1.docker.io", "docker.io/library/app", "registry-1.docker.io"},
		{"docker.io https://index.docker.io/v1/", "docker.io/library/app", "https://index.docker.io/v1/"},
		{"docker.io/acme https://index.docker.io/v1/", "docker.io/acme/app", "docker.io/acme"},
		{"docker.io/acme", "docker.io/other/app", ""},
	} {
		var entries []string
		for key := range strings.FieldsSeq(c.keys) {
			entries = append(entries, fmt.Sprintf(`%q: {"username": "me", "password": %[1]q}`, key))
		}
		client, home := newClient(t)
		testkit.WriteFile(t, home, ".docker/config.json", `{"auths": {`+strings.Join(entries, ",")+`}}`)
		if got := passwordFor(t, client.keychain, c.repository); got != c.want {
			t.Errorf("%s among %s: got %q, want %q", c.repository, c.keys, got, c.want)
		}
	}
}

func TestPodmanWithoutASession(t *testing.T) {
	newClient(t)
	run := t.TempDir()
	testkit.WriteFile(t, run, fmt.Sprint(os.Getuid(), "/auth.json"), auths("r.example", password))
	if got := passwordFor(t, &keychain{files: loginFiles(run)}, "r.example/app"); got != password {
		t.Errorf("got %q", got)
	}
}

func TestLoginsFromTheVariable(t *testing.T) {
	server := testkit.NewRegistry(t, false, tokenAuth(true))
	digest, image := server.Push(t, "app:1"), server.Host+"/app:1"
	withVariable := func(text, inFile string) *Client {
		client, home := newClient(t)
		if inFile != "" {
			testkit.WriteFile(t, home, ".docker/config.json", inFile)
		}
		t.Setenv(loginVariable, text)
		client.keychain = newKeychain()
		return client
	}
	wantDigest(t, withVariable(auths(server.Host, password), ""), image, digest)
	wantDigest(t, withVariable(auths(server.Host, password), auths(server.Host, "old")), image, digest)
	wantDigest(t, withVariable(`{"credsStore": "only-on-the-runner"}`, auths(server.Host, password)), image, digest)
	wantDigest(t, withVariable("{"+password, auths(server.Host, password)), image, digest)
	wantFault(t.Context(), t, withVariable("{"+password, ""), image, report.RegistryAuth, "DOCKER_AUTH_CONFIG was not used")
}

func TestWhichHelperIsAskedForWhat(t *testing.T) {
	for _, c := range []struct{ settings, repository, want string }{
		{`{"credsStore": "s", "auths": {"https://r.example": {}}}`, "r.example/app", "s r.example"},
		{`{"credsStore": "s", "credHelpers": {"r.example": "h"}}`, "r.example/app", "h r.example"},
		{`{"credsStore": "s"}`, "docker.io/library/app", "s https://index.docker.io/v1/"},
		{`{"credHelpers": {"docker.io": "h"}}`, "docker.io/library/app", "h docker.io"},
		{`{"credHelpers": {"https://r.example": "h"}}`, "r.example/app", " r.example"},
		{`{"credHelpers": {"r.example": "h"}, "auths": {"r.example/a": {}}}`, "r.example/a/app", " r.example/a"},
		{`{"credHelpers": {"r.example": "h"}, "auths": {"r.example/a": {}}}`, "r.example/b/app", "h r.example"},
	} {
		read, _ := parseLogins("config.json", []byte(c.settings))
		repository, err := name.NewRepository(c.repository)
		testkit.Must(t, err)
		if helper, key := read.helperFor(repository); helper+" "+key != c.want {
			t.Errorf("%s in %s: got %q for %q", c.repository, c.settings, helper, key)
		}
	}
}
