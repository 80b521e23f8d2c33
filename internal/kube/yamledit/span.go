package yamledit

import (
	"iter"
	"strconv"
	"strings"
	"unicode/utf8"

	yaml "go.yaml.in/yaml/v3"
)

const (
	quotedStyles = yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle
	blockStyles  = yaml.LiteralStyle | yaml.FoldedStyle
)

// isUnwritten reports a null with no text of its own, as in "key:".
func isUnwritten(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.Value == "" && n.Style&^yaml.TaggedStyle == 0
}

func isBlockScalar(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Style&blockStyles != 0 }

func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }

// body returns where n's own text starts, past any anchor and tag, and the tag.
func (s *source) body(n *yaml.Node) (start int, tag Span) {
	at := s.start(n)
	hasAnchor, hasTag := n.Anchor != "", n.Style&yaml.TaggedStyle != 0
	for at < len(s.text) {
		end := at + 1
		switch {
		case s.text[at] == '&' && hasAnchor:
			end, hasAnchor = end+len(n.Anchor), false
		// The parser does not report the bare tag "!".
		case s.text[at] == '!' && tag == Span{} && (hasTag || isMarker(s.text[at:], "!")):
			for end < len(s.text) && !isBlank(s.text[end]) && breakLength(s.text, end) == 0 {
				end++
			}
			tag, hasTag = Span{at, end}, false
		default:
			return at, tag
		}
		if isUnwritten(n) && !hasAnchor && !hasTag {
			return end, tag
		}
		at = skipSpace(s.text, end)
	}
	return at, tag
}

// valueStart is where an unwritten value would go: after its key's colon, if it has one.
func (s *source) valueStart(key, value *yaml.Node) (at int, hasColon bool) {
	if key == nil || value.Anchor != "" || value.Style != 0 {
		at, _ = s.body(value)
		return at, true
	}
	at = s.end(nil, key)
	if colon := skipSpace(s.text, at); hasPrefix(s.text[colon:], ":") {
		return colon + 1, true
	}
	return at, false
}

// end is the offset after n's last visible character. key is n's key, if it has one.
func (s *source) end(key, n *yaml.Node) int {
	switch {
	case n.Kind == yaml.AliasNode:
		return s.start(n) + len("*") + len(n.Value)
	case isUnwritten(n):
		at, _ := s.valueStart(key, n)
		return at
	case n.Kind == yaml.ScalarNode:
		return s.scalarEnd(n)
	case len(n.Content) == 0:
		open, _ := s.body(n)
		return skipSpace(s.text, open+1) + 1
	}
	at := s.end(lastEntry(n))
	if !s.hasBrackets(n) {
		return at
	}
	if at = skipSpace(s.text, at); hasPrefix(s.text[at:], ",") {
		at = skipSpace(s.text, at+1)
	}
	return at + 1
}

func lastEntry(collection *yaml.Node) (key, value *yaml.Node) {
	last := len(collection.Content) - 1
	if collection.Kind == yaml.MappingNode {
		key = collection.Content[last-1]
	}
	return key, collection.Content[last]
}

// hasBrackets is false for block collections, and for the lone pair in [a: b].
func (s *source) hasBrackets(n *yaml.Node) bool {
	if !isFlow(n) {
		return false
	}
	open, _ := s.body(n)
	return s.text[open] == '{' || s.text[open] == '['
}

func (s *source) scalarEnd(n *yaml.Node) int {
	at, _ := s.body(n)
	if n.Style&quotedStyles != 0 {
		return s.closingQuote(at) + 1
	}
	if isBlockScalar(n) {
		at = s.blockHeader(n).End
	} else if hasPrefix(s.text[at:], n.Value) {
		return at + len(n.Value)
	}
	for _, written := range s.visible(n) {
		at = written.End
	}
	return at
}

func (s *source) closingQuote(open int) int {
	quote := s.text[open]
	for at := open + 1; at < len(s.text); at++ {
		switch {
		case quote == '"' && s.text[at] == '\\', quote == '\'' && hasPrefix(s.text[at:], "''"):
			at++
		case s.text[at] == quote:
			return at
		}
	}
	return len(s.text) - 1
}

// blockHeader is the | or > of a block scalar with its indicators.
func (s *source) blockHeader(n *yaml.Node) Span {
	start, _ := s.body(n)
	end := start + 1
	for end < len(s.text) && strings.IndexByte("+-123456789", s.text[end]) >= 0 {
		end++
	}
	return Span{start, end}
}

func isSpaceRune(r rune) bool {
	return r == ' ' || r == '\t' || r == '\r' || r == '\n' || r == '\u0085' || r == '\u2028' || r == '\u2029'
}

// visible pairs each character of a scalar's value that is not white space
// with its place in the text. Every style folds only white space, so these
// characters come in the same order in both.
func (s *source) visible(n *yaml.Node) iter.Seq2[Span, Span] {
	return func(yield func(inValue, written Span) bool) {
		at, _ := s.body(n)
		if isBlockScalar(n) {
			at = nextBreak(s.text, at)
		} else if n.Style&quotedStyles != 0 {
			at++
		}
		for offset, r := range n.Value {
			if isSpaceRune(r) {
				continue
			}
			size, isSpace := s.character(at, n.Style)
			for ; isSpace; size, isSpace = s.character(at, n.Style) {
				at += size
			}
			if !yield(Span{offset, offset + utf8.RuneLen(r)}, Span{at, at + size}) {
				return
			}
			at += size
		}
	}
}

// character measures what stands for one character at text[at].
func (s *source) character(at int, style yaml.Style) (size int, isSpace bool) {
	rest := s.text[at:]
	if style&yaml.SingleQuotedStyle != 0 && hasPrefix(rest, "''") {
		return 2, false
	}
	if style&yaml.DoubleQuotedStyle == 0 || len(rest) < 2 || rest[0] != '\\' {
		r, size := utf8.DecodeRune(rest)
		return size, isSpaceRune(r)
	}
	digits := 0
	switch rest[1] {
	case 'x':
		digits = 2
	case 'u':
		digits = 4
	case 'U':
		digits = 8
	default:
		r, size := utf8.DecodeRune(rest[1:])
		return 1 + size, isSpaceRune(r) || strings.ContainsRune("tnrNLP", r)
	}
	code := hexAt(rest[2:], digits)
	if code >= 0xd800 && code < 0xdc00 && hasPrefix(rest[6:], `\u`) && hexAt(rest[8:], 4)&0xfc00 == 0xdc00 {
		return 12, false
	}
	return 2 + digits, isSpaceRune(code)
}

func hexAt(text []byte, digits int) rune {
	code, _ := strconv.ParseInt(string(text[:min(digits, len(text))]), 16, 32)
	return rune(code)
}
