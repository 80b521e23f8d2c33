//go:build unix

package registry

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/internal/testkit/signing"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// withCosign gives the client a cosign that runs script for verify-blob, and returns a signer and a folder, which is $WORK there.
func withCosign(t *testing.T, client *Client, script string) (*lookup.Signer, string) {
	t.Helper()
	work := t.TempDir()
	t.Setenv("WORK", work)
	client.Cosign.Program = testkit.WriteFile(t, work, "cosign", "#!/bin/sh\ntest $1 = version && exec echo GitVersion: v3.0.4\n"+script)
	testkit.Must(t, os.Chmod(client.Cosign.Program, 0o755))
	return &lookup.Signer{Keys: []string{testkit.WriteFile(t, work, "cosign.pub", string(signing.NewSigner().PublicKey()))}}, work
}

func TestReferrerListings(t *testing.T) {
	for name, c := range map[string]struct {
		serve func(w http.ResponseWriter, r *http.Request, next http.Handler)
		want  string
	}{
		"on a later page": {serve: func(w http.ResponseWriter, r *http.Request, next http.Handler) {
			if r.URL.RawQuery != "" {
				next.ServeHTTP(w, r)
				return
			}
			w.Header().Set("Link", `<?page=2>; rel="next"`)
			fmt.Fprintf(w, `{"manifests": [{"digest": "../../../x"}, {"digest": %q}]}`, testkit.Digest("f"))
		}},
		"in a circle": {want: "in a circle", serve: func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.Header().Set("Link", `<?page=2>; rel="next"`)
			fmt.Fprint(w, `{"manifests": []}`)
		}},
		"a login page": {want: "no such list", serve: func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { fmt.Fprint(w, "<html>") }},
		"an unknown API": {want: "it has no signature", serve: func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
			w.WriteHeader(http.StatusMethodNotAllowed)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			server := testkit.NewRegistry(t, false, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
				if strings.Contains(r.URL.Path, referrersPath) {
					c.serve(w, r, next)
				} else {
					next.ServeHTTP(w, r)
				}
			})
			digest := server.Push(t, "oci11:1")
			server.AddReferrer(t, "oci11", digest, signing.NewSigner().Bundle(digest, signing.SignPredicate))
			client, _ := newClient(t)
			signer, _ := withCosign(t, client, "exit 0")
			answers, err := client.Answer(t.Context(), []lookup.Request{{Kind: lookup.Signature, Reference: server.Host + "/oci11@" + digest, Signer: signer}})
			testkit.Must(t, err)
			if got := answers[0]; got.IsSigned != (c.want == "") || !got.IsSigned && !strings.Contains(got.Fault.Message, c.want) {
				t.Errorf("got %v and %v, want %q", got.IsSigned, got.Fault, c.want)
			}
		})
	}
}

func TestASignatureIsVerifiedOnce(t *testing.T) {
	server := testkit.NewRegistry(t, false, nil)
	client, _ := newClient(t)
	signer, work := withCosign(t, client, `pwd >> "$WORK/calls"`)
	digest := testkit.Digest("a")
	layer := signing.NewSigner().Payload(digest)
	var requests []lookup.Request
	for _, repository := range []string{"app", "copy"} {
		server.AddToTag(t, repository, digest, ".sig", layer)
		for _, entry := range []*lookup.Signer{signer, new(*signer)} {
			requests = append(requests, lookup.Request{Kind: lookup.Signature, Reference: server.Host + "/" + repository + "@" + digest, Signer: entry})
		}
	}
	answers, err := client.Answer(t.Context(), requests)
	testkit.Must(t, err)
	for i, answer := range answers {
		if !answer.IsSigned {
			t.Errorf("request %d: %v", i, answer.Fault)
		}
	}
	folders := strings.Fields(testkit.ReadFile(t, filepath.Join(work, "calls")))
	if fetches := server.Count("GET", "/manifests/"); len(folders) != 1 || fetches != 2 {
		t.Fatalf("got %d calls of cosign and %d fetches, want 1 and 2", len(folders), fetches)
	}
	if _, err := os.Stat(folders[0]); err == nil {
		t.Errorf("%s is left behind", folders[0])
	}
}

// BenchmarkSignatures has cosign 3 check 100 images by key, each in its own repository, at 50 ms a request.
func BenchmarkSignatures(b *testing.B) {
	cosign, err := testkit.Tool(b.Context(), "../../..", "cosign3")
	testkit.Must(b, err)
	server := testkit.NewRegistry(b, false, func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		time.Sleep(50 * time.Millisecond)
		next.ServeHTTP(w, r)
	})
	key := signing.NewSigner()
	signer := &lookup.Signer{Keys: []string{testkit.WriteFile(b, b.TempDir(), "cosign.pub", string(key.PublicKey()))}}
	var requests []lookup.Request
	for i := range 100 {
		repository := fmt.Sprint("oci11-", i)
		digest := server.Push(b, repository+":1")
		server.AddReferrer(b, repository, digest, key.Bundle(digest, signing.SignPredicate))
		requests = append(requests, lookup.Request{Kind: lookup.Signature, Reference: server.Host + "/" + repository + "@" + digest, Signer: signer})
	}
	for b.Loop() {
		client, _ := newClient(b)
		client.Cosign.Program = cosign
		answers, err := client.Answer(b.Context(), requests)
		testkit.Must(b, err)
		for _, answer := range answers {
			if !answer.IsSigned {
				b.Fatal(answer.Fault)
			}
		}
	}
	b.ReportMetric(float64(server.Count("", ""))/float64(b.N), "requests/op")
}

func TestACosignThatHangsMeetsTheDeadline(t *testing.T) {
	server := testkit.NewRegistry(t, false, nil)
	client, _ := newClient(t)
	signer, _ := withCosign(t, client, "exec sleep 600")
	digest := testkit.Digest("a")
	server.AddToTag(t, "app", digest, ".sig", signing.NewSigner().Payload(digest))
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	answers, err := client.Answer(ctx, []lookup.Request{{Kind: lookup.Signature, Reference: server.Host + "/app@" + digest, Signer: signer}})
	testkit.Must(t, err)
	if got := answers[0]; got.IsSigned || got.Fault.Check != report.RegistryTimeout {
		t.Errorf("got %v and %v", got.IsSigned, got.Fault)
	}
}
