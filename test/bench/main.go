//go:build linux

// Command bench times whole processes side by side, and prints Markdown tables.
// Run it with `make bench`, on Linux.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/pinfloat/pinfloat/internal/testkit"
)

const (
	rounds = 21
	// slowRounds is for commands that take seconds.
	slowRounds = 3
	yqProgram  = `(select(.kind == "Deployment" or .kind == "StatefulSet") | .spec.template.spec.containers[].imagePullPolicy) = "Always"`
)

type bench struct{ folder, binary, floatAll string }

// job is a command, and the file that is piped to it.
type job struct {
	input string
	args  []string
}

type measurement struct {
	milliseconds float64
	peakMiB      float64
}

func main() {
	log.SetFlags(0)
	folder, err := os.MkdirTemp("", "pinfloat-bench-")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(folder)
	b := &bench{folder: folder}
	b.binary = b.install("bin/pinfloat")
	b.floatAll = b.repeat("float", `images: [{match: "*"}]`, "", 0)
	b.peers()
	b.scaling()
	b.memory()
}

func tool(name string) string {
	path, err := testkit.Tool(context.Background(), ".", name)
	if err != nil {
		log.Fatal(err)
	}
	return path
}

func (b *bench) pinfloat(input, policy string) job {
	return job{input, []string{b.binary, "-p", policy}}
}

// once pipes both ways, as Helm does.
func (j job) once() measurement {
	input, err := os.Open(j.input)
	if err != nil {
		log.Fatal(err)
	}
	command := exec.CommandContext(context.Background(), j.args[0], j.args[1:]...)
	command.Stdin, command.Stdout = io.MultiReader(input), io.Discard
	start := time.Now()
	if err := errors.Join(command.Run(), input.Close()); err != nil {
		log.Fatalf("%v: %v", j.args, err)
	}
	m := measurement{milliseconds: time.Since(start).Seconds() * 1000}
	if usage, ok := command.ProcessState.SysUsage().(*syscall.Rusage); ok {
		m.peakMiB = float64(usage.Maxrss) / 1024
	}
	return m
}

// measure takes turns between jobs, and gives each one's median time and highest peak.
func measure(count int, jobs ...job) []measurement {
	results, times := make([]measurement, len(jobs)), make([][]float64, len(jobs))
	for range count {
		for i, j := range jobs {
			m := j.once()
			times[i], results[i].peakMiB = append(times[i], m.milliseconds), max(results[i].peakMiB, m.peakMiB)
		}
	}
	for i := range results {
		slices.Sort(times[i])
		results[i].milliseconds = times[i][count/2]
	}
	return results
}

func sizeMiB(path string) float64 {
	info, err := os.Stat(path)
	if err != nil {
		log.Fatal(err)
	}
	return float64(info.Size()) / (1 << 20)
}

func (b *bench) peers() {
	yq, kustomize := tool("yq"), tool("kustomize")
	inputs := append(b.charts("bitnami--redis.yaml", "prometheus-community--kube-prometheus-stack.yaml"), b.deployments(2000))
	fmt.Println("| Input | pinfloat | yq | kustomize | cat | Times faster than yq |\n|---|--:|--:|--:|--:|--:|")
	for _, input := range inputs {
		b.write("kustomization.yaml", func(w io.Writer) error {
			_, err := fmt.Fprintf(w, "resources: [%s]\n", filepath.Base(input))
			return err
		})
		m := measure(rounds, b.pinfloat(input, b.floatAll), job{input, []string{yq, yqProgram}}, job{input, []string{"cat"}})
		slow := measure(slowRounds, job{os.DevNull, []string{kustomize, "build", b.folder}})
		fmt.Printf("| %s (%.2f MiB) | %.1f ms | %.1f ms | %.0f ms | %.1f ms | %.1f |\n", strings.TrimSuffix(filepath.Base(input), ".yaml"), sizeMiB(input),
			m[0].milliseconds, m[1].milliseconds, slow[0].milliseconds, m[2].milliseconds, m[1].milliseconds/m[0].milliseconds)
	}
}

func (b *bench) scaling() {
	fmt.Println("\n| Ten times the | Small | Large | Factor |\n|---|--:|--:|--:|")
	row := func(name string, small, large job) {
		m := measure(2*slowRounds+1, small, large)
		fmt.Printf("| %s | %.0f ms | %.0f ms | %.1f |\n", name, m[0].milliseconds, m[1].milliseconds, m[1].milliseconds/m[0].milliseconds)
	}
	row("documents (2,000 to 20,000)", b.pinfloat(b.deployments(2000), b.floatAll), b.pinfloat(b.deployments(20000), b.floatAll))
	row("items of one List (2,000 to 20,000)", b.pinfloat(b.list(2000), b.floatAll), b.pinfloat(b.list(20000), b.floatAll))
	row("rules (200 to 2,000, on 2,000 documents)", b.pinfloat(b.deployments(2000), b.rules(200)), b.pinfloat(b.deployments(2000), b.rules(2000)))
}

func (b *bench) memory() {
	fmt.Println("\n| Input | Peak memory | 40 MiB + 4 x input |\n|---|--:|--:|")
	for _, count := range []int{2000, 20000, 200000} {
		input := b.deployments(count)
		m := measure(slowRounds, b.pinfloat(input, b.floatAll))
		fmt.Printf("| %d Deployments (%.1f MiB) | %.0f MiB | %.0f MiB |\n", count, sizeMiB(input), m[0].peakMiB, 40+4*sizeMiB(input))
	}
}
