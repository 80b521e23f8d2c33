// Package imageref takes image references apart without changing their
// spelling, and validates them as the kubelet does.
package imageref

import (
	"cmp"
	"net/netip"
	"net/url"
	"strings"
)

const (
	// DockerHub is the registry of a name that states none.
	DockerHub = "docker.io"
	// Latest is the tag of a reference with neither tag nor digest.
	Latest = "latest"
)

// Ref is a reference as its author wrote it. It may be invalid.
type Ref struct {
	Repository, Tag, Digest string
	// A separator with nothing after it is what an unset value renders as.
	emptyTag, emptyDigest bool
}

// Parse splits text so that String gives it back.
func Parse(text string) Ref {
	name, digest, hasDigest := strings.Cut(text, "@")
	r := Ref{Repository: name, Digest: digest, emptyDigest: hasDigest && digest == ""}
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, '/') {
		r.Repository, r.Tag = name[:colon], name[colon+1:]
		r.emptyTag = r.Tag == ""
	}
	return r
}

func (r Ref) String() string {
	text := r.Repository
	if r.Tag != "" || r.emptyTag {
		text += ":" + r.Tag
	}
	if r.Digest != "" || r.emptyDigest {
		text += "@" + r.Digest
	}
	return text
}

// WithRepository returns r with another repository.
func (r Ref) WithRepository(repository string) Ref {
	r.Repository = repository
	return r
}

// WithTag returns r with another tag, or with none if tag is empty.
func (r Ref) WithTag(tag string) Ref {
	r.Tag, r.emptyTag = tag, false
	return r
}

// WithDigest returns r with another digest, or with none if digest is empty.
func (r Ref) WithDigest(digest string) Ref {
	r.Digest, r.emptyDigest = digest, false
	return r
}

// IsDigestOnly reports a digest with no tag.
func (r Ref) IsDigestOnly() bool { return r.Digest != "" && r.Tag == "" && !r.emptyTag }

// EffectiveTag is the tag, or "latest" for a reference with neither tag nor digest.
func (r Ref) EffectiveTag() string {
	if r.Digest != "" || r.emptyTag {
		return r.Tag
	}
	return cmp.Or(r.Tag, Latest)
}

// Name is the normalised repository.
func (r Ref) Name() string { return Normalize(r.Repository) }

// Normalize spells a repository in full: redis is docker.io/library/redis.
func Normalize(repository string) string {
	host, path := SplitHost(repository)
	if host == DockerHub && !strings.Contains(path, "/") {
		path = "library/" + path
	}
	return host + "/" + path
}

// NormalizePrefix spells the start of a repository in full. That may be a host alone.
func NormalizePrefix(prefix string) string {
	host, path := SplitHost(prefix + "/")
	return strings.TrimSuffix(host+"/"+path, "/")
}

// SplitHost returns a repository's normalised registry, and the path as written.
func SplitHost(repository string) (host, path string) {
	if !HasHost(repository) {
		return DockerHub, repository
	}
	host, path, _ = strings.Cut(repository, "/")
	if host = strings.ToLower(host); host == "index.docker.io" {
		host = DockerHub
	}
	return host, path
}

// HasHost reports whether a repository's first segment is a registry.
func HasHost(repository string) bool {
	first, _, hasPath := strings.Cut(repository, "/")
	return hasPath && (strings.ContainsAny(first, ".:") || first == "localhost" || first != strings.ToLower(first))
}

// HostInPath spells a host as a path allows: localhost:5000 is localhost-5000.
func HostInPath(host string) string {
	return strings.Join(strings.FieldsFunc(host, func(r rune) bool { return strings.ContainsRune("[]:", r) }), "-")
}

// HostsInPath returns the host that HostInPath turns into segment, if there is one.
func HostsInPath(segment string) []string {
	dash := strings.LastIndexByte(segment, '-')
	name, port := segment[:max(dash, 0)], segment[dash+1:]
	isPort := name != "" && port != "" && strings.Trim(port, "0123456789") == ""
	// Without a domain, team-1 is more likely a name than a host with a port.
	if isPort && (HasHost(name+"/a") || len(port) >= len("5000")) {
		return []string{name + ":" + port}
	}
	if HasHost(segment + "/a") {
		return []string{segment}
	}
	return nil
}

// HostKey is the same for each spelling of one host.
func HostKey(host string) string { return strings.TrimSuffix(strings.ToLower(host), ":443") }

// IsLoopback reports a host on this machine, which may speak plain HTTP.
func IsLoopback(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	address, _ := netip.ParseAddr(name)
	return name == "localhost" || address.IsLoopback()
}
