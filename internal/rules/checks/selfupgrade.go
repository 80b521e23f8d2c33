package checks

import (
	"bytes"
	"cmp"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

const selfUpgradeChoices = "https://github.com/pinfloat/pinfloat/blob/main/docs/helm.md#a-chart-that-upgrades-itself"

// helmUpgrade matches where a shell would run that command, and captures its arguments.
var helmUpgrade = sync.OnceValue(func() *regexp.Regexp {
	const start = `(?m)(?:^|[;&|(!]|\b(?:if|then|else|do|exec|until|while)\s|\s-\w*c\s)\s*`
	return regexp.MustCompile(start + `(?:\S*/)?helm\d?((?: +-\S+(?: +[^-\s]\S*)??)* +upgrade\b[^\n;&|]*)`)
})

// upgradesIn returns the arguments of each helm upgrade in a script that has no post-renderer.
func upgradesIn(script string) (upgrades []string) {
	if !strings.Contains(script, "upgrade") {
		return nil
	}
	lines := slices.DeleteFunc(strings.Split(script, "\n"), func(line string) bool {
		line = strings.TrimSpace(line)
		return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "echo ") && !strings.Contains(line, "&&")
	})
	script = strings.ReplaceAll(strings.Join(lines, "\n"), "\\\n", " ")
	for _, match := range helmUpgrade().FindAllStringSubmatch(script, -1) {
		if !strings.Contains(match[1], "--post-renderer") && !strings.Contains(match[1], "--dry-run") {
			upgrades = append(upgrades, match[1])
		}
	}
	return upgrades
}

// UpgradeScripts holds the arguments of each helm upgrade in ConfigMaps, by the ConfigMap's name and then by the key.
type UpgradeScripts map[string]map[string][]string

// MayHoldUpgradeScript is a cheap test of a document's text.
func MayHoldUpgradeScript(text []byte) bool {
	return bytes.Contains(text, []byte(" upgrade")) && bytes.Contains(text, []byte("ConfigMap"))
}

// Add keeps those of a ConfigMap.
func (all UpgradeScripts) Add(o *manifest.Object) {
	if !o.Is("", "ConfigMap") {
		return
	}
	all[o.Name] = map[string][]string{}
	for _, field := range o.Node.Get("data").Fields() {
		all[o.Name][field.Key()] = upgradesIn(field.Text())
	}
}

// SelfUpgrade reports a container that upgrades its own Helm release without pinfloat, which undoes every rewrite.
func SelfUpgrade(r *object.Context, scripts func() UpgradeScripts) {
	pod := r.Node.Get("spec")
	for _, step := range []string{"jobTemplate", "template"} {
		if inner := pod.Get(step, "spec"); inner.Exists() {
			pod = inner
		}
	}
	for _, container := range slices.Concat(pod.Get("initContainers").Items(), pod.Get("containers").Items()) {
		line := commandLine(container)
		if line == "" {
			continue
		}
		isOwn := func(arguments string) bool { return namesOwnRelease(r.Object, container, arguments) }
		if slices.ContainsFunc(append(upgradesIn(line), upgradesInMounts(pod, container, line, scripts)...), isOwn) {
			r.Report(report.SelfUpgrade, object.At{Node: container, Container: container.TextOf("name")},
				"runs helm upgrade on its own release without pinfloat, which undoes every rewrite; "+
					"turn it off in the chart's values, or see the other choices at %s", selfUpgradeChoices)
		}
	}
}

func commandLine(container *yamledit.Node) string {
	var words []string
	command, args := container.Get("command").Items(), container.Get("args").Items()
	// An image of Helm has that program for its entry point.
	if command == nil && args != nil && strings.Contains(container.TextOf("image"), "helm") {
		words = []string{"helm"}
	}
	for _, word := range slices.Concat(command, args) {
		words = append(words, word.Text())
	}
	return strings.Join(words, " ")
}

// upgradesInMounts takes the ConfigMaps that a container mounts, and that its command names by their path or a key.
func upgradesInMounts(pod, container *yamledit.Node, line string, scripts func() UpgradeScripts) (upgrades []string) {
	for _, mount := range container.Get("volumeMounts").Items() {
		for _, volume := range pod.Get("volumes").Items() {
			if volume.TextOf("name") != mount.TextOf("name") {
				continue
			}
			for _, source := range append(volume.Get("projected", "sources").Items(), volume) {
				if name := source.Get("configMap", "name"); name.Exists() {
					upgrades = append(upgrades, calledBy(line, mount.TextOf("mountPath"), scripts()[name.Text()])...)
				}
			}
		}
	}
	return upgrades
}

func calledBy(line, mountPath string, byKey map[string][]string) (upgrades []string) {
	for key, own := range byKey {
		if strings.Contains(line, key) || strings.Contains(line, mountPath) {
			upgrades = append(upgrades, own...)
		}
	}
	return upgrades
}

// namesOwnRelease is false for a container that plainly installs some other release.
func namesOwnRelease(o *manifest.Object, container *yamledit.Node, arguments string) bool {
	labels := o.Metadata.Get("labels")
	release := cmp.Or(labels.TextOf("app.kubernetes.io/instance"), labels.TextOf("release"))
	isOwn := false
	// Kubernetes writes a variable as $(NAME).
	arguments = strings.NewReplacer("$(", "${", ")", "}").Replace(arguments)
	words := strings.Fields(os.Expand(arguments, func(name string) string {
		name, _, _ = strings.Cut(name, ":")
		for _, variable := range container.Get("env").Items() {
			if variable.TextOf("name") == name && variable.Get("value").Exists() {
				return variable.TextOf("value")
			}
		}
		// Only its name tells of a variable that a script or the cluster sets.
		name = strings.ToLower(name)
		isOwn = isOwn || strings.Contains(name, "release") && !strings.Contains(name, "namespace")
		return "?"
	}))
	for i, word := range words {
		if word = strings.Trim(word, `"'`); i == 0 || words[i-1] != "-n" && words[i-1] != "--namespace" {
			// Without a label, a chart's objects still start with the name of their release.
			isOwn = isOwn || word == release && word != "" || release == "" && strings.HasPrefix(o.Name, word+"-")
		}
	}
	return isOwn
}
