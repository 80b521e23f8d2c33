package fetch_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/build/fetch"
	"github.com/pinfloat/pinfloat/internal/testkit"
)

func TestAnIndexIsAskedOnceWhetherItHasChanged(t *testing.T) {
	cache, server := newCache(t), newRepository(t, nil, "1.0.0")
	web := fetch.Chart(server.URL, "web", "1.0.0")
	want(t, got(t, &fetch.Client{Cache: cache, Offline: true}, web), "--offline forbids")
	first := &fetch.Client{Cache: cache}
	want(t, got(t, first, web)+got(t, first, fetch.Chart(server.URL, "web", "1.x")), "1.0.0 first1.0.0 first")
	server.wantAnswers(t, "/index.yaml", "/1.0.0.tgz")
	want(t, got(t, &fetch.Client{Cache: cache}, web), "first")
	server.wantAnswers(t, "unchanged")

	server.publish("1.0.0", chart("web", "1.0.0", "second"))
	want(t, got(t, &fetch.Client{Cache: cache, Offline: true}, web), "first")
	want(t, got(t, &fetch.Client{Cache: cache}, web), "second")
	want(t, got(t, &fetch.Client{Cache: cache, Offline: true}, web), "second")
	server.wantAnswers(t, "/index.yaml", "/1.0.0.tgz")
}

func TestATagIsAskedOnceWhetherItHasMoved(t *testing.T) {
	cache, registry := newCache(t), testkit.NewRegistry(t, false, nil)
	web := fetch.Chart("oci://"+registry.Host, "web", "1.0.0+up2")
	pushChart(t, registry, "1.0.0_up2", chart("web", "1.0.0+up2", "first"))
	want(t, got(t, &fetch.Client{Cache: cache}, web), "1.0.0+up2 first")
	heads, gets := registry.Count("HEAD", "/web/"), registry.Count("GET", "/web/")
	want(t, got(t, &fetch.Client{Cache: cache}, web), "first")
	want(t, got(t, &fetch.Client{Cache: cache, Offline: true}, web), "first")
	want(t, fmt.Sprint(registry.Count("HEAD", "/web/")-heads, registry.Count("GET", "/web/")-gets), "1 0")
	pushChart(t, registry, "1.0.0_up2", chart("web", "1.0.0+up2", "second"))
	want(t, got(t, &fetch.Client{Cache: cache}, web), "second")
}

func TestADamagedFileIsFetchedAgain(t *testing.T) {
	cache, server, registry := newCache(t), newRepository(t, nil, "1.0.0"), testkit.NewRegistry(t, false, nil)
	pushChart(t, registry, "1.0.0", chart("web", "1.0.0", "first"))
	for _, address := range []string{server.URL, "oci://" + registry.Host} {
		web := fetch.Chart(address, "web", "1.0.0")
		want(t, got(t, &fetch.Client{Cache: cache}, web), "first")
		files, err := filepath.Glob(filepath.Join(cache, "files", "*"))
		testkit.Must(t, err)
		for _, file := range files {
			testkit.Must(t, os.WriteFile(file, chart("web", "1.0.0", "planted"), 0o600))
		}
		want(t, got(t, &fetch.Client{Cache: cache, Offline: true}, web), "not in the cache")
		want(t, got(t, &fetch.Client{Cache: cache}, web), "first")
		want(t, got(t, &fetch.Client{Cache: cache, Offline: true}, web), "first")
	}
}

func TestAnAliasStandsForItsURL(t *testing.T) {
	cache := newCache(t)
	for _, build := range []string{"one", "other"} {
		server := newRepository(t, nil)
		server.publish("1.0.0", chart("web", "1.0.0", build))
		known := "repositories: [{name: charts, url: " + server.URL + "}]"
		testkit.Must(t, os.WriteFile(os.Getenv("HELM_REPOSITORY_CONFIG"), []byte(known), 0o600))
		web := fetch.Chart("@charts", "web", "1.0.0")
		want(t, got(t, &fetch.Client{Cache: cache, Offline: true}, web), "not in the cache")
		want(t, got(t, &fetch.Client{Cache: cache}, web), build)
	}
}

func TestAnArchiveOfAnotherChartIsRefused(t *testing.T) {
	cache, server := newCache(t), newRepository(t, nil)
	server.publish("1.0.0", chart("other", "1.0.0", ""))
	server.publish("2.0.0", chart("web", "1.9.0", ""))
	for version, holds := range map[string]string{"1.0.0": `"other" at "1.0.0"`, "2.0.0": `"web" at "1.9.0"`} {
		web := fetch.Chart(server.URL, "web", version)
		want(t, got(t, &fetch.Client{Cache: cache}, web), "holds the chart "+holds)
		want(t, got(t, &fetch.Client{Cache: cache, Offline: true}, web), "not in the cache")
	}
}

func TestAnArtifactIsUnpackedInsideItsFolder(t *testing.T) {
	client := &fetch.Client{}
	t.Cleanup(func() { testkit.Must(t, client.Close()) })
	for name, isRefused := range map[string]bool{"./app/web.yaml": false, "../web.yaml": true, "/web.yaml": true} {
		folder, err := client.Unpack(fetch.Artifact{Digest: name, Archive: testkit.Archive(map[string]string{name: "text"})})
		if (err != nil) != isRefused || err == nil && !folder.Has(strings.TrimPrefix(name, "./")) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
