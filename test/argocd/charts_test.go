package argocd

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// chartServers serve the charts in a folder, as an HTTP repository and as an OCI one.
type chartServers struct {
	folder    string
	http, oci *httptest.Server
	// content holds the OCI repository's manifests and blobs, by tag or digest.
	content map[string][]byte
	mutex   sync.Mutex
}

func serveCharts(t *testing.T) *chartServers {
	t.Helper()
	s := &chartServers{folder: t.TempDir(), content: map[string][]byte{}}
	s.http = httptest.NewServer(http.FileServer(http.Dir(s.folder)))
	t.Cleanup(s.http.Close)
	s.oci = httptest.NewTLSServer(http.HandlerFunc(s.serveOCI))
	t.Cleanup(s.oci.Close)
	authority := filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.oci.Certificate().Raw}), 0o644))
	t.Setenv("SSL_CERT_FILE", authority)
	return s
}

func digestOf(data []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(data)) }

const manifestType = "application/vnd.oci.image.manifest.v1+json"

func (s *chartServers) serveOCI(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	data, isKnown := s.content[path.Base(r.URL.Path)]
	s.mutex.Unlock()
	if !isKnown && r.URL.Path != "/v2/" {
		http.NotFound(w, r)
		return
	}
	if strings.Contains(r.URL.Path, "/manifests/") {
		w.Header().Set("Content-Type", manifestType)
	}
	w.Header().Set("Docker-Content-Digest", digestOf(data))
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
}

// pushImage gives a tag a new build in every repository, and returns its digest.
func (s *chartServers) pushImage(tag string) string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.content[tag] = fmt.Appendf(nil, `{"schemaVersion": 2, "mediaType": %q, "annotations": {"build": %q}}`, manifestType, rand.Text())
	digest := digestOf(s.content[tag])
	s.content[digest] = s.content[tag]
	return digest
}

const bundleLayer = "application/vnd.oci.image.layer.v1.tar+gzip"

func (s *chartServers) describe(mediaType string, data []byte) string {
	s.content[digestOf(data)] = data
	return fmt.Sprintf(`{"mediaType": %q, "digest": %q, "size": %d}`, mediaType, digestOf(data), len(data))
}

func (s *chartServers) tag(tag, config, layer string) {
	s.content[tag] = fmt.Appendf(nil, `{"schemaVersion": 2, "mediaType": %q, "config": %s, "layers": [%s]}`, manifestType, config, layer)
	s.describe(manifestType, s.content[tag])
}

// publish packages the chart web at each version.
func (s *chartServers) publish(t *testing.T, helm, chart string, versions ...string) {
	t.Helper()
	for _, version := range versions {
		run(t, s.folder, helm, "package", chart, "--version", version)
		archive, err := os.ReadFile(filepath.Join(s.folder, "web-"+version+".tgz"))
		must(t, err)
		s.tag(version, s.describe("application/vnd.cncf.helm.config.v1+json", fmt.Appendf(nil, `{"name": "web", "version": %q}`, version)),
			s.describe("application/vnd.cncf.helm.chart.content.v1.tar+gzip", archive))
	}
	run(t, s.folder, helm, "repo", "index", ".")
}

// publishArchive lists all of a chart's folder in the HTTP repository.
func (s *chartServers) publishArchive(t *testing.T, chart, version string) {
	t.Helper()
	name := filepath.Base(chart)
	run(t, s.folder, "tar", "-czf", name+"-"+version+".tgz", "-C", filepath.Dir(chart), name)
	run(t, s.folder, "helm", "repo", "index", ".")
}

// publishBundle gives the OCI repository an artifact of plain files.
func (s *chartServers) publishBundle(t *testing.T, folder, tag string) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "layer")
	run(t, folder, "tar", "-czf", file, ".")
	archive, err := os.ReadFile(file)
	must(t, err)
	s.tag(tag, s.describe("application/vnd.oci.empty.v1+json", []byte("{}")), s.describe(bundleLayer, archive))
}
