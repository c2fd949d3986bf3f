package engine

import "github.com/nodesize/nodesize/finding"

// Summary is what remains of groups that have gone by.
type Summary struct {
	// Findings are those that the policy lets count.
	Findings []Folded
	Tally    Tally
	// Sized counts the groups that have nodes.
	Sized int
}

// maxKept bounds a summary's memory. Findings that are printed as they come are not limited.
const maxKept = 50_000

// Add folds findings, and keeps and counts them.
func (s *Summary) Add(findings []finding.Finding) {
	for _, f := range Fold(findings) {
		s.Tally.Add(f.Severity, 1)
		switch {
		case len(s.Findings) < maxKept:
			s.Findings = append(s.Findings, f)
		case len(s.Findings) == maxKept:
			rest := finding.LimitExceeded.At(f.Location, "There are more than %d findings, and the rest are left out", maxKept)
			s.Findings = append(s.Findings, Folded{Finding: rest.As(f.Severity).Advise("Mend these first")})
		default:
			s.Findings[maxKept].Severity = max(s.Findings[maxKept].Severity, f.Severity)
		}
	}
}

// Tally counts findings by severity.
type Tally struct{ Errors, Warnings, Infos int }

// Count returns the tally of findings that are already filtered.
func Count(findings []finding.Finding) Tally {
	var t Tally
	for i := range findings {
		t.Add(findings[i].Severity, 1)
	}
	return t
}

// Add counts that many findings of one severity.
func (t *Tally) Add(s finding.Severity, count int) {
	switch s {
	case finding.Error:
		t.Errors += count
	case finding.Warning:
		t.Warnings += count
	default:
		t.Infos += count
	}
}
