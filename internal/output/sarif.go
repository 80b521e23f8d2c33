package output

import (
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pinfloat/pinfloat/internal/config/checkid"
	"github.com/pinfloat/pinfloat/pkg/report"
)

// The part of SARIF 2.1.0 that findings need.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver sarifDriver `json:"driver"`
		} `json:"tool"`
		Results []sarifResult `json:"results"`
	}
	sarifDriver struct {
		Name    string      `json:"name"`
		Version string      `json:"version"`
		Rules   []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID               string    `json:"id"`
		ShortDescription sarifText `json:"shortDescription"`
		FullDescription  sarifText `json:"fullDescription"`
		Help             sarifText `json:"help"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID    string          `json:"ruleId"`
		RuleIndex int             `json:"ruleIndex"`
		Level     string          `json:"level"`
		Message   sarifText       `json:"message"`
		Locations []sarifLocation `json:"locations"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				StartLine int `json:"startLine"`
			} `json:"region"`
		} `json:"physicalLocation"`
		Logical []sarifLogical `json:"logicalLocations,omitempty"`
	}
	sarifLogical struct {
		Name string `json:"fullyQualifiedName"`
		Kind string `json:"kind"`
	}
)

// SARIF writes findings for code-scanning tools.
func SARIF(w io.Writer, findings []report.Finding, version string) error {
	run := sarifRun{Results: []sarifResult{}}
	driver := sarifDriver{Name: "pinfloat", Version: version, Rules: []sarifRule{}}
	// In a SARIF message, [text](target) would be a link.
	literal := strings.NewReplacer("](", `\](`)
	for _, f := range findings {
		index := slices.IndexFunc(driver.Rules, func(rule sarifRule) bool { return rule.ID == f.Check })
		if index < 0 {
			index = len(driver.Rules)
			driver.Rules = append(driver.Rules, ruleFor(f.Check))
		}
		run.Results = append(run.Results, sarifResult{
			f.Check, index, Level(f.Severity), sarifText{literal.Replace(Sentence(f))},
			[]sarifLocation{locate(f.Place)},
		})
	}
	run.Tool.Driver = driver
	return JSON(w, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

func ruleFor(id string) sarifRule {
	check, isBuiltIn := checkid.Find(id)
	if !isBuiltIn {
		check, _ = checkid.Find(report.Require)
		check.Summary = "The policy's require entry " + id
	}
	summary, fix := check.Summary, check.Fix
	return sarifRule{
		ID: id, ShortDescription: sarifText{summary}, FullDescription: sarifText{summary + ". " + fix},
		Help: sarifText{fix},
	}
}

func locate(p report.Place) (l sarifLocation) {
	file, line := location(p)
	if file == "" {
		file = StandardInput
	}
	l.Physical.Artifact.URI = (&url.URL{Path: filepath.ToSlash(file)}).String()
	// GitHub needs a line.
	l.Physical.Region.StartLine = max(line, 1)
	if name := objectName(p); name != "" {
		l.Logical = []sarifLogical{{name, "resource"}}
	}
	return l
}
