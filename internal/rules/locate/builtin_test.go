package locate

import "testing"

// An entry in the wrong file would never be read. Two files for a group would be read in any order.
func TestEachBuiltInGroupIsServedByItsOwnFileAlone(t *testing.T) {
	for file, load := range builtInByFile() {
		if len(load()) == 0 {
			t.Errorf("%s has no locations", file)
		}
		for _, location := range load() {
			if location.Select.Group == nil {
				t.Errorf("%s selects no group", location.Origin)
			}
			for _, group := range location.Select.Group {
				for other := range builtInByFile() {
					if got := serves(other, group.String()); got != (other == file) {
						t.Errorf("%s: serves(%s, %s) is %v", location.Origin, other, group, got)
					}
				}
			}
		}
	}
}
