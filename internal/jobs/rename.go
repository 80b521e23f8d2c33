package jobs

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/checkid"
	"github.com/pinfloat/pinfloat/internal/policy"
	"github.com/pinfloat/pinfloat/internal/review"
	"github.com/pinfloat/pinfloat/internal/yamledit"
)

// maxNameLength is that of a label value: a Job's name becomes one.
const maxNameLength = 63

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

// recallFormerName keeps a renamed Job under the entries that selected it
// before, so that a second pass changes nothing.
func (j *Job) recallFormerName() {
	if !j.IsPlain || !slices.ContainsFunc(j.Policy.Jobs, func(rule policy.JobRule) bool { return rule.OnChange == policy.RenameOnChange }) {
		return
	}
	if suffix, err := templateSuffix(j.spec.Get("template")); err == nil && strings.HasSuffix(j.Name, suffix) {
		j.FormerName = strings.TrimSuffix(j.Name, suffix)
	}
}

func (j *Job) rename(cause policy.Origin) {
	at := review.At{Node: j.Metadata.Get("name")}
	suffix, err := templateSuffix(j.spec.Get("template").Result())
	if err != nil {
		j.Report(checkid.UnsafeEdit, at, "cannot rename the Job, because its pod template is not valid JSON data")
		return
	}
	if name := j.Name; !strings.HasSuffix(name, suffix) {
		if len(name)+len(suffix) > maxNameLength {
			// The whole name's hash keeps apart names that differ only in what is cut.
			own := hashSuffix([]byte(name))
			name = strings.TrimRight(strings.ToValidUTF8(name[:maxNameLength-len(own)-len(suffix)], ""), "-.") + own
		}
		j.Set(at, yamledit.String(name+suffix), "", cause)
	}
}
