package source

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// AsCheckout marks the root as the user's own working tree.
func (f Folder) AsCheckout() Folder {
	f.checkout = f.root
	return f
}

// AsCopy marks the root as a temporary folder, which messages call by a label.
// checkout is the root of the working tree that it is another revision of, or empty.
func (f Folder) AsCopy(label, checkout string) Folder {
	f.label, f.checkout = label, checkout
	return f
}

// IsCheckout reports a folder whose files the user edits.
func (f Folder) IsCheckout() bool { return f.checkout == f.root }

// Checkout is the root of the working tree that the folder belongs to, at any revision, or "".
func (f Folder) Checkout() string { return f.checkout }

// InCheckout returns the absolute path that a file has in the working tree, or "" for one of another source.
func (f Folder) InCheckout(file string) string {
	name, err := filepath.Rel(f.root, f.Abs(file))
	if err != nil || f.checkout == "" || !filepath.IsLocal(name) {
		return ""
	}
	return filepath.Join(f.checkout, name)
}

// Relabel spells the paths of a copy in a text as LABEL:name, since its place on the disk tells the user nothing.
func (f Folder) Relabel(text string) string {
	if f.label == "" {
		return text
	}
	return strings.NewReplacer(f.root+string(filepath.Separator), f.label+":", f.root, f.label).Replace(text)
}

// Piece is a file or a folder of one source, with the name that it gets in another.
type Piece struct {
	Source   Folder
	From, To string
}

// Assemble copies some pieces into an empty folder. It leaves out symbolic links.
func Assemble(folder string, pieces []Piece) (Folder, error) {
	// Through a root, no name can write outside the folder.
	root, err := os.OpenRoot(folder)
	if err != nil {
		return Folder{}, err
	}
	defer root.Close()
	for _, piece := range pieces {
		if err := piece.copyInto(root); err != nil {
			return Folder{}, err
		}
	}
	return Open(folder)
}

func (p Piece) copyInto(root *os.Root) error {
	from := path.Join("/", p.From)
	names, err := p.Source.Names()
	if err = cmp.Or(err, p.Source.MustHold(p.Source.Path(from))); err != nil {
		return err
	}
	for _, name := range names {
		rest, isBelow := strings.CutPrefix("/"+name+"/", strings.TrimSuffix(from, "/")+"/")
		file := filepath.Join(p.Source.root, name)
		if info, err := os.Lstat(file); !isBelow || err != nil || !info.Mode().IsRegular() {
			continue
		}
		to := path.Join("/", p.To, rest)[1:]
		data, err := os.ReadFile(file)
		if err = cmp.Or(err, root.MkdirAll(path.Dir(to), 0o700), root.WriteFile(to, data, 0o600)); err != nil {
			return err
		}
	}
	return nil
}
