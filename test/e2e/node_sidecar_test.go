//go:build e2e && node

package e2e

import "os"

// imageVariable names the folder that make image has written, since nothing can be built in the sandbox.
const imageVariable = "PINFLOAT_TEST_IMAGE"

// The stand-in for Argo CD's plugin server runs plugin.yaml's command in one app's folder.
const pluginServer = `#!/busybox sh
if [ "$0" = /argocd-cmp-server ]; then exec /busybox cp "$0" /var/run/argocd/; fi
cd /app
command=$(/busybox sed -n '/generate:/{n;s/.*\[//;s/[]",]/ /g;p}' /home/argocd/cmp-server/config/plugin.yaml)
echo "user $(/busybox id -u) runs $command"
$command
exec /busybox sleep 3600
`

// sidecarGetsItsBinary runs the shipped patch. An image with Helm and that stand-in takes the place of Argo CD's.
func sidecarGetsItsBinary(n node) {
	n.run("crane push --index " + os.Getenv(imageVariable) + " $IMAGES/pinfloat:1")
	n.build("argocd:base", "repo-server")
	n.write("layer/argocd-cmp-server", pluginServer)
	n.run(`chmod +x layer/argocd-cmp-server && mkdir -p layer/usr/local/bin && cp -L "$(command -v helm)" layer/usr/local/bin/
cp -r examples/stale-digest/chart layer/app && cp examples/stale-digest/pinfloat.yaml layer/app && chmod -R a+rX layer
tar -C layer -cf layer.tar . && crane append -b $IMAGES/argocd:base -f layer.tar -t $IMAGES/argocd:1`)
	n.write("repo-server.yaml", repoServer)
	n.run(`yq '.spec.template.spec.containers[0].image = env(IMAGES) + "/argocd:1" | .spec.template.spec.initContainers = [{"name": "copyutil",
  "image": env(IMAGES) + "/argocd:1", "command": ["/argocd-cmp-server"], "volumeMounts": [{"name": "var-files", "mountPath": "/var/run/argocd"}]}]' repo-server.yaml > argocd.yaml
sed "s|registry.example.com|$IMAGES|; s|quay.io/argoproj/argocd:.*|$IMAGES/argocd:1|; s|\(args: .*\)]|\1, --, --offline]|" examples/argocd/repo-server-patch.yaml > patch.yaml
kubectl patch --local -f argocd.yaml --patch-file patch.yaml -o yaml | kubectl apply -f -`)
	const log = "kubectl logs deployment/argocd-repo-server -c pinfloat"
	n.eventually(log + " | tee /dev/stderr | grep -c 'imagePullPolicy: Always'")
	n.run(log, "user 999 runs", "/home/argocd/cmp-server/config/pinfloat", "--offline", "!@sha256")
}
