package argocd

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

const crdsVariable = "PINFLOAT_TEST_CRDS"

// inOwnNetwork runs the test again in a network that has only loopback, since the controller's metrics
// listen on every address. It returns true in that second run.
func inOwnNetwork(t *testing.T) bool {
	t.Helper()
	if os.Getenv(crdsVariable) != "" {
		raiseLoopback(t)
		return true
	}
	for _, name := range []string{"etcd", "kube-apiserver", "kube-controller-manager", "kubectl", "redis-server", "helm3", "kustomize"} {
		tool(t, name)
	}
	module := run(t, ".", "go", "list", "-m", "-f", "{{.Dir}}", "github.com/argoproj/argo-cd/v3")
	again := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.timeout=15m", "-test.run=^"+t.Name()+"$")
	again.Env = append(os.Environ(), programsVariable+"="+programs, crdsVariable+"="+module+"/manifests/crds")
	again.SysProcAttr = &syscall.SysProcAttr{
		// With processes of its own too, no server outlives the run.
		Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET | syscall.CLONE_NEWPID, Pdeathsig: syscall.SIGKILL,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	out, err := again.CombinedOutput()
	t.Logf("%s", out)
	if err != nil || !bytes.Contains(out, []byte("--- PASS: "+t.Name()+" ")) {
		t.Fatalf("the test failed, or this system allows no user namespaces: %v", err)
	}
	return false
}

func raiseLoopback(t *testing.T) {
	t.Helper()
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	must(t, err)
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	must(t, err)
	request.SetUint16(unix.IFF_UP)
	must(t, unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request))
}

// shell runs command lines and servers in one folder.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

func (s shell) try(line string) (string, error) {
	command := exec.CommandContext(s.t.Context(), "bash", "-euo", "pipefail", "-c", line)
	command.Dir, command.Env = s.dir, s.env
	out, err := command.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (s shell) run(line string) string {
	s.t.Helper()
	out, err := s.try(line)
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", line, err, out)
	}
	return out
}

// await wants line to succeed, and its output to hold wanted, within two minutes.
func (s shell) await(line, wanted string) {
	s.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(300 * time.Millisecond) {
		out, err := s.try(line)
		if err == nil && strings.Contains(out, wanted) {
			return
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("%s never gave %q: %v\n%s", line, wanted, err, out)
		}
	}
}

// serve starts a server, and waits until ready succeeds. Its log is NAME.log.
func (s shell) serve(name, line, ready string) {
	s.t.Helper()
	server := exec.CommandContext(context.WithoutCancel(s.t.Context()), "bash", "-c", "exec "+line+" > "+name+".log 2>&1")
	server.Dir, server.Env = s.dir, s.env
	must(s.t, server.Start())
	exited := make(chan struct{})
	go func() {
		_ = server.Wait()
		close(exited)
	}()
	s.t.Cleanup(func() {
		if err := server.Process.Kill(); err != nil {
			log, _ := os.ReadFile(filepath.Join(s.dir, name+".log"))
			s.t.Errorf("%s ended early:\n%s", name, log[max(len(log)-4000, 0):])
		}
		<-exited
	})
	alive := fmt.Sprint("kill -0 ", server.Process.Pid)
	s.await("! "+alive+" || { "+ready+"; }", "")
	s.run(alive)
}

// withPorts gives each variable a free port.
func (s shell) withPorts(names ...string) shell {
	s.t.Helper()
	for _, name := range names {
		listener, err := new(net.ListenConfig).Listen(s.t.Context(), "tcp", "127.0.0.1:0")
		must(s.t, err)
		defer listener.Close()
		_, port, err := net.SplitHostPort(listener.Addr().String())
		must(s.t, err)
		s.env = append(s.env, name+"="+port)
	}
	return s
}

// startArgoCD returns a shell with pinfloat, Helm, kustomize, and kubectl for the cluster. No pod runs there.
func startArgoCD(t *testing.T) shell {
	t.Helper()
	// A socket's path must be short.
	home, err := os.MkdirTemp("", "argocd")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(home)) })
	path := programs
	for _, name := range []string{"helm3", "kustomize", "kubectl", "etcd", "kube-apiserver", "redis-server"} {
		path += ":" + filepath.Dir(tool(t, name))
	}
	s := shell{t, home, []string{
		"HOME=" + home, "PATH=" + path + ":/usr/bin:/bin", "KUBECONFIG=" + home + "/kubeconfig", "CRDS=" + os.Getenv(crdsVariable), "SSL_CERT_FILE=" + os.Getenv("SSL_CERT_FILE"), "TOKEN=" + rand.Text(),
		"ARGOCD_PLUGINSOCKFILEPATH=" + home, "ARGOCD_GPG_ENABLED=false", "ARGOCD_ASK_PASS_SOCK=" + home + "/ask/pass.sock",
		"ARGOCD_TLS_DATA_PATH=" + home + "/tls", "ARGOCD_SSH_DATA_PATH=" + home + "/ssh", "ARGOCD_FAKE_IN_CLUSTER=true",
	}}.withPorts("ETCD", "PEER", "API", "REDIS", "REPO", "REPO_METRICS", "METRICS")
	s.startControlPlane()
	s.run(`mkdir ask tls ssh sidecar repo-server plugin
		pinfloat argocd install plugin
		kubectl create namespace argocd
		kubectl apply --server-side -f $CRDS/application-crd.yaml -f $CRDS/appproject-crd.yaml
		# kubectl fails, and does not wait, while a CRD has no conditions at all.
		kubectl wait --for condition=established crd --all || { sleep 2; kubectl wait --for condition=established crd --all; }
		kubectl -n argocd create configmap argocd-cm
		kubectl -n argocd create secret generic argocd-secret --from-literal=server.secretkey=$TOKEN
		kubectl -n argocd label configmap/argocd-cm secret/argocd-secret app.kubernetes.io/part-of=argocd
		kubectl -n argocd apply -f - <<< '{"apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject", "metadata": {"name": "default"},
			"spec": {"sourceRepos": ["*"], "clusterResourceWhitelist": [{"group": "*", "kind": "*"}], "destinations": [{"server": "*", "namespace": "*"}]}}'`)
	s.serve("redis", "redis-server --bind 127.0.0.1 --port $REDIS --save ''", "grep 'Ready to accept' redis.log")
	s.serve("sidecar", "env TMPDIR=$HOME/sidecar servers argocd-cmp-server --config-dir-path=$HOME/plugin", "test -S pinfloat.sock")
	s.serve("repo-server", `env TMPDIR=$HOME/repo-server servers argocd-repo-server --address=127.0.0.1 --port=$REPO --metrics-address=127.0.0.1 \
		--metrics-port=$REPO_METRICS --redis=127.0.0.1:$REDIS --disable-tls --plugin-use-manifest-generate-paths`, "grep 'is listening on' repo-server.log")
	s.serve("controller", `servers argocd-application-controller --kubeconfig=kubeconfig -n argocd --metrics-port=$METRICS \
		--repo-server=127.0.0.1:$REPO --repo-server-plaintext --redis=127.0.0.1:$REDIS`, "grep 'Starting configmap/secret informers' controller.log")
	return s
}

func (s shell) startControlPlane() {
	s.t.Helper()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(s.t, err)
	text := pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	must(s.t, os.WriteFile(filepath.Join(s.dir, "accounts.key"), text, 0o600))
	s.run(`echo $TOKEN,admin,1,system:masters > tokens.csv
		kubectl config set-cluster test --server=https://127.0.0.1:$API
		kubectl config set clusters.test.certificate-authority $HOME/certs/apiserver.crt
		kubectl config set-credentials admin --token=$TOKEN
		kubectl config set-context test --cluster=test --user=admin
		kubectl config use-context test`)
	s.serve("etcd", `etcd --data-dir=etcd --listen-client-urls=http://127.0.0.1:$ETCD --advertise-client-urls=http://127.0.0.1:$ETCD \
		--listen-peer-urls=http://127.0.0.1:$PEER`, "grep 'ready to serve client requests' etcd.log")
	s.serve("kube-apiserver", `kube-apiserver --etcd-servers=http://127.0.0.1:$ETCD --bind-address=127.0.0.1 --secure-port=$API \
		--advertise-address=127.0.0.1 --endpoint-reconciler-type=none --cert-dir=certs --token-auth-file=tokens.csv \
		--service-account-issuer=https://test.invalid --service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key \
		--service-cluster-ip-range=10.0.0.0/24 --disable-admission-plugins=ServiceAccount`, "kubectl get --raw /readyz")
	s.serve("kube-controller-manager", tool(s.t, "kube-controller-manager")+` --kubeconfig=kubeconfig --leader-elect=false --secure-port=0 \
		--controllers=deployment-controller,garbage-collector-controller`, "grep 'Caches are synced' kube-controller-manager.log")
}
