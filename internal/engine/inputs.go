package engine

import (
	"errors"
	"fmt"
	"strings"

	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/nodeconfig"
)

// The settings that say how files are rendered.
const (
	varSetting       = "var"
	varFileSetting   = "var-file"
	workspaceSetting = "workspace"
	valuesSetting    = "values"
)

// input is a value that [Overrides.inputs] reads from its text.
func input(typeName string) Value {
	return Value{Type: typeName, set: func(_ *Overrides, text string) error {
		switch name, _, isPair := strings.Cut(text, "="); {
		case typeName == "NAME=VALUE" && (!isPair || name == ""):
			return errors.New("write NAME=VALUE")
		case text == "":
			return errors.New("must not be empty")
		}
		return nil
	}}
}

func (v GivenValue) isFile() bool { return v.Name == varFileSetting || v.Name == valuesSetting }

func (o *Overrides) inputs() (in nodeconfig.Inputs) {
	for _, v := range o.Given {
		switch v.Name {
		case varSetting:
			name, value, _ := strings.Cut(v.Text, "=")
			in.Variables = append(in.Variables, nodeconfig.Variable{Name: name, Value: value})
		case varFileSetting:
			in.Variables = append(in.Variables, nodeconfig.Variable{File: v.Text})
		case workspaceSetting:
			in.Workspace = v.Text
		case valuesSetting:
			in.Values = append(in.Values, v.Text)
		}
	}
	return in
}

// MoveFiles returns the overrides with another name for each file of variables or values.
func (o Overrides) MoveFiles(move func(name string) string) Overrides {
	o.Given = append([]GivenValue(nil), o.Given...)
	for i, v := range o.Given {
		if v.isFile() {
			o.Given[i].Text = move(v.Text)
		}
	}
	return o
}

func (o *Overrides) checkFiles(tree *source.Tree) error {
	for _, v := range o.Given {
		if _, err := tree.Stat(v.Text); v.isFile() && err != nil {
			return fmt.Errorf("%s %s: %w", v.Name, v.Text, err)
		}
	}
	return nil
}

// checkWithin keeps a project that the caller has not named from leading to files outside its repository.
func (p *project) checkWithin(repository source.Repository, name string) error {
	for _, entry := range p.entries {
		for _, v := range entry.Overrides.Given {
			if v.isFile() && !repository.Holds(v.Text) {
				return fmt.Errorf("%s: %s %s: %w", name, v.Name, v.Text, source.ErrOutside)
			}
		}
	}
	return nil
}

// inputs lets the request add to what the project says.
func (r *Request) inputs(file string) nodeconfig.Inputs {
	o := r.Overrides.over(r.rules[file].Overrides)
	return o.inputs()
}
