package helm

import (
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/build/rendercache"
)

// A schema only refuses values. So one that Helm must not load, or cannot, is left out, and the objects stay the same.

func (f Files) schemas() []string { return f.matching(inAnyChart + `values\.schema\.json$`) }

func (f Files) withoutSchemas() Files {
	rest := maps.Clone(f)
	for _, name := range f.schemas() {
		delete(rest, name)
	}
	return rest
}

// dropSchemas removes those that refer to another file, unless keeps accepts each such URL. It reports any removal.
func (f Files) dropSchemas(keeps func(address string) bool) (hasDropped bool) {
	for _, name := range f.schemas() {
		if slices.ContainsFunc(referencesIn(f[name]), func(address string) bool { return !keeps(address) }) {
			delete(f, name)
			hasDropped = true
		}
	}
	return hasDropped
}

// answerOf is nil for a schema's URL that gives no file.
func (c *Client) answerOf(ctx context.Context, address string) []byte {
	return rendercache.Answer(c.Sample(ctx, address))
}

// runWithSchemas lets Helm ask only for what has just answered, which under --offline is nothing.
func (c *Client) runWithSchemas(ctx context.Context, t Template, files Files) ([]byte, error) {
	files.dropSchemas(func(address string) bool {
		answer := c.answerOf(ctx, address)
		t.trace.Add(address, answer)
		return answer != nil
	})
	printed, err := c.run(ctx, t, files)
	// A schema that has answered may refer to one that does not.
	if err != nil && strings.Contains(err.Error(), "failing loading ") &&
		files.dropSchemas(func(string) bool { return false }) {
		t.trace.Discard()
		return c.run(ctx, t, files)
	}
	return printed, err
}

// referencesIn returns the URLs of the other files that Helm would load for a schema.
func referencesIn(schema []byte) []string {
	var root any
	// Helm reports a schema that does not parse.
	_ = json.Unmarshal(schema, &root)
	var found schemaFiles
	found.search(root, &url.URL{})
	referred := slices.Compact(slices.Sorted(slices.Values(found.referred)))
	return slices.DeleteFunc(referred, func(address string) bool { return slices.Contains(found.own, address) })
}

// schemaFiles holds the URLs that a schema gives to its own parts, and those that it refers to.
type schemaFiles struct{ own, referred []string }

func (s *schemaFiles) search(value any, base *url.URL) {
	items, _ := value.([]any)
	fields, _ := value.(map[string]any)
	for _, key := range []string{"$id", "$schema", "$ref", "$dynamicRef", "$recursiveRef"} {
		text, _ := fields[key].(string)
		text, _, _ = strings.Cut(text, "#")
		switch address, err := base.Parse(text); {
		// Helm knows the drafts of JSON Schema by heart.
		case text == "", err == nil && address.Host == "json-schema.org" && key == "$schema":
		case err != nil:
			s.referred = append(s.referred, text)
		case key == "$id":
			base, s.own = address, append(s.own, address.String())
		default:
			s.referred = append(s.referred, address.String())
		}
	}
	for _, item := range slices.AppendSeq(slices.Clip(items), maps.Values(fields)) {
		s.search(item, base)
	}
}
