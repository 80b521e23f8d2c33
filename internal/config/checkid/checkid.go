// Package checkid describes the ids that findings carry.
package checkid

import (
	"slices"

	"github.com/pinfloat/pinfloat/pkg/report"
)

// Off is the severity of a check that reports nothing.
const Off report.Severity = "off"

// Check describes an id.
type Check struct {
	ID      string
	Default report.Severity
	traits  traits
	// Fix says what to do about a finding, for formats that show help beside it.
	Summary, Fix string
}

type traits uint8

const (
	// A policy cannot set the severity of a fixed check, or exempt an object from it.
	fixed traits = 1 << iota
	reserved
	ofOutput
	ofImage
)

// Configurable lists the checks that `checks` and `exempt` may name.
var Configurable = slices.DeleteFunc(slices.Clone(All), func(c Check) bool { return c.traits&fixed != 0 })

// Find returns the check with this id. The id of a require entry has none.
func Find(id string) (Check, bool) {
	if i := slices.IndexFunc(All, func(c Check) bool { return c.ID == id }); i >= 0 {
		return All[i], true
	}
	return Check{}, false
}

func has(id string, wanted traits) bool {
	check, _ := Find(id)
	return check.traits&wanted != 0
}

// IsConfigurable reports a check that is in Configurable.
func IsConfigurable(id string) bool {
	check, isKnown := Find(id)
	return isKnown && check.traits&fixed == 0
}

// IsReserved reports an id that a require entry may not take.
func IsReserved(id string) bool { return has(id, reserved|fixed) }

// IsOfOutput reports a check that the output alone decides. The others are about what a run did.
func IsOfOutput(id string) bool { return has(id, ofOutput) }

// IsAboutAnImage reports whether a check's messages speak of an image or its pull policy, and not of a field.
func IsAboutAnImage(id string) bool { return has(id, ofImage) }

// IsStronger reports whether one severity outranks another.
func IsStronger(one, other report.Severity) bool {
	ranks := []report.Severity{Off, report.Note, report.Warn, report.Error}
	return slices.Index(ranks, one) > slices.Index(ranks, other)
}
