package terraform

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/awsresource"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// pairedBlock is a block's values, and its arguments unless it is dynamic.
type pairedBlock struct {
	document.Node
	arguments  block
	isOverride bool
}

func nestedBlock(parent document.Node, arguments block, name string) pairedBlock {
	return pairedBlock{Node: awsresource.Block(parent, name), arguments: arguments.nested(name, 0, 1)}
}

// reference returns the expression that names a template, if the configuration has it.
func (b pairedBlock) reference() *expression {
	return cmp.Or(b.arguments["id"], b.arguments["launch_template_id"], b.arguments["name"], b.arguments["launch_template_name"])
}

// link finds the version of a launch template that a block names. If that has an id or a name but is
// not in the file, it returns no template and reports nothing, since the model looks in other files.
func (t *translation) link(group *resource, b pairedBlock, s *model.Scope) (*resource, *model.LaunchTemplate) {
	if !b.Present() {
		return nil, nil
	}
	id := awsresource.Field(b.Node, "id", "launch_template_id").Text()
	name := awsresource.Field(b.Node, "name", "launch_template_name").Text()
	r := t.findTemplate(group, templateType, cmp.Or(id, name), b.reference(), !b.isOverride && !t.isSource)
	if r == nil {
		if id == "" && name == "" {
			f := t.notLinked(b.Location(), model.EC2Template)
			if open, found := b.FirstUnknown(); found && t.isSource {
				f = f.Advise("%.100s is not known here. %s", open.Value().Text, open.Value().RevealedBy)
			}
			s.Stop(f)
		}
		return nil, nil
	}
	template, version := t.templates[r], b.Get("version")
	number, err := strconv.Atoi(version.Text())
	switch isOpen := version.Kind() == document.Unknown && (b.arguments == nil || b.arguments["version"] != nil); {
	case isOpen, version.Text() == "$Latest":
		number = template.latest
	case err != nil:
		number = template.byDefault
	}
	switch {
	case t.isSource && err == nil:
		s.Add(finding.NotVerified.At(version.Location(),
			"Not verified: that version %d of the launch template is the one in the source", number))
		return r, template.LaunchTemplate
	case number == template.latest || template.latest == 0:
		return r, template.LaunchTemplate
	case r.isUpdated() && number == template.latest-1:
		if template.earlier == nil {
			template.earlier = t.translateTemplate(r.before())
		}
		s.Add(finding.NotSized.At(version.Location(), "The plan changes the launch template, but the group stays on version %d, so the figures are those without the change", number).
			Advise("To use the change, set version to the template's latest_version"))
		return r, template.earlier
	case id == "" && name == "":
		s.Stop(finding.NotSized.At(version.Location(),
			"The group uses version %d of a launch template of which the plan holds version %d", number, template.latest).
			Advise("Set version to the template's latest_version"))
	}
	return r, nil
}

// linkAutoScalingGroup gives a group its template or its launch configuration, and returns the resource of that.
func (t *translation) linkAutoScalingGroup(group *resource, g *model.Group, blocks []pairedBlock) (from *resource) {
	kind, reference := templateType, group.arguments()["launch_configuration"]
	if group.get("launch_configuration").Present() {
		kind = configurationType
	}
	if i := slices.IndexFunc(blocks, func(b pairedBlock) bool { return g.TemplateRef != nil && b.Location() == g.TemplateRef.At }); i >= 0 {
		from, g.Template = t.link(group, blocks[i], &g.Scope)
		reference = blocks[i].reference()
	} else {
		from = t.linkConfiguration(group, g)
	}
	if g.Unsized && g.Template == nil {
		g.Template = &model.LaunchTemplate{}
		if g.TemplateRef.ID+g.TemplateRef.Name == "" && t.mayLeadToNodes(group, reference, kind) {
			g.MayNotBeNodes = false
		}
	}
	return from
}

// linkConfiguration finds the launch configuration of an autoscaling group that names no template.
func (t *translation) linkConfiguration(group *resource, g *model.Group) *resource {
	n := group.get("launch_configuration")
	g.TemplateRef = &model.TemplateRef{Kind: model.LaunchConfiguration, Name: n.Text(), At: n.Location()}
	if !n.Present() {
		g.Stop(t.notLinked(g.At, model.EC2Template))
		return nil
	}
	r := t.findTemplate(group, configurationType, n.Text(), group.arguments()["launch_configuration"], !t.isSource)
	if r != nil {
		g.Template = t.templates[r].LaunchTemplate
	} else if n.Text() == "" {
		g.Stop(t.notLinked(n.Location(), model.LaunchConfiguration))
	}
	return r
}

func (t *translation) notLinked(at finding.Location, kind model.TemplateKind) finding.Finding {
	if t.isSource {
		return finding.NotSized.At(at, "The %s decides the size, and the source does not show which it is", kind).
			Advise("Give a plan or the state")
	}
	return finding.NotSized.At(at, "The %s decides the size, and the plan does not show which it is", kind).
		Advise("Refer to it directly and not through a local, or give the state after apply")
}

// findTemplate goes by a known id or name, then by references, and last by the module that the group is in.
func (t *translation) findTemplate(group *resource, kind, name string, e *expression, mayGuess bool) *resource {
	named := t.templatesByName[templateName{kind, name}]
	if name != "" && len(named) <= 1 {
		return only(named)
	}
	candidates := group.scope().follow(e, kind)
	// A plan's configuration has neither dynamic blocks nor locals.
	if isHidden := e == nil || e.refersTo("local"); len(candidates) == 0 && isHidden && mayGuess {
		if candidates = group.module.byType[kind]; len(candidates) == 0 {
			candidates = group.module.variable("launch_template_id", kind)
		}
	}
	if r := only(candidates); t.templates[r] != nil {
		return r
	}
	return nil
}

// mayLeadToNodes is true if a template that an unknown link could be shows nodes: one that it refers to,
// or else one of the nearest module with any.
func (t *translation) mayLeadToNodes(group *resource, e *expression, kind string) bool {
	candidates := group.scope().follow(e, kind)
	if len(candidates) == 0 && len(group.module.byType[kind]) == 0 {
		candidates = group.module.variable("launch_template_id", kind)
	}
	if len(candidates) > 0 {
		return slices.ContainsFunc(candidates, t.showsNodes)
	}
	for m := group.module; m != nil; m = m.parent {
		if all := m.byType[kind]; len(all) > 0 {
			if _, known := t.anyShowsNodes[all[0]]; !known {
				t.anyShowsNodes[all[0]] = slices.ContainsFunc(all, t.showsNodes)
			}
			return t.anyShowsNodes[all[0]]
		}
	}
	return false
}

func (t *translation) showsNodes(template *resource) bool {
	return t.templates[template] != nil && (t.templates[template].ShowsNodes() || tagsNodes(template))
}
