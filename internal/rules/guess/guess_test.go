package guess

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

var formMarks = map[Form]string{Whole: "", Repository: ":?", Prefix: "/?"}

// everything spells what is found in text, with a mark for what each lacks, and one before what is only possible.
func everything(text, name string) string {
	var spelt []string
	var taken []Range
	block := &Block{Settings: []Setting{{Name: name, Value: text}}}
	for _, found := range block.InSetting(0) {
		if slices.ContainsFunc(taken, func(r Range) bool { return r.Start < found.End && found.Start < r.End }) {
			continue
		}
		taken = append(taken, found.Range, found.Rest)
		mark := map[bool]string{true: "~"}[found.IsPossible]
		spelt = append(spelt, mark+reference(text, found)+formMarks[found.Form])
	}
	slices.Sort(spelt)
	return strings.Join(slices.Compact(spelt), " ")
}

func reference(text string, found Found) string {
	return cmp.Or(found.Unescaped, strings.TrimSuffix(text[found.Start:found.End]+"/"+text[found.Rest.Start:found.Rest.End], "/"))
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
	"- registry: quay.io\n  image: a\n- image: b":       "quay.io/a:? ~b",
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

	"base: registry.k8s.io/storage\nimage: a\ntag: v1":                 "registry.k8s.io/storage/a:?",
	"env:\n- name: DB_IMAGE\n  value: a/db:1":                          "a/db:1",
	"args: [--image, 'a/b:1']":                                         "a/b:1",
	"inner: |\n  image: a/b:1 # image: c/d:2":                          "a/b:1",
	"AUTH_IMAGE=a/auth:1 TOKEN_REFRESHER_IMAGE=a/token:1":              "a/auth:1 a/token:1",
	"images: {login: 'ghcr.io/a/login:1'}":                             "ghcr.io/a/login:1",
	"rateLimit: {image: 'a/b:1'}\nbackup: {repository: a/c, tag: '1'}": "a/b:1 a/c:?",
	"external-secrets: ghcr.io/a/secrets:1":                            "ghcr.io/a/secrets:1",
	"annotations: {sidecar.istio.io/proxyImage: 'a/b:1'}":              "a/b:1",
	"auth: ghcr.io/a/auth:1":                                           "ghcr.io/a/auth:1",
	"ipAllowlist: {image: 'a/b:1'}":                                    "a/b:1",
	"SIDECAR=corp.com/team/app:stable helper: corp.com/app:1.2":        "corp.com/app:1.2 corp.com/team/app:stable",
	"DB_REPOSITORY=harbor.corp.com/db\nDB_VERSION=1":                   "harbor.corp.com/db:?",

	// A script adds to the tag.
	`IMG="ghcr.io/a/b:1"-debug`:                 "ghcr.io/a/b:?",
	`run 'ghcr.io/a/b:1'$SUFFIX`:                "ghcr.io/a/b:?",
	`image = "ghcr.io/a/b:1" + suffix`:          "ghcr.io/a/b:?",
	"IMG=ghcr.io/a/b:1\nrun ${IMG}-debug":       "ghcr.io/a/b:?",
	"IMG=ghcr.io/a/b:1\nrun \"${IMG}\" --debug": "ghcr.io/a/b:1",

	// These are only possible.
	"crane copy quay.io/a/b:1 \\\n ghcr.io/c/d:1; docker run ghcr.io/e/f:1": "ghcr.io/e/f:1 ~ghcr.io/c/d:1 ~quay.io/a/b:1",
	"args: [sync, --src=docker, quay.io/a/b:1]":                             "~quay.io/a/b:1",
	"BUILD_REGISTRY_URL=quay.io":                                            "~quay.io/?",
	`image = "alpine"`:                                                      "~alpine",
	"image: ubuntu\nversion: 24":                                            "~ubuntu:?",
	"repository: a/db\nversion: 6.2":                                        "~a/db:?",
	"image: {repository: acme, name: web, tag: '1'}":                        "~acme/web:?",
	"url: docker://a/disk":                                                  "~a/disk",
	"copy docker://quay.io/a/b:1 dir:/tmp":                                  "~quay.io/a/b:1",
	`{"image":"r.example\/a\/b:1"}`:                                         "~r.example/a/b:1",
	"images: {server: {old: 'mysql:8.0.40'}}":                               "~mysql:8.0.40",
	"docker run busybox:1.36 a/tool:v2":                                     "~a/tool:v2 ~busybox:1.36",
	"--docker-registry=acme":                                                "~acme/?",
	"owner: acme.com/team:payments":                                         "~acme.com/team:payments",
	"PLUGIN_REPOSITORY=files.corp.com/p\nPLUGIN_VERSION=1":                  "~files.corp.com/p:?",

	// Their names or their places rule these out.
	"containers:\n- alwaysPullImage: false":                       "",
	"containers:\n- {{ .Name }}\n- pullImage: always":             "",
	"tag: v9\nimage: 1  # Fallback image: chose one":              "",
	"a=1 # was ghcr.io/a/b:1\n// image: c/d:1":                    "",
	"password: x7.kq/p9z:Hunter1":                                 "",
	"export TOKEN_OF_CI=ghcr.io/a/b:1":                            "",
	"IMAGE_PULL_LOGIN=robot/ci:Hunter2":                           "",
	"credentials: {ci: 'x7.kq/p9z:Hunter1'}":                      "",
	"--exclude-image=k8s.gcr.io/pause:3.9":                        "",
	"exclude:\n  images:\n  - k8s.gcr.io/pause:3.9":               "",
	"{{ if x }}\nignoredImages:\n- k8s.gcr.io/pause:3.9":          "",
	"- from: ghcr.io/a/b:1\n  to: ghcr.io/c/d:1":                  "",
	"--gpu-limit=nvidia.com/gpu:4 DD_TAGS=acme.com/team:payments": "",
	"images: [{name: 'ghcr.io/a/b:1', newTag: '2'}]":              "",
	"CI_REGISTRY=quay.io\nCI_REGISTRY_USER=me":                    "",
	`if image == "go" {`:                                          "",
	"description: runs ghcr.io/a/b:1":                             "",
	"SERVICE_REGISTRY=consul.example.com/v1":                      "",
	"REPOSITORY=s3.amazonaws.com/bucket\nVERSION=1":               "",
	"binlog_row_image=minimal\nc.image = picture":                 "",
	"plugins: kubernetes:4.2 svc: ns/name:9042":                   "",

	"list: images\nitems: [docker.io/a/b]":             "",
	"source: image\nreplacement: docker.io/library/$1": "",
	"IMAGE_PULL_TOKEN=user/name:password":              "",
	"ratio_image: 16:9\nstart_image: 10:30":            "",
	"image: image/png\nheaderImage: assets/header":     "",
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
		for _, found := range InText(text, name) {
			image := reference(text, found)
			if found.Form == Prefix {
				image += "/a"
			}
			if !imageref.IsValid(image) {
				t.Fatalf("%q in %q is no reference", image, text)
			}
		}
	})
}

func TestAKeyWithoutAValueEndsWithItsBlock(t *testing.T) {
	for _, text := range []string{"{image:} redis", "tag: {image:} redis", "[{image:}\nredis]"} {
		for _, block := range scanBlocks(Setting{Value: text}, nil) {
			for _, setting := range block.Settings {
				if setting.Name == "image" && setting.Value != "" {
					t.Errorf("%q gives image the value %q", text, setting.Value)
				}
			}
		}
	}
}

func TestAnAliasDoesNotRepeatTheSearchOfAText(t *testing.T) {
	text := "image: ghcr.io/a/b:1\n"
	for range 8 {
		text = "a: &a |\n  " + strings.ReplaceAll(text, "\n", "\n  ") + "\nb: [*a, *a, *a]\n"
	}
	// Its shape and its name each give it away.
	if found := InText(text, "config"); len(found) != 2 {
		t.Errorf("found %d images", len(found))
	}
}
