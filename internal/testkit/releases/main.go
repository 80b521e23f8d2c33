// Command releases prints, as JSON, the objects that --render takes each release on stdin to deploy.
// Tests compare them with what the real hosts give.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"

	"github.com/pinfloat/pinfloat/internal/engine/source"
	"github.com/pinfloat/pinfloat/internal/host/argocd"
	"github.com/pinfloat/pinfloat/internal/host/gitops"
	"github.com/pinfloat/pinfloat/internal/host/release"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// result is one release's objects, or why it has none.
type result struct {
	Objects []any
	Fault   string
}

func main() {
	var reader source.Reader
	if err := reader.Read("stdin", os.Stdin); err != nil {
		log.Fatal(err)
	}
	settings := release.Settings{
		Checkout: ".", Cache: os.Args[1], Cluster: argocd.ClusterFromEnvironment(), KustomizeOptions: os.Args[2:],
	}
	tools, err := release.NewTools(context.Background(), settings)
	if err != nil {
		log.Fatal(err)
	}
	parts, err := gitops.Render(context.Background(), gitops.Part{Inputs: reader.Inputs}, tools, gitops.Options{})
	if err := errors.Join(err, tools.Close()); err != nil {
		log.Fatal(err)
	}
	results := map[string]*result{}
	for _, part := range parts {
		for key, rendering := range part.Renderings {
			if results[key.Name] == nil {
				results[key.Name] = &result{Fault: rendering.Fault}
			}
		}
	}
	for _, part := range parts[1:] {
		for _, input := range part.Inputs {
			results[part.Key.Name].Objects = append(results[part.Key.Name].Objects, objectsIn(input)...)
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(results); err != nil {
		log.Fatal(err)
	}
}

func objectsIn(input source.Input) (objects []any) {
	for _, document := range input.Documents {
		tree, err := yamledit.Parse(document)
		if err != nil {
			log.Fatal(err)
		}
		for _, object := range manifest.Objects(document, tree.Root(), "") {
			objects = append(objects, object.Node.Data())
		}
	}
	return objects
}
