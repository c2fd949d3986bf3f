// Package engine turns a user's files, flags and .nodesize.yaml into sized groups and the findings that count.
// Package lint and every command stand on it. Groups come one at a time, so that memory does not grow with their number.
package engine

import (
	"iter"
	"slices"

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

// Notef passes a remark to Note, if that is set.
func (r *Request) Notef(format string, operands ...any) {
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
			r.Notef("--parameter has no effect without a CloudFormation template")
		}
		o := r.override("")
		g := nodeconfig.Group{AnyType: true, Region: o.Region}
		o.Adjust(&g.Settings)
		config := &nodeconfig.Config{Catalog: r.Catalog, Groups: []nodeconfig.Group{g}}
		return config, r.Overrides.Validate(g.Settings.Launcher)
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
			if err := r.Overrides.Validate(launcher); err != nil {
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
	return nodeconfig.Override{OS: o.OS, Launcher: o.Launcher, Region: o.region, Adjust: o.Apply}
}

// Tree returns where the request's files are. It needs Files to be set.
func (r *Request) Tree() *source.Tree { return r.listing.Tree }

// RulesWithoutFiles returns what the request, and under it a named project, say of nodes that no file describes.
func (r *Request) RulesWithoutFiles() Rules {
	rules := r.rules[""]
	rules.Overrides = r.Overrides.over(rules.Overrides)
	rules.Ignore = slices.Concat(r.Policy.Ignore, rules.Ignore)
	if len(r.Types) > 0 {
		rules.Types = r.Types
	}
	return rules
}

// CheckTypes refuses a name or a glob that matches no type.
func CheckTypes(catalog *instanceinfo.Catalog, patterns []string) error {
	for _, pattern := range patterns {
		if _, err := catalog.Glob(pattern); err != nil {
			return err
		}
	}
	return nil
}
