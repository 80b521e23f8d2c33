package guess

import (
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
)

// parseBlocks reads a text that is YAML or JSON by its structure. ok is false for any other text.
func parseBlocks(text Setting, outer *Block) (blocks []*Block, ok bool) {
	data := []byte(text.Value)
	if yamledit.CheckText(data) != nil {
		return nil, false
	}
	p := blockParser{text: text, seen: map[int]bool{}}
	for _, document := range yamledit.Split(data) {
		tree, err := yamledit.Parse(document)
		if err != nil || tree.Root().IsScalar() {
			return nil, false
		}
		p.read(tree.Root(), "", outer)
	}
	if strings.Contains(text.Value, "*") {
		markAliased(p.blocks)
	}
	return p.blocks, p.blocks != nil && !p.hasOddKey
}

// markAliased marks the values that stand once in the text, and that an alias or a merge key gives to several keys.
func markAliased(blocks []*Block) {
	first := map[int]*Setting{}
	for _, block := range blocks {
		for i := range block.Settings {
			setting := &block.Settings[i]
			if earlier := first[setting.Start]; earlier != nil {
				earlier.isReused, setting.isReused = true, true
			}
			first[setting.Start] = setting
		}
	}
}

type blockParser struct {
	text   Setting
	blocks []*Block
	// seen holds where the long values start, since an alias must not have one searched again.
	seen map[int]bool
	// hasOddKey is set for a script or a sentence that only happens to parse.
	hasOddKey bool
}

func (p *blockParser) read(n *yamledit.Node, name string, outer *Block) {
	block := &Block{Parent: name, Outer: outer, isEmbedded: true}
	p.blocks = append(p.blocks, block)
	for _, field := range n.Fields() {
		key := field.Key()
		p.hasOddKey = p.hasOddKey || strings.ContainsAny(key, " \t\n\"'\\=")
		switch {
		case IsReplacedName(field):
		case field.IsScalar():
			block.Settings = append(block.Settings, p.setting(key, field))
		// A pod template's annotations may name a sidecar.
		case !IsNeverPulled(key), key == "annotations":
			block.Settings = append(block.Settings, Setting{Name: key})
			p.read(field, key, block)
		}
	}
	flag := ""
	for _, item := range n.Items() {
		switch value := item.Get("value"); {
		case item.IsScalar():
			block.Settings = append(block.Settings, p.setting(flag, item))
		// A list of variables is one block.
		case value.IsScalar() && item.TextOf("name") != "" && len(item.Fields()) == 2:
			block.Settings = append(block.Settings, p.setting(item.TextOf("name"), value))
			block.HoldsVariables = true
		default:
			p.read(item, name, outer)
		}
		flag = ""
		if text := item.Text(); strings.HasPrefix(text, "--") && !strings.ContainsAny(text, "= ") {
			flag = text
		}
	}
}

// setting holds a scalar as it is written, since only those bytes can be replaced.
func (p *blockParser) setting(name string, scalar *yamledit.Node) Setting {
	at := scalar.Written()
	setting := Setting{Name: name, Value: p.text.Value[at.Start:at.End], Start: p.text.Start + at.Start}
	setting.IsUnquoted = !isQuotedAt(p.text.Value, at.Start)
	if strings.ContainsAny(setting.Value, " \n") {
		if p.seen[at.Start] {
			return Setting{Name: name}
		}
		p.seen[at.Start] = true
	}
	if strings.Contains(setting.Value, `\`) {
		setting.unescaped = scalar.Text()
	}
	return setting
}

// IsReplacedName reports the name in an entry of kustomize's images, which only says what is replaced.
func IsReplacedName(field *yamledit.Node) bool {
	if field.Key() != "name" {
		return false
	}
	entry := field.Parent()
	isOnlyPinned := entry.Get("digest").Exists() && len(entry.Fields()) == 2 && entry.Parent() != nil &&
		entry.Parent().Key() == "images"
	return entry.Get("newName").Exists() || entry.Get("newTag").Exists() || isOnlyPinned
}
