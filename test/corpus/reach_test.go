//go:build corpus

package corpus

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/engine/pipeline"
	"github.com/pinfloat/pinfloat/internal/engine/starter"
	"github.com/pinfloat/pinfloat/internal/output"
	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

const airGap = noJobDefaults + `mirrors: [{from: "*", to: "mirror.test/{registry}"}]
allowedRegistries: [mirror.test]
`

// neverPulled lists the fields of the corpus that only look as if they were: schemas, and disabled NVIDIA components.
var neverPulled = regexp.MustCompile(`^CustomResourceDefinition\.|^ClusterPolicy\.spec\.(vgpuManager|dcgm|nodeStatusExporter|gds|gdrcopy)\.`)

// The patterns here are cruder and wider than pinfloat's own search, on purpose.
func TestMirroringMissesNoImageAndChangesNothingElse(t *testing.T) {
	const registries = `docker\.io|quay\.io|ghcr\.io|gcr\.io|nvcr\.io|cr\.l5d\.io|registry\.[a-z0-9]+\.io`
	tagged := regexp.MustCompile(`(?:^|[\s"'=])(?:[a-z0-9-]+\.)+[a-z]{2,}/[a-z0-9._/-]+(?::\w[\w.-]*|@sha256:\w+)`)
	untagged := regexp.MustCompile(`(?:^|[\s"'=])(?:` + registries + `)/[a-z0-9]\S*`)
	hostless := regexp.MustCompile(`(?i)image["']?[ \t]*[:=][ \t]*["']?[a-z0-9_/-]+:\w|^(longhornio|natsio|otel|bitnami|percona|mariadb|prom)/[\w-]+:\w`)
	isImageField := regexp.MustCompile(`ontainers\[\]\.image$|\.RELATED_IMAGE_[A-Z]+$`)
	mirrored := regexp.MustCompile(`mirror\.test/[a-z0-9.-]+/[\w./-]+`)
	comment := regexp.MustCompile(`(?m)^\s*#.*`)
	unmirror := strings.NewReplacer("mirror.test/docker.io/library/", "", "mirror.test/docker.io/", "", "mirror.test/", "", "docker.io/library/", "", "docker.io/", "")
	moved := 0
	for _, c := range charts(t) {
		compare("", c.documents, c.rewrite(t, airGap), func(path string, before, after any) {
			old, text := testkit.Get[string](before), testkit.Get[string](after)
			if !reflect.DeepEqual(before, after) && (text == "" || unmirror.Replace(old) != unmirror.Replace(text) || neverPulled.MatchString(path)) {
				t.Errorf("%s: %s changed from %v to %v", c.name, path, before, after)
			}
			moved += len(mirrored.FindAllString(text, -1))
			rest := mirrored.ReplaceAllString(comment.ReplaceAllString(text, ""), "<mirrored>")
			isBare := isImageField.MatchString(path) && rest == text && text != "auto" && text != ""
			left := tagged.FindString(rest) + untagged.FindString(rest) + hostless.FindString(rest)
			if (left != "" || isBare) && !neverPulled.MatchString(path) {
				t.Errorf("%s: %s still holds %q", c.name, path, left)
			}
		})
	}
	t.Logf("%d references moved", moved)
}

func TestEachImageThatAMirrorMissesHasAWarningWhoseCureWorks(t *testing.T) {
	const mirror = noJobDefaults + "mirrors: [{from: '*', to: 'mirror.test/{registry}'}]\n"
	suspects := 0
	for _, c := range charts(t) {
		_, result := c.run(t, mirror+"discover: []", c.text, pipeline.Options{Keep: pipeline.Images})
		for _, row := range result.Images.Listed {
			if !row.Suspected {
				continue
			}
			suspects++
			isNoted := slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.Check == report.ImageUnreached && f.Place == row.Place })
			if !isNoted {
				t.Errorf("%s: no warning tells of %s", c.name, row.Image)
			}
			wantReached(t, c, mirror+"discover: "+row.Discover, row)
			if row.Location != "" {
				wantReached(t, c, mirror+"discover: []\nlocations: ["+row.Location+"]", row)
			}
		}
	}
	if t.Logf("%d suspects", suspects); suspects == 0 {
		t.Error("the corpus has no suspect")
	}
}

func wantReached(t *testing.T, c chart, policyText string, suspect report.Image) {
	t.Helper()
	_, result := c.run(t, policyText, c.text, pipeline.Options{Keep: pipeline.Images})
	isMoved := func(row report.Image) bool {
		return row.Line == suspect.Line && strings.HasPrefix(row.Image, suspect.Image) && strings.HasPrefix(row.Result, "mirror.test/")
	}
	if !slices.ContainsFunc(result.Images.Listed, isMoved) {
		t.Errorf("%s: %s is not moved under\n%s", c.name, suspect.Image, policyText)
	}
}

func TestPullSecretsAreAddedOnceAndTheTableFits(t *testing.T) {
	withSecret := strings.Replace(airGap, `}"}]`, `}", pullSecret: regcred}]`, 1)
	added := 0
	for _, c := range charts(t) {
		compare("", c.rewrite(t, airGap), c.rewrite(t, withSecret), func(path string, before, after any) {
			switch {
			case reflect.DeepEqual(before, after):
			case strings.HasSuffix(path, ".imagePullSecrets") && strings.Count(fmt.Sprint(after), "regcred") == 1:
				added++
			default:
				t.Errorf("%s: %s changed from %v to %v", c.name, path, before, after)
			}
		})
		_, result := c.run(t, airGap, c.text, pipeline.Options{Keep: pipeline.Images})
		var table strings.Builder
		testkit.Must(t, output.ImageTable(&table, result.Images.Listed, false))
		if wide := regexp.MustCompile(`.{121,}`).FindString(table.String()); wide != "" {
			t.Errorf("%s: too wide: %s", c.name, wide)
		}
	}
	if t.Logf("%d lists got the secret", added); added == 0 {
		t.Error("no list got the secret")
	}
}

func TestStarterPolicyLoadsAndPasses(t *testing.T) {
	// A pin would need a lock file.
	edit := strings.NewReplacer("\n# ", "\n", "mode: pin", "mode: keep")
	for _, c := range charts(t) {
		_, listed := c.run(t, "", c.text, pipeline.Options{Keep: pipeline.Images})
		text := starter.Policy(&listed.Images, listed.JobsWithoutTTL())
		compare("", c.rewrite(t, ""), c.rewrite(t, text), func(path string, before, after any) {
			if !reflect.DeepEqual(before, after) {
				t.Errorf("%s: the starter policy changes %s", c.name, path)
			}
		})
		_, edited := c.run(t, edit.Replace(text), c.text, pipeline.Options{Keep: pipeline.Images})
		for _, image := range edited.Images.Listed {
			if !strings.HasPrefix(image.Note, "left to ") && !strings.HasPrefix(image.Result, "mirror.example/") {
				t.Errorf("%s: with its comments taken off, the starter policy misses %s", c.name, image.Image)
			}
		}
	}
}

func TestPossibleImagesAreFewAndTheirEntriesWork(t *testing.T) {
	entry := regexp.MustCompile(`add (locations: \[.*\]); if not`)
	notes, all := 0, charts(t)
	for _, c := range all {
		_, result := c.run(t, airGap, c.text, pipeline.Options{})
		for _, note := range result.Notes {
			if note.Check != report.ImagePossible {
				continue
			}
			notes++
			cure := entry.FindStringSubmatch(note.Message)
			if cure == nil {
				continue
			}
			_, cured := c.run(t, airGap+cure[1], c.text, pipeline.Options{})
			if slices.Contains(cured.Notes, note) {
				t.Errorf("%s: the entry does not end the note %q", c.name, note.Message)
			}
		}
	}
	if t.Logf("%d notes on %d charts", notes, len(all)); notes == 0 || notes > len(all)/10 {
		t.Error("the corpus should have some possible images, and under one for ten charts")
	}
}
