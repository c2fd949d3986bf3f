package report

import (
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/engine"
)

// These types are the part of SARIF 2.1.0 that code scanning tools read.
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
		Name           string      `json:"name"`
		Version        string      `json:"version,omitempty"`
		InformationURI string      `json:"informationUri"`
		Rules          []sarifRule `json:"rules"`
	}
	sarifRule struct {
		ID                   finding.ID `json:"id"`
		ShortDescription     sarifText  `json:"shortDescription"`
		FullDescription      sarifText  `json:"fullDescription"`
		Help                 sarifText  `json:"help"`
		DefaultConfiguration struct {
			Level string `json:"level"`
		} `json:"defaultConfiguration"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID    finding.ID      `json:"ruleId"`
		RuleIndex int             `json:"ruleIndex"`
		Level     string          `json:"level"`
		Message   sarifText       `json:"message"`
		Locations []sarifLocation `json:"locations,omitempty"`
	}
	sarifLocation struct {
		Physical sarifPhysical  `json:"physicalLocation,omitzero"`
		Logical  []sarifLogical `json:"logicalLocations,omitempty"`
	}
	sarifPhysical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region,omitzero"`
	}
	sarifLogical struct {
		Name string `json:"name"`
	}
)

// In a SARIF text, braces mark placeholders and [text](target) is a link.
var sarifEscapes = strings.NewReplacer("{", "{{", "}", "}}", "](", "] (")

func newSARIFText(text string) sarifText { return sarifText{sarifEscapes.Replace(text)} }

func writeSARIF(w io.Writer, r Findings) error {
	run := sarifRun{Results: []sarifResult{}}
	run.Tool.Driver = sarifDriver{
		Name: "nodesize", Version: r.Version, InformationURI: "https://github.com/nodesize/nodesize", Rules: sarifRules(),
	}
	for f := range r.folded() {
		run.Results = append(run.Results, sarifResult{
			RuleID:    f.ID,
			RuleIndex: slices.IndexFunc(run.Tool.Driver.Rules, func(rule sarifRule) bool { return rule.ID == f.ID }),
			Level:     sarifLevel(f.Severity),
			Message:   newSARIFText(annotation(f)),
			Locations: sarifLocations(f),
		})
	}
	const schema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
	return writeJSON(w, sarifLog{schema, "2.1.0", []sarifRun{run}})
}

func sarifRules() []sarifRule {
	var rules []sarifRule
	for _, kind := range finding.Kinds() {
		help := newSARIFText(kind.Help)
		rule := sarifRule{ID: kind.ID, ShortDescription: newSARIFText(kind.Title), FullDescription: help, Help: help}
		rule.DefaultConfiguration.Level = sarifLevel(kind.Severity)
		rules = append(rules, rule)
	}
	return rules
}

func sarifLevel(s finding.Severity) string {
	if s == finding.Info {
		return "note"
	}
	return s.String()
}

func sarifLocations(f engine.Folded) []sarifLocation {
	if f.File == "" && f.Node == "" {
		return nil
	}
	var at sarifLocation
	if f.File != "" {
		at.Physical.Artifact.URI, at.Physical.Region.StartLine = uriOf(f.File), f.Line
	}
	if f.Node != "" {
		at.Logical = []sarifLogical{{f.Node}}
	}
	return []sarifLocation{at}
}

// uriOf keeps a relative path relative, which is how a tool finds the file in its own checkout.
func uriOf(file string) string {
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(file))}
	if filepath.IsAbs(file) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	return uri.String()
}
