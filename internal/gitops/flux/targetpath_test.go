package flux

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/testkit"
)

// The end-to-end tests compare more values with what Helm's --set gives.
func TestSetPath(t *testing.T) {
	for _, c := range []struct{ path, text, want string }{
		{"map.new", "2", `"map":{"new":2,"old":1}`},
		{"list[2].a", "'2'", `"list":["x",null,{"a":"2"}]`},
		{"list[0]", "{a,true}", `"list":[["a",true]]`},
		{"map.old.deeper", "1", "another type"},
		{"map[0]", "1", "another type"},
		{"a", "x,b=y", "write a comma"},
		{"a", "{x", "write a comma or a brace"},
		{"a..b", "1", "not the path of one value"},
		{"a=1,b", "1", "not the path of one value"},
	} {
		values, err := release.ParseValues([]byte("{map: {old: 1}, list: [x]}"))
		testkit.Must(t, err)
		failure := setPath(values, c.path, c.text, false)
		got, err := json.Marshal(values)
		testkit.Must(t, err)
		if failure != nil {
			got = []byte(failure.Error())
		}
		if !strings.Contains(string(got), c.want) {
			t.Errorf("%s=%s: got %s, want %s", c.path, c.text, got, c.want)
		}
	}
}

// FuzzSetPath wants a path that is accepted to hold its value, and nothing beside it to change.
func FuzzSetPath(f *testing.F) {
	f.Add(`map.a\.b[2][0].c`, `{x,'y'}`, false)
	f.Add("list[0]", `a\,b`, true)
	f.Fuzz(func(t *testing.T, path, text string, isLiteral bool) {
		const untouched = "\x00untouched"
		values := release.Values{"map": map[string]any{}, "list": []any{"x"}, untouched: 1}
		if len(path) > 100 || strings.Contains(path, "untouched") || setPath(values, path, text, isLiteral) != nil {
			return
		}
		steps, err := parsePath(path)
		testkit.Must(t, err)
		var found any = values
		for _, step := range steps {
			if step.key != "" {
				found = testkit.Get[any](found, step.key)
			} else {
				found = testkit.Get[[]any](found)[step.index]
			}
		}
		var want any = text
		if !isLiteral {
			want, _ = parseValue(text)
		}
		if !reflect.DeepEqual(found, want) || values[untouched] != 1 {
			t.Fatalf("%q holds %#v, want %#v", path, found, want)
		}
	})
}
