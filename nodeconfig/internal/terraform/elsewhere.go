package terraform

import (
	"maps"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/nodeconfig/internal/tfeval"
)

// This file is for a root whose variables get their values in a way that is not read, such as a workspace of HCP Terraform.

// reportSwitchedOff names the groups that only a default keeps from being made,
// in a root whose variables must come from elsewhere.
func (r *root) reportSwitchedOff(b *builder, t *translation) {
	lacking, in := b.Lacking(), b.Inputs
	in.Variables = slices.Clone(in.Variables)
	for _, name := range b.OffByDefault {
		in.Variables = append(in.Variables, tfeval.Flag(name, "true"))
	}
	// Beside groups that exist, an empty collection is most likely of optional extras.
	if len(t.Groups) == 0 {
		for _, name := range b.EmptyByDefault {
			in.Variables = append(in.Variables, tfeval.NotKnown(name))
		}
	}
	if lacking == "" || len(in.Variables) == len(b.Variables) {
		return
	}
	switched, err := build(tfeval.Evaluate(b.Root.Config, in))
	made := map[string]bool{}
	for _, group := range t.managed(nodeGroupType, autoScalingType) {
		made[group.shortName()] = true
	}
	for _, group := range switched.stack.managed(nodeGroupType, autoScalingType) {
		if isNodes := group.kind == nodeGroupType || group.module.isEKSGroup(); err == nil && isNodes && !made[group.shortName()] {
			t.Add(finding.NotSized.At(group.at(), "The group %s is switched off by a variable's default. But the variables come from elsewhere, "+
				"since var.%s has no value here, so it may exist", spelling.Quote(group.shortName()), lacking).
				Advise("Give them with --var or --var-file"))
		}
	}
}

// typesAssignment gives instance types to a name that is no resource's own argument.
var typesAssignment = document.Pattern(`(?m)^[ \t]*(\w+_instance_types?)[ \t]*=[\s[]*"\w`)

// assignments are the places in source that give types to one name, and a root that may take them.
type assignments struct {
	files []string
	root  string
}

func (s *sourceReader) noteAssignments(src document.Source) {
	if !strings.Contains(src.Text, "_instance_type") {
		return
	}
	for _, match := range typesAssignment().FindAllStringSubmatch(src.Text, -1) {
		if s.assigned[match[1]] == nil {
			s.assigned[match[1]] = &assignments{}
		}
		s.assigned[match[1]].files = append(s.assigned[match[1]].files, src.File)
	}
}

func (r *root) noteSetElsewhere(config *tfeval.Config) {
	for name := range config.Variables() {
		if a := r.assigned[name]; a != nil && r.lacksValues {
			a.root = r.name
		}
	}
}

// reportSetElsewhere reports the files that no root with nodes uses, and that seem to set such a root's types.
func (s *sourceReader) reportSetElsewhere() {
	for _, name := range slices.Sorted(maps.Keys(s.assigned)) {
		a := s.assigned[name]
		for _, file := range a.files {
			if a.root != "" && s.outcomes[file] == nil {
				s.settlementOf(file).reason = finding.NotRead.At(finding.Location{File: file},
					"This seems to set the variable %s of the root module %s, in a way that is not read", name, a.root).
					Advise("Give that root's variables with --var or --var-file")
			}
		}
	}
}
