//go:build linux

package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
)

// chartSize describes one chart of the benchmark. As in real charts, most of a large one's output is CRDs.
type chartSize struct{ components, crdKB int }

// chartSizes gives 60 charts, whose outputs are from 20 KB to 4 MB. The quantiles are near those of the corpus.
func chartSizes() (sizes []chartSize) {
	for i := range 60 {
		switch {
		case i < 2:
			sizes = append(sizes, chartSize{24, 3900 >> i})
		case i < 6:
			sizes = append(sizes, chartSize{12, 500})
		case i < 12:
			sizes = append(sizes, chartSize{12, 60})
		default:
			sizes = append(sizes, chartSize{10 + i%3, 0})
		}
	}
	return sizes
}

const crd = `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: thing%[2]ds.%[1]s.example
spec:
  group: %[1]s.example
  names: {kind: Thing%[2]d, plural: thing%[2]ds}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
`

const crdField = `            field%d:
              description: |-
                This field says how the operator treats one part of the thing. If it is left out, the
                operator takes the default of the cluster, which an administrator may have changed.
              type: object
              properties:
                name:
                  type: string
`

// writeCharts fills a chart repository. Each component of a chart is what helm create writes, under a name of its own.
// Half of them are turned off, and each has values. A chart then has about as much text as Bitnami's of that output.
func writeCharts(folder string) {
	shell(folder, `mkdir -p "$0/repository" && cd "$0" && "$HELM_BIN" create web && rm -r web/templates/tests web/templates/NOTES.txt`)
	created, _ := filepath.Glob(filepath.Join(folder, "web", "templates", "*"))
	values := read(filepath.Join(folder, "web", "values.yaml"))
	for i, size := range chartSizes() {
		name := fmt.Sprintf("chart-%d", i)
		files := map[string]string{
			"Chart.yaml":  fmt.Sprintf("{apiVersion: v2, name: %s, version: 1.0.0, appVersion: 1.0.0}", name),
			"values.yaml": values,
		}
		for component := range 2 * size.components {
			if component < size.components {
				files["values.yaml"] += fmt.Sprintf("\npart%d:\n  %s", component, strings.ReplaceAll(values, "\n", "\n  "))
			}
			rename := strings.NewReplacer(`"web.`, fmt.Sprintf(`"part%d.`, component), ".Chart.Name", fmt.Sprintf(`"part%d"`, component))
			for _, path := range created {
				text := rename.Replace(read(path))
				if filepath.Ext(path) == ".yaml" {
					text = fmt.Sprintf("{{ if .Values.part%d }}\n%s\n{{ end }}", component, text)
				}
				files[fmt.Sprintf("templates/part%d/%s", component, filepath.Base(path))] = text
			}
		}
		const kbEach = 60
		for kind := range size.crdKB / kbEach {
			text := fmt.Appendf(nil, crd, name, kind)
			for field := 0; len(text) < kbEach<<10; field++ {
				text = fmt.Appendf(text, crdField, field)
			}
			// Charts keep them in either folder.
			files[fmt.Sprintf("%s/thing%d.yaml", []string{"crds", "templates"}[i%2], kind)] = string(text)
		}
		writeFiles(filepath.Join(folder, name), files)
	}
	shell(folder, `cd "$0" && "$HELM_BIN" package chart-* --destination repository && "$HELM_BIN" repo index repository`)
}

func read(path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		log.Fatal(err)
	}
	return string(text)
}

func writeFiles(folder string, files map[string]string) {
	for name, text := range files {
		path := filepath.Join(folder, name)
		if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, []byte(text), 0o644) != nil {
			log.Fatalf("cannot write %s", path)
		}
	}
}
