package manifest

import (
	"path"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/oci/imageref"
)

// The fields that CanShow knows. No guess by keyword can tell a secret, so all others count as one.
var (
	// Under these, users choose the keys, so a key says nothing of its value.
	freeFormMaps = []string{
		"data", "stringData", "binaryData", "annotations", "labels", "matchLabels", "nodeSelector", "volumeAttributes",
		"options",
	}
	namedLists = []string{
		"containers", "initContainers", "ephemeralContainers", "steps", "sidecars", "env", "ports", "volumes",
		"volumeMounts", "imagePullSecrets", "params", "parameters",
	}
	namesInSpec = []string{
		"serviceAccountName", "serviceName", "priorityClassName", "runtimeClassName", "storageClassName",
		"ingressClassName", "schedulerName", "nodeName",
	}
	counts = []string{
		"replicas", "minReplicas", "maxReplicas", "revisionHistoryLimit", "priority", "terminationGracePeriodSeconds",
		"port", "containerPort",
		"completions", "parallelism", "backoffLimit", "backoffLimitPerIndex", "maxFailedIndexes",
		"activeDeadlineSeconds", "ttlSecondsAfterFinished",
	}
	fixedWords = []string{
		"", "true", "false", "always", "ifnotpresent", "never", "onfailure", "@hourly", "@daily", "@weekly", "@monthly",
	}
)

// CanShow reports whether n's value is known to be safe in a message, report or
// diff: a reference without credentials, a name, a count, or a fixed word such as a pull policy.
func CanShow(n *yamledit.Node) bool {
	if !n.IsScalar() || n.Parent() == nil {
		return n.IsNull()
	}
	key, text := n.Key(), n.Text()
	isFreeForm := LiesInFreeFormMap(n)
	switch {
	case !isFreeForm && isIdentity(n):
		return true
	case IsInSecret(n):
		return false
	case slices.Contains(fixedWords, strings.ToLower(text)):
		return true
	case isFreeForm:
		return false
	case key == "image", key == "imageName", key == "reference" && n.Parent().Key() == "image":
		return imageref.CanShow(text)
	case key == "apiVersion":
		return isAPIVersion(text)
	case key == "kind":
		return isAPIVersion(n.Parent().TextOf("apiVersion"))
	case slices.Contains(counts, key):
		return strings.Trim(text, "0123456789.e+-") == ""
	}
	return isName(n)
}

func isIdentity(n *yamledit.Node) bool {
	switch n.Key() {
	case "apiVersion", "kind":
		return n.Parent().Parent() == nil || n.Parent().Get("metadata").IsMap()
	case "name", "generateName", "namespace":
		return n.Parent().Key() == "metadata"
	}
	return false
}

// isAPIVersion reports text such as v1 or apps/v1beta2.
func isAPIVersion(text string) bool {
	group, version := path.Split(text)
	numbers, hasV := strings.CutPrefix(strings.NewReplacer("alpha", "", "beta", "").Replace(version), "v")
	return hasV && strings.Trim(numbers, "0123456789") == "" && (group == "" || IsSubdomain(group[:len(group)-1]))
}

func isName(n *yamledit.Node) bool {
	holder := n.Parent()
	if n.Key() != "name" {
		return holder.Key() == "spec" && slices.Contains(namesInSpec, n.Key())
	}
	if list := holder.Parent(); list != nil && list.IsList() {
		return slices.Contains(namedLists, list.Key())
	}
	return holder.Key() == "configMap" || strings.HasSuffix(holder.Key(), "Ref")
}

// LiesInFreeFormMap reports a value below a map such as data or annotations.
func LiesInFreeFormMap(n *yamledit.Node) bool {
	for outer := n.Parent(); outer != nil; outer = outer.Parent() {
		if slices.Contains(freeFormMaps, outer.Key()) {
			return true
		}
	}
	return false
}

// IsInSecret reports whether n lies in a Secret, which may be inside a list or a template.
func IsInSecret(n *yamledit.Node) bool {
	for outer := n.Parent(); outer != nil; outer = outer.Parent() {
		// A free-form map is no object, and may be too large to search for each of its values.
		if slices.Contains(freeFormMaps, outer.Key()) {
			continue
		}
		if kind := outer.TextOf("kind"); kind == "Secret" || kind == "SecretList" {
			return true
		}
	}
	return false
}
