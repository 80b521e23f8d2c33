//go:build e2e && node

package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

// nodeTools are installed before the sandbox is entered, since that has no network.
var nodeTools = []string{
	"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet", "kubectl", "containerd", "ctr",
	"containerd-shim-runc-v2", "runc", "cni-ptp", "busybox", "docker-registry", "crane", "yq", "helm3", "helm4",
}

func TestOnARealNode(t *testing.T) {
	if !isInSandbox() {
		runInSandbox(t)
		return
	}
	n := startNode(t)
	for name, scenario := range map[string]func(node){
		"reset-values": oldDigestReturns, "latest": latestNeverRolls, "unset-value": unsetValueCannotRun, "mirror": podPullsThroughTheMirror,
	} {
		for _, helm := range []string{"helm3", "helm4"} {
			n.inNamespace(t, name+"-"+helm, helm, scenario)
		}
	}
	for name, scenario := range map[string]func(node){
		"failing": statusSeesWhatCannotStart, "names": statusKnowsOtherNames, "platforms": statusGoesByTheNodesPlatform,
		"imported": statusKnowsAnImportedImage, "injected": statusLeavesInjectedContainers, "hollow": verifyAgreesWithTheNode,
		"sidecar": sidecarGetsItsBinary,
	} {
		n.inNamespace(t, name, "helm4", scenario)
	}
}

// machineState prints what a kubelet and containerd would change or leave behind, if they could.
const machineState = `cd /proc/sys && grep . vm/overcommit_memory vm/panic_on_oom kernel/panic kernel/panic_on_oops kernel/keys/root_max* net/ipv4/ip_forward
ls /sys/class/net
grep -E 'kubelet|containerd|netns' /proc/self/mountinfo || true
find /sys/fs/cgroup -name 'pinfloat-node-*' -o -name k8s.io -o -name 'kubepods*' 2> /dev/null || true
ls -d /var/lib/{kubelet,containerd,cni} /run/containerd /opt/containerd /var/log/pods /etc/cni /usr/libexec/kubernetes 2> /dev/null || true`

// runInSandbox runs the test again under scripts/node-sandbox, and wants the machine to be as it was.
func runInSandbox(t *testing.T) {
	for _, name := range nodeTools {
		tool(t, name)
	}
	s := newShell(t).withGo()
	s.run("make -C " + root + " image OUT=$PWD ARCHES=" + runtime.GOARCH)
	before := s.run(machineState)
	arguments := []string{s.dir, os.Args[0], "-test.v", "-test.timeout=20m", "-test.parallel=5", "-test.run=^" + t.Name() + "$"}
	sandbox := exec.CommandContext(t.Context(), root+"/scripts/node-sandbox", arguments...)
	sandbox.Env = append(os.Environ(), builtVariable+"="+binFolder, recordsVariable+"="+s.dir+"/records", imageVariable+"="+s.dir+"/image")
	// The script removes its cgroups on this signal, also if the test dies first.
	sandbox.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	sandbox.Cancel = func() error { return sandbox.Process.Signal(syscall.SIGTERM) }
	sandbox.WaitDelay = time.Minute
	out, err := sandbox.CombinedOutput()
	t.Logf("%s", out)
	if after := s.run(machineState); after != before {
		t.Errorf("the machine changed from\n%s\nto\n%s", before, after)
	}
	if err != nil || !bytes.Contains(out, []byte("--- PASS: "+t.Name()+" ")) {
		t.Fatalf("the test failed in its sandbox: %v", err)
	}
	if *keepsRecords {
		s.run("cp records/* " + root + "/testdata/node")
	}
}

// node is a shell for a cluster whose pods really run.
type node struct {
	cluster
	kubeconfig string
	// repositories is the part of the registry that is this shell's own. It is also $IMAGES.
	repositories string
	builds       *builds
}

const (
	nodeAddress      = "10.99.0.1"
	containerdSocket = "/run/containerd/containerd.sock"
)

func startNode(t *testing.T) node {
	t.Helper()
	s := newShell(t, "kubectl", "busybox", "ctr", "containerd-shim-runc-v2")
	// The kubelet takes no loopback address for its node.
	s.run("busybox ip link set lo up && busybox ip link add node type veth && busybox ip link set node up && busybox ip addr add " + nodeAddress + "/32 dev node")
	n := node{kubeconfig: startControlPlane(t), repositories: startOpenRegistry(t)}
	s.env = append(s.env, "KUBECONFIG="+n.kubeconfig)
	pause := n.repositories + "/pause:1"
	newBuilds(t).push(pause, runnable(t, "pause"))

	s.write("cni/net.conflist", `{"cniVersion": "1.0.0", "name": "pods", "plugins": [{"type": "ptp", "ipam": {"type": "host-local", "subnet": "10.99.1.0/24"}}]}`)
	s.write("containerd.toml", fmt.Sprintf(`version = 2
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = %q
restrict_oom_score_adj = true
disable_apparmor = true
disable_hugetlb_controller = true
cni = {bin_dir = %q, conf_dir = %q}
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
options = {BinaryName = %q}
`, pause, filepath.Dir(tool(t, "cni-ptp")), s.dir+"/cni", tool(t, "runc")))
	s.serve("test -S "+containerdSocket+" && ctr version", "containerd", "--config=containerd.toml")

	s.write("kubelet.yaml", fmt.Sprintf(`apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix://%s
address: %s
port: %s
healthzPort: 0
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
cgroupsPerQOS: false
enforceNodeAllocatable: []
oomScoreAdj: 0
maxOpenFiles: 1024
makeIPTablesUtilChains: false
localStorageCapacityIsolation: false
failSwapOn: false
resolvConf: ""
registryPullQPS: 0
evictionHard: {memory.available: 1Mi}
volumePluginDir: /var/lib/kubelet/volume-plugins
`, containerdSocket, nodeAddress, freePorts(t, 1)[0]))
	s.serve("kubectl wait --for condition=Ready node/node --timeout 1s", "kubelet", "--config=kubelet.yaml", "--kubeconfig="+n.kubeconfig, "--hostname-override=node", "--node-ip="+nodeAddress)
	// No controller runs that would take this off.
	s.run("kubectl taint node node node.kubernetes.io/not-ready-")
	s.run("kubectl run first --image " + pause)
	s.serve("kubectl wait --for condition=PodScheduled pod/first --timeout 1s", "kube-scheduler", "--kubeconfig="+n.kubeconfig, "--leader-elect=false", "--secure-port=0")
	s.run("kubectl wait --for condition=Ready pod/first --timeout 1m >&2 || { kubectl describe pod/first; tail containerd.log; exit 1; }")
	return n
}

// inNamespace runs a scenario beside the others, with a namespace and repositories of its own.
func (n node) inNamespace(t *testing.T, name, helm string, scenario func(node)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		s := newShell(t, "kubectl", "crane", "ctr", "yq", helm)
		n.cluster = cluster{s, strings.TrimPrefix(helm, "helm")}
		n.repositories += "/" + name
		n.builds = newBuilds(t)
		s.env = append(s.env, "KUBECONFIG="+s.dir+"/kubeconfig", "HELM_NAMESPACE="+name, "IMAGES="+n.repositories)
		s.run("cp " + filepath.Dir(n.kubeconfig) + "/{kubeconfig,tls.crt} . && kubectl config set-context --current --namespace $HELM_NAMESPACE")
		s.run("kubectl create namespace $HELM_NAMESPACE && find examples -type f | xargs sed -i s,ghcr.io/acme,$IMAGES,")
		if helm == "helm4" {
			s.run("pinfloat helm-plugin install")
		}
		defer func() {
			if t.Failed() {
				t.Log(s.try("kubectl describe pods"))
			}
		}()
		scenario(n)
	})
}

// build pushes a new build whose container prints text, and returns its digest.
func (n node) build(image, text string) string {
	n.t.Helper()
	return n.builds.push(n.repositories+"/"+image, runnable(n.t, text))
}

// prints waits until the app has just one pod, and that has printed text.
func (n node) prints(app, text string) {
	n.t.Helper()
	n.eventually(fmt.Sprintf(`log=$(kubectl logs -l app=%s); pods=$(kubectl get pods -l app=%[1]s -o name | wc -l)
echo "$pods pods, which printed: $log" >&2
test "$pods $log" = "1 %s"`, app, text))
}

// waitsWith waits until a container of the app has a reason to wait that matches a pattern.
func (n node) waitsWith(app, reason string) {
	n.t.Helper()
	n.eventually(fmt.Sprintf("kubectl get pods -l app=%s -o 'jsonpath={..waiting.reason}' | grep -E '%s'", app, reason))
}

const cannotPull = "ErrImagePull|ImagePullBackOff"

// start runs a bare pod of that name, and waits until it has printed text.
func (n node) start(name, image, text string) {
	n.t.Helper()
	n.run("kubectl run " + name + " -l app=" + name + " --image $IMAGES/" + image)
	n.prints(name, text)
}

func (n node) readExample(name string) string { return testkit.ReadFile(n.t, n.dir+"/examples/"+name) }
