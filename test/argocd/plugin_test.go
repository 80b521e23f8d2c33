package argocd

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/argoproj/argo-cd/v3/cmpserver/apiclient"
	"github.com/argoproj/argo-cd/v3/pkg/apis/application/v1alpha1"
	"github.com/argoproj/argo-cd/v3/util/cmp"
	"sigs.k8s.io/yaml"
)

type plugin struct {
	t          *testing.T
	client     apiclient.ConfigManagementPluginServiceClient
	repository string
	// home holds the socket, helm and kustomize.
	home string
}

// start takes more variables for the sidecar.
func start(t *testing.T, helm string, env ...string) plugin {
	t.Helper()
	// A socket's path must be short.
	home, err := os.MkdirTemp("", "cmp")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(home)) })
	for name, version := range map[string]string{"helm": helm, "kustomize": "kustomize"} {
		must(t, os.Symlink(tool(t, version), filepath.Join(home, name)))
	}
	run(t, home, filepath.Join(programs, "pinfloat"), "argocd", "install", ".")
	server := exec.CommandContext(context.WithoutCancel(t.Context()), filepath.Join(programs, "servers"), "argocd-cmp-server", "--config-dir-path="+home, "--loglevel=fatal")
	server.Env = []string{"HOME=" + home, "PATH=" + home, "ARGOCD_PLUGINSOCKFILEPATH=" + home, "ARGOCD_CMP_WORKDIR=" + filepath.Join(home, "work")}
	server.Env = append(server.Env, env...)
	server.Stderr = os.Stderr
	must(t, server.Start())
	t.Cleanup(func() {
		// It takes over 10 s to leave on SIGTERM.
		must(t, server.Process.Kill())
		_ = server.Wait()
	})
	socket := filepath.Join(home, "pinfloat.sock")
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
		// The socket's file is there before the server listens on it.
		if probe, err := new(net.Dialer).DialContext(t.Context(), "unix", socket); err == nil {
			must(t, probe.Close())
			break
		} else if time.Now().After(deadline) {
			t.Fatalf("the server did not start: %v", err)
		}
	}
	connection, client, err := apiclient.NewConfigManagementPluginClientSet(socket).NewConfigManagementPluginClient()
	must(t, err)
	t.Cleanup(func() { must(t, connection.Close()) })
	p := plugin{t, client, t.TempDir(), home}
	must(t, os.CopyFS(filepath.Join(p.repository, "examples"), os.DirFS("../../examples")))
	return p
}

func (p plugin) write(name, text string) {
	path := filepath.Join(p.repository, name)
	must(p.t, os.MkdirAll(filepath.Dir(path), 0o755))
	must(p.t, os.WriteFile(path, []byte(text), 0o644))
}

// generate sends the repository and the environment as the repo-server does.
func (p plugin) generate(path string, parameters v1alpha1.ApplicationSourcePluginParameters) (string, error) {
	env, err := parameters.Environ()
	must(p.t, err)
	env = append(env, "ARGOCD_APP_NAME=argocd_ingest", "ARGOCD_APP_NAMESPACE=prod", "ARGOCD_APP_SOURCE_PATH="+path, "KUBE_VERSION=1.34")
	stream, err := p.client.GenerateManifest(p.t.Context())
	must(p.t, err)
	must(p.t, cmp.SendRepoStream(stream.Context(), filepath.Join(p.repository, path), p.repository, stream, env, nil))
	response, err := stream.CloseAndRecv()
	return strings.Join(response.GetManifests(), "\n"), err
}

func (p plugin) announced() (names []string) {
	stream, err := p.client.GetParametersAnnouncement(p.t.Context())
	must(p.t, err)
	must(p.t, cmp.SendRepoStream(stream.Context(), p.repository, p.repository, stream, nil, nil))
	response, err := stream.CloseAndRecv()
	must(p.t, err)
	for _, parameter := range response.GetParameterAnnouncements() {
		names = append(names, parameter.GetName()+":"+parameter.GetCollectionType())
	}
	return names
}

func policies(files ...string) v1alpha1.ApplicationSourcePluginParameters {
	return v1alpha1.ApplicationSourcePluginParameters{{Name: "policy", OptionalArray: &v1alpha1.OptionalArray{Array: files}}}
}

func TestPlugin(t *testing.T) {
	var app v1alpha1.Application
	text, err := os.ReadFile("../../examples/stale-digest/application.yaml")
	must(t, err)
	must(t, yaml.UnmarshalStrict(text, &app))

	withVariables := v1alpha1.ApplicationSourcePluginParameters{
		{Name: "valueFiles", OptionalArray: &v1alpha1.OptionalArray{Array: []string{"/envs/$ARGOCD_APP_NAMESPACE/*.yaml"}}},
		{Name: "setString", OptionalMap: &v1alpha1.OptionalMap{Map: map[string]string{"image.tag": "$ARGOCD_APP_NAMESPACE"}}},
	}

	for _, helm := range []string{"helm3", "helm4"} {
		t.Run(helm, func(t *testing.T) {
			p := start(t, helm)
			p.write("envs/prod/image.yaml", "image: {repository: from-prod, digest: ''}")
			p.write("plain/app.jsonnet", "{}")
			p.write("nested/sub/namespace.yaml", "{apiVersion: v1, kind: Namespace, metadata: {name: nested}}")
			for _, folder := range []string{"plain", "nested", "examples/stale-digest/chart", "examples/batch-ml/chart"} {
				p.write(folder+"/pinfloat.yaml", "")
			}
			if got := strings.Join(p.announced(), " "); got != "policy:array valueFiles:array values:string set:map setString:map releaseName:string skipCrds:string repoURL:string chart:string version:string recurse:string include:string exclude:string" {
				t.Errorf("announced %s", got)
			}
			for _, c := range []struct {
				path            string
				parameters      v1alpha1.ApplicationSourcePluginParameters
				want, wantError string
			}{
				{path: app.Spec.Source.Path, parameters: app.Spec.Source.Plugin.Parameters, want: `"image":"ghcr.io/acme/ingestor:0.2","imagePullPolicy":"Always"`},
				{path: "examples/kustomize/prod", want: "ghcr.io/acme/web:1.4@sha256:"},
				{path: "examples/spawner", parameters: policies("base.yaml"), want: `{"name":"INGESTOR_IMAGE_DIGEST","value":""}`},
				{path: "examples/stale-digest/chart", parameters: withVariables, want: `"image":"from-prod:prod"`},
				{path: "plain", wantError: "app.jsonnet is Jsonnet"},
				{path: "nested", wantError: "is in a subfolder"},
				{path: "nested", parameters: v1alpha1.ApplicationSourcePluginParameters{{Name: "recurse", String_: new("true")}}, want: `"name":"nested"`},
				{path: "examples/mirror/chart", wantError: "neither the app nor the sidecar has a policy"},
				{path: "examples/batch-ml/chart", wantError: "has no repository"},
				{path: "examples/latest", wantError: "lock-missing"},
				{path: "examples/mirror", wantError: "no-objects"},
				{path: "examples/spawner", parameters: policies("../../../../x.yaml"), wantError: "outside the repository"},
			} {
				got, err := p.generate(c.path, c.parameters)
				if c.wantError == "" && (err != nil || !strings.Contains(got, c.want)) || c.wantError != "" && (err == nil || got != "" || !strings.Contains(err.Error(), c.wantError)) {
					t.Errorf("%s: got %q, %v; want %q%s", c.path, got, err, c.want, c.wantError)
				}
			}
		})
	}
	t.Run("enforced", appCannotLiftTheEnforcedFile)
}

func appCannotLiftTheEnforcedFile(t *testing.T) {
	const chart = "examples/stale-digest/chart"
	platform, err := filepath.Abs("../../examples/stale-digest/platform.yaml")
	must(t, err)
	p := start(t, "helm4", "PINFLOAT_ENFORCE="+platform)
	p.write(chart+"/pinfloat.yaml", "images: [{match: '*', tag: own}]")
	got, err := p.generate(chart, nil)
	if err != nil || !strings.Contains(got, `"pinfloat.dev/guard":"enabled"`) || !strings.Contains(got, "ingestor:own") {
		t.Errorf("got %q, %v; want the guard, and the app's own tag", got, err)
	}
	got, err = p.generate(chart, policies("../team.yaml"))
	if err == nil || got != "" || !strings.Contains(err.Error(), "enforced by "+platform) {
		t.Errorf("got %q, %v; want the enforced file's finding", got, err)
	}
}
