package guess

import (
	"slices"
	"strings"
)

// scanBlocks reads the named values of TOML, XML, shell or a template by their look alone.
func scanBlocks(text Setting, outer *Block) []*Block {
	s := blockScanner{text: text.Value, blocks: []*Block{{Outer: outer, isEmbedded: true}}, open: []openBlock{{}}}
	at := 0
	for line := range strings.Lines(s.text) {
		s.scanLine(at, at+commentStart(line))
		at += len(line)
	}
	for _, block := range s.blocks {
		for i := range block.Settings {
			block.Settings[i].Start += text.Start
		}
	}
	return slices.DeleteFunc(s.blocks, func(b *Block) bool { return b.Settings == nil })
}

// commentStart is where a line's comment starts, or else its length.
func commentStart(line string) int {
	content := strings.TrimLeft(line, " \t")
	if strings.HasPrefix(content, "#") || strings.HasPrefix(content, "//") ||
		strings.HasPrefix(content, "<!--") && !strings.Contains(content, "--><") {
		return 0
	}
	at := strings.Index(line, " # ")
	// An odd number of quotes puts the sign inside a string.
	if at < 0 || strings.Count(line[:at], `"`)%2 == 1 || strings.Count(line[:at], "'")%2 == 1 {
		return len(line)
	}
	return at
}

type blockScanner struct {
	text   string
	blocks []*Block
	open   []openBlock
	// key is the last name that has no value yet.
	key string
	// awaitsValue is set while a word would be a value: after a key, or in a list.
	awaitsValue bool
}

// openBlock is a block that has not ended. One in brackets ignores indentation.
type openBlock struct {
	index, column int
	bracket       byte
}

func (s *blockScanner) top() openBlock { return s.open[len(s.open)-1] }

func (s *blockScanner) push(parent string, column int, bracket byte) {
	block := &Block{Parent: parent, Outer: s.blocks[s.top().index], isEmbedded: true}
	// Whoever walks outwards would take quadratic time on brackets that never close.
	if len(s.open) > maxDepth {
		block.Outer = s.blocks[0]
	}
	s.open = append(s.open, openBlock{len(s.blocks), column, bracket})
	s.blocks = append(s.blocks, block)
	s.key = ""
}

func (s *blockScanner) pop() (parent string) {
	parent = s.blocks[s.top().index].Parent
	if len(s.open) > 1 {
		s.open = s.open[:len(s.open)-1]
	}
	return parent
}

func (s *blockScanner) scanLine(start, end int) {
	content := strings.TrimLeft(s.text[start:end], " \t")
	if strings.TrimSpace(content) == "" {
		return
	}
	at := end - len(content)
	s.awaitsValue = s.top().bracket == '['
	if s.top().bracket == 0 {
		isItem := strings.HasPrefix(content, "- ")
		if isItem {
			at += len("- ")
		}
		s.indent(at-start, isItem)
	}
	for at < end {
		at = s.scanToken(at)
	}
}

func (s *blockScanner) indent(column int, isItem bool) {
	for s.top().column > column {
		s.pop()
	}
	switch {
	case s.top().column < column:
		s.push(s.key, column, 0)
	case isItem:
		s.push(s.pop(), column, 0)
	}
	s.key = ""
	s.awaitsValue = isItem
}

// scanToken returns where the next one starts.
func (s *blockScanner) scanToken(at int) int {
	c := s.text[at]
	switch {
	case c == '{' || c == '[':
		parent := s.key
		if s.top().bracket == '[' {
			parent = s.blocks[s.top().index].Parent
		}
		s.push(parent, 0, c)
		s.awaitsValue = c == '['
	case (c == '}' || c == ']') && s.top().bracket != 0:
		s.pop()
		// A key without a value ends with its block.
		s.key = ""
		s.awaitsValue = false
	case c == ',':
		s.key = ""
		s.awaitsValue = s.top().bracket == '['
	case c == '\\' && at+1 < len(s.text) && s.text[at+1] == 'n':
		return at + 2
	case isReferenceByte[c] && c != ':':
		w := word{text: s.text, start: at, end: wordEnd(s.text, at)}
		s.takeWord(w)
		return w.end
	}
	return at + 1
}

func (s *blockScanner) takeWord(w word) {
	block := s.blocks[s.top().index]
	if w.isKey() {
		s.key = strings.TrimSuffix(w.String(), ":")
		s.awaitsValue = true
		block.Settings = append(block.Settings, Setting{Name: s.key})
		return
	}
	if s.awaitsValue && !w.continuesSomething() && !w.isContinued() && !w.isJoined() {
		if s.key == "" {
			block.Settings = append(block.Settings, Setting{})
		}
		isCode := strings.HasSuffix(s.text[:w.start], " = ") || strings.HasPrefix(s.text[w.end:], `"{`)
		block.Settings[len(block.Settings)-1] = Setting{
			Name: s.key, Value: strings.TrimRight(w.String(), "."), Start: w.start, isCode: isCode,
			IsUnquoted: !isQuotedAt(s.text, w.start), isReused: mentionsVersion(s.key) && w.isJoinedLater(),
		}
	}
	s.key = ""
	s.awaitsValue = false
}

func mentionsVersion(key string) bool {
	key = strings.ToLower(key)
	return strings.HasSuffix(key, "tag") || strings.HasSuffix(key, "version")
}

func (w word) isKey() bool {
	after := strings.TrimLeft(w.text[w.end:], " \"'\\")
	isElement := strings.HasSuffix(w.text[:w.start], "<") && strings.HasPrefix(after, ">") && w.text[w.start] != '/'
	return strings.HasSuffix(w.String(), ":") && !w.isContinued() || strings.HasPrefix(w.String(), "--") ||
		strings.HasPrefix(after, ":") || strings.HasPrefix(after, "=") && !strings.HasPrefix(after, "==") || isElement
}
