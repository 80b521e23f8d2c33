package tags

import (
	"cmp"
	"slices"
	"strings"
	"testing"
)

// noise is what a repository holds beside its releases.
var noise = []string{
	"latest", "main", "20240101", "240101", "2024", "2024.01.01", "2024.1", "1234567", "9f2c1e7", "sha-1234567", "1.4.20240101",
	"9.9.9-rc1", "9.9.9-rc.1", "1.4.99-beta2", "sha256-" + strings.Repeat("1", 64) + ".sig", "sha256-" + strings.Repeat("2", 64),
}

func trackOf(text string) (*Track, error) {
	if pattern, isPattern := strings.CutPrefix(text, "/"); isPattern {
		return ParsePattern(pattern)
	}
	return ParseTrack(text)
}

func TestNewest(t *testing.T) {
	const releases = "1.4.2 1.4.9 1.4.10 1.6.3 1.7.0 2.0.0 v3.0.0 1.4 1.9 3.1 1.4.10.1 7 8"
	for _, c := range []struct{ track, start, tags, series, want string }{
		{"patch", "1.4.2", releases, "1.4.*", "1.4.10"},
		{"Minor", "1.4.2", releases, "1.*.*", "1.7.0"},
		{"major", "1.4.2", releases, "*.*.*", "2.0.0"},
		{"major", "v1.4.2", releases, "v*.*.*", "v3.0.0"},
		{"patch", "1.4", releases, "1.4", "1.4"},
		{"minor", "1.4", releases, "1.*", "1.9"},
		{"major", "1.4", releases, "*.*", "3.1"},
		{"minor", "7", releases, "7", "7"},
		{"major", "7", releases, "*", "8"},
		{"patch", "1.4.2.0", releases, "1.4.*.*", "1.4.10.1"},
		{">=1.4,  <1.7", "1.4.2", releases, "*.*.* in >=1.4, <1.7", "1.6.3"},
		{">=1", "1.4.2", releases, "*.*.* in >=1", "2.0.0"},
		{">=1", "7", releases, "* in >=1", "8"},
		{">=5", "1.4.2", releases, "*.*.* in >=5", ""},
		{"^1.2", "1.2.0-alpine", "1.3.0-alpine 1.4.0 2.0.0-alpine", "*.*.*-alpine in ^1.2", "1.3.0-alpine"},
		{"<25", "22.10", "24.04 25.04", "*.* in <25", "24.04"},
		{"patch", "7.2.4-alpine", "7.2.5-alpine 7.2.6 7.2.7-bookworm 7.2.8-alpine3.20", "7.2.*-alpine", "7.2.5-alpine"},
		{"patch", "1.0.0-debian-12-r2", "1.0.0-debian-12-r9 1.0.0-debian-12-r10", "1.0.*-debian-*-r*", "1.0.0-debian-12-r10"},
		{"major", "1.2.3-arm32v6", "1.2.4-arm32v6 1.2.5-arm32v7 1.2.6-arm64v8", "*.*.*-arm32v6", "1.2.4-arm32v6"},
		{"patch", "2.4.1-jdk17-alpine3.19", "2.4.2-jdk17-alpine3.20 2.4.3-jdk21-alpine3.20", "2.4.*-jdk17-alpine*.*", "2.4.2-jdk17-alpine3.20"},
		{"patch", "pg16-1.2.3", "pg16-1.2.4 pg17-1.2.5 pg16-1.3.0", "pg16-1.2.*", "pg16-1.2.4"},
		{"patch", "7.1.0-php8.2", "7.1.1-php8.2 7.1.2-php8.5", "7.1.*-php8.2", "7.1.1-php8.2"},
		{"patch", "2.9.1-python3.8", "2.9.3-python3.12", "2.9.*-python3.8", ""},
		{"patch", "3.9.16-amazoncorretto-11", "3.9.16-amazoncorretto-25", "3.9.*-amazoncorretto-11", ""},
		{"patch", "1.16.3-otp-24", "1.16.3-otp-26", "1.16.*-otp-24", ""},
		{"patch", "3.8.6-jdk-8", "3.8.6-jdk-11", "3.8.*-jdk-8", ""},
		{"patch", "11.0.32-al2", "11.0.32-al2023", "11.0.*-al2", ""},
		{"patch", "0.45.0-kafka-3.8.0", "0.45.1-kafka-3.8.0 0.45.2-kafka-3.9.0", "0.45.*-kafka-3.8.0", "0.45.1-kafka-3.8.0"},
		{"patch", "2.5.0-ppg12.20-postgres", "2.5.0-ppg16.4-postgres", "2.5.*-ppg12.20-postgres", ""},
		{"patch", "16-alpine3.19", "16-alpine3.20 17-alpine3.21", "16-alpine*.*", "16-alpine3.20"},
		{"<17", "16-alpine3.19", "16-alpine3.20 17-alpine3.21", "*-alpine*.* in <17", "16-alpine3.20"},
		{"patch", "4.0.1-ls99", "4.0.1-ls123", "4.0.*-ls*", "4.0.1-ls123"},
		{"patch", "2.0.0-p481", "2.0.0-p551", "2.0.*-p*", "2.0.0-p551"},
		{"patch", "21.0.5_8-jre-ubi9", "21.0.5_11-jre-ubi9 21.0.6_7-jre-ubi10", "21.0.*_*-jre-ubi9", "21.0.5_11-jre-ubi9"},
		{"patch", "1.8.0-1", "1.8.0-2 1.8.0-2022 1.8.0-3.1", "1.8.*-*", "1.8.0-2"},
		{"patch", "1.2.3-22.04", "1.2.3-24.04", "1.2.*-22.04", ""},
		{"patch", "1.2.3-r4.3", "1.2.3-r4.4", "1.2.*-r4.3", ""},
		{"patch", "9.8-minimal-20260602", "9.8-minimal-20260701 9.8-minimal-99999999", "9.8-minimal-**", "9.8-minimal-20260701"},
		{"patch", "1.2.3-2024-01-31-jdk-17", "1.2.3-2024-02-01-jdk-17 1.2.3-2024-03-01-jdk-21", "1.2.*-*-*-*-jdk-17", "1.2.3-2024-02-01-jdk-17"},
		{"major", "RELEASE.2024-01-31T10-00-00Z", "RELEASE.2025-02-01T09-59-59Z", "RELEASE.**-*-*T*-*-*Z", "RELEASE.2025-02-01T09-59-59Z"},
		{"minor", "release-1.2", "release-1.3", "release-1.*", "release-1.3"},
		{"patch", "go1.21.3", "go1.21.4 go1.22.0", "go1.21.*", "go1.21.4"},
		{"major", "2023.5.1", "2025.1.0 9.9.9", "**.*.*", "2025.1.0"},
		{`/main-(\d+)-[0-9a-f]+`, "latest", "main-9-ff main-10-aa xmain-11-aa main-12-aa-dirty", `/main-(\d+)-[0-9a-f]+/`, "main-10-aa"},
		{`/[a-f]+-(\d+)\.(\d+)`, "", "ff-1.9 aa-1.10", `/[a-f]+-(\d+)\.(\d+)/`, "aa-1.10"},
		{`/r(.+)|x(\d)`, "", "r1.9 r1.10", `/r(.+)|x(\d)/`, "r1.10"},
		{`/sha256-(\d).*`, "", "", `/sha256-(\d).*/`, ""},
	} {
		track, err := trackOf(c.track)
		if err != nil {
			t.Fatal(err)
		}
		series, err := track.From(c.start)
		if err != nil {
			t.Fatal(c.start, err)
		}
		got := strings.Join(series.Newest(slices.Concat(noise, strings.Fields(c.tags)), 1), "")
		if got != c.want || series.String() != c.series {
			t.Errorf("%s from %s gives %q in %s, want %q in %s", c.track, c.start, got, series, c.want, c.series)
		}
	}
}

func TestStartsThatCannotBeTracked(t *testing.T) {
	for start, want := range map[string]string{
		"": "no version", "latest": "no version", "20240101": "no version", "9f2c1e7": "no version", "bookworm-20240101": "no version",
		"python3.11-1.4.2": "ambiguous", "python3.11": "ambiguous", "lts-ubuntu-24.04": "ambiguous", "17-3.5": "ambiguous", "cuda12.1.0-1.4.2": "ambiguous",
		"8u502-b07-alpine-3.24": "no version",
		"main-12-9f2c1e7":       "commit hash", "1.2.3-4-g1234567": "commit hash", "1.5.0-rc1": "pre-release", "v2.0.0-Beta.3": "pre-release",
	} {
		if _, err := new(Track).From(start); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", start, err, want)
		}
	}
}

func TestMalformedTracks(t *testing.T) {
	for text, want := range map[string]string{
		"newest": "is not patch", "": "is not patch", `main-(\d+)`: "{pattern:", "/main-.*": "needs a group", "/(": "missing closing",
		"/(é)": "printable ASCII", "/(" + strings.Repeat("a", 300) + ")": "at most 256",
	} {
		if _, err := trackOf(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

// FuzzShapes wants a tag to be in each series that it starts, and to hide only a higher version.
func FuzzShapes(f *testing.F) {
	f.Add("13.0.1-security-01", "13.0.2")
	f.Add("RELEASE.2024-01-31T10-00-00Z", "python3.11-1.4.2")
	f.Fuzz(func(t *testing.T, start, other string) {
		track := &Track{}
		if former := track.Former(start); former != nil && !former.Has(start) {
			t.Fatalf("%q is not in its former series %s", start, former)
		}
		series, err := track.From(start)
		if err != nil {
			return
		}
		if !series.Has(start) {
			t.Fatalf("%q is not in its series %s", start, series)
		}
		if series.Hidden([]string{other}, start) != "" && series.Has(other) && !series.IsAbove(other, start) {
			t.Fatalf("%q counts as higher than %q", other, start)
		}
	})
}

// FuzzSeries wants an order that a second pass and another listing's order agree with.
func FuzzSeries(f *testing.F) {
	f.Add("patch", "1.4.2", "1.4.10 1.4.9 1.4.09 1.5.0")
	f.Add(">=1.4, <1.7", "v1.4-r1", "v1.6-r10 v1.6-r9 v2.0-r1")
	f.Add(`/m-(\w+)-(.)`, "", "m-1a-x m-a1-y m-01a-x m-1-z")
	f.Fuzz(func(t *testing.T, text, start, listed string) {
		track, err := trackOf(text)
		if err != nil {
			return
		}
		series, err := track.From(start)
		if err != nil {
			return
		}
		tags := strings.Fields(listed)
		const count = 3
		newest := series.Newest(tags, count)
		slices.Reverse(tags)
		if again := series.Newest(tags, count); !slices.Equal(again, newest) || len(newest) > count {
			t.Fatalf("%q in one order, and %q in the other", newest, again)
		}
		for _, tag := range slices.DeleteFunc(tags, func(tag string) bool { return !series.Has(tag) }) {
			place := slices.Index(newest, tag)
			if place < 0 && len(newest) < count {
				t.Fatalf("%q is missing from %q", tag, newest)
			}
			for i, other := range newest {
				isMirrored := cmp.Compare(series.Compare(tag, other), 0) == cmp.Compare(0, series.Compare(other, tag))
				if !isMirrored || series.IsAbove(tag, other) && (place < 0 || place > i) {
					t.Fatalf("%q is out of order with %q in %q", tag, other, newest)
				}
			}
			if own, err := track.From(tag); err != nil || own.String() != series.String() {
				t.Fatalf("%q is in %s, and starts %v, %v", tag, series, own, err)
			}
		}
	})
}
