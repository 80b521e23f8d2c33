package policy

import (
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/pinfloat/pinfloat/internal/testkit"
	"github.com/pinfloat/pinfloat/pkg/lookup"
)

// Together these hold every key.
const (
	firstKeys   = "../../../testdata/formats/v1/pinfloat.yaml"
	airGapKeys  = "../../../testdata/formats/v1/air-gap.yaml"
	guardKeys   = "../../../testdata/formats/v1/guard.yaml"
	trackKeys   = "../../../testdata/formats/v1/tracked.yaml"
	signedKeys  = "../../../testdata/formats/v1/signed.yaml"
	vendorKeys  = "../../../testdata/formats/v1/vendors.yaml"
	updateKeys  = "../../../testdata/formats/v1/updates.yaml"
	versionKeys = "../../../testdata/formats/v1/versions.yaml"
)

var formatFiles = []string{firstKeys, airGapKeys, guardKeys, trackKeys, signedKeys, vendorKeys, updateKeys, versionKeys}

// build names its layers 1, 2 and so on.
func build(texts ...string) (*Policy, error) {
	var layers []Layer
	for i, text := range texts {
		layer, err := ParseLayer(strconv.Itoa(i+1), []byte(text))
		if err != nil {
			return nil, err
		}
		layers = append(layers, layer)
	}
	return Build(layers...)
}

func TestAirGapKeysOpen(t *testing.T) {
	p, err := build(testkit.ReadFile(t, airGapKeys))
	testkit.Must(t, err)
	want := Mirror{Origin: p.Mirrors[0].Origin, From: AnyRegistry, To: "reg.corp.example/{registry}", PullSecret: "regcred"}
	location := p.Locations[0]
	for name, ok := range map[string]bool{
		"the mirror":    p.Mirrors[0] == want,
		"every prefix":  slices.Equal(p.Allowed.Prefixes, []string{"reg.corp.example", "docker.io/library", AnyRegistry}),
		"all":           p.Discovers(InEnv) && p.Discovers(Everywhere),
		"the options":   location.NeedsHost && location.ChangesTag && location.EnabledBy == "enabled",
		"the two lists": !p.Locations[1].PullSecrets.IsZero() && !p.Locations[2].PullSecretNames.IsZero(),
		"the exemption": p.Exempt[0].Covers(FromDiscover),
	} {
		if !ok {
			t.Errorf("does not hold: %s", name)
		}
	}
}

func TestGuardKeysOpen(t *testing.T) {
	p, err := build(testkit.ReadFile(t, guardKeys))
	testkit.Must(t, err)
	if !p.Guard.IsEnabled || p.Severity("unpinned") != "error" {
		t.Errorf("got the guard %v and the checks %v", p.Guard, p.Checks)
	}
}

func TestTrackingKeysOpen(t *testing.T) {
	p, err := build(testkit.ReadFile(t, trackKeys))
	testkit.Must(t, err)
	for i, want := range []string{"1.4.*", "1.*.*", "*.*.*", "*.*.* in >=1.4, <1.7", `/main-(\d+)-[0-9a-f]+/`} {
		series, err := p.Images[i].Track.From("1.4.2")
		if err != nil || series.String() != want {
			t.Errorf("rule %d tracks %v, %v; want %s", i, series, err, want)
		}
	}
	off, vendor := p.Images[5], p.Images[6]
	if p.LockFile.Path != "tracked.lock" || off.Track != nil || off.Mode() != Pin || vendor.ChartDigest != KeepDigest {
		t.Errorf("got %v, %v and %v", p.LockFile, off, vendor)
	}
}

func TestVendorKeysOpen(t *testing.T) {
	layer, err := ReadLayer(vendorKeys)
	testkit.Must(t, err)
	if entry := layer.Entries.Signatures[0]; entry.Repository != "ghcr.io/vendor/signatures" || entry.Signer.Attestation != "https://slsa.dev/provenance/v1" {
		t.Errorf("got %+v", entry)
	}
}

func TestSignatureKeysOpen(t *testing.T) {
	layer, err := ReadLayer(signedKeys)
	testkit.Must(t, err)
	p, err := Build(layer)
	testkit.Must(t, err)
	beside := func(name string) string { return filepath.Join(filepath.Dir(signedKeys), name) }
	vendor := p.Signatures[2].Signer
	for name, ok := range map[string]bool{
		"one key":         slices.Equal(p.Signatures[0].Signer.Keys, []string{beside("cosign.pub")}),
		"two keys":        slices.Equal(p.Signatures[1].Signer.Keys, []string{beside("keys/new.pub"), beside("keys/old.pub")}),
		"a whole subject": vendor.Keyless.SubjectPattern == `^(?:https://github\.com/vendor/.*)$`,
		"the root":        vendor.TrustedRoot == beside("root.json"),
		"an identity":     p.Signatures[3].Signer.Keyless == lookup.Identity{Issuer: "https://issuer.example", Subject: "release@vendor.example"},
	} {
		if !ok {
			t.Errorf("does not hold: %s", name)
		}
	}
}

func TestFormatV1Opens(t *testing.T) {
	layer, err := ReadLayer(firstKeys)
	testkit.Must(t, err)
	p, err := Build(layer)
	testkit.Must(t, err)
	for name, ok := range map[string]bool{
		"a tag is read as written": p.Images[0].Tag == "1.10" && p.Locations[1].Defaults[TagPart] == "0123",
		"an empty digest floats":   p.Images[0].Mode() == Float,
		"off and false":            p.Jobs[0].TTL.Off && p.Jobs[1].Parallelism.Off,
		"0 is a value":             p.Jobs[1].BackoffLimit == Setting{Stated: true},
		"days":                     p.Jobs[1].TTL.Value == 604800,
		"caFile is beside it":      p.Registries[1].CAFile == filepath.Join(filepath.Dir(firstKeys), "ca.pem"),
		"every entry":              len(p.Locations) == 8 && len(p.Require) == 2 && len(p.Checks) == 2 && len(p.Discover) == 3,
	} {
		if !ok {
			t.Errorf("does not hold: %s", name)
		}
	}
}

func TestLenientForms(t *testing.T) {
	for _, text := range []string{
		"", "# nothing\n", "---\n", "null", "images:\nchecks: ~\n", `{"images": [{"match": "a\/b"}]}`,
		"images: [{match: ' a ', mode: ' Pin ', digest: null, mustMatch: 'Yes'}]", "checks: {mutable-tag: WARN}\n---\n",
		"images:\n- &r {match: a, tag: x}\n- {<<: *r, match: b}",
	} {
		if _, err := build(text); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}

var pinned = "digest: " + testkit.Digest("a")

// shapeFaults are refused by the schema too.
var shapeFaults = map[string]string{
	"image: []":                                       `1:1: image: unknown key "image"; did you mean "images"?`,
	"images:\n- match: a\n  Tag: x":                   `1:3: images[0].Tag: unknown key "Tag"; did you mean "tag"?`,
	"images: {match: a}":                              "expected a list",
	"images: [a]":                                     "expected a map",
	"images: [{tag: x}]":                              "match is required",
	"images: [{match: []}]":                           "the list is empty",
	"images: [{match: a, tag: [x]}]":                  "expected a single value, found a list",
	"images: [{match: a, mode: flaot}]":               `did you mean "float"?`,
	"images: [{match: a, mustMatch: 2}]":              "not true or false",
	"apiVersion: pinfloat.dev/v2":                     `unknown value "pinfloat.dev/v2"`,
	"kind: Deployment":                                "use one of Policy",
	"checks: {image-vaild: off}":                      `did you mean "image-valid"?`,
	"checks: {image-valid: warning}":                  `did you mean "warn"?`,
	"jobs: [{ttl: 1}]":                                `did you mean "ttlSecondsAfterFinished"?`,
	"jobs: [{completions: -1}]":                       "not off or a whole number",
	"jobs: [{ttlSecondsAfterFinished: 1w}]":           "duration",
	"jobs: [{activeDeadlineSeconds: 0}]":              "from 1 to",
	"discover: [secrets]":                             "use one of env, args, configMaps",
	"exempt: [{from: images}]":                        "reason is required",
	"registries: [{host: a.io, password: x}]":         `unknown key "password"`,
	"signatures: [{key: a}]":                          "match is required",
	"signatures: [{match: a, key: []}]":               "the list is empty",
	"signatures: [{match: a, keyless: {subject: b}}]": "issuer is required",
	"- a": "expected a map",
}

var otherFaults = map[string]string{
	"signatures: [{match: a}]": "needs one of key, keyless",
	"signatures: [{match: a, key: b, keyless: {issuer: c, subject: d}}]":      "same entry as key",
	"signatures: [{match: a, keyless: {issuer: b}}]":                          "needs one of subject, subjectPattern",
	"signatures: [{match: a, keyless: {issuer: b, subjectPattern: ''}}]":      "empty",
	"signatures: [{match: a, keyless: {issuer: b, subjectPattern: 'c)|(d'}}]": "unexpected )",
	"signatures: [{match: a, key: 'awskms:///alias/b'}]":                      "must be a file's path",
	"images: []\nimages: []":                                       "1:2: images: duplicate key",
	"images:\n- match: *":                                          `1:2: invalid YAML: did not find expected alphabetic or numeric character; a glob that starts with * needs quotes`,
	"images:\n- match: a\n  mode: float\n  " + pinned:              "1:3: mode: float contradicts the digest at 1:4",
	"images: [{match: a, mode: pin, rollOnChange: true}]":          "rollOnChange needs mode: float",
	"images: [{match: a, repository: b}]":                          "must state its mode",
	"images: [{match: a, platforms: [linux/arm64], digest: ''}]":   "must state its mode",
	"images: [{match: a, tag: x, resolve: live}]":                  "resolve has no effect",
	"images: [{match: a, digest: abc}]":                            "not a digest",
	"images: [{match: a, tag: ''}]":                                "empty",
	"images: [{match: a, tag: 'x y'}]":                             "not a valid tag",
	"images: [{match: a, mode: keep, repository: 'b:1'}]":          "without tag",
	"images: [{match: a, mode: pin, platforms: [arm64]}]":          "linux/amd64",
	"images: [{match: 'a@sha256:1'}]":                              "not a digest",
	"images: [{match: 'a[', select: {name: '{'}}]":                 "malformed glob",
	"mirrors: [{from: 'https://a.io', to: b.io}]":                  "without scheme",
	"mirrors: [{from: '*.io', to: b.io}]":                          "or \"*\" alone",
	"mirrors: [{from: '*', to: '{registry}.b.io'}]":                "its path may hold {registry} once",
	"mirrors: [{from: '*', to: 'b.io/{host}'}]":                    "its path may hold {registry} once",
	"mirrors: [{from: a.io, to: b.io, pullSecret: 'a: b'}]":        "is not the name of a Secret",
	"allowedRegistries: ['https://a.io']":                          "without scheme",
	"locations: [{arg: --a, changesTag: true}]":                    "applies only to path, podSpec",
	"mirrors: [{from: a.io, to: 'me:pw@b.io'}]":                    "the value is not a registry",
	"mirrors:\n- {from: a.io, to: b.io}\n- {from: a.io, to: c.io}": "1:3: a.io already has a mirror, at 1:2",
	"locations:\n- select: {}\n  path: a..b":                       `1:3: locations[0].path: malformed path "a..b" at character 2`,
	"locations: [{select: {}}]":                                    "needs one of env",
	"locations: [{env: A, arg: b}]":                                "same entry as env",
	"locations: [{env: {}}]":                                       "needs one of registry",
	"locations: [{arg: b, defaults: {tag: x}}]":                    "applies only to path",
	"locations: [{path: {image: 'a[].b', tag: 'c[].d'}}]":          "cannot be paired",
	"jobs: [{ttlSecondsAfterFinished: 99999d}]":                    "to 2147483647",
	"require: [{path: a, matches: 'a)(b'}]":                        "error parsing regexp",
	"require:\n- id: x\n  expr: object.kind ==":                    "1:3: require[0].expr: does not compile",
	"require: [{expr: values.a == 1}]":                             "undeclared reference",
	"require: [{expr: 1 + 1}]":                                     "type int",
	"require: [{expr: 'true', equals: x}]":                         "applies only to path",
	"require: [{path: a, id: image-valid}]":                        "no built-in id",
	"exempt: [{from: [image], reason: x}]":                         `did you mean "images"?`,
	"exempt: [{from: [images], reason: ' '}]":                      "empty",
	"#" + strings.Repeat(" ", MaxBytes):                            "limit of 4 MiB",
}

func TestFaultsNameTheirPlaceAndCause(t *testing.T) {
	for _, faults := range []map[string]string{shapeFaults, otherFaults} {
		for text, want := range faults {
			if _, err := build(text); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%.80q: got %v, want %q", text, err, want)
			}
		}
	}
}

func TestAllFaultsComeTogether(t *testing.T) {
	_, err := build("images: [{match: a, mode: x}]\njobs: [{x: 1}]\nx: 1")
	if faults, _ := errors.AsType[Errors](err); len(faults) != 3 {
		t.Errorf("got %v, want three faults", err)
	}
}

func TestLayersAreJudgedOnceMerged(t *testing.T) {
	p, err := build("images: [{match: [a, b], tag: x}, {match: a, select: {name: n}}]", "images: [{match: [docker.io/b, a], pullPolicy: Never}]")
	testkit.Must(t, err)
	if len(p.Images) != 2 || p.Images[0].Tag != "x" || p.Images[0].PullPolicy != Never {
		t.Errorf("got %+v", p.Images)
	}
	if _, err := build("images: [{match: a, "+pinned+"}]", "images: [{match: a, mode: float}]"); err == nil || !strings.Contains(err.Error(), "2:1: mode: float contradicts the digest at 1:1") {
		t.Errorf("got %v, want a contradiction that names both layers", err)
	}
}

func FuzzPolicy(f *testing.F) {
	f.Add(testkit.ReadFile(f, firstKeys))
	for text := range shapeFaults {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := build(text)
		if err != nil {
			faults, _ := errors.AsType[Errors](err)
			if len(faults) == 0 || faults[0].Origin.Line < 1 || faults[0].Origin.Line > 1+strings.Count(text, "\n") {
				t.Fatalf("%q: the error %v has no line of the file", text, err)
			}
			return
		}
		if twice, err := build(text, text); err != nil || len(twice.Images) < len(p.Images) {
			t.Fatalf("%q layered on itself: %v", text, err)
		}
	})
}

func TestEachLayerStaysAsItWasWritten(t *testing.T) {
	p, err := build("images: [{match: a, tag: x}]\nchecks: {mutable-tag: error}", "images: [{match: a, mode: pin}]\nchecks: {mutable-tag: off}")
	testkit.Must(t, err)
	first, err := Build(p.Layers[0])
	testkit.Must(t, err)
	second, err := Build(p.Layers[1])
	testkit.Must(t, err)
	if p.Images[0].Tag != "x" || second.Images[0].Tag != "" || second.Images[0].states("tag") || first.Severity("mutable-tag") != "error" {
		t.Errorf("merged %+v, first %+v, second %+v", p.Entries, first.Entries, second.Entries)
	}
}
