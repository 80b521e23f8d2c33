package policy

import (
	"strings"

	"github.com/pinfloat/pinfloat/internal/oci/tags"
)

// trackFormat reads off as nil, with which a later layer ends an earlier one's tracking.
func trackFormat() codec[*tags.Track] {
	short := scalar(func(text string) (*tags.Track, error) {
		if strings.EqualFold(text, "off") || strings.EqualFold(text, "false") {
			return nil, nil
		}
		return tags.ParseTrack(text)
	})
	long := object(nil, nil,
		required(key("pattern", "A regular expression for the whole tag. The tag with the highest groups wins.",
			scalar(tags.ParsePattern),
			func(track **tags.Track) **tags.Track { return track })),
	)
	return scalarOrMap(short, long)
}
