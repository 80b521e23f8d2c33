package flux

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/gitops/release"
	"github.com/pinfloat/pinfloat/internal/testkit"
)

func TestSetPath(t *testing.T) {
	for _, c := range []struct{ path, text, want string }{
		{"map.new", "2", `"map":{"new":2,"old":1}`},
		{"list[2].a", "'2'", `"list":["x",null,{"a":"2"}]`},
		{"list[0]", "{a,true}", `"list":[["a",true]]`},
		{"map.old.deeper", "hunter2", "refuses the path or the value"},
		{"a", "x,hunter2", "write a comma"},
		{"a", "{hunter2", "write a comma"},
		{"a", `x\,y`, `"a":"x,y"`},
	} {
		values, err := release.ParseValues([]byte("{map: {old: 1}, list: [x]}"))
		testkit.Must(t, err)
		failure := setPath(values, c.path, c.text, false)
		got, err := json.Marshal(values)
		testkit.Must(t, err)
		if failure != nil {
			got = []byte(failure.Error())
		}
		if !strings.Contains(string(got), c.want) || strings.Contains(string(got), "hunter2") {
			t.Errorf("%s=%s: got %s, want %s", c.path, c.text, got, c.want)
		}
	}
}

func TestALiteralValueStaysAsItIs(t *testing.T) {
	for _, text := range []string{`{a,b}`, `a\,b=c[0]`, `'1'`, "true", "two\nlines"} {
		values := release.Values{}
		if err := setPath(values, `a\.b`, text, true); err != nil || values["a.b"] != text {
			t.Errorf("%q gives %v, %v", text, values, err)
		}
	}
}
