package policy

// NamedFile is a file that a policy names as a CA, a key or a trusted root.
type NamedFile struct {
	// Key is caFile or signatures.
	Key, Path string
	// PolicyFile and PolicyLine place the entry.
	PolicyFile string
	PolicyLine int
}

// NamedFiles lists the files that the entries name.
func (p *Policy) NamedFiles() (files []NamedFile) {
	add := func(key, path string, origin Origin) {
		if path != "" {
			files = append(files, NamedFile{key, path, origin.File, origin.Line})
		}
	}
	for _, entry := range p.Registries {
		add("caFile", entry.CAFile, entry.Origin)
	}
	for _, entry := range p.Signatures {
		for _, path := range entry.Signer.Keys {
			add("signatures", path, entry.Origin)
		}
		add("signatures", entry.Signer.TrustedRoot, entry.Origin)
	}
	return files
}
