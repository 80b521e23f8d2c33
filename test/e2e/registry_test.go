//go:build e2e

package e2e

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

// writeKeyPair writes tls.key, and tls.crt, which is valid for 127.0.0.1 and is its own CA.
func (s *shell) writeKeyPair() {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	testkit.Must(s.t, err)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true}
	template.Subject.CommonName = "pinfloat test"
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	testkit.Must(s.t, err)
	s.write("tls.key", string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})))
	s.write("tls.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})))
}

const (
	registryPassword = "e2e-password"
	// registryUsers has the user me, with the bcrypt hash of that password.
	registryUsers = "me:$2a$04$JtbVJe3csL5doJAM5/MV4.yMbkG6KnZmIwrLoUs/mkOs7eoq2oCbq\n"
)

// startRegistry gives the registry a shell of its own, for its files, and returns its host. auth is that setting.
func startRegistry(t *testing.T, auth string) string {
	t.Helper()
	s := newShell(t, "crane")
	host := "127.0.0.1:" + freePorts(t, 1)[0]
	s.write("htpasswd", registryUsers)
	s.write("registry.yaml", `{version: 0.1, storage: {inmemory: {}, delete: {enabled: true}}, auth: {`+auth+`}, http: {addr: "`+host+`"}}`)
	s.run("crane auth login " + host + " -u me -p " + registryPassword)
	s.serve("crane catalog "+host, "docker-registry", "serve", "registry.yaml")
	return host
}

func startOpenRegistry(t *testing.T) string {
	t.Helper()
	return startRegistry(t, "")
}

func TestRealRegistry(t *testing.T) {
	s := newShell(t, "crane", "helm3")
	host := "127.0.0.1:" + freePorts(t, 1)[0]
	s.writeKeyPair()
	s.write("htpasswd", registryUsers)
	s.write("registry.yaml", `{version: 0.1, storage: {inmemory: {}}, auth: {htpasswd: {realm: test, path: htpasswd}},
  http: {addr: "`+host+`", tls: {certificate: tls.crt, key: tls.key}}}`)
	// crane keeps its login apart, so that pinfloat starts without one.
	s.write("crane", `SSL_CERT_FILE=tls.crt DOCKER_CONFIG=crane-login exec crane "$@"`)
	s.run("sh crane auth login " + host + " -u me -p " + registryPassword)
	s.serve("sh crane catalog "+host, "docker-registry", "serve", "registry.yaml")

	s.run(strings.ReplaceAll(`tar cf layer.tar htpasswd
for arch in amd64 arm64; do
  sh crane append -f layer.tar -t HOST/app:$arch
  sh crane mutate --set-platform linux/$arch HOST/app:$arch
done
sh crane index append -m HOST/app:amd64 -m HOST/app:arm64 -t HOST/app:1`, "HOST", host))
	index, single := strings.TrimSpace(s.run("sh crane digest "+host+"/app:1")), strings.TrimSpace(s.run("sh crane digest "+host+"/app:amd64"))

	s.write("pod.yaml", `{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{image: "`+host+`/app:1"}, {image: "`+host+`/app:amd64"}]}}`)
	s.write("pinfloat.yaml", `images: [{match: "**:1", mode: pin, platforms: [linux/amd64, linux/arm64]}, {match: "*", mode: pin}]`)
	s.fails("pinfloat lock pod.yaml", "registry-certificate")
	s.run(`printf '\nregistries: [{host: "` + host + `", caFile: tls.crt}]' >> pinfloat.yaml`)
	s.fails("pinfloat lock pod.yaml", "registry-auth")
	s.run("crane auth login " + host + " -u me -p wrong-password")
	s.fails("pinfloat lock pod.yaml", "registry-auth", "!wrong-password")

	s.run("rm -r $HOME/.docker && helm registry login " + host + " --ca-file tls.crt -u me -p " + registryPassword)
	s.run("pinfloat lock pod.yaml", "app:1 "+index, "app:amd64 "+single)
	s.run("pinfloat --offline pod.yaml", "app:1@"+index)
	s.run("rm $(helm env HELM_REGISTRY_CONFIG) && DOCKER_CONFIG=crane-login pinfloat verify --strict pod.yaml")
	s.fails("sed s/app:amd64/app:typo/ pod.yaml | DOCKER_CONFIG=crane-login pinfloat lock", "image-not-found")
}
