package nodeconfig

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/spelling"
)

// scope collects the findings of one group or file, and reads values into Go types.
type scope struct {
	findings []nodesize.Finding
	// unsized is set once a value that decides the size could not be read.
	unsized bool
}

const maxFindings = 200

func (s *scope) report(id nodesize.FindingID, severity nodesize.Severity, at nodesize.Location, format string, operands ...any) {
	f := nodesize.Finding{ID: id, Severity: severity, Location: at, Message: fmt.Sprintf(format, operands...) + "."}
	switch {
	case len(s.findings) < maxFindings:
		s.findings = append(s.findings, f)
	case len(s.findings) == maxFindings:
		f.ID, f.Severity = nodesize.FindingLimitExceeded, nodesize.Error
		f.Message = fmt.Sprintf("There are more than %d findings here, and the rest are left out. Mend these first.", maxFindings)
		s.findings = append(s.findings, f)
	}
}

func (s *scope) invalid(n node, format string, operands ...any) {
	s.report(nodesize.FindingInvalidSetting, nodesize.Error, n.location(), format, operands...)
}

var (
	// templateSyntax is what Terraform, Helm, Jinja and ERB leave behind.
	templateSyntax = lazyRegexp(`[$%]\{[^}\n]*\}|\{\{[^}\n]*\}\}|\{%[^\n]*%\}|<%[^\n]*%>`)
	// shellSyntax is what envsubst and documentation leave behind.
	shellSyntax = lazyRegexp(`\$[A-Za-z_]\w*|\$\([^)\n]*\)|^<[\w -]+>$`)
)

func (s *scope) unresolved(at nodesize.Location, placeholder string) {
	s.unsized = true
	s.report(nodesize.FindingUnresolvedValue, nodesize.Error, at, "%.80s is still a template placeholder. Render the template first", placeholder)
}

func placeholderIn(text string) string {
	if found := templateSyntax().FindString(text); found != "" {
		return found
	}
	return shellSyntax().FindString(text)
}

// usable reports whether n is present and of the kind wanted, and makes a finding if it is anything else.
func (s *scope) usable(n node, kind yaml.Kind, wanted string) bool {
	if !n.present() {
		return false
	}
	placeholder := placeholderIn(n.scalar())
	// To YAML, {{ x }} is a mapping whose key is a mapping.
	if n.is(yaml.MappingNode) && len(n.value.Content) > 0 && n.value.Content[0].Kind == yaml.MappingNode {
		placeholder = "{{ ... }}"
	}
	switch {
	case placeholder != "":
		s.unresolved(n.location(), placeholder)
	case !n.is(kind):
		s.unsized = true
		s.invalid(n, "%s must be %s", n.name(), wanted)
	default:
		return true
	}
	return false
}

func (n node) name() string { return n.path[strings.LastIndex(n.path, ".")+1:] }

// mapping returns n, after a finding if it is present and no mapping.
func (s *scope) mapping(n node) node {
	if !s.usable(n, yaml.MappingNode, "a map of keys and values; check its indentation") {
		n.value = nil
	}
	return n
}

// descend follows keys through mappings.
func (s *scope) descend(n node, keys ...string) node {
	for _, key := range keys {
		n = s.mapping(n).get(key)
	}
	return n
}

func (s *scope) list(n node) []node {
	if !s.usable(n, yaml.SequenceNode, "a list") {
		return nil
	}
	return n.items()
}

// text returns any scalar as written, or "".
func (s *scope) text(n node) string {
	if !s.usable(n, yaml.ScalarNode, "a single value") {
		return ""
	}
	return n.scalar()
}

// quoted is text for a consumer that takes only strings. id is what follows if it gets a number.
func (s *scope) quoted(n node, id nodesize.FindingID) (string, bool) {
	if !s.usable(n, yaml.ScalarNode, "a string") {
		return "", false
	}
	if n.value.ShortTag() != "!!str" {
		s.report(id, nodesize.Error, n.location(), "%s is refused unless it is a string. Write %s", n.name(), spelling.Quote(n.scalar()))
	}
	return n.scalar(), true
}

// integer returns nil for anything but a 32-bit whole number. id is what follows if it is anything else.
func (s *scope) integer(n node, id nodesize.FindingID) *int {
	if !s.usable(n, yaml.ScalarNode, "a whole number") {
		return nil
	}
	var number float64
	err := n.value.Decode(&number)
	if n.value.ShortTag() == "!!str" {
		if number, err = strconv.ParseFloat(n.scalar(), 64); err == nil {
			s.report(id, nodesize.Error, n.location(), "%s is refused as a string. Write %.20s without quotes", n.name(), n.scalar())
		}
	}
	if err != nil || number != math.Trunc(number) || math.Abs(number) > math.MaxInt32 {
		s.unsized = true
		s.report(id, nodesize.Error, n.location(), "%s is %s, but must be a whole number up to %d", n.name(), spelling.Quote(n.scalar()), math.MaxInt32)
		return nil
	}
	return new(int(number))
}

// boolean takes YAML's spellings, the older yes and on included, and quoted ones as Go's strconv does.
func (s *scope) boolean(n node) bool {
	if !s.usable(n, yaml.ScalarNode, "true or false") {
		return false
	}
	value, err := strconv.ParseBool(n.scalar())
	if err != nil && (n.value.Style != 0 || n.value.Decode(&value) != nil) {
		s.invalid(n, "%s is %s, but must be true or false", n.name(), spelling.Quote(n.scalar()))
	}
	return value
}
