package model

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
)

// Scope collects the findings about one thing, and reads its values into Go types.
type Scope struct {
	Findings []finding.Finding
	// Unsized is set once something that decides the size cannot be known.
	Unsized bool
	// Environment is set in a group, a template or a cluster whose source is read once for each of several sets of inputs.
	Environment string
	// Registration is what a kubelet is told to give its Node. It counts wherever the findings do.
	Registration Registration
}

// MaxFindings is the most that one scope keeps.
const MaxFindings = 200

// Add keeps a finding.
func (s *Scope) Add(f finding.Finding) {
	switch {
	case len(s.Findings) < MaxFindings:
		s.Findings = append(s.Findings, f)
	case len(s.Findings) == MaxFindings:
		s.Findings = append(s.Findings, finding.LimitExceeded.At(f.Location,
			"There are more than %d findings here, and the rest are left out", MaxFindings).As(f.Severity).
			Advise("Mend these first"))
	default:
		s.Findings[MaxFindings].Severity = max(s.Findings[MaxFindings].Severity, f.Severity)
	}
	// One of each kind is always kept, since some say that the figures are not whole.
	isAlike := func(kept finding.Finding) bool { return kept.ID == f.ID && kept.Severity == f.Severity }
	if len(s.Findings) > MaxFindings && !slices.ContainsFunc(s.Findings, isAlike) {
		s.Findings = append(s.Findings, f)
	}
}

// Stop keeps a finding after which nothing is sized.
func (s *Scope) Stop(f finding.Finding) {
	s.Unsized = true
	s.Add(f)
}

// Include takes over what another scope found.
func (s *Scope) Include(other Scope) {
	s.Unsized = s.Unsized || other.Unsized
	s.Registration = s.Registration.with(other.Registration)
	for _, f := range other.Findings {
		s.Add(f)
	}
}

// Invalid reports a value that its consumer refuses.
func (s *Scope) Invalid(n document.Node, format string, operands ...any) {
	s.Add(finding.InvalidSetting.At(n.Location(), format, operands...))
}

// Unresolved reports a sizing value that is still a placeholder.
func (s *Scope) Unresolved(at finding.Location, placeholder string) {
	s.Stop(StillATemplate(at, placeholder))
}

// StillATemplate is the finding for a placeholder.
func StillATemplate(at finding.Location, placeholder string) finding.Finding {
	return finding.UnresolvedValue.At(at, "%.80s is still a template placeholder", placeholder).
		About(fmt.Sprintf("%.80s", placeholder)).Advise("Render the template first")
}

// Unreadable reports why a text inside a document could not be parsed.
func (s *Scope) Unreadable(src document.Source, err error) {
	if template, ok := errors.AsType[*document.TemplateError](err); ok {
		s.Stop(finding.UnresolvedValue.At(template.At, "This line is still a template placeholder").
			Advise("Render the template first"))
	} else if _, ok := errors.AsType[document.LimitError](err); ok {
		s.Stop(finding.NotSized.At(src.Location(), "This text is not read: %v", err))
	} else if syntax, ok := errors.AsType[*document.SyntaxError](err); ok {
		s.Stop(finding.InvalidSetting.At(syntax.At, "This text does not parse: %v", err))
	} else {
		s.Stop(finding.InvalidSetting.At(src.Location(), "This text does not parse: %v", err))
	}
}

// expect returns the state of n, with a finding if it is a placeholder or of the wrong kind.
func (s *Scope) expect(n document.Node, rightKind bool, wanted string) State {
	switch {
	case !n.Present():
		return Unset
	case n.Value().RevealedBy != "":
		s.Stop(finding.NotSized.At(n.Location(), "%.100s is not known here, and decides the size", cmp.Or(n.Value().Text, n.Key())).
			Advise("%s", n.Value().RevealedBy))
	case n.Placeholder() != "":
		s.Unresolved(n.Location(), n.Placeholder())
	case !rightKind:
		s.Stop(finding.InvalidSetting.At(n.Location(), "%.100s must be %s", n.Key(), wanted))
	default:
		return Set
	}
	return Unknown
}

// Map follows keys through maps, and returns a map. For anything else it returns an absent node, after a finding.
func (s *Scope) Map(n document.Node, keys ...string) document.Node {
	n = s.Descend(n, keys...)
	if s.expect(n, n.Kind() == document.Map, "a map of keys and values; check its indentation") == Unknown {
		return n.Without()
	}
	return n
}

// Descend follows keys through maps to any value.
func (s *Scope) Descend(n document.Node, keys ...string) document.Node {
	for _, key := range keys {
		n = s.Map(n).Get(key)
	}
	return n
}

// List returns the items of a list.
func (s *Scope) List(n document.Node) []document.Node {
	s.expect(n, n.Kind() == document.List, "a list")
	return n.Items()
}

// Text returns any scalar as written. An empty one is Unset.
func (s *Scope) Text(n document.Node) Value[string] {
	v := Value[string]{State: s.expect(n, n.IsScalar(), "a single value"), At: n.Location()}
	if v.State == Set {
		if v.Value = n.Text(); v.Value == "" {
			v.State = Unset
		}
	}
	return v
}

// Number returns a whole number of 32 bits, which may be written as a string.
func (s *Scope) Number(n document.Node) Value[int] {
	text := s.Text(n)
	v := Value[int]{State: text.State, At: text.At}
	if v.State != Set {
		return v
	}
	var err error
	if v.Value, err = ParseNumber(n); err != nil {
		v.State = Unknown
		s.Stop(finding.InvalidSetting.At(v.At, "%.100s is %s, but must be a whole number up to %d",
			n.Key(), spelling.Quote(n.Text()), math.MaxInt32))
	}
	return v
}

// Integer is Number for a consumer that refuses strings.
func (s *Scope) Integer(n document.Node) Value[int] {
	v := s.Number(n)
	if v.State == Set && n.Kind() == document.String {
		s.Add(finding.InvalidSetting.At(v.At, "%.100s is refused as a string", n.Key()).
			Advise("Write %d without quotes", v.Value))
	}
	return v
}

// ParseNumber reads a scalar as a whole number of 32 bits, in any of YAML's spellings: 20, 20.0, 2e1, 0x14.
func ParseNumber(n document.Node) (int, error) {
	base := 10
	if n.Kind() == document.Number {
		base = 0
	}
	if whole, err := strconv.ParseInt(n.Text(), base, 32); err == nil {
		return int(whole), nil
	}
	number, err := strconv.ParseFloat(n.Text(), 64)
	if err != nil || number != math.Trunc(number) || math.Abs(number) > math.MaxInt32 {
		return 0, strconv.ErrSyntax
	}
	return int(number), nil
}

var olderBooleans = map[string]bool{"y": true, "yes": true, "on": true, "n": false, "no": false, "off": false}

// Bool takes YAML's spellings, the older yes and on included, and quoted ones as Go's strconv does.
func (s *Scope) Bool(n document.Node) Value[bool] {
	text := s.Text(n)
	v := Value[bool]{State: text.State, At: text.At}
	value, err := strconv.ParseBool(text.Value)
	older, isOlder := olderBooleans[strings.ToLower(text.Value)]
	switch {
	case v.State != Set:
	case err == nil:
		v.Value = value
	case isOlder && !n.Quoted():
		v.Value = older
	default:
		v.State = Unknown
		s.Invalid(n, "%.100s is %s, but must be true or false", n.Key(), spelling.Quote(text.Value))
	}
	return v
}

// GiB reads a volume's size in GiB, as EC2's API takes it. A size of 0 is Unset.
func (s *Scope) GiB(size Value[int]) Value[int64] {
	v := Value[int64]{int64(size.Value) << 30, size.State, size.At}
	switch {
	case v.State == Set && v.Value == 0:
		v.State = Unset
	case v.Value < 0:
		v.Value, v.State = 0, Unknown
		s.Stop(finding.InvalidSetting.At(v.At, "The volume's size is %d, but must not be negative", size.Value))
	}
	return v
}
