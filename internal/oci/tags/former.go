package tags

import "slices"

// Lock files hold series that an earlier rule named. It took the first dotted numbers for the version,
// and let every later number move but for a few. Such an entry keeps its name until lock carries it over.

func formerShapeOf(tag string) (shape, error) {
	v, isVersion := Parse(tag)
	if !isVersion {
		return shape{}, errNoVersion
	}
	s := shape{Version: v, mayMove: make([]bool, len(v.numbers))}
	s.start, s.end = v.firstDotted()
	for i := s.end; i < len(v.numbers); i++ {
		s.mayMove[i] = v.words[i] != "v" && !slices.Contains(formerVariants, lastWord(v.words[i]))
	}
	return s, nil
}

var formerVariants = []string{
	"aarch", "amd", "arm", "armv", "i", "mips", "ppc", "riscv", "x",
	"cu", "cuda", "el", "java", "jdk", "jre", "ltsc", "node", "openjdk", "pg", "php", "py", "python", "ubi",
}

// Former returns the series that a tag started under the earlier rule, or nil.
func (t *Track) Former(start string) *Series {
	series, err := t.seriesOf(start, formerShapeOf)
	if err != nil || t.pattern != nil {
		return nil
	}
	return &series
}

// KeepingVariantOf narrows a former series to the tags that today's rule lets one of them move to. Its name stays.
// With keepsRuntime, the tag's last number stays too.
func (s Series) KeepingVariantOf(tag string, keepsRuntime bool) (Series, error) {
	read := shapeOf
	if keepsRuntime {
		read = shapeOnRuntime
	}
	variant, err := s.track.seriesOf(tag, read)
	if err == nil {
		s.variant = &variant
	}
	return s, err
}
