package tfeval

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
)

// Variables are values for a root's variables.
type Variables struct {
	values map[string]*Value
	// isFlag says that the values are texts, to be parsed if their variable's type is not a scalar's.
	isFlag bool
	// unread names a file that may set any variable.
	unread string
}

// Unread stands for a file that cannot be read, as one that is encrypted cannot. Any variable may be set there.
func Unread(name string) Variables { return Variables{unread: filepath.Base(name)} }

// Names returns those of the variables, in no order.
func (v Variables) Names() []string { return slices.Collect(maps.Keys(v.values)) }

// Flag returns what -var NAME=VALUE gives.
func Flag(name, value string) Variables {
	return Variables{values: map[string]*Value{name: text(value)}, isFlag: true}
}

// NotKnown gives a variable a value that is not known.
func NotKnown(name string) Variables {
	return Variables{values: map[string]*Value{name: unknown("var."+name, "Give it with --var or --var-file")}}
}

// ParseVariables reads a .tfvars or a .tfvars.json file. Its error is a [*FileError].
func ParseVariables(src document.Source) (Variables, error) {
	s, at := newEvaluation().newScope(nil, nil), document.Place{File: src.File, Line: 1}
	var all *Value
	if isJSON(src.File) {
		all = decode(s, []*Value{withLines(text(src.Text), at)})
	} else if body, err := parse(src); err != nil {
		return Variables{}, err
	} else {
		all = s.body(body)
	}
	if err := s.err; err != nil || all.kind != document.Map {
		return Variables{}, &FileError{finding.Location{File: src.File}, cmp.Or(err, errNoObject)}
	}
	v := Variables{values: map[string]*Value{}}
	for i, name := range all.keys {
		v.values[name] = all.items[i]
	}
	return v, nil
}
