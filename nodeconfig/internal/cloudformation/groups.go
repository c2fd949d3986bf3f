package cloudformation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/awsresource"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

func (s *stack) readLaunchTemplates() {
	for _, r := range s.ofType(launchTemplateType, launchConfigurationType) {
		data := r.properties.Get("LaunchTemplateData")
		name := r.properties.Get("LaunchTemplateName")
		kind := model.EC2Template
		if r.declared.Get("Type").Text() == launchConfigurationType {
			data = r.properties
			name = r.properties.Get("LaunchConfigurationName")
			kind = model.LaunchConfiguration
		}
		t := awsresource.LaunchTemplate(data)
		t.Kind = kind
		t.Name = cmp.Or(awsresource.Known(name), r.id)
		t.Versions = []string{"1", "$Default", "$Latest"}
		awsresource.TemplateFields.Check(&t.Scope, data)
		if image := data.Get("ImageId"); s.unknowns[image.Value().Tag].mayBeAbsent {
			t.Text(image) // reports it, since an image switches a managed group's settings off
		}
		userData := data.Get("UserData")
		if userData.Value().Tag != encodedTag && strings.ContainsAny(userData.Text(), "#:[<") && userData.Placeholder() == "" {
			t.Add(finding.InvalidSetting.At(userData.Location(), "EC2 refuses user data that is not in base64").
				Advise("Wrap it in Fn::Base64"))
		}
		s.templates[r.id], s.userData[t] = t, userData.Text()
		s.Templates = append(s.Templates, t)
	}
}

func (s *stack) readGroups() {
	for _, r := range s.ofType(nodeGroupType, autoScalingGroupType) {
		if r.declared.Get("Type").Text() == nodeGroupType {
			s.readNodeGroup(r)
		} else {
			s.readAutoScalingGroup(r)
		}
	}
}

func (s *stack) readNodeGroup(r resource) {
	g := awsresource.NodeGroup(r.properties, awsresource.Planned)
	g.Name = cmp.Or(g.Name, r.id)
	awsresource.NodeGroupFields.Check(&g.Scope, r.properties)
	s.linkTemplate(g)
	s.joinCluster(g, s.text(r.properties.Get("ClusterName").Value()))
	s.add(g, r, r.properties.Get("Subnets"))
}

func (s *stack) readAutoScalingGroup(r resource) {
	name := cmp.Or(awsresource.Known(r.properties.Get("AutoScalingGroupName")), r.id)
	refersToNodes := s.refersToNodes(r.declared.Get("Properties").Value())
	for i, g := range awsresource.AutoScalingGroups(r.properties, name) {
		if i == 0 {
			awsresource.AutoScalingFields.Check(&g.Scope, r.properties)
		}
		s.linkTemplate(g)
		if g.Unsized && refersToNodes {
			g.MayNotBeNodes = false
		}
		s.joinCluster(g, s.clusterOf(g, r.properties))
		s.add(g, r, r.properties.Get("VPCZoneIdentifier"))
	}
}

// refersToNodes is true of a value, as it is written, that names a template of nodes in any of its alternatives.
func (s *stack) refersToNodes(v value) bool {
	if v.Key == "Tags" {
		return false
	}
	id, _, _ := strings.Cut(strings.Trim(v.Text, "${}"), ".")
	t := s.templates[id]
	return t != nil && t.ShowsNodes() || slices.ContainsFunc(v.Children, s.refersToNodes)
}

func (s *stack) add(g *model.Group, r resource, subnets document.Node) {
	g.At, g.SubnetIDs = r.declared.Location(), nil
	for _, item := range subnets.Items() {
		if subnet := s.subnets[s.unknowns[item.Value().Tag].resource]; subnet != nil {
			g.Subnets = append(g.Subnets, subnet)
		} else {
			g.SubnetIDs = append(g.SubnetIDs, awsresource.Known(item))
		}
	}
	if r.openCondition.Kind == document.Unknown {
		g.Add(r.assuming("the group exists").As(finding.Info))
	}
	s.Groups = append(s.Groups, g)
}

// linkTemplate follows a Ref. A template that is named outright is left to be found among all the files.
func (s *stack) linkTemplate(g *model.Group) {
	ref := g.TemplateRef
	if ref == nil {
		return
	}
	id, version := ref.Written, document.Node{}
	if ref.Kind == model.EC2Template {
		id = awsresource.Field(ref.Written, "Id", "LaunchTemplateId", "Name", "LaunchTemplateName")
		version = ref.Written.Get("Version")
	}
	follows := s.unknowns[version.Value().Tag]
	// A group that gives its template's name still takes the version from the resource.
	g.Template = cmp.Or(s.templates[s.unknowns[id.Value().Tag].resource], s.templates[follows.resource])
	switch {
	case g.Template == nil && id.Placeholder() != "":
		g.Text(id) // reports it
		g.Template = &model.LaunchTemplate{}
	case g.Template == nil && ref.Version == "" && version.Placeholder() != "":
		g.Text(version)
		g.Template = &model.LaunchTemplate{}
	case g.Template == nil, ref.Kind != model.EC2Template, follows.attribute == "LatestVersionNumber", ref.Version == "$Latest":
	default:
		kind := finding.NotSized
		// In a new stack the first version is the default, and the latest.
		if follows.resource != "" || !version.Present() || ref.Version == "1" || ref.Version == "$Default" {
			kind = finding.NotVerified
		}
		g.Add(kind.At(version.Location(),
			"The figures are for the launch template as it is written here, but the group does not follow its latest version").
			Advise("Take the Version from its LatestVersionNumber, so that changes reach the nodes"))
	}
}
