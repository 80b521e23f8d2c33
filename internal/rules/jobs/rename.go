package jobs

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/policy"
	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// maxNameLength is that of a label value: a Job's name becomes one.
const maxNameLength = 63

const suffixLength = len("-01234567")

// hashSuffix is a dash and the first 8 hex digits of the SHA-256 of data.
func hashSuffix(data []byte) string {
	sum := sha256.Sum256(data)
	return "-" + hex.EncodeToString(sum[:4])
}

func templateSuffix(template *yamledit.Node) (string, error) {
	var compact bytes.Buffer
	encoder := json.NewEncoder(&compact)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(template.Data()); err != nil {
		return "", err
	}
	return hashSuffix(bytes.TrimSuffix(compact.Bytes(), []byte("\n"))), nil
}

func renames(rule *policy.JobRule) bool { return rule.OnChange == policy.RenameOnChange }

// MayRename reports whether any entry says onChange: rename.
func MayRename(p *policy.Policy) bool {
	return slices.ContainsFunc(p.Jobs, func(rule policy.JobRule) bool { return renames(&rule) })
}

// nameLimit leaves room for the highest index, which a pod's host name gets after the Job's name.
func nameLimit(spec *yamledit.Node) int {
	completions, _ := countOf(spec.Get("completions").Result())
	if spec.Get("completionMode").Text() != "Indexed" || completions < 1 {
		return maxNameLength
	}
	return maxNameLength - len("-"+strconv.FormatInt(completions-1, 10))
}

// FormerName returns what a Job was called before an earlier run renamed it. That
// keeps it under the entries that selected it then, so that a second pass changes nothing.
func FormerName(o *manifest.Object, p *policy.Policy) manifest.FormerName {
	if !o.Is("batch", "Job") || !o.HasFixedName() || !MayRename(p) {
		return manifest.FormerName{}
	}
	spec := o.Node.Get("spec")
	suffix, err := templateSuffix(spec.Get("template"))
	if err != nil || !strings.HasSuffix(o.Name, suffix) {
		return manifest.FormerName{}
	}
	return LikelyFormerName(o, p)
}

// LikelyFormerName guesses a Job's name before renaming from the name alone, where its template is unknown.
func LikelyFormerName(o *manifest.Object, p *policy.Policy) manifest.FormerName {
	if !o.Is("batch", "Job") || !MayRename(p) {
		return manifest.FormerName{}
	}
	former := manifest.FormerName{Text: beforeHash(o.Name)}
	// A cut name fills the limit, but for dashes that were trimmed, and has a second hash.
	if len(o.Name) > nameLimit(o.Node.Get("spec"))-suffixLength {
		former.Start = beforeHash(former.Text)
	}
	return former
}

// beforeHash is empty for a name that does not end in one.
func beforeHash(name string) string {
	cut := len(name) - suffixLength
	if cut <= 0 || strings.TrimRight(name[cut:], "0123456789abcdef") != "-" {
		return ""
	}
	return name[:cut]
}

func (j *Job) rename(cause policy.Origin) {
	at := object.At{Node: j.Metadata.Get("name")}
	suffix, err := templateSuffix(j.spec.Get("template").Result())
	if err != nil {
		j.Report(report.UnsafeEdit, at, "cannot rename the Job, because its pod template is not valid JSON data")
		return
	}
	name := j.Name
	if strings.HasSuffix(name, suffix) {
		return
	}
	if limit := nameLimit(j.spec); len(name)+suffixLength > limit {
		// The whole name's hash keeps apart names that differ only in what is cut.
		kept := strings.ToValidUTF8(name[:limit-2*suffixLength], "")
		name = strings.TrimRight(kept, "-.") + hashSuffix([]byte(name))
	}
	j.Set(at, yamledit.String(name+suffix), cause)
}

// checkGenerated reports a change to come that the hash cannot cover.
func (j *Job) checkGenerated(generated manifest.Generated) {
	field, used := generated.FirstUse(j.spec.Get("template"))
	if field == nil {
		return
	}
	j.Report(report.GeneratedName, object.At{Node: field, Container: manifest.ContainerAround(field)},
		"kustomize adds a hash to the name of the %s %q after this function, "+
			"so onChange: rename cannot see it change, and the upgrade then fails on the Job's immutable template; "+
			"pipe kustomize build into pinfloat instead", used.Kind, used.Name)
}
