package status

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/oci/lookups"
	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/internal/testkit/objects"
	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

func TestOwner(t *testing.T) {
	for metadata, want := range map[string]string{
		`"name": "p"`: "Pod/p",
		`"name": "p", "ownerReferences": [{"kind": "Node", "name": "n"}]`:                                    "Pod/p",
		`"labels": {"pod-template-hash": "h"}, "ownerReferences": [{"kind": "ReplicaSet", "name": "web-h"}]`: "Deployment/web",
		`"ownerReferences": [{"kind": "ReplicaSet", "name": "web-h"}]`:                                       "ReplicaSet/web-h",
		`"ownerReferences": [{"kind": "Job", "name": "report-29000000"}]`:                                    "CronJob/report",
		`"ownerReferences": [{"kind": "Job", "name": "report-20260101"}]`:                                    "Job/report-20260101",
		`"ownerReferences": [{"kind": "A", "name": "a"}, {"kind": "B", "name": "b", "controller": true}]`:    "B/b",
	} {
		var p pod
		testkit.Must(t, json.Unmarshal([]byte(`{"metadata": {`+metadata+`}}`), &p))
		if owner := p.owner(); owner.Kind+"/"+owner.Name != want {
			t.Errorf("%s: got %v, want %s", metadata, owner, want)
		}
	}
}

func TestStates(t *testing.T) {
	index, platform, config, old := testkit.Digest("a"), testkit.Digest("b"), testkit.Digest("c"), testkit.Digest("d")
	answers := testkit.Answers{
		"digest r.example/app:1":             {Digest: index},
		"contents r.example/app@" + index:    {Contents: lookup.ImageContents{Manifests: []string{platform}}},
		"contents r.example/app@" + old:      {Contents: lookup.ImageContents{Config: testkit.Digest("e")}},
		"contents r.example/app@" + platform: {Contents: lookup.ImageContents{Config: config}},
	}
	const text = `{"apiVersion": "v1", "kind": "Pod",
		"metadata": {"name": "p", "ownerReferences": [{"apiVersion": "x.example/v1", "kind": "Unknown", "name": "u"}]},
		"spec": {"containers": [{"name": "c", "image": %q}]}, "status": {"containerStatuses": [{"name": "c", "imageID": %q}]}}`
	for _, c := range []struct {
		policy, image, imageID string
		want                   report.State
	}{
		{"", "r.example/app:1", "r.example/app@" + index, report.Current},
		{"", "r.example/app:1", "docker-pullable://r.example/app@" + platform, report.Current},
		{"", "r.example/app:1", config, report.Current},
		{"", "r.example/app:1", "r.example/app@" + old, report.Stale},
		{"", "r.example/app:1", "", report.Unknown},
		{"", "r.example/app:2", "r.example/app@" + index, report.Unknown},
		{"images: [{match: '*', tag: '2'}]", "r.example/app:1", "r.example/app@" + index, report.Stale},
		{"images: [{match: '*', select: {namespace: a}}]", "r.example/app:1", "r.example/app@" + index, report.Unknown},
	} {
		inputs := []streams.Input{streams.NewInput("pods", fmt.Appendf(nil, text, c.image, c.imageID))}
		options := Options{Policy: objects.Policy(t, c.policy), Resolver: &lookups.Resolver{Connect: answers.Connect}}
		result, err := Of(t.Context(), inputs, options)
		testkit.Must(t, err)
		if len(result.Containers) != 1 || result.Containers[0].State != c.want {
			t.Errorf("%q on %s running %s: got %v, want %s", c.policy, c.image, c.imageID, result, c.want)
		}
	}
}

// FuzzPods wants any input to give findings or a state with a reason for each container, and to show no login.
func FuzzPods(f *testing.F) {
	f.Add(`{"kind": "List", "items": [{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n", "labels": {"kubernetes.io/arch": "arm64"}}},
		{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p", "managedFields": [{"fieldsV1": {"f:spec": {"f:containers": {"k:{\"name\":\"a\"}": {}}}}}]},
		"spec": {"nodeName": "n", "containers": [{"name": "a", "image": "app:1"}, {"name": "b", "image": "me:hunter2@r.example/b"}]},
		"status": {"containerStatuses": [{"name": "a", "imageID": "docker://` + testkit.Digest("b") + `"}, {"name": "b", "state": {"waiting": {"reason": "ErrImagePull"}}}]}}]}`)
	answers := testkit.Answers{"digest docker.io/library/app:1": {Digest: testkit.Digest("a")}}
	f.Fuzz(func(t *testing.T, text string) {
		options := Options{Policy: objects.Policy(t, "images: [{match: app, mode: keep}]"), Resolver: &lookups.Resolver{Connect: answers.Connect}}
		result, err := Of(t.Context(), []streams.Input{streams.NewInput("pods", []byte(text))}, options)
		if err != nil {
			return
		}
		for _, c := range result.Containers {
			if c.State == "" || c.Reason == "" || imageref.HasLogin(c.Image) && !strings.Contains(c.Image, "***@") {
				t.Fatalf("got %+v", c)
			}
		}
	})
}
