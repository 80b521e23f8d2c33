package guess

import (
	"slices"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

var formMarks = map[Form]string{Whole: "", Repository: ":?", Prefix: "/?"}

// everything spells what both searches find in text, with a mark for what each lacks.
func everything(text, name string) string {
	var found []string
	for _, r := range InText(text, name) {
		found = append(found, text[r.Start:r.End]+formMarks[r.Form])
	}
	for _, block := range Blocks(text) {
		images, _ := block.Images()
		for _, image := range images {
			pieces := strings.TrimSuffix(block.Text(image.Head)+"/"+block.Text(image.Rest), "/")
			found = append(found, pieces+formMarks[image.Form])
		}
	}
	slices.Sort(found)
	return strings.Join(slices.Compact(found), " ")
}

var texts = map[string]string{
	`IMG=${IMG:-ghcr.io/a/b:1}`:                         "ghcr.io/a/b:1",
	`${IMG-ghcr.io/a/b:1} ${MY_IMAGE:-a/b:2}`:           "a/b:2 ghcr.io/a/b:1",
	`<image>redis:7</image><b>quay.io/a/b:1</b>`:        "quay.io/a/b:1 redis:7",
	`"x\nghcr.io/a/b:1\t\"image\":\"nats:2\""`:          "ghcr.io/a/b:1 nats:2",
	`image: golang:${VERSION}`:                          "golang:?",
	`pull quay.io/a/b:v{{ .Tag }} ghcr.io/a/$NAME`:      "ghcr.io/a/? quay.io/a/b:?",
	"image:\n  repository: a/b\n  tag: 1":               "a/b:?",
	"image:\n  registry: quay.io\n  repository: a/b":    "quay.io/a/b:?",
	"a:\n  registry: quay.io\nb:\n  image: a/b":         "a/b:?",
	"- registry: quay.io\n  image: a\n- image: b":       "quay.io/a:?",
	`{"images": ["a/b:1", "c:2"], "other": ["d/e:1"]}`:  "a/b:1 c:2",
	"hub: docker.io/istio\nimage: pilot\ntag: 1":        "docker.io/istio/pilot:?",
	"imageRepository: docker.io/acme":                   "docker.io/acme/?",
	"imageRegistry: reg.corp:5000":                      "reg.corp:5000/?",
	"<repository>gcr.io/a/b</repository>":               "gcr.io/a/b:?",
	"run --agent-image a/b --port 80":                   "a/b:?",
	"GIT_SYNC_IMAGE=quay.io/a/b\nRELATED_IMAGE_DB=a/db": "a/db:? quay.io/a/b:?",
	"NODE_AGENT_IMAGE=a/agent\nNODE_IMAGE=a/ubuntu":     "a/agent:?",
	"registry: docker.io\nrepository: acme\nimage: web": "docker.io/?",
	"gitSync:\n  repository: quay.io/a/b":               "quay.io/a/b:?",
	"--container-registry=docker.elastic.co":            "docker.elastic.co/?",
	"spark.container.image  apache/spark:3":             "apache/spark:3",

	"list: images\nitems: [docker.io/a/b]":             "",
	"source: image\nreplacement: docker.io/library/$1": "",
	"IMAGE_PULL_TOKEN=user/name:password":              "",
	"ratio_image: 16:9\nstart_image: 10:30":            "",
	"image: image/png\nheaderImage: assets/header":     "",
	"image: ubuntu\nversion: 24":                       "",
	"image: cdn.example.com/a/logo.png":                "",
	"repository: acme/app\nbranch: main\ntag: v1":      "",
	"repo: github.com/acme/app\ntag: v1":               "",
	"helmRepository: ghcr.io/acme/charts":              "",
	"schema.registry: kafka.svc:8081/api":              "",
	"registry: docker.io\nusername: me":                "",
	"excludeImages: [ghcr.io/acme/a]":                  "",
	"# image: docker.io/library/busybox":               "",
	"image: ${REGISTRY}/a/b:1\nb: ghcr.io/a/*":         "",
	"url: http://cache:${PORT} redis:${PORT}":          "",
	"the image of a repository, at quay.io/tutorial":   "",
}

func TestWhatIsFoundInText(t *testing.T) {
	for text, want := range texts {
		if got := everything(text, "config"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

// What is found will be overwritten, so it must be just what it is said to be.
func FuzzRangesHoldReferences(f *testing.F) {
	for text := range texts {
		f.Add(text, "images")
	}
	f.Fuzz(func(t *testing.T, text, name string) {
		check := func(found string, form Form) {
			if form == Prefix {
				found += "/a"
			}
			if !imageref.IsValid(found) {
				t.Fatalf("%q in %q is no reference", found, text)
			}
		}
		end := 0
		for _, r := range InText(text, name) {
			if r.Start < end {
				t.Fatalf("ranges overlap in %q", text)
			}
			end = r.End
			check(text[r.Start:r.End], r.Form)
		}
		for _, block := range Blocks(text) {
			images, _ := block.Images()
			for _, image := range images {
				head := block.Settings[image.Head]
				if !strings.HasPrefix(text[head.Start:], head.Value) {
					t.Fatalf("%q is not at %d of %q", head.Value, head.Start, text)
				}
				check(strings.TrimSuffix(block.Text(image.Head)+"/"+block.Text(image.Rest), "/"), image.Form)
			}
		}
	})
}

func TestAKeyWithoutAValueEndsWithItsBlock(t *testing.T) {
	for _, text := range []string{"{image:} redis", "tag: {image:} redis", "[{image:}\nredis]"} {
		for _, block := range Blocks(text) {
			for _, setting := range block.Settings {
				if setting.Name == "image" && setting.Value != "" {
					t.Errorf("%q gives image the value %q", text, setting.Value)
				}
			}
		}
	}
}
