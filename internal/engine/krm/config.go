package krm

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/base/textmatch"
	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// fileKey is where a ConfigMap's data names a policy file.
const fileKey = "policy"

// Config is what a functionConfig says.
type Config struct {
	// Layer is nil unless it is a policy, or names one.
	Layer *policy.Layer
	// Unread has a finding, without its severity, for each key that means nothing to pinfloat.
	Unread []report.Finding
}

// ReadConfig reads a functionConfig. name is its input's.
func ReadConfig(name string, config *yamledit.Node) (Config, error) {
	switch kind := config.TextOf("kind"); {
	// Either will do, since a misspelt kind or version must be an error, not a policy that is dropped.
	case kind == "Policy", strings.HasPrefix(config.TextOf("apiVersion"), "pinfloat."):
		layer, err := policy.LayerAt(name, config)
		return Config{Layer: &layer}, err
	case kind == "ConfigMap":
		return readData(name, config.Get("data"))
	}
	return Config{}, nil
}

func readData(name string, data *yamledit.Node) (config Config, err error) {
	for _, field := range data.Fields() {
		origin := policy.Origin{File: name, Line: field.Line()}
		switch key := field.Key(); {
		case key == fileKey:
			config.Layer, err = readNamedFile(field.Text())
			if err != nil {
				return config, fmt.Errorf("%s: functionConfig.data.%s: %w", origin, fileKey, err)
			}
		case isMeantAsPolicy(key):
			return config, fmt.Errorf("%s: functionConfig.data has the unknown key %q; "+
				"name the policy's file in data.%s, or use the kind Policy", origin, key, fileKey)
		default:
			message := fmt.Sprintf("functionConfig.data has the key %q, which is not read; only data.%s is", key,
				fileKey)
			config.Unread = append(config.Unread, report.Finding{
				Check: report.FunctionConfig, Message: message,
				Place: report.Place{Source: name, File: name, Line: origin.Line},
			})
		}
	}
	return config, nil
}

func readNamedFile(text string) (*policy.Layer, error) {
	file := strings.TrimSpace(text)
	if file == "" || strings.Contains(file, "\n") || strings.Contains(file, ": ") {
		return nil, errors.New("it must be the name of a file; to write the policy here, use the kind Policy")
	}
	layer, err := policy.ReadLayer(file)
	return &layer, err
}

// isMeantAsPolicy reports a key under which a policy would be dropped unseen.
func isMeantAsPolicy(key string) bool {
	isFileName := strings.HasSuffix(key, ".yaml") || strings.HasSuffix(key, ".yml")
	return isFileName || textmatch.Closest(key, []string{fileKey, "policies"}) != "" ||
		slices.Contains(policy.Keys(), key)
}
