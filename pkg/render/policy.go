package render

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/pinfloat/pinfloat/internal/base/files"
	"github.com/pinfloat/pinfloat/internal/config/lock"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/engine/krm"
	"github.com/pinfloat/pinfloat/internal/engine/run"
)

// Policy is a loaded policy. Its zero value is the default one. It is safe for concurrent use.
type Policy struct{ loaded policy.Policy }

// Layer is one policy among several.
type Layer struct {
	// Name stands in messages. If Text is nil, it is the path of the file to read.
	Name string
	Text []byte
	// Enforced makes this the first layer, wherever it stands. Its checks, require, allowedRegistries, signatures and
	// mustMatch are then also checked on the output alone, so no other layer can weaken them.
	// Only one layer can be enforced.
	Enforced bool
}

// FileLayers returns a layer for each file.
func FileLayers(files ...string) []Layer {
	layers := make([]Layer, len(files))
	for i, file := range files {
		layers[i].Name = file
	}
	return layers
}

// LoadLayers merges layers, first to last.
func LoadLayers(layers ...Layer) (Policy, error) {
	read, err := readLayers(layers, nil)
	if err != nil {
		return Policy{}, err
	}
	merged, err := policy.Build(read...)
	if err != nil {
		return Policy{}, run.OfPolicy(err)
	}
	return Policy{*merged}, nil
}

// LoadPolicy reads policy files as layers, first to last.
func LoadPolicy(files ...string) (Policy, error) { return LoadLayers(FileLayers(files...)...) }

// ParsePolicy reads one policy. name stands in messages.
func ParsePolicy(name string, text []byte) (Policy, error) {
	return LoadLayers(Layer{Name: name, Text: append([]byte{}, text...)})
}

// readLayers takes a file from known if it is there.
func readLayers(layers []Layer, known []policy.Layer) ([]policy.Layer, error) {
	read := make([]policy.Layer, len(layers))
	for i, layer := range layers {
		var err error
		at := slices.IndexFunc(known, func(l policy.Layer) bool { return l.IsFile && l.Name == layer.Name })
		switch {
		case layer.Text != nil:
			read[i], err = policy.ParseLayer(layer.Name, layer.Text)
		case at >= 0:
			read[i] = known[at]
		default:
			read[i], err = policy.ReadLayer(layer.Name)
		}
		if err != nil {
			return nil, run.OfPolicy(err)
		}
		read[i].IsEnforced = layer.Enforced
	}
	return read, nil
}

// DefaultPolicyFiles returns the nearest pinfloat.yaml or pinfloat.yml, if there is one. It looks in the
// working folder, and in each parent up to the top of the Git checkout.
func DefaultPolicyFiles() []string {
	if file := files.FindUpwards(policy.DefaultFiles...); file != "" {
		return []string{file}
	}
	return nil
}

// BringPolicy reports manifests that need no policy from the caller: a ResourceList whose
// functionConfig is or names one, or releases among which an app has its own.
func (m *Manifests) BringPolicy() bool {
	if isResourceList, config := krm.Detect(m.reader.Inputs); isResourceList {
		// A config that does not load fails the run with a message of its own.
		read, err := krm.ReadConfig("", config)
		return read.Layer != nil || err != nil
	}
	return slices.ContainsFunc(m.rendered, func(part run.Part) bool {
		if part.Plugin == nil {
			return false
		}
		_, _, err := part.Plugin.Load(nil)
		return !errors.Is(err, run.ErrNoPolicy)
	})
}

// DefaultLockFile is pinfloat.lock beside the first policy file, else in the working folder.
func DefaultLockFile(policyFiles ...string) string { return lock.DefaultPath(policyFiles) }

// FindLockFile returns the lock file that shows a run without a policy to be a mistake, or "". That is the
// one named, if it exists, or else the nearest pinfloat.lock, which is looked for as the policy is.
func FindLockFile(named string) string {
	if named != "" {
		return files.FirstIn("", named)
	}
	return files.FindUpwards(DefaultLockFile())
}

// PolicySchema returns the JSON Schema of a policy file.
func PolicySchema() (json.RawMessage, error) { return json.Marshal(policy.JSONSchema()) }
