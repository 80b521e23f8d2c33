// Package platform compares platforms as a node does.
package platform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/containerd/platforms"
)

// Lack completes the sentence `image "..."`, and is empty if the image offers every wanted platform.
func Lack(offered, wanted []string) string {
	missing := slices.DeleteFunc(slices.Clone(wanted), func(platform string) bool { return Offers(offered, platform) })
	if len(missing) == 0 {
		return ""
	}
	return fmt.Sprintf("lacks the platform %s; it offers %s", strings.Join(missing, ", "),
		cmp.Or(strings.Join(offered, ", "), "none"))
}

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
