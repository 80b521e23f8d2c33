//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const chartRelease = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: app-%d}
spec:
  chart: {spec: {chart: chart-%d, version: 1.0.0, sourceRef: {kind: HelmRepository, name: charts, namespace: flux-system}}}
  values: {image: {tag: "%s"}}
`

// pullRequests is a checkout with a Flux Kustomization and a HelmRelease for each app.
type pullRequests struct {
	*bench
	checkout, cache string
	// loop renders the same releases one after the other, from archives that are on the disk already.
	loop  job
	edits int
}

func (b *bench) newPullRequests(folder, url string, count int) *pullRequests {
	p := &pullRequests{bench: b, checkout: filepath.Join(folder, strconv.Itoa(count)), cache: filepath.Join(folder, "cache")}
	files, loop := fluxRoot(), ""
	files["clusters/prod/charts.yaml"] = strings.Replace(fmt.Sprintf(helmRepository, url), "charts}", "charts, namespace: flux-system}", 1)
	for i := range count {
		app, chart := fmt.Sprintf("app-%d", i), i%len(chartSizes())
		files["clusters/prod/"+app+".yaml"] = fmt.Sprintf(fluxKustomization, app, "apps/"+app) + "  targetNamespace: " + app + "\n"
		files["apps/"+app+"/kustomization.yaml"] = "resources: [release.yaml]"
		files["apps/"+app+"/release.yaml"] = fmt.Sprintf(chartRelease, i, chart, "1.0")
		loop += fmt.Sprintf(`"$HELM_BIN" template %s "$0/chart-%d-1.0.0.tgz" -n %[1]s --include-crds --set-string image.tag=1.0`+"\n", app, chart)
	}
	writeFiles(p.checkout, files)
	shell(p.checkout, `cd "$0" && git init -q -b main && git remote add origin `+origin+` && git add . &&
		git -c user.name=bench -c user.email=bench@git.example commit -qm apps`)
	p.loop = job{input: os.DevNull, args: []string{"sh", "-ec", loop, filepath.Join(folder, "repository")}}
	return p
}

func (p *pullRequests) run(prepare func(), args ...string) job {
	return job{input: os.DevNull, args: append([]string{p.binary}, append(args, p.checkout)...), prepare: prepare}
}

func (p *pullRequests) emptyCache() {
	if err := os.RemoveAll(p.cache); err != nil {
		log.Fatal(err)
	}
}

// edit gives one release of a common size a tag that it has never had.
func (p *pullRequests) edit() {
	const app = 30
	p.edits++
	text := fmt.Sprintf(chartRelease, app, app, fmt.Sprint("2.", p.edits))
	writeFiles(p.checkout, map[string]string{fmt.Sprintf("apps/app-%d/release.yaml", app): text})
}

// pulls times the runs that people wait for, as parts of a serial loop over the same releases.
func (b *bench) pulls() {
	fmt.Println("\n| Helm | Run | 60 releases | Of the loop | 600 releases | Times as long | Own peak at 600 |\n|---|---|--:|--:|--:|--:|--:|")
	for _, helm := range []string{"helm3", "helm4"} {
		folder := filepath.Join(b.folder, "pulls-"+helm)
		useHelm(helm, folder)
		writeCharts(folder)
		server := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(folder, "repository"))))
		small, large := b.newPullRequests(folder, server.URL, 60), b.newPullRequests(folder, server.URL, 600)
		row := func(name string, at60, at600, loop measurement, peak float64) {
			fmt.Printf("| %s | %s | %.2f s | %.3f | %.1f s | %.1f | %.0f MiB |\n", helm, name, at60.milliseconds/1000,
				at60.milliseconds/loop.milliseconds, at600.milliseconds/1000, at600.milliseconds/at60.milliseconds, peak)
		}
		cold := measure(2*slowRounds-1, small.run(small.emptyCache, "check"), small.loop)
		fmt.Printf("| %s | The loop | %.2f s | | | | |\n", helm, cold[1].milliseconds/1000)
		largeCold, peak := large.run(large.emptyCache, "check").watched()
		row(fmt.Sprintf("`check`, empty cache (largest process at 60: %.0f MiB)", cold[0].peakMiB), cold[0], largeCold, cold[1], peak)
		for _, warm := range []struct {
			name  string
			jobOf func(*pullRequests) job
		}{
			{"`check`, nothing changed", func(p *pullRequests) job { return p.run(nil, "check") }},
			{"`check`, one release changed", func(p *pullRequests) job { return p.run(p.edit, "check") }},
			{"`images`, nothing changed", func(p *pullRequests) job { return p.run(nil, "images") }},
			{"`images --base`, with that one change", func(p *pullRequests) job { return p.run(nil, "images", "--base=main") }},
		} {
			warm.jobOf(small).once()
			_, peak := warm.jobOf(large).watched()
			m := measure(2*slowRounds+1, warm.jobOf(small), warm.jobOf(large))
			row(warm.name, m[0], m[1], cold[1], peak)
		}
		server.Close()
	}
}

// watched runs a job once, and also returns its own peak. The kernel's figure would be that of the largest Helm.
func (j job) watched() (_ measurement, peakMiB float64) {
	if j.prepare != nil {
		j.prepare()
	}
	command, start := exec.CommandContext(context.Background(), j.args[0], j.args[1:]...), time.Now()
	err, ended := command.Start(), make(chan error)
	go func() { ended <- errors.Join(err, command.Wait()) }()
	highWaterMark := regexp.MustCompile(`VmHWM:\s*(\d+)`)
	for {
		select {
		case err := <-ended:
			if err != nil {
				log.Fatalf("%v: %v", j.args, err)
			}
			return measurement{milliseconds: time.Since(start).Seconds() * 1000}, peakMiB
		case <-time.After(10 * time.Millisecond):
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", command.Process.Pid))
			if match := highWaterMark.FindSubmatch(status); match != nil {
				kb, _ := strconv.ParseFloat(string(match[1]), 64)
				peakMiB = kb / 1024
			}
		}
	}
}
