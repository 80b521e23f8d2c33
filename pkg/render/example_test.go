package render_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/render"
)

func ExampleFilter() {
	policy, err := render.ParsePolicy("policy", []byte(`images: [{match: redis, mode: pin, resolve: live}]`))
	if err != nil {
		log.Fatal(err)
	}
	const pod = `apiVersion: v1
kind: Pod
metadata: {name: cache}
spec:
  containers:
    - image: redis:7  # stays
`
	options := render.Options{Policy: policy, Connect: ownRegistry{}.connect}
	out, report, err := render.Filter(context.Background(), strings.NewReader(pod), options)
	if err != nil {
		log.Fatal(err, report.Findings)
	}
	fmt.Printf("%s%d changes", out, len(report.Changes))
	// Output:
	// apiVersion: v1
	// kind: Pod
	// metadata: {name: cache}
	// spec:
	//   containers:
	//     - image: redis:7@sha256:abababababababababababababababababababababababababababababababab  # stays
	//       imagePullPolicy: IfNotPresent
	// 2 changes
}

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers:
        - name: web
          image: ghcr.io/acme/web:1.4
`

// input reads the Deployment, and gives it a policy.
func input(policy string) (*render.Manifests, render.Options) {
	var manifests render.Manifests
	if err := manifests.Read("web.yaml", strings.NewReader(deployment)); err != nil {
		log.Fatal(err)
	}
	return &manifests, render.Options{Layers: []render.Layer{{Name: "policy", Text: []byte(policy)}}}
}

// ownRegistry is a client of the program's own. It has one build, for one platform.
type ownRegistry struct{}

func (r ownRegistry) connect([]lookup.Host) (lookup.Registry, error) { return r, nil }

func (ownRegistry) Answer(_ context.Context, requests []lookup.Request) ([]lookup.Answer, error) {
	answers := make([]lookup.Answer, len(requests))
	for i, request := range requests {
		switch request.Kind {
		case lookup.Digest:
			answers[i].Digest = "sha256:" + strings.Repeat("ab", 32)
		case lookup.Platforms:
			answers[i].Platforms = []string{"linux/amd64"}
		case lookup.Tags:
			answers[i].Tags = []string{"1.4", "1.9", "1.10", "2.0"}
		default:
			return nil, fmt.Errorf("cannot answer a request for %s", request.Kind)
		}
	}
	return answers, nil
}

func ExampleLoadLayers() {
	policy, err := render.LoadLayers(
		render.Layer{Name: "base", Text: []byte(`images: [{match: ghcr.io/acme/web, mode: keep, tag: "1.5"}]`)},
		render.Layer{Name: "prod", Text: []byte(`mirrors: [{from: ghcr.io, to: mirror.example}]`)},
	)
	if err != nil {
		log.Fatal(err)
	}
	_, report, err := render.Filter(context.Background(), strings.NewReader(deployment), render.Options{Policy: policy})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Changes[0].To, "by", report.Changes[0].Rule)
	// Output: mirror.example/acme/web:1.5 by base:1, prod:1
}

func ExampleApply() {
	manifests, options := input(`mirrors: [{from: ghcr.io, to: mirror.example}]`)
	output, err := render.Apply(context.Background(), manifests, options)
	if err != nil {
		log.Fatal(err, output.Findings)
	}
	if err := output.Write(os.Stdout); err != nil {
		log.Fatal(err)
	}
	// Output:
	// apiVersion: apps/v1
	// kind: Deployment
	// metadata: {name: web}
	// spec:
	//   template:
	//     spec:
	//       containers:
	//         - name: web
	//           image: mirror.example/acme/web:1.4
}

func ExampleCheck() {
	for _, policy := range []string{`require: [{path: spec.replicas}]`, `requires: []`} {
		manifests, options := input(policy)
		report, err := render.Check(context.Background(), manifests, options)
		switch {
		case errors.Is(err, render.ErrFindings):
			fmt.Println("mend the chart:", report.Findings[0].Message)
		case errors.Is(err, render.ErrPolicy):
			fmt.Println("mend the policy:", err)
		case errors.Is(err, render.ErrRegistry):
			fmt.Println("try again later")
		}
	}
	// Output:
	// mend the chart: spec.replicas is missing (required at policy:1)
	// mend the policy: policy:1: requires: unknown key "requires"; did you mean "require"?
}

func ExampleDiff() {
	manifests, options := input(`images: [{match: "*", mode: keep, tag: "1.5"}]`)
	difference, err := render.Diff(context.Background(), manifests, options)
	if err != nil {
		log.Fatal(err)
	}
	for _, line := range difference.Files[0].Hunks[0].Lines {
		fmt.Printf("|%c%s\n", line.Sign, line.Text)
	}
	// Output:
	// |     spec:
	// |       containers:
	// |         - name: web
	// |-          image: ghcr.io/acme/web:1.4
	// |+          image: ghcr.io/acme/web:1.5
}

func ExampleImages() {
	manifests, options := input(`images: [{match: "*", tag: "1.5"}]`)
	listing, err := render.Images(context.Background(), manifests, options)
	if err != nil {
		log.Fatal(err)
	}
	for _, image := range listing.Images {
		fmt.Println(image.Name, image.Image, image.Mode, image.Result)
	}
	// Output: web ghcr.io/acme/web:1.4 float ghcr.io/acme/web:1.5
}

func ExamplePairs() {
	manifests, options := input(`mirrors: [{from: "*", to: "mirror.example/{registry}"}]`)
	listing, err := render.Pairs(context.Background(), manifests, options)
	if err != nil {
		log.Fatal(err)
	}
	for _, pair := range listing.Pairs {
		fmt.Println(pair.Source, pair.Target)
	}
	// Output: ghcr.io/acme/web:1.4 mirror.example/ghcr.io/acme/web:1.4
}

func ExampleStarterFor() {
	manifests, _ := input("")
	policy, _, err := render.StarterFor(context.Background(), manifests, "")
	if err != nil {
		log.Fatal(err)
	}
	for line := range strings.Lines(policy) {
		if strings.Contains(line, "match:") {
			fmt.Print(line)
		}
	}
	// Output: #   - match: ghcr.io/acme/web  # now at 1.4
}

func ExampleLock() {
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)

	manifests, options := input(`images: [{match: "*", mode: pin}]`)
	options.LockFile = filepath.Join(folder, "pinfloat.lock")
	options.Connect = ownRegistry{}.connect
	update, err := render.Lock(context.Background(), manifests, options, render.LockOptions{Update: true})
	if err != nil {
		fmt.Println(err, update.Findings)
		return
	}
	changes, err := update.Write(context.Background())
	fmt.Println(changes[0].Image, changes[0].New[:15], err)
	// Output: ghcr.io/acme/web:1.4 sha256:abababab <nil>
}

func ExampleVerify() {
	manifests, options := input(`images: [{match: "*", mode: keep, platforms: [linux/arm64]}]`)
	options.Connect = ownRegistry{}.connect
	listing, err := render.Verify(context.Background(), manifests, options)
	fmt.Println(err)
	fmt.Println(listing.Findings[0].Message)
	// Output:
	// the manifests fail the policy
	// image "ghcr.io/acme/web:1.4" lacks the platform linux/arm64; it offers linux/amd64
}

func ExampleLayer_enforced() {
	manifests, options := input(`checks: {unpinned: off}`)
	options.Layers = append(options.Layers, render.Layer{Name: "platform", Text: []byte(`checks: {unpinned: error}`), Enforced: true})
	found, err := render.Check(context.Background(), manifests, options)
	fmt.Println(err)
	fmt.Println(found.Findings[0].Check, found.Findings[0].EnforcedBy)
	// Output:
	// the manifests fail the policy
	// unpinned platform
}

func ExampleStatus() {
	const pod = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"},
  "spec": {"containers": [{"name": "web", "image": "web:1"}]},
  "status": {"containerStatuses": [{"name": "web", "imageID": "web@sha256:%s", "state": {"running": {}}}]}}`
	var pods render.Manifests
	if err := pods.Read("pods.json", strings.NewReader(fmt.Sprintf(pod, strings.Repeat("ab", 32)))); err != nil {
		log.Fatal(err)
	}
	running, err := render.Status(context.Background(), &pods, render.Options{Connect: ownRegistry{}.connect})
	fmt.Println(running.Containers[0].State, running.Containers[0].Reason, err)
	// Output: current it runs the build that its tag has now <nil>
}

func ExampleGuard() {
	text, err := render.Guard(render.Warn)
	if err != nil {
		log.Fatal(err)
	}
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "kind:") || strings.Contains(line, "validationActions") {
			fmt.Print(line)
		}
	}
	// Output:
	// kind: ValidatingAdmissionPolicy
	// kind: ValidatingAdmissionPolicyBinding
	//   validationActions: [Warn]
}

func ExampleRelock() {
	folder, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)

	manifests, options := input(`images: [{match: "*", track: minor, mode: keep}]`)
	options.LockFile = filepath.Join(folder, "pinfloat.lock")
	options.Connect = ownRegistry{}.connect
	output, update, err := render.Relock(context.Background(), manifests, options, render.LockOptions{})
	if err != nil {
		fmt.Println(err, output.Findings)
		return
	}
	changes, err := update.Write(context.Background())
	fmt.Println(changes[0].Track, output.Changes[0].To, err)
	// Output: 1.* ghcr.io/acme/web:1.10 <nil>
}

func ExampleDiffLocks() {
	manifests, options := input(`images: [{match: ghcr.io/acme/web, track: minor, mode: keep}]`)
	options.LockFile = "testdata/new.lock"
	difference, err := render.DiffLocks(context.Background(), manifests, options, "testdata/old.lock")
	if err != nil {
		log.Fatal(err, difference.Findings)
	}
	fmt.Println(difference.Changes[0].From, difference.Changes[0].To)
	// Output: ghcr.io/acme/web:1.9 ghcr.io/acme/web:1.10
}
