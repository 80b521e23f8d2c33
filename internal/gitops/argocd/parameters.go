package argocd

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/pinfloat/pinfloat/internal/base/textmatch"
	"github.com/pinfloat/pinfloat/internal/build/helm"
)

// Announcement describes a parameter to Argo CD's user interface.
type Announcement struct {
	Name           string `json:"name"`
	Title          string `json:"title"`
	Tooltip        string `json:"tooltip"`
	ItemType       string `json:"itemType,omitempty"`
	CollectionType string `json:"collectionType"`
}

// Announcements lists the plugin's parameters.
var Announcements = []Announcement{
	{"policy", "Policy files", "Layered in order. The default is pinfloat.yaml in the app's folder.", "", "array"},
	{"valueFiles", "Helm values files",
		"Relative to the app's folder, or with a leading / to the repository. Globs are expanded.", "", "array"},
	{"values", "Helm values", "YAML that overrides the values files.", "", "string"},
	{"set", "Helm --set", "Values that override the files.", "", "map"},
	{"setString", "Helm --set-string", "Values that stay strings, such as numeric tags.", "", "map"},
	{"releaseName", "Helm release name", "The default is the app's name.", "", "string"},
	{"skipCrds", "Skip CRDs", "Leave out the chart's crds folder.", "boolean", "string"},
	{"repoURL", "Chart repository", "The HTTP or OCI repository of a chart that is not in Git.", "", "string"},
	{"chart", "Chart name", "The chart's name in that repository.", "", "string"},
	{"version", "Chart version", "The chart's version in that repository.", "", "string"},
	{"recurse", "Read subfolders", "Whether the manifests in a plain folder's subfolders are deployed too.",
		"boolean", "string"},
	{"include", "Include files", "A glob of the files to deploy from a plain folder.", "", "string"},
	{"exclude", "Exclude files", "A glob of the files to leave out of a plain folder.", "", "string"},
}

type parameters struct {
	policy, valueFiles  []string
	values, releaseName string
	set, setString      map[string]string
	skipCRDs            bool
	// remote is a chart in a repository, in the terms of a source that names one. It is empty for any other app.
	remote location
	// directory is for a plain folder. statesRecurse tells a false from a parameter that is left out.
	directory     directorySettings
	statesRecurse bool
	// forHelm and forFolder name the parameters given that only a chart can use, or only a plain folder.
	forHelm, forFolder []string
}

// given is one of the parameters that an app gives the plugin.
type given struct {
	Name   string            `json:"name"`
	String string            `json:"string"`
	Array  []string          `json:"array"`
	Map    map[string]string `json:"map"`
}

func decodeParameters(text string) (all []given, err error) {
	if text != "" && json.Unmarshal([]byte(text), &all) != nil {
		// The parser's message could quote a value.
		return nil, errors.New("ARGOCD_APP_PARAMETERS is not a JSON list of parameters, each with a string, " +
			"an array of strings or a map of strings")
	}
	return all, nil
}

func parseParameters(all []given) (p parameters, err error) {
	var seen []string
	for _, g := range all {
		if slices.Contains(seen, g.Name) {
			return p, fmt.Errorf("parameter %s is given twice", g.Name)
		}
		switch seen = append(seen, g.Name); {
		case g.Name == "policy", g.shapes() == nil:
		case g.Name == "recurse", g.Name == "include", g.Name == "exclude":
			p.forFolder = append(p.forFolder, g.Name)
		default:
			p.forHelm = append(p.forHelm, g.Name)
		}
		if err := g.checkShape(); err != nil {
			return p, err
		}
		if err := p.take(g); err != nil {
			return p, fmt.Errorf("parameter %s: %w", g.Name, err)
		}
	}
	return p, checkRemote(p.remote)
}

func checkRemote(l location) error {
	if l == (location{}) {
		return nil
	}
	remote := l.namedChart()
	address, err := url.Parse(remote.Repository)
	switch {
	case l.RepoURL == "" || remote.Chart == "" || l.TargetRevision == "":
		return errors.New("a chart in a repository needs all of the parameters repoURL, chart and version")
	// The parser's message would quote a login.
	case err != nil || address.Host == "" || !slices.Contains([]string{"http", "https", "oci"}, address.Scheme):
		return errors.New("parameter repoURL: it is not the URL of an HTTP or OCI repository")
	case address.User != nil:
		return errors.New("parameter repoURL: it holds a login; give that to Helm in the sidecar instead")
	}
	return nil
}

// shapes lists the forms in which g has a value.
func (g given) shapes() (shapes []string) {
	for shape, size := range map[string]int{"string": len(g.String), "array": len(g.Array), "map": len(g.Map)} {
		if size > 0 {
			shapes = append(shapes, shape)
		}
	}
	return shapes
}

func (g given) checkShape() error {
	var names []string
	for _, a := range Announcements {
		if names = append(names, a.Name); a.Name != g.Name {
			continue
		}
		if slices.ContainsFunc(g.shapes(), func(shape string) bool { return shape != a.CollectionType }) {
			return fmt.Errorf("parameter %s takes its value as %s", g.Name, a.CollectionType)
		}
		return nil
	}
	return fmt.Errorf("unknown parameter %q; %s", g.Name, textmatch.Nearest(g.Name, names))
}

func (p *parameters) take(g given) (err error) {
	switch text := strings.TrimSpace(g.String); g.Name {
	case "policy":
		p.policy = g.Array
	case "valueFiles":
		p.valueFiles = g.Array
	case "values":
		p.values = g.String
	case "set":
		p.set, err = g.Map, checkValueKeys(g.Map)
	case "setString":
		p.setString, err = g.Map, checkValueKeys(g.Map)
	case "releaseName":
		if p.releaseName = text; text != "" {
			err = helm.CheckReleaseName(text)
		}
	case "repoURL":
		p.remote.RepoURL = text
	case "chart":
		p.remote.Chart = text
	case "version":
		p.remote.TargetRevision = text
	case "skipCrds":
		p.skipCRDs, err = parseBool(text)
	case "recurse":
		p.directory.Recurse, err = parseBool(text)
		p.statesRecurse = text != ""
	case "include":
		p.directory.Include = text
	case "exclude":
		p.directory.Exclude = text
	}
	return err
}

func parseBool(text string) (bool, error) {
	value, err := strconv.ParseBool(cmp.Or(text, "false"))
	if err != nil {
		return false, fmt.Errorf("%q is not true or false", text)
	}
	return value, nil
}

func checkValueKeys(values map[string]string) error {
	for key := range values {
		if err := helm.CheckValueKey(key); err != nil {
			return err
		}
	}
	return nil
}
