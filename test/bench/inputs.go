//go:build linux

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-%[1]d
  labels:
    app.kubernetes.io/name: app-%[1]d
spec:
  replicas: 2
  selector:
    matchLabels:
      app: app-%[1]d
  template:
    metadata:
      labels:
        app: app-%[1]d
    spec:
      containers:
        - name: app
          image: ghcr.io/acme/app-%[1]d:1.2.3@sha256:%064[1]d
          ports:
            - containerPort: 8080
          env:
            - name: MODE
              value: "on"
          resources:
            limits:
              memory: 128Mi
`

// smallDeployment has so few bytes that what is kept of each object counts most.
const smallDeployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: app-%[1]d
spec:
  selector:
    matchLabels:
      app: app-%[1]d
  template:
    metadata:
      labels:
        app: app-%[1]d
    spec:
      containers:
        - name: app
          image: ghcr.io/acme/app-%[1]d:1.2.3@sha256:%064[1]d
`

// write streams a file to disk. This process must stay small: a child's peak memory starts at its parent's.
func (b *bench) write(name string, fill func(io.Writer) error) string {
	path := filepath.Join(b.folder, name)
	file, err := os.Create(path)
	if err != nil {
		log.Fatal(err)
	}
	out := bufio.NewWriter(file)
	if err := errors.Join(fill(out), out.Flush(), file.Close()); err != nil {
		log.Fatal(err)
	}
	return path
}

// install builds pinfloat and copies it, as the other tools were: the linker's own file starts more slowly.
func (b *bench) install() string {
	program, err := testkit.Build(context.Background(), ".", filepath.Join(b.folder, "build"))
	if err != nil {
		log.Fatal(err)
	}
	path := b.write("pinfloat", func(w io.Writer) error {
		file, err := os.Open(program)
		if err != nil {
			return err
		}
		_, err = io.Copy(w, file)
		return errors.Join(err, file.Close())
	})
	if err := os.Chmod(path, 0o755); err != nil {
		log.Fatal(err)
	}
	return path
}

// repeat writes head, then item for each number below count.
func (b *bench) repeat(name, head, item string, count int) string {
	return b.write(fmt.Sprintf("%s-%d.yaml", name, count), func(w io.Writer) error {
		_, err := io.WriteString(w, head)
		for i := 0; i < count && err == nil; i++ {
			_, err = fmt.Fprintf(w, item, i)
		}
		return err
	})
}

func (b *bench) deployments(count int) string {
	return b.repeat("deployments", "", "---\n"+deployment, count)
}

func asItem(document string) string {
	return "- " + strings.ReplaceAll(strings.TrimSuffix(document, "\n"), "\n", "\n  ") + "\n"
}

func (b *bench) list(count int) string {
	return b.repeat("list", "apiVersion: v1\nkind: List\nitems:\n", asItem(deployment), count)
}

// resourceList turns the warnings off, since each would be written into its results.
func (b *bench) resourceList(count int) string {
	const head = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nfunctionConfig: {kind: Policy, checks: {float-no-rollout: off}}\nitems:\n"
	return b.repeat("resources", head, asItem(deployment), count)
}

// jsonList is laid out as by kubectl get -o json. asYAML gives each item.
func (b *bench) jsonList(name string, count int, asYAML func(i int) []byte) string {
	return b.write(name+".json", func(w io.Writer) error {
		separator := "{\n    \"apiVersion\": \"v1\",\n    \"items\": [\n"
		for i := range count {
			compact, err := yaml.YAMLToJSON(asYAML(i))
			if err != nil {
				return err
			}
			item, err := json.MarshalIndent(json.RawMessage(compact), "        ", "    ")
			if err != nil {
				return err
			}
			fmt.Fprintf(w, "%s        %s", separator, item)
			separator = ",\n"
		}
		_, err := io.WriteString(w, "\n    ],\n    \"kind\": \"List\"\n}\n")
		return err
	})
}

// rules gives each of the first count Deployments its own rule. Every later one is compared with all of them.
func (b *bench) rules(count int) string {
	return b.repeat("rules", "images:\n", "  - {match: \"ghcr.io/*/app-%d:1.*\"}\n", count)
}

// charts copies the named charts out of the corpus.
func (b *bench) charts(names ...string) (paths []string) {
	if os.Getenv(testkit.CorpusVariable) == "" {
		log.Printf("%s is not set, so the real charts are left out", testkit.CorpusVariable)
		return nil
	}
	err := testkit.EachChart(func(name string, text io.Reader) error {
		if slices.Contains(names, name) {
			paths = append(paths, b.write(name, func(w io.Writer) error {
				_, err := io.Copy(w, text)
				return err
			}))
		}
		return nil
	})
	if err != nil || len(paths) != len(names) {
		log.Fatalf("found %d of %v: %v", len(paths), names, err)
	}
	slices.Sort(paths)
	return paths
}
