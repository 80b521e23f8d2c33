//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

const (
	podHead       = "apiVersion: v1\nkind: Pod\nmetadata: {name: p}\nspec:\n  containers:\n  - image: app:1\n    env:\n"
	variableGroup = "    - {name: X%[1]d_IMAGE_REPOSITORY, value: r.example/x%[1]d}\n    - {name: X%[1]d_IMAGE_TAG, value: \"1\"}\n"
	jsonPod       = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p%d"},"spec":{"containers":[{"name":"c","image":"app:1"}]}}`
	partners      = "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: d%[1]d}}\n---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: d%[1]d}}\n"
)

func (b *bench) policy(name, text string) string { return b.repeat(name, text, "", 0) }

// growth prints a row that compares a job with one of ten times the size.
func growth(name string, count int, jobFor func(count int) job) {
	m := measure(2*slowRounds+1, jobFor(count), jobFor(10*count))
	fmt.Printf("| %s | %d | %.0f ms | %.0f ms | %.1f |\n", name, count, m[0].milliseconds, m[1].milliseconds, m[1].milliseconds/m[0].milliseconds)
}

func (b *bench) scaling() {
	fmt.Println("\n| Ten times the | From | Small | Large | Factor |\n|---|--:|--:|--:|--:|")
	discover := b.policy("discover", "images: [{match: '*', digest: sha256:"+strings.Repeat("a", 64)+"}]\ndiscover: [env]")
	lookup := b.policy("lookup", `require: [{select: {kind: Deployment}, expr: "lookup('PodDisruptionBudget', object.metadata.name).hasValue()"}]`)
	growth("documents", 2000, func(count int) job { return b.pinfloat(b.deployments(count), b.floatAll) })
	growth("items of one List", 2000, func(count int) job { return b.pinfloat(b.list(count), b.floatAll) })
	growth("rules, on 2,000 documents", 200, func(count int) job { return b.pinfloat(b.deployments(2000), b.rules(count)) })
	growth("groups of variables in a container", 300, func(count int) job {
		return b.pinfloat(b.repeat("groups", podHead, variableGroup, count), discover)
	})
	growth("JSON objects on one line, in diff", 200, func(count int) job {
		return job{input: b.repeat("line", "", jsonPod, count), args: []string{b.binary, "diff", "-p", b.floatAll}}
	})
	growth("objects that look up a partner", 300, func(count int) job { return b.pinfloat(b.repeat("partners", "", partners, count), lookup) })
}

// lists compares the forms of one List with the same objects as documents.
func (b *bench) lists() {
	const count = 20000
	names := []string{"documents", "one List", "a ResourceList", "one List in JSON"}
	inJSON := b.jsonList("list", count, func(i int) []byte { return fmt.Appendf(nil, deployment, i) })
	inputs := []string{b.deployments(count), b.list(count), b.resourceList(count), inJSON}
	var jobs []job
	for _, input := range inputs {
		jobs = append(jobs, b.pinfloat(input, b.floatAll))
	}
	fmt.Println("\n| 20,000 Deployments as | Time | Against documents | Peak memory | 40 MiB + 4 x input |\n|---|--:|--:|--:|--:|")
	m := measure(2*slowRounds+1, jobs...)
	for i, name := range names {
		fmt.Printf("| %s | %.0f ms | %.2f | %.0f MiB | %.0f MiB |\n", name, m[i].milliseconds, m[i].milliseconds/m[0].milliseconds, m[i].peakMiB, budgetMiB(inputs[i]))
	}
}

func budgetMiB(input string) float64 { return 40 + 4*sizeMiB(input) }

// aliases gives 95 KB of documents that each come close to the limit on aliases.
func (b *bench) aliases() string {
	const size = 95_000
	document := "---\napiVersion: x.example/v1\nkind: Nest\nmetadata: {name: n%d}\na0: &a0 {k: v, l: v, m: v}\n"
	for level := 1; level <= 4; level++ {
		uses := strings.Repeat(fmt.Sprintf("*a%d,", level-1), 12)
		document += fmt.Sprintf("a%d: &a%[1]d [%s]\n", level, uses)
	}
	return b.repeat("aliases", "", document, size/len(document))
}

func (b *bench) memory() {
	fmt.Println("\n| Input | Peak memory | Goal |\n|---|--:|--:|")
	for _, count := range []int{2000, 20000, 200000} {
		input := b.deployments(count)
		m := measure(slowRounds, b.pinfloat(input, b.floatAll))
		fmt.Printf("| %d Deployments (%.1f MiB) | %.0f MiB | %.0f MiB |\n", count, sizeMiB(input), m[0].peakMiB, budgetMiB(input))
	}
	for _, input := range []string{
		b.repeat("small", "", "---\n"+smallDeployment, 20000),
		b.repeat("small-list", "apiVersion: v1\nkind: List\nitems:\n", asItem(smallDeployment), 20000),
	} {
		m := measure(2*slowRounds+1, b.pinfloat(input, b.floatAll))
		fmt.Printf("| %s (%.1f MiB) | %.0f MiB | %.0f MiB |\n", filepath.Base(input), sizeMiB(input), m[0].peakMiB, budgetMiB(input))
	}
	m := measure(slowRounds, b.pinfloat(b.aliases(), b.policy("objects", "require: [{expr: 'objects.size() > 0'}]")))
	fmt.Printf("| 95 KB full of aliases, with an objects rule | %.0f MiB | 200 MiB |\n", m[0].peakMiB)
}
