package testkit

import (
	"context"
	"fmt"

	"github.com/pinfloat/pinfloat/pkg/lookup"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// Answers is a registry client that knows a fixed answer for each kind and reference, such as "digest r.example/app:1".
// Everything else is not found.
type Answers map[string]lookup.Answer

// Connect is a lookup.Connect.
func (a Answers) Connect([]lookup.Host) (lookup.Registry, error) { return a, nil }

// Answer looks each request up.
func (a Answers) Answer(_ context.Context, requests []lookup.Request) (answers []lookup.Answer, err error) {
	for _, request := range requests {
		answer, isKnown := a[fmt.Sprintf("%s %s", request.Kind, request.Reference)]
		if !isKnown {
			answer.Fault = &report.Fault{Check: report.ImageNotFound, Message: "no such image"}
		}
		answers = append(answers, answer)
	}
	return answers, nil
}
