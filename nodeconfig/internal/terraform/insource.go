package terraform

import (
	"fmt"
	"slices"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/syntax"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// This file holds what translating source adds to translating a plan.

// noteUndecided reports a count or a for_each that is not known.
// Without the for_each, all else that is unknown likely follows from it.
func (r *resource) noteUndecided(g *model.Group) {
	switch open := r.undecided; {
	case open == nil:
	case open.IsCount:
		g.Add(finding.NotSized.At(g.At, "%.100s is not known here, so the group may not exist", open.What).As(finding.Info).
			Advise("%s", open.Advice))
	case !g.Unsized && (g.Template == nil || !g.Template.Unsized && !g.Template.UserData.Unsized):
		g.Add(finding.NotSized.At(g.At,
			"%.100s is not known here, and decides how many such groups there are. The figures are for one", open.What).
			As(finding.Info).Advise("%s", open.Advice))
	case !g.MayNotBeNodes || g.Template != nil && g.Template.ShowsNodes():
		g.Scope, g.Template, g.MayNotBeNodes, g.Prepare = model.Scope{}, &model.LaunchTemplate{}, false, nil
		g.Stop(finding.NotSized.At(g.At, "%.100s is not known here, and decides which groups there are", open.What).
			Advise("%s", open.Advice))
	}
}

// allowDrift is for source, which does not show whether a group exists.
// One that does is never sent a desired size that Terraform ignores.
func (r *resource) allowDrift(g *model.Group) {
	low, desired, high := g.Min.Value, g.Desired.Value, g.Max.Value
	if r.kind == autoScalingType && r.isCreated() && g.Desired.Known() && desired == 0 && g.Min.Known() {
		g.Desired.Value = low // the provider sends no 0 for a new group
		return
	}
	if !r.ignoresDesired || !g.Min.Known() || !g.Desired.Known() ||
		!g.Max.Known() || low > high || low <= desired && desired <= high {
		return
	}
	g.Add(finding.ScalingRange.At(g.Desired.At, "The desired size, %d, is not from %d to %d. Terraform ignores that once the group exists, "+
		"but could not make or replace it", desired, low, high).As(finding.Warning).Advise("Bring it within the range"))
	g.Desired.Value = min(max(desired, low), high)
}

// notKnown completes a sentence about an unknown value.
func (r *resource) notKnown(n document.Node) string {
	if r.declaration == nil {
		return "is not known until apply"
	}
	return fmt.Sprintf("is not known here (%.100s)", n.Value().Text)
}

// spellInHCL has a template's remedies written as its source is.
func (t *translation) spellInHCL(template *model.LaunchTemplate, r *resource) {
	if !t.isSource {
		return
	}
	objects, isGiven, ofModule := t.objects, template.UserData.Given, r.module.isEKSGroup()
	takesParts := ofModule && r.module.writesFor() == nodesize.AL2023
	takesTOML := ofModule && r.module.writesFor() == nodesize.Bottlerocket
	template.InHCL = func(slot syntax.Slot) syntax.HCL {
		switch {
		case slot.Form == syntax.InNodeConfig || slot.Form == syntax.InNodeClass:
			if objects[document.Place{File: slot.At.File, Line: slot.At.Line}] {
				return syntax.InObject
			}
		case takesParts, takesTOML && !isGiven:
			return syntax.InEKSModule
		case !ofModule && !isGiven && template.Kind == model.EC2Template:
			return syntax.InLaunchTemplate
		}
		return 0
	}
}

// translatedFiles returns those that hold a part of what went into the model.
func (t *translation) translatedFiles() []string {
	var files []string
	for kind, resources := range t.byType {
		for _, r := range resources {
			if signs[kind] == nil || r.isTranslated || chartOf(r) != "" {
				files = append(files, r.files...)
			}
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}
