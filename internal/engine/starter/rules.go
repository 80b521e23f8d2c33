package starter

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/rules/locate"
)

// maxRulesForHost is how many rules one registry gets before one stands for them all.
const maxRulesForHost = 3

// imageRules proposes a rule for the images on latest, then one for each group of repositories.
func imageRules(references []string) (entries []string) {
	tags := map[string][]string{}
	var onLatest []string
	for _, reference := range references {
		ref := imageref.Parse(reference)
		if ref.Digest == "" && ref.EffectiveTag() == imageref.Latest {
			onLatest = append(onLatest, ref.Name()+":"+imageref.Latest)
		} else {
			tags[ref.Name()] = append(tags[ref.Name()], cmp.Or(ref.Tag, "a digest"))
		}
	}
	if onLatest != nil {
		entries = append(entries, latestRule(onLatest))
	}
	groups := groupRepositories(slices.Sorted(maps.Keys(tags)))
	for _, pattern := range slices.Sorted(maps.Keys(groups)) {
		names := groups[pattern]
		rule := pinRule(yamledit.Quote(pattern), fmt.Sprintf("%d repositories", len(names)))
		if len(names) == 1 {
			rule = pinRule(locate.Literal(names[0]), "now at "+someOf(sortedSet(tags[names[0]])))
		}
		entries = append(entries, rule)
	}
	return entries
}

// someOf keeps a comment to one short line.
func someOf(tags []string) string {
	const shown = 3
	if len(tags) <= shown {
		return strings.Join(tags, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(tags[:shown], ", "), len(tags)-shown)
}

func pinRule(match, comment string) string {
	return fmt.Sprintf("- match: %s  # %s\n  mode: pin", match, comment)
}

func latestRule(references []string) string {
	const comment = "on latest, so a new push does not deploy"
	references = sortedSet(references)
	if len(references) == 1 {
		return pinRule(locate.Literal(references[0]), comment)
	}
	var list strings.Builder
	for _, reference := range references {
		list.WriteString("\n    - " + locate.Literal(reference))
	}
	return fmt.Sprintf("- match:  # %s%s\n  mode: pin", comment, list.String())
}

// groupRepositories returns names by the pattern that covers them: that of their folder, or of their registry.
func groupRepositories(names []string) map[string][]string {
	foldersOf := map[string][]string{}
	for _, name := range names {
		host, _ := imageref.SplitHost(name)
		foldersOf[host] = append(foldersOf[host], path.Dir(name))
	}
	groups := map[string][]string{}
	for host, folders := range foldersOf {
		foldersOf[host] = sortedSet(folders)
	}
	for _, name := range names {
		host, _ := imageref.SplitHost(name)
		pattern := glob.QuoteMeta(path.Dir(name)) + "/*"
		if len(foldersOf[host]) > maxRulesForHost {
			pattern = glob.QuoteMeta(host) + "/**"
		}
		groups[pattern] = append(groups[pattern], name)
	}
	return groups
}
