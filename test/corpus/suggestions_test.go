//go:build corpus

package corpus

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// isForTheChart matches the messages whose only cure is outside the policy, so that a rendered chart cannot show it.
var isForTheChart = regexp.MustCompile(`chart's values|chart value is probably unset|so remove the other|so delete the Job|is not rendered|matches no image|are out of its reach`)

// suggestion turns the words of a message into what a user then writes. In that, $1 is what the pattern's
// group matched, $OBJECT selects the finding's object, and $IMAGE and $HOST are those that the message names.
type suggestion struct {
	words *regexp.Regexp
	text  string
}

func suggests(words, text string) suggestion { return suggestion{regexp.MustCompile(words), text} }

const (
	exemption = "exempt: [{$OBJECT, from: [$1], reason: test}]"
	newMirror = "mirrors: [{from: $HOST, to: mirror.test/copies}]"
)

// newEntries are the suggestions that add to the policy. Each is a way out by itself.
var newEntries = []suggestion{
	suggests(`[;,] (?:so |then )?add (discover: \[\w+\])`, "$1"),
	suggests(`[;,] (?:so |then )?add (?:discover: \[\w+\] or )?(locations: \[\{.*\}\])`, "$1"),
	suggests(`add a mirror for it(?:$|[;,])`, newMirror),
	suggests(`add a mirror for it and (discover: \[\w+\])`, newMirror+"\n$1"),
	suggests(`add a mirror for it and (locations: \[\{.*\}\])`, newMirror+"\n$1"),
	suggests(`add its registry to that list`, "allowedRegistries: [mirror.test, $HOST]"),
	suggests(`(?:or|if not,|no image,|and then|ServiceAccount and) exempt (?:it|the Secret) from ([a-z-]+)`, exemption),
	suggests(`or add (exempt: \[.*\])$`, "$1"),
	suggests(`add (jobs: \[.*\])$`, "$1"),
	suggests(`or exempt it()$`, strings.Replace(exemption, "$1", "$CHECK", 1)),
	suggests(`set (onChange: \w+)`, "jobs: [{$1}]"),
	suggests(`or (rename) under jobs`, "jobs: [{onChange: $1}]"),
	suggests(`put \{([^{}]*mode: pin(?:, chartDigest: \w+)?)(?:, resolve: live)?\} first under images`, "images: [{$1, resolve: live}]"),
	suggests(`put \{([^{}]*), tag: its-tag\} first under images, with the tag`, "images: [{$1, tag: '1.0'}]"),
	suggests(`put (\{[^{}]*mode: keep\}) first under images`, "images: [$1]"),
	suggests(`state (?:the|its) digest in a rule`, "images: [{match: '$IMAGE', digest: "+testkit.Digest("a")+"}]"),
}

// ruleKeys are the suggestions that add a key to the rule which the message names.
var ruleKeys = []suggestion{
	suggests(`set rollOnChange: true at`, "rollOnChange: true, resolve: live"),
	suggests(`(chartDigest: keep) if`, "$1"),
	suggests(`(chartDigest: replace) if`, "$1"),
}

// furtherSteps go with whichever way out the user takes.
var furtherSteps = []suggestion{
	suggests(`with (discover: \[.*\]) for its other uses`, "$1"),
	suggests(`(?:only a prefix moves|that pull it), and exempt it from ([a-z-]+(?: and [a-z-]+)*)`, exemption),
	suggests(`; with either, .*add (discover: \[\w+\])`, "$1"),
	suggests(`for its use without a tag, (exempt: \[.*\])`, "$1"),
}

// written returns what a user writes for each of the suggestions that a finding holds.
func written(f report.Finding, suggestions []suggestion) (texts []string) {
	// A user knows the name that an image had before the mirror.
	image := strings.TrimPrefix(imageIn(f).Repository, "mirror.test/")
	host, _ := imageref.SplitHost(image + "/name")
	for _, each := range suggestions {
		if found := each.words.FindStringSubmatch(f.Message); found != nil {
			texts = append(texts, strings.NewReplacer(
				"$1", strings.ReplaceAll(found[len(found)-1], " and ", ", "), "$CHECK", f.Check, "$IMAGE", image, "$HOST", host,
				"$OBJECT", fmt.Sprintf("select: {kind: %q, name: %q}", f.Kind, f.Name),
			).Replace(each.text))
		}
	}
	return texts
}

// suggestedBy returns the setup after each way out that a finding offers.
func suggestedBy(f report.Finding, start setup) (edits []setup) {
	further := strings.Join(written(f, furtherSteps), "\n")
	f.Message, _, _ = strings.Cut(f.Message, "; with either, ")
	for _, text := range written(f, newEntries) {
		edits = append(edits, setup{start.policy, text, further, start.host})
	}
	for _, key := range written(f, ruleKeys) {
		edits = append(edits, setup{strings.Replace(start.policy, "}]", ", "+key+"}]", 1), "", further, start.host})
	}
	if strings.Contains(f.Message, "use Helm 4") {
		edits = append(edits, setup{policy: start.policy, host: "helm4"})
	}
	return edits
}
