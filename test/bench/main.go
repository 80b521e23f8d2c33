//go:build linux

// Command bench times whole processes side by side, and prints Markdown tables.
// Run it with `make bench`, on Linux. Arguments choose tables by name.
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
	// closeRounds is for commands that differ by less than the noise of a few.
	closeRounds = 101
	// slowRounds is for commands that take seconds.
	slowRounds = 3
	yqProgram  = `(select(.kind == "Deployment" or .kind == "StatefulSet") | .spec.template.spec.containers[].imagePullPolicy) = "Always"`
)

type bench struct{ folder, binary, floatAll string }

// job is a command, and the file that is piped to it.
type job struct {
	input string
	args  []string
	// prepare runs before each round, and is not timed. It may be nil.
	prepare func()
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
	b.binary = b.install()
	b.floatAll = b.policy("float", `images: [{match: "*"}]`)
	inputs := append(b.charts("bitnami--redis.yaml", "prometheus-community--kube-prometheus-stack.yaml"), b.deployments(2000))
	for _, table := range []struct {
		name  string
		print func()
		goal  string
	}{
		{"peers", func() { b.peers(inputs) }, "1.5, 15 and 2 times faster than yq"},
		{"search", func() { b.search(inputs) }, "at most 1.15 times as long"},
		{"enforce", func() { b.enforce(inputs) }, ""},
		{"scaling", b.scaling, "at most 13 times as long"},
		{"locks", b.locks, "at most 13 times as long"},
		{"lists", b.lists, "at most 1.25 times as long as documents, in 40 MiB + 4 x input"},
		{"memory", b.memory, ""},
		{"status", b.status, "5 s, in 40 MiB + 4 x input"},
		{"track", b.track, "1.5 s for 100 repositories, 100 MiB for 50,000 tags, and no more requests with the safeguards"},
		{"pulls", b.pulls, "0.65 of the loop with an empty cache, 0.05 with nothing changed, 0.06 with one change; " +
			"--base in twice the time of images; 600 releases in 12 times as long as 60, and in 150 MiB"},
		{"trees", b.trees, "at most 12 times as long"},
		{"overlay", b.overlay, ""},
	} {
		if len(os.Args) > 1 && !slices.Contains(os.Args[1:], table.name) {
			continue
		}
		table.print()
		if table.goal != "" {
			fmt.Printf("\nGoal: %s.\n", table.goal)
		}
	}
}

func tool(name string) string {
	path, err := testkit.Tool(context.Background(), ".", name)
	if err != nil {
		log.Fatal(err)
	}
	return path
}

func (b *bench) pinfloat(input, policy string) job {
	return job{input: input, args: []string{b.binary, "-p", policy}}
}

// once pipes both ways, as Helm does.
func (j job) once() measurement {
	if j.prepare != nil {
		j.prepare()
	}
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

func (b *bench) peers(inputs []string) {
	yq, kustomize := tool("yq"), tool("kustomize")
	fmt.Println("| Input | pinfloat | yq | kustomize | cat | Times faster than yq |\n|---|--:|--:|--:|--:|--:|")
	for _, input := range inputs {
		b.write("kustomization.yaml", func(w io.Writer) error {
			_, err := fmt.Fprintf(w, "resources: [%s]\n", filepath.Base(input))
			return err
		})
		m := measure(rounds, b.pinfloat(input, b.floatAll), job{input: input, args: []string{yq, yqProgram}}, job{input: input, args: []string{"cat"}})
		slow := measure(slowRounds, job{input: os.DevNull, args: []string{kustomize, "build", b.folder}})
		fmt.Printf("| %s (%.2f MiB) | %.1f ms | %.1f ms | %.0f ms | %.1f ms | %.1f |\n", strings.TrimSuffix(filepath.Base(input), ".yaml"), sizeMiB(input),
			m[0].milliseconds, m[1].milliseconds, slow[0].milliseconds, m[2].milliseconds, m[1].milliseconds/m[0].milliseconds)
	}
}

// compare prints a row for two jobs on one input.
func compare(count int, one, other job) {
	m := measure(count, one, other)
	fmt.Printf("| %s | %.1f ms | %.1f ms | %.2f |\n", filepath.Base(one.input), m[0].milliseconds, m[1].milliseconds, m[0].milliseconds/m[1].milliseconds)
}

// search times discovery, against a policy that needs no search at all.
func (b *bench) search(inputs []string) {
	unsearched := b.policy("unsearched", "images: [{match: '*'}]\ndiscover: []\nchecks: {image-unreached: off, image-possible: off}")
	fmt.Println("\n| Input | With the search | Without | Times as long |\n|---|--:|--:|--:|")
	for _, input := range inputs {
		compare(closeRounds, b.pinfloat(input, b.floatAll), b.pinfloat(input, unsearched))
	}
}

// enforce times the second pass over each object.
func (b *bench) enforce(inputs []string) {
	platform := b.policy("platform", "images: [{match: '*'}]\nchecks: {unpinned: note}")
	fmt.Println("\n| Input | Enforced | As a layer | Times as long |\n|---|--:|--:|--:|")
	for _, input := range inputs {
		compare(rounds, job{input: input, args: []string{b.binary, "--enforce", platform}}, b.pinfloat(input, platform))
	}
}
