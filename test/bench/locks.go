//go:build linux

package main

import (
	"fmt"
	"strings"
)

// Each of these takes the number of an image, and gives it its own repository and digest.
const (
	lockHead     = "apiVersion: pinfloat.dev/v1\nkind: Lock\nimages:\n"
	lockedTag    = "  ghcr.io/acme/app-%[1]d:1.2.3: sha256:%064[1]d\n"
	lockedSeries = "  \"ghcr.io/acme/app-%[1]d 1.2.*\": 1.2.3@sha256:%064[1]d\n"
	mirroredPod  = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"p%[1]d"},"spec":{"containers":[{"name":"c",` +
		`"image":"mirror.example/ghcr.io/acme/app-%[1]d:1.2.3@sha256:%064[1]d"}]},` +
		`"status":{"containerStatuses":[{"name":"c","imageID":"sha256:%064[1]d"}]}}` + "\n"
)

// locks times the work that looks each image up in a lock file that grows with the input.
func (b *bench) locks() {
	const mirror = "\nmirrors: [{from: '*', to: 'mirror.example/{registry}'}]"
	tracking := b.policy("tracking", "images: [{match: '*', track: patch}]"+mirror)
	tags := func(count int) string { return b.repeat("tags", lockHead, lockedTag, count) }
	series := func(count int) string { return b.repeat("series", lockHead+"tracks:\n", lockedSeries, count) }
	mirrored := func(count int) string {
		return b.repeat("mirrored", "", "---\n"+strings.Replace(deployment, "ghcr.io", "mirror.example/ghcr.io", 1), count)
	}
	fmt.Println("\n| Ten times the images and lock entries | From | Small | Large | Factor |\n|---|--:|--:|--:|--:|")
	growth("under --enforce with a mirror", 2000, func(count int) job {
		return job{input: b.deployments(count), args: []string{b.binary, "--enforce", tracking, "--lock", series(count)}}
	})
	growth("on a second pass", 2000, func(count int) job {
		return job{input: mirrored(count), args: []string{b.binary, "-p", tracking, "--lock", series(count)}}
	})
	growth("in status", 2000, func(count int) job {
		return job{input: b.repeat("pods", "", mirroredPod, count), args: []string{b.binary, "status", "--offline", "-p", tracking, "--lock", series(count)}}
	})
	// The other file has each build under its tag, so none is found by its key. Each round starts without a lock file.
	growth("in lock --from", 2000, func(count int) job {
		const script = `rm -f "$1" && exec "$0" lock --lock "$1" -p "$2" --from "$3"`
		return job{input: b.deployments(count), args: []string{"sh", "-c", script, b.binary, b.folder + "/promoted.lock", tracking, tags(count)}}
	})
}
