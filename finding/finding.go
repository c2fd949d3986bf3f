// Package finding holds what nodesize has to say about a node, a group or a file, and the catalogue of all that it can say.
package finding

import (
	"encoding/json"
	"fmt"
	"strings"
)

// Finding is something that a user should know about a node, a group or a file.
type Finding struct {
	ID       ID       `json:"id"`
	Severity Severity `json:"severity"`
	// Summary names the cause and the figures.
	Summary string `json:"summary"`
	// Advice, where there is some, says what to do.
	Advice string `json:"advice,omitempty"`
	// Setting names what the advice would change or fill in, for the findings that may get a remedy or wait for a parameter.
	Setting string `json:"setting,omitempty"`
	// Remedy, where there is one, is the setting to paste, in the syntax of the node's own configuration.
	// With it, the node's whole group loses this finding and gains no warning. One of a single line also ends the Advice.
	Remedy string `json:"remedy,omitempty"`
	// RemedyAt is the object in the user's file that Remedy is merged into.
	RemedyAt Location `json:"remedyAt,omitzero"`

	Location
	Group        string `json:"group,omitempty"`
	InstanceType string `json:"instanceType,omitempty"`
	// Node is the name of a real node.
	Node string `json:"node,omitempty"`
}

// At returns a finding of this kind, with the catalogue's severity. The format gives the summary without its full stop.
func (id ID) At(at Location, format string, operands ...any) Finding {
	return Finding{ID: id, Severity: id.severity(), Location: at, Summary: fmt.Sprintf(format, operands...) + "."}
}

// Advise returns the finding with this advice in place of any that it had. The format gives it without its full stop.
func (f Finding) Advise(format string, operands ...any) Finding {
	if f.Advice = fmt.Sprintf(format, operands...); f.Advice != "" {
		f.Advice += "."
	}
	return f
}

// AlsoAdvise returns the finding with one more sentence of advice.
func (f Finding) AlsoAdvise(format string, operands ...any) Finding {
	if f.Advice != "" {
		f.Advice += " "
	}
	f.Advice += fmt.Sprintf(format, operands...) + "."
	return f
}

// Suggest returns the finding with the advice to write what was probably meant.
func (f Finding) Suggest(meant string) Finding {
	f.Advice = "Did you mean " + meant + "?"
	return f
}

// About returns the finding with its Setting.
func (f Finding) About(setting string) Finding {
	f.Setting = setting
	return f
}

// As returns the finding with another severity than its kind's usual one.
func (f Finding) As(s Severity) Finding {
	f.Severity = s
	return f
}

// Message returns the summary and then the advice.
func (f Finding) Message() string {
	if f.Advice == "" {
		return f.Summary
	}
	return f.Summary + " " + f.Advice
}

func (f Finding) String() string { return fmt.Sprintf("%s %s: %s", f.Severity, f.ID, f.Message()) }

// MarshalJSON adds the key "message" to the fields.
func (f Finding) MarshalJSON() ([]byte, error) {
	type fields Finding
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // the caller's own encoder decides that
	err := encoder.Encode(struct {
		fields
		Message string `json:"message"`
	}{fields(f), f.Message()})
	return []byte(text.String()), err
}
