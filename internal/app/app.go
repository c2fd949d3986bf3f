// Package app does what each command does, without flags or I/O, so that another front end can call it.
// Results come a group at a time, so that memory does not grow with the number of groups.
package app

import (
	"iter"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/nodeconfig"
)

// Request is what a user gives a command that sizes nodes.
type Request struct {
	// Catalog defaults to the embedded one.
	Catalog *instanceinfo.Catalog
	// Files is set by [Request.Open], and stays nil if none was given. The overrides then describe one group.
	Files iter.Seq[nodeconfig.File]
	// Types are names or globs. They supply the types where a file names none, and otherwise filter its types.
	Types []string
	// Filter narrows the types further. Where no type is named, it chooses among all.
	Filter    TypeFilter
	Overrides Overrides
	Policy    Policy
	// Parameters overrides the defaults of CloudFormation's parameters.
	Parameters map[string]string
	// Note, if set, receives remarks that are neither results nor findings.
	Note func(format string, operands ...any)

	listing *source.Listing
	rules   map[string]Rules
}

func (r *Request) note(format string, operands ...any) {
	if r.Note != nil {
		r.Note(format, operands...)
	}
}

// Read returns the groups that the request describes, with its overrides and rules applied.
func (r *Request) Read() (*nodeconfig.Config, error) { return r.read(false) }

// read with before takes a Terraform plan as things stand before it is applied.
func (r *Request) read(before bool) (*nodeconfig.Config, error) {
	if r.Files == nil {
		if len(r.Parameters) > 0 {
			r.note("--parameter has no effect without a CloudFormation template")
		}
		o := r.override("")
		g := nodeconfig.Group{AnyType: true, Region: o.Region}
		o.Adjust(&g.Settings)
		config := &nodeconfig.Config{Catalog: r.Catalog, Groups: []nodeconfig.Group{g}}
		return config, r.Overrides.validate(g.Settings.Launcher)
	}
	config, err := nodeconfig.Options{
		Catalog: r.Catalog, WorkingFolder: r.listing.Tree.AbsoluteWorkingFolder(), Override: r.override, Inputs: r.inputs,
		Parameters: r.Parameters, Before: before,
	}.Read(r.Files)
	if err != nil {
		return nil, err
	}
	validated := map[nodesize.Launcher]bool{}
	for _, g := range config.Groups {
		if launcher := g.Settings.Launcher; !validated[launcher] {
			if err := r.Overrides.validate(launcher); err != nil {
				return nil, err
			}
			validated[launcher] = true
		}
	}
	return config, nil
}

// override lets the request win over the project, and the project over the file.
func (r *Request) override(file string) nodeconfig.Override {
	o := r.Overrides.over(r.rules[file].Overrides)
	return nodeconfig.Override{OS: o.os, Launcher: o.launcher, Region: o.region, Adjust: o.Apply}
}

func checkTypes(catalog *instanceinfo.Catalog, patterns []string) error {
	for _, pattern := range patterns {
		if _, err := catalog.Glob(pattern); err != nil {
			return err
		}
	}
	return nil
}
