package locate

import (
	"net/netip"
	"strings"

	"github.com/pinfloat/pinfloat/internal/imageref"
	"github.com/pinfloat/pinfloat/internal/yamledit"
)

type textRange struct{ start, end int }

func isReferenceByte(c byte) bool {
	return yamledit.IsBareKeyRune(rune(c)) || c == '.' || c == ':' || c == '@' || c == '+'
}

// scanText finds the references inside text, which is the value of something called name.
func scanText(text, name string) []textRange {
	var found []textRange
	lineIsBlank, inComment := true, false
	for at := 0; at < len(text); {
		if c := text[at]; !isReferenceByte(c) {
			inComment = c != '\n' && (inComment || lineIsBlank && c == '#')
			lineIsBlank = c == '\n' || lineIsBlank && (c == ' ' || c == '\t')
			at++
			continue
		}
		start := at
		for at < len(text) && isReferenceByte(text[at]) {
			at++
		}
		lineIsBlank = false
		word := strings.TrimRight(text[start:at], ".:")
		if inComment || !strings.Contains(word, ":") || isPartOfMore(text, start, at) {
			continue
		}
		if looksLikeImage(word, endsInImage(name) && standsAlone(text, start, at) || followsImageKey(text[:start])) {
			found = append(found, textRange{start, start + len(word)})
		}
	}
	return found
}

// isPartOfMore reports a word that a template, a glob or an escape continues.
func isPartOfMore(text string, start, end int) bool {
	return start > 0 && strings.IndexByte(`$}\%*>)`, text[start-1]) >= 0 ||
		end < len(text) && strings.IndexByte("${<%*(", text[end]) >= 0
}

func standsAlone(text string, start, end int) bool {
	return strings.TrimSpace(text[:start]) == "" && strings.TrimSpace(text[end:]) == ""
}

func endsInImage(name string) bool {
	const suffix = "image"
	return len(name) >= len(suffix) && strings.EqualFold(name[len(name)-len(suffix):], suffix)
}

// followsImageKey reports text that ends like `fooImage: `, `image = "` or `--image `.
func followsImageKey(before string) bool {
	key := strings.TrimRight(before, " \t\"'=:")
	if !endsInImage(key) {
		return false
	}
	word := key[strings.LastIndexAny(key, " \t\n\"'")+1:]
	return strings.ContainsAny(before[len(key):], "=:") || strings.HasPrefix(word, "-")
}

func looksLikeImage(word string, isCalledImage bool) bool {
	ref := imageref.Parse(word)
	if ref.Tag == "" && ref.Digest == "" {
		return false
	}
	var plausible bool
	if imageref.HasHost(ref.Repository) {
		plausible = isCalledImage || looksLikeRegistryPath(ref)
	} else {
		// What is left would be a digest, or host:port.
		first, _, hasPath := strings.Cut(ref.Repository, "/")
		plausible = isCalledImage && (hasPath || first != "sha256" && first != "localhost" && !strings.Contains(first, "."))
	}
	return plausible && imageref.IsValid(word)
}

// looksLikeRegistryPath tells host/path:tag from labels, taints, files and networks.
func looksLikeRegistryPath(ref imageref.Ref) bool {
	host, path := imageref.SplitHost(ref.Repository)
	name, _, hasPort := strings.Cut(host, ":")
	_, addressErr := netip.ParseAddr(name)
	topLevel := name[strings.LastIndexByte(name, '.')+1:]
	switch {
	case ref.Tag == "NoSchedule", ref.Tag == "NoExecute", ref.Tag == "PreferNoSchedule":
		return false
	case strings.HasSuffix("."+name, ".kubernetes.io"), strings.HasSuffix(path, ".go"), strings.Trim(path, "0123456789") == "":
		return false
	}
	return hasPort || addressErr == nil || name == "localhost" ||
		topLevel != name && len(topLevel) > 1 && strings.Trim(topLevel, "abcdefghijklmnopqrstuvwxyz") == ""
}
