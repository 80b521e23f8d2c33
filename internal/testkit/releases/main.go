// Command releases prints, as JSON, the objects that --render takes each release on stdin to deploy.
// Tests compare them with what the real hosts give.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"os"

	"github.com/pinfloat/pinfloat/internal/build"
	"github.com/pinfloat/pinfloat/internal/build/fetch"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/gitops"
	"github.com/pinfloat/pinfloat/internal/gitops/argocd"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// result is one release's objects, or why it has none.
type result struct {
	Objects []any
	Fault   string
}

func main() {
	var reader streams.Reader
	if err := reader.Read("stdin", os.Stdin); err != nil {
		log.Fatal(err)
	}
	builder := build.New(&fetch.Client{Cache: os.Args[1]}, build.Options{Folders: []string{"."}, KustomizeOptions: os.Args[2:]})
	walk := gitops.Walk{Builder: builder, Kinds: gitops.Kinds, Cluster: argocd.ClusterFromEnvironment()}
	parts, err := walk.Render(context.Background(), reader.Inputs, "")
	if err := errors.Join(err, builder.Close()); err != nil {
		log.Fatal(err)
	}
	results := map[string]*result{}
	for _, part := range parts {
		for id, rendering := range part.Releases.Renderings {
			if results[id.Name] == nil {
				results[id.Name] = &result{Fault: rendering.Fault}
			}
		}
	}
	for _, part := range parts[1:] {
		for _, input := range part.Inputs {
			results[part.ID.Name].Objects = append(results[part.ID.Name].Objects, objectsIn(input)...)
		}
	}
	if err := json.NewEncoder(os.Stdout).Encode(results); err != nil {
		log.Fatal(err)
	}
}

func objectsIn(input streams.Input) (objects []any) {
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
