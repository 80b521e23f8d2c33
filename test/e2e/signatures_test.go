//go:build e2e

package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

var cosigns = []string{"cosign2", "cosign3"}

// loopbackOnly returns the variables of a proxy that fails the test. Go sends it all that is not for loopback.
func loopbackOnly(t *testing.T) []string {
	trap := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("a request was for %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(trap.Close)
	return []string{"HTTPS_PROXY=" + trap.URL, "HTTP_PROXY=" + trap.URL}
}

func TestSignatureScripts(t *testing.T) {
	for _, cosign := range cosigns {
		t.Run(cosign, func(t *testing.T) {
			path := strings.Join([]string{binFolder, filepath.Dir(tool(t, cosign)), os.Getenv("PATH")}, string(os.PathListSeparator))
			proxy := loopbackOnly(t)
			params := testkit.Scripts(t, root, "")
			params.Dir = ""
			byKey, err := filepath.Glob(root + "/testdata/scripts/signatures*.txtar")
			testkit.Must(t, err)
			params.Files = append(params.Files, byKey...)
			params.Files = append(params.Files, root+"/testdata/keyless/keyless.txtar")
			setUp := params.Setup
			params.Setup = func(env *testscript.Env) error {
				env.Vars = append(env.Vars, proxy...)
				env.Setenv("PATH", path)
				return setUp(env)
			}
			testscript.Run(t, params)
		})
	}
}

// Each signs with no transparency log, in its default format.
var signCommands = map[string]string{
	"cosign2": " sign --yes --tlog-upload=false --key ",
	"cosign3": " sign --yes --signing-config config.json --trusted-root root.json --key ",
}

// signingShell has a real cosign to sign with, the verifier as cosign, and a chart with one image on docker-registry.
type signingShell struct {
	*shell
	// sign and attest lack only a key and an image.
	host, image, sign, attest string
}

// startLocalhostRegistry returns the one name of a host to which oras speaks plain HTTP.
func startLocalhostRegistry(t *testing.T) string {
	t.Helper()
	return strings.Replace(startOpenRegistry(t), "127.0.0.1", "localhost", 1)
}

func withEachCosignPair(t *testing.T, test func(s signingShell)) {
	t.Helper()
	for _, signer := range cosigns {
		for _, verifier := range cosigns {
			t.Run(signer+"-"+verifier, func(t *testing.T) {
				t.Parallel()
				s := signingShell{shell: newShell(t, "crane", "helm3", verifier), host: startLocalhostRegistry(t), sign: tool(t, signer) + signCommands[signer]}
				s.attest = strings.Replace(s.sign, " sign ", " attest --predicate predicate.json --type https://slsa.dev/provenance/v1 ", 1)
				s.env = append(s.env, loopbackOnly(t)...)
				s.env = append(s.env, "COSIGN_PASSWORD=")
				s.write("config.json", `{"mediaType":"application/vnd.dev.sigstore.signingconfig.v0.2+json"}`)
				s.write("root.json", `{"mediaType":"application/vnd.dev.sigstore.trustedroot+json;version=0.1"}`)
				s.write("predicate.json", "{}")
				s.write("chart/Chart.yaml", "{apiVersion: v2, name: app, version: 0.1.0}")
				s.write("chart/templates/pod.yaml", `{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: a, image: "`+s.host+`/acme/web:1"}]}}`)
				s.image = strings.TrimSpace(s.run("tar cf layer.tar root.json && crane append -f layer.tar -t " + s.host + "/acme/web:1"))
				s.run("cosign generate-key-pair && cosign generate-key-pair --output-key-prefix stranger")
				test(s)
			})
		}
	}
}

// usePolicyUnder writes the first policy below a heading of the page on signatures.
func (s signingShell) usePolicyUnder(heading string) {
	s.t.Helper()
	policy := yamlUnder(s.t, "docs/signatures.md", heading)
	s.write("pinfloat.yaml", strings.ReplaceAll(policy, "ghcr.io", s.host))
}

const (
	lockChart   = "helm template web ./chart | pinfloat lock"
	verifyChart = "helm template web ./chart | pinfloat verify >&2"
)

func TestWhatCosignSigns(t *testing.T) {
	withEachCosignPair(t, func(s signingShell) {
		const heading = "Take only signed builds"
		s.usePolicyUnder(heading)
		s.fails(lockChart, "it has no signature")
		s.run(s.attest + "cosign.key " + s.image)
		s.fails(lockChart, "it has only an attestation")
		s.run(s.sign + "stranger.key " + s.image)
		s.fails(lockChart, "another signer")
		s.run("test ! -e pinfloat.lock")
		s.run(s.sign + "cosign.key " + s.image)
		s.run(commandsUnder(s.t, "docs/signatures.md", heading))

		mirror := startLocalhostRegistry(s.t)
		s.add("oras")
		s.run("echo \"mirrors: [{from: '" + s.host + "', to: '" + mirror + "/copies'}]\" >> pinfloat.yaml")
		s.run("helm template web ./chart | pinfloat images -o pairs | xargs -n 2 crane copy")
		s.fails(verifyChart, "it has no signature")
		s.run(commandsUnder(s.t, "docs/air-gap.md", "Copy the signatures too"))
	})
}

func TestWhatVendorsPublish(t *testing.T) {
	withEachCosignPair(t, func(s signingShell) {
		s.usePolicyUnder("Signatures in another repository")
		elsewhere := "COSIGN_REPOSITORY=" + s.host + "/acme/signatures " + s.sign
		s.run(elsewhere + "stranger.key " + s.image)
		s.fails(verifyChart, "another signer")
		s.run(elsewhere + "cosign.key " + s.image + " && " + verifyChart)
		s.run("crane copy " + s.image + " " + s.host + "/copies/web:1 && crane copy -a " + s.host + "/acme/signatures " + s.host + "/copies/signatures")
		s.run("echo \"mirrors: [{from: '" + s.host + "/acme', to: '" + s.host + "/copies'}]\" >> pinfloat.yaml && " + verifyChart)
		s.usePolicyUnder("Take only signed builds")
		s.fails(lockChart, "it has no signature")

		s.usePolicyUnder("An attestation in place of a signature")
		s.run(s.attest + "stranger.key " + s.image)
		s.fails(verifyChart, "another signer")
		s.run(s.attest + "cosign.key " + s.image + " && " + verifyChart)
	})
}
