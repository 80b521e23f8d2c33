package jobs

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/pinfloat/pinfloat/internal/checkid"
	"github.com/pinfloat/pinfloat/internal/policy"
	"github.com/pinfloat/pinfloat/internal/review"
	"github.com/pinfloat/pinfloat/internal/yamledit"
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

// nameLimit leaves room for the highest index, which a pod's host name gets after the Job's name.
func (j *Job) nameLimit() int {
	completions, _ := countOf(j.spec.Get("completions").Result())
	if j.spec.Get("completionMode").Text() != "Indexed" || completions < 1 {
		return maxNameLength
	}
	return maxNameLength - len("-"+strconv.FormatInt(completions-1, 10))
}

// recallFormerName keeps a renamed Job under the entries that selected it
// before, so that a second pass changes nothing.
func (j *Job) recallFormerName() {
	if !j.IsPlain || !slices.ContainsFunc(j.Policy.Jobs, func(rule policy.JobRule) bool { return renames(&rule) }) {
		return
	}
	suffix, err := templateSuffix(j.spec.Get("template"))
	if err != nil || !strings.HasSuffix(j.Name, suffix) {
		return
	}
	j.FormerName = strings.TrimSuffix(j.Name, suffix)
	// A cut name fills the limit, but for dashes that were trimmed, and has a second hash.
	cut := len(j.FormerName) - suffixLength
	isNearLimit := len(j.Name) > j.nameLimit()-suffixLength
	if isNearLimit && cut > 0 && strings.TrimRight(j.FormerName[cut:], "0123456789abcdef") == "-" {
		j.CutName = j.FormerName[:cut]
	}
}

func (j *Job) rename(cause policy.Origin) {
	at := review.At{Node: j.Metadata.Get("name")}
	suffix, err := templateSuffix(j.spec.Get("template").Result())
	if err != nil {
		j.Report(checkid.UnsafeEdit, at, "cannot rename the Job, because its pod template is not valid JSON data")
		return
	}
	name := j.Name
	if strings.HasSuffix(name, suffix) {
		return
	}
	if limit := j.nameLimit(); len(name)+suffixLength > limit {
		// The whole name's hash keeps apart names that differ only in what is cut.
		kept := strings.ToValidUTF8(name[:limit-2*suffixLength], "")
		name = strings.TrimRight(kept, "-.") + hashSuffix([]byte(name))
	}
	j.Set(at, yamledit.String(name+suffix), cause)
}
