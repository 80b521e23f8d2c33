package policy

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// OnChange says what to do about a plain Job's immutable pod template. Empty means WarnOnChange.
type OnChange string

// The values of onChange.
const (
	WarnOnChange   OnChange = "warn"
	KeepOnChange   OnChange = "keep"
	RenameOnChange OnChange = "rename"
)

// Setting is a number that an entry may state, turn off, or leave to later entries.
type Setting struct {
	Stated, Off bool
	Value       int
}

// JobRule is an entry of jobs.
type JobRule struct {
	Scope
	TTL, Completions, Parallelism, BackoffLimit, ActiveDeadline Setting
	OnChange                                                    OnChange
}

func jobRuleFormat() codec[JobRule] {
	type rule = JobRule
	count := setting(0, parseCount, "a whole number", `\d+`)
	seconds := func(least int) codec[Setting] {
		return setting(least, parseSeconds, "a number of seconds or a duration such as 7d or 12h",
			`\d+|(\d+[dhmsDHMS])+`)
	}
	return object(func(r *rule) *Origin { return &r.Origin }, nil,
		selectKey(func(r *rule) *Scope { return &r.Scope }),
		key("ttlSecondsAfterFinished", "How long a finished Job stays: seconds, a duration such as 7d, or off. "+
			"The default is 7d for hooks and Jobs with generateName, and off for other Jobs.",
			seconds(0), func(r *rule) *Setting { return &r.TTL }),
		key("completions", "Added only when the Job has no parallelism either. The default is 1.", count,
			func(r *rule) *Setting { return &r.Completions }),
		key("parallelism", "The default is 1, where completions is present or being added.", count,
			func(r *rule) *Setting { return &r.Parallelism }),
		key("backoffLimit", "Retries before the Job fails. No default.", count,
			func(r *rule) *Setting { return &r.BackoffLimit }),
		key("activeDeadlineSeconds", "How long the Job may run. No default.", seconds(1),
			func(r *rule) *Setting { return &r.ActiveDeadline }),
		key("onChange", "For a plain Job, whose pod template is immutable: warn, keep its images, "+
			"or rename it by a hash of the template.", enum(WarnOnChange, KeepOnChange, RenameOnChange),
			func(r *rule) *OnChange { return &r.OnChange }),
	)
}

// offSchema also allows false, which is how YAML 1.1 tools rewrite off.
func offSchema() []Schema { return []Schema{{Enum: []string{"off"}}, {Const: new(false)}} }

func isOff(text string) bool {
	return strings.EqualFold(text, "off") || strings.EqualFold(text, "false")
}

func setting(least int, parse func(string) (int64, bool), want, pattern string) codec[Setting] {
	c := scalar(func(text string) (Setting, error) {
		value, ok := parse(strings.ToLower(text))
		switch {
		case isOff(text):
			return Setting{Stated: true, Off: true}, nil
		case !ok || value < int64(least) || value > math.MaxInt32:
			return Setting{}, fmt.Errorf("%q is not off or %s, from %d to %d", text, want, least, math.MaxInt32)
		}
		return Setting{Stated: true, Value: int(value)}, nil
	})
	c.schema = Schema{AnyOf: append(offSchema(),
		Schema{Type: []string{"integer"}, Minimum: &least},
		Schema{Type: []string{"string"}, Pattern: "^(" + pattern + ")$"})}
	return c
}

func parseCount(text string) (int64, bool) {
	value, err := strconv.ParseUint(text, 10, 32)
	return int64(value), err == nil
}

// parseSeconds reads 90, 7d or 1d12h. The standard parser knows no days.
func parseSeconds(text string) (int64, bool) {
	if !strings.ContainsAny(text, "dhms") {
		return parseCount(text)
	}
	var total int64
	for _, unit := range []struct {
		letter  string
		seconds int64
	}{{"d", 86400}, {"h", 3600}, {"m", 60}, {"s", 1}} {
		if digits, rest, found := strings.Cut(text, unit.letter); found {
			count, ok := parseCount(digits)
			if !ok {
				return 0, false
			}
			total, text = total+count*unit.seconds, rest
		}
	}
	return total, text == ""
}
