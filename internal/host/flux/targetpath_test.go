package flux

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/host/release"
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
