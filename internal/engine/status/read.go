package status

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/pinfloat/pinfloat/internal/base/parallel"
	"github.com/pinfloat/pinfloat/internal/engine/streams"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// unit is a document, or an item of a List.
type unit struct {
	input *streams.Input
	text  *yamledit.Document
	// list is the document that an item belongs to.
	list *yamledit.Document
	// kind is that of an item that states none.
	kind  string
	found cluster
	err   error
}

// cluster is what the input shows of one.
type cluster struct{ pods, nodes []*pod }

// platforms has that of each node, by its name.
func (c cluster) platforms() map[string]string {
	platforms := map[string]string{}
	for _, node := range c.nodes {
		platforms[node.Metadata.Name] = node.platform()
	}
	return platforms
}

// readCluster passes over other objects than pods and nodes. What it cannot read is a finding.
func readCluster(ctx context.Context, inputs []streams.Input) (all cluster, faults []report.Finding) {
	var units []unit
	for i := range inputs {
		faults = append(faults, inputs[i].Faults...)
		units = append(units, unitsOf(&inputs[i])...)
	}
	if faults != nil {
		return all, faults
	}
	parallel.Each(ctx, units, func(u *unit) { u.err = u.read() })
	for _, u := range withBrokenListsWhole(units) {
		all.pods = append(all.pods, u.found.pods...)
		all.nodes = append(all.nodes, u.found.nodes...)
		if u.err != nil {
			faults = append(faults, u.input.Finding(*u.text, u.err))
		}
	}
	return all, faults
}

func unitsOf(in *streams.Input) (units []unit) {
	for i := range in.Documents {
		document := &in.Documents[i]
		list := in.Lists[document]
		if list == nil {
			units = append(units, unit{input: in, text: document})
			continue
		}
		for j := range list.Items {
			units = append(units, unit{input: in, text: &list.Items[j], list: document, kind: list.ItemKind()})
		}
	}
	return units
}

// withBrokenListsWhole reads a List again as one document if an item does not parse
// alone, as when two items share an anchor.
func withBrokenListsWhole(units []unit) (kept []unit) {
	whole := map[*yamledit.Document]*unit{}
	for _, u := range units {
		if _, isSyntax := errors.AsType[*yamledit.Error](u.err); isSyntax && u.list != nil {
			whole[u.list] = &unit{input: u.input, text: u.list}
		}
	}
	for i, u := range units {
		switch list := whole[u.list]; {
		case list == nil:
			kept = append(kept, u)
		case i == 0 || units[i-1].list != u.list:
			list.err = list.read()
			kept = append(kept, *list)
		}
	}
	return kept
}

func (u *unit) read() error {
	text, err := asJSON(u.text)
	if err != nil {
		return err
	}
	var object pod
	err = json.Unmarshal(text, &object)
	u.found.add(&object, u.kind)
	misfit, isMisfit := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	// Another kind may have other things under the same keys.
	case isMisfit && u.found.pods == nil:
		return nil
	// The library's message would quote the value.
	case isMisfit:
		return fmt.Errorf("this is no pod as Kubernetes writes one: %s has the wrong type", misfit.Field)
	case err != nil:
		return errors.New("this is no pod as Kubernetes writes one: a time in its status is malformed")
	}
	return nil
}

// asJSON returns JSON as it is, since to parse it would take several times as long.
func asJSON(document *yamledit.Document) ([]byte, error) {
	if document.JSON {
		return document.Text, nil
	}
	tree, err := yamledit.Parse(*document)
	if err != nil {
		return nil, err
	}
	return json.Marshal(tree.Root().Data())
}

func (c *cluster) add(object *pod, inherited string) {
	kind := cmp.Or(object.Kind, inherited)
	isCore := !strings.Contains(object.APIVersion, "/")
	switch {
	case isCore && kind == "Pod":
		c.pods = append(c.pods, object)
	case isCore && kind == "Node":
		c.nodes = append(c.nodes, object)
	default:
		for i := range object.Items {
			c.add(&object.Items[i], strings.TrimSuffix(kind, "List"))
		}
	}
}
