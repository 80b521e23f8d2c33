package render_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/pinfloat/pinfloat/pkg/render"
)

// oneDigest stands in for a registry.
type oneDigest string

func (d oneDigest) Resolve(_ context.Context, references []string) (map[string]string, error) {
	return map[string]string{references[0]: string(d)}, nil
}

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
	options := render.Options{Policy: policy, Resolver: oneDigest("sha256:" + strings.Repeat("ab", 32))}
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
