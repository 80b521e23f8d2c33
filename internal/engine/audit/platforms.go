package audit

import (
	"slices"

	"github.com/containerd/platforms"
)

// Offers reports whether a node of the wanted platform can run one of those
// offered, by containerd's rules. A fall-back to 32 bits does not count.
func Offers(offered []string, wanted string) bool {
	node, err := platforms.Parse(wanted)
	if err != nil {
		return false
	}
	runs := platforms.Only(node)
	return slices.ContainsFunc(offered, func(text string) bool {
		image, err := platforms.Parse(text)
		return err == nil && image.Architecture == node.Architecture && runs.Match(image)
	})
}
