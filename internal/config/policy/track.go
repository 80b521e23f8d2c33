package policy

import (
	"strings"

	"github.com/pinfloat/pinfloat/internal/oci/version"
)

// trackFormat reads off as nil, with which a later layer ends an earlier one's tracking.
func trackFormat() codec[*version.Track] {
	short := scalar(func(text string) (*version.Track, error) {
		if strings.EqualFold(text, "off") || strings.EqualFold(text, "false") {
			return nil, nil
		}
		return version.ParseTrack(text)
	})
	long := object(nil, nil,
		required(key("pattern", "A regular expression for the whole tag. The tag with the highest groups wins.", scalar(version.ParsePattern),
			func(track **version.Track) **version.Track { return track })),
	)
	return scalarOrMap(short, long)
}
