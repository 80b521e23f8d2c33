package overlay

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

func TestTheComparisonFindsWhatDiffers(t *testing.T) {
	pod := func(metadata, spec string) string {
		return "---\n{apiVersion: v1, kind: Pod, metadata: {" + metadata + "}, spec: {" + spec + "}}\n"
	}
	const spec = "list: [a, 1000000], config: c-2b9h569g88"
	wanted := pod("name: web, annotations: {}", spec)
	for _, c := range []struct {
		got, fault    string
		ignoresHashes bool
	}{
		{got: pod("name: web", "config: c-2b9h569g88, list: [a, 1e+06]")},
		{got: pod("name: web, annotations: {a: b}", spec), fault: "Pod/web would differ at /metadata/annotations/a"},
		{got: pod("name: web", "list: [a, '1000000'], config: c-2b9h569g88"), fault: "Pod/web would differ at /spec/list/1"},
		{got: pod("name: web", "list: [a], config: c-2b9h569g88"), fault: "Pod/web would differ at /spec/list"},
		{got: pod("name: web", spec+", more/key: {}"), fault: "Pod/web would differ at /spec/more~1key"},
		{got: pod("name: web", "list: [a, 1000000], config: c-tttttttttt"), fault: "Pod/web would differ at /spec/config"},
		{got: pod("name: web", "list: [a, 1000000], config: c-tttttttttt"), ignoresHashes: true},
		{got: pod("name: web, namespace: other", spec), fault: "Pod/web would be missing"},
		{got: pod("name: web", spec) + pod("name: more", spec), fault: "there would be 2 objects, and not 1"},
	} {
		compare, want := comparison{c.ignoresHashes}, objectsIn([]byte(wanted), "")
		twins, err := compare.pair(want, objectsIn([]byte(c.got), ""))
		if err == nil {
			if path, _ := compare.firstDifference(want[0].Node.Data(), twins[want[0]].Node.Data()); path != "" {
				err = errors.New("Pod/web would differ at " + path)
			}
		}
		if (err != nil) != (c.fault != "") || !strings.HasSuffix(fmt.Sprint(err), c.fault) {
			t.Errorf("%s: got %v, want %q", c.got, err, c.fault)
		}
	}
}
