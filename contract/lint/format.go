package lint

import (
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/text/width"

	"centaur/workspace/text"
)

// A Summary is a Report as JSON gives it.
type Summary struct {
	Result   string    `json:"result"` // PASS or BLOCKED_SPEC
	Files    int       `json:"files"`
	Errors   int       `json:"errors"`
	Warnings int       `json:"warnings"`
	Problems []Finding `json:"problems"`
}

// Summary counts what was found.
func (r *Report) Summary() Summary {
	s := Summary{Result: "PASS", Files: r.Files, Errors: r.errors(), Problems: append([]Finding{}, r.Findings...)}
	if s.Warnings = len(r.Findings) - s.Errors; s.Errors > 0 {
		s.Result = "BLOCKED_SPEC"
	}
	return s
}

func (s Summary) String() string {
	return fmt.Sprintf("%s (files: %d, errors: %d, warnings: %d)", s.Result, s.Files, s.Errors, s.Warnings)
}

// WriteText writes each problem with its line of the file, and then the result.
func (r *Report) WriteText(w io.Writer) {
	for _, f := range r.Findings {
		fmt.Fprintln(w, strings.ReplaceAll(f.Error(), "\n", " "))
		if strings.TrimSpace(f.line) != "" {
			shown, indent := snippet(f.line, f.Col)
			fmt.Fprintf(w, "%5d | %s\n      | %*s^\n", f.Line, shown, indent, "")
		}
	}
	fmt.Fprintln(w, r.Summary())
}

// snippet returns the part of a line around a column, and how many cells of a terminal precede that column.
func snippet(line string, col int) (shown string, indent int) {
	const around = 60
	runes := []rune(strings.ReplaceAll(line, "\t", " "))
	at := min(max(0, col-1), len(runes))
	before, after := string(runes[max(0, at-around):at]), string(runes[at:min(at+around, len(runes))])
	if at > around {
		before = "…" + before
	}
	if at+around < len(runes) {
		after += "…"
	}
	for _, r := range text.Plain(before) {
		if indent++; slices.Contains([]width.Kind{width.EastAsianWide, width.EastAsianFullwidth}, width.LookupRune(r).Kind()) {
			indent++
		}
	}
	return before + after, indent
}

func (f Finding) level() string {
	if f.Warning {
		return "warning"
	}
	return "error"
}

// WriteGitHub writes each problem as an annotation of GitHub Actions, and then the result.
func (r *Report) WriteGitHub(w io.Writer) {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	for _, f := range r.Findings {
		fmt.Fprintf(w, "::%s file=%s,line=%d,col=%d,title=%s::%s\n", f.level(), property.Replace(f.File), f.Line, f.Col, f.Rule, data.Replace(f.Message))
	}
	fmt.Fprintln(w, r.Summary())
}

// SARIF is a report in the Static Analysis Results Interchange Format, 2.1.0.
type SARIF struct {
	Schema  string      `json:"$schema"`
	Version string      `json:"version"`
	Runs    [1]sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string `json:"name"`
			Version string `json:"version"`
		} `json:"driver"`
	} `json:"tool"`
	ColumnKind string        `json:"columnKind"`
	Results    []sarifResult `json:"results"`
}

type sarifResult struct {
	RuleID  string `json:"ruleId"`
	Level   string `json:"level"`
	Message struct {
		Text string `json:"text"`
	} `json:"message"`
	Locations [1]struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				Line   int `json:"startLine"`
				Column int `json:"startColumn"`
			} `json:"region"`
		} `json:"physicalLocation"`
	} `json:"locations"`
}

// SARIF returns the report for code-scanning tools, as made by a version of Centaur.
func (r *Report) SARIF(version string) SARIF {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: make([]sarifResult, len(r.Findings))}
	run.Tool.Driver.Name, run.Tool.Driver.Version = "centaur", version
	for i, f := range r.Findings {
		result := &run.Results[i]
		result.RuleID, result.Level, result.Message.Text = f.Rule, f.level(), f.Message
		at := &result.Locations[0].Physical
		at.Artifact.URI, at.Region.Line, at.Region.Column = (&url.URL{Path: f.File}).String(), f.Line, f.Col
	}
	return SARIF{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", [1]sarifRun{run}}
}
