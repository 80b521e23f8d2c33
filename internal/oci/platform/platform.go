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

// Offers reports whether a node of the wanted platform can run one of those offered.
func Offers(offered []string, wanted string) bool { return choose(offered, wanted) >= 0 }

// choose returns the index of the offered platform that a node of the wanted one pulls, by
// containerd's rules, or -1. A fall-back to 32 bits does not count.
func choose(offered []string, wanted string) (chosen int) {
	node, err := platforms.Parse(wanted)
	if err != nil {
		return -1
	}
	runs := platforms.Only(node)
	var best platforms.Platform
	chosen = -1
	for i, text := range offered {
		image, err := platforms.Parse(text)
		canRun := err == nil && image.Architecture == node.Architecture && runs.Match(image)
		if canRun && (chosen < 0 || runs.Less(image, best)) {
			chosen, best = i, image
		}
	}
	return chosen
}

// MayBeAlike is false only for two platforms that are known, and differ in their system or architecture.
func MayBeAlike(a, b string) bool {
	if a == "" || b == "" || a == b {
		return true
	}
	first, firstErr := platforms.Parse(a)
	second, secondErr := platforms.Parse(b)
	return firstErr != nil || secondErr != nil || first.OS == second.OS && first.Architecture == second.Architecture
}
