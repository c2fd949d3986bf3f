package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodesize/nodesize"
)

// policy decides which findings count, and which of them fail a command.
type policy struct {
	strict bool
	ignore []string
}

func addPolicyFlags(cmd *cobra.Command) *policy {
	p := &policy{}
	cmd.Flags().BoolVar(&p.strict, "strict", false, "exit with status 1 on a warning too")
	cmd.Flags().StringSliceVar(&p.ignore, "ignore", nil, "drop the findings with this `id`; may be repeated")
	return p
}

// filter returns a copy that is never nil, so that JSON shows [].
func (p *policy) filter(findings []nodesize.Finding) []nodesize.Finding {
	return slices.DeleteFunc(append([]nodesize.Finding{}, findings...), func(f nodesize.Finding) bool { return slices.Contains(p.ignore, string(f.ID)) })
}

func (p *policy) verdict(findings []nodesize.Finding) error {
	for _, f := range p.filter(findings) {
		if f.Severity == nodesize.Error || p.strict && f.Severity == nodesize.Warning {
			return errFindings
		}
	}
	return nil
}

// conclude prints findings beside a command's results, and gives its verdict.
func (a *app) conclude(p *policy, findings []nodesize.Finding) error {
	writeFolded(a.stderr, p.filter(findings))
	return p.verdict(findings)
}

// writeFindings prints findings as a command's results.
func (a *app) writeFindings(f format, findings []nodesize.Finding) error {
	if f == formatTable {
		writeFolded(a.stdout, findings)
		return nil
	}
	type row = nodesize.Finding
	return report[row]{rows: findings, csv: []column[row]{
		{title: "severity", cell: func(f *row) string { return string(f.Severity) }},
		{title: "id", cell: func(f *row) string { return string(f.ID) }},
		{title: "file", cell: func(f *row) string { return f.File }},
		{title: "line", cell: func(f *row) string { return countOrNone(f.Line) }},
		{title: "path", cell: func(f *row) string { return f.Path }},
		{title: "group", cell: func(f *row) string { return f.Group }},
		{title: "instanceType", cell: func(f *row) string { return f.InstanceType }},
		{title: "node", cell: func(f *row) string { return f.Node }},
		{title: "message", cell: func(f *row) string { return f.Message }},
	}}.write(a.stdout, f)
}

// folded is a finding, and the other types or nodes that have its like.
type folded struct {
	nodesize.Finding
	others []string
}

func fold(findings []nodesize.Finding) []*folded {
	// nth keeps apart two findings of one kind about the same type.
	type likeness struct {
		nodesize.Finding
		nth int
	}
	type occurrence struct {
		kind    nodesize.Finding
		subject string
	}
	var lines []*folded
	byLikeness, seen := map[likeness]*folded{}, map[occurrence]int{}
	for _, f := range findings {
		kind, subject := f, cmp.Or(f.Node, f.InstanceType)
		switch {
		case f.Node != "":
			kind.Node, kind.Message = "", ""
		case f.InstanceType != "" && f.ID != nodesize.FindingUnknownInstanceType:
			kind = nodesize.Finding{ID: f.ID, Severity: f.Severity, Group: f.Group, Location: nodesize.Location{File: f.File}}
		}
		key := likeness{kind, seen[occurrence{kind, subject}]}
		seen[occurrence{kind, subject}]++
		if line := byLikeness[key]; line != nil {
			line.others = append(line.others, subject)
		} else {
			byLikeness[key] = &folded{Finding: f}
			lines = append(lines, byLikeness[key])
		}
	}
	return lines
}

// writeFolded prints one line for each finding, in the form "where: severity id: message".
func writeFolded(w io.Writer, findings []nodesize.Finding) {
	const maxNamed = 5
	for _, line := range fold(findings) {
		where := strings.TrimSpace(line.Node + " " + line.Where())
		if line.Group != "" {
			where += " (" + line.Group + ")"
		}
		if where != "" {
			where += ": "
		}
		also := ""
		if count := len(line.others); count > 0 {
			also = fmt.Sprintf(" (also, with their own figures, on %d more: %s", count, strings.Join(line.others[:min(count, maxNamed)], ", "))
			if count > maxNamed {
				also += ", ..."
			}
			also += ")"
		}
		fmt.Fprintln(w, printable(where+line.String()+also))
	}
}
