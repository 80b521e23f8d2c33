package jobs

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/kube/manifest"
	"github.com/pinfloat/pinfloat/internal/kube/yamledit"
	"github.com/pinfloat/pinfloat/internal/rules/object"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// waiter is a container that waits for a Job.
type waiter struct {
	kind, name, namespace, container string
	// words holds those of the command or variable that names the Job, among which may be its namespace.
	words []string
}

// Waiters holds the containers that wait for a Job, by the Job's name.
type Waiters map[string][]waiter

// waitSigns are parts of the names, images, commands and variables of containers that wait.
var waitSigns = []string{"wait", "until", "while", "dependenc", "succeeded", "complete"}

// MayHoldWaiter is a cheap test of a document's text, which nearly all documents fail.
func MayHoldWaiter(text []byte) bool {
	// These kinds are most of a chart's bytes, run nothing, and nearly always say what they are at their start.
	start := string(text[:min(len(text), 512)])
	if strings.Contains(start, "\nkind: "+manifest.CRDKind) || strings.Contains(start, "\nkind: ConfigMap\n") {
		return false
	}
	if !bytes.Contains(text, []byte("ontainers:")) && !bytes.Contains(text, []byte(`ontainers":`)) {
		return false
	}
	text = bytes.ToLower(text)
	return bytes.Contains(text, []byte("job")) &&
		slices.ContainsFunc(waitSigns, func(sign string) bool { return bytes.Contains(text, []byte(sign)) })
}

// Add keeps the containers of o that wait for a Job.
func (w Waiters) Add(o *manifest.Object) {
	o.Node.Walk(func(n *yamledit.Node) {
		if !strings.HasSuffix(n.Key(), "ontainers") {
			return
		}
		for _, container := range n.Items() {
			for _, line := range waitingLines(container) {
				words := strings.FieldsFunc(line, isNotInName)
				for _, name := range jobsNamedIn(words) {
					w[name] = append(w[name], waiter{o.Kind, o.Name, o.Namespace, container.TextOf("name"), words})
				}
			}
		}
	})
}

// waitingLines returns a container's commands and variables in lower case, if anything in it speaks of waiting.
func waitingLines(container *yamledit.Node) []string {
	var text strings.Builder
	for _, argument := range append(container.Get("command").Items(), container.Get("args").Items()...) {
		text.WriteString(strings.ReplaceAll(argument.Text(), "\\\n", " ") + " ")
	}
	for _, variable := range container.Get("env").Items() {
		text.WriteString("\n" + variable.TextOf("name") + " " + variable.TextOf("value"))
	}
	lines := strings.ToLower(text.String())
	everything := lines + " " + container.TextOf("name") + " " + container.TextOf("image")
	if !slices.ContainsFunc(waitSigns, func(sign string) bool { return strings.Contains(everything, sign) }) {
		return nil
	}
	return strings.FieldsFunc(lines, func(r rune) bool { return strings.ContainsRune("\n;&|", r) })
}

func isNotInName(r rune) bool {
	return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' && r != '.'
}

// jobsNamedIn returns the words that follow one such as job, jobs.batch or job-name,
// unless the command removes or makes a Job.
func jobsNamedIn(words []string) []string {
	kind := slices.IndexFunc(words, func(word string) bool {
		pieces := strings.FieldsFunc(word, func(r rune) bool { return r == '-' || r == '.' })
		return slices.Contains(pieces, "job") || slices.Contains(pieces, "jobs")
	})
	if kind < 0 || slices.Contains(words[:kind], "delete") || slices.Contains(words[:kind], "create") {
		return nil
	}
	return words[kind+1:]
}

// of returns the first container of another object that waits for the Job.
func (w Waiters) of(job *manifest.Object) (waiter, bool) {
	for _, each := range w[job.Name] {
		isItself := each.kind == job.Kind && each.name == job.Name
		isElsewhere := each.namespace != job.Namespace && each.namespace != "" && job.Namespace != ""
		if !isItself && (!isElsewhere || slices.Contains(each.words, job.Namespace)) {
			return each, true
		}
	}
	return waiter{}, false
}

// findWaiter describes a container that waits for the Job by its name, or is empty.
func (j *Job) findWaiter(waiters func() Waiters) string {
	if waiters == nil || j.Kind != "Job" || j.Metadata.TextOf("name") == "" {
		return ""
	}
	found, isAwaited := waiters().of(j.Object)
	if !isAwaited {
		return ""
	}
	return "the container " + found.container + " of " + found.kind + "/" + found.name
}

// checkAwaited reports what takes the Job away from a container that waits for it.
func (j *Job) checkAwaited() {
	if j.awaitedBy == "" {
		return
	}
	if name := j.Metadata.Get("name"); name.Edited() {
		j.Report(report.JobAwaited, object.At{Node: name},
			"%s waits for this Job by name, so it would wait for ever once the Job is renamed; "+
				"set onChange: keep for this Job under jobs", j.awaitedBy)
	}
	if ttl := j.spec.Get(ttlKey); !ttl.Result().IsNull() {
		j.Note(report.JobAwaited, object.At{Node: ttl},
			"%s waits for this Job by name, so its pods cannot start once the TTL has deleted the Job; "+
				"take %s out of the chart's values or the policy", j.awaitedBy, ttlKey)
	}
}
