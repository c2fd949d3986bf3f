package finding

import "fmt"

// Severity says how much a finding matters. Severities are ordered, and the zero value is below them all.
// In JSON they are "info", "warning" and "error".
type Severity int8

const (
	// Info qualifies a figure.
	Info Severity = iota + 1
	// Warning means that the node comes up, but probably not as intended. What rests on an assumption is at most this.
	Warning
	// Error means that the real tool refuses it, or that the node does not work.
	Error
)

// AtLeast is s >= other.
func (s Severity) AtLeast(other Severity) bool { return s >= other }

func (s Severity) String() string {
	switch s {
	case Info:
		return "info"
	case Warning:
		return "warning"
	case Error:
		return "error"
	}
	return ""
}

// MarshalText returns the severity's name.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText takes a severity's name.
func (s *Severity) UnmarshalText(name []byte) error {
	for known := range Error + 1 {
		if known.String() == string(name) {
			*s = known
			return nil
		}
	}
	return fmt.Errorf("severity %q: must be info, warning or error", name)
}
