package finding

import "slices"

// ID is the kind of a finding. [Kinds] describes each.
type ID string

// Kind describes the findings of one id.
type Kind struct {
	ID ID
	// Severity is the usual one. Help says where a finding has another.
	Severity    Severity
	Title, Help string
}

// Kinds returns the catalogue of every kind of finding, in the order of docs/findings.md.
func Kinds() []Kind { return slices.Clone(kinds) }

// severity is Warning for a caller's own id.
func (id ID) severity() Severity {
	for i := range kinds {
		if kinds[i].ID == id {
			return kinds[i].Severity
		}
	}
	return Warning
}
