// Package cloudformation reads templates in JSON and YAML, as people write them and as CDK synthesises them.
package cloudformation

import (
	"maps"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

const (
	nodeGroupType           = "AWS::EKS::Nodegroup"
	autoScalingGroupType    = "AWS::AutoScaling::AutoScalingGroup"
	launchTemplateType      = "AWS::EC2::LaunchTemplate"
	launchConfigurationType = "AWS::AutoScaling::LaunchConfiguration"
	addOnType               = "AWS::EKS::Addon"
)

// kubernetesSigns tell a template that may be about nodes from the many that launch other machines.
var kubernetesSigns = []string{"EKS", "eks", "Eks", "kube", "Kube", "k8s", "karpenter"}

// Reader reads a template, or the reply of aws cloudformation get-template.
func Reader() model.Reader {
	hasResource := document.Pattern(`Type\\?["']?\s*:\s*\\?["']?(AWS|AWSQS|Custom)::`)
	return model.Reader{ReadDocument: read, Mentions: func(text string) bool {
		return strings.Contains(text, "Resources") &&
			document.Mentions(text, kubernetesSigns...) && hasResource().MatchString(text)
	}}
}

// stack is one template on its way into the model. Its maps are by logical id.
type stack struct {
	*evaluator
	model.Contents
	reading *model.Reading
	// all holds the resources in the order of the file.
	all []document.Node

	templates map[string]*model.LaunchTemplate
	userData  map[*model.LaunchTemplate]string
	subnets   map[string]*model.Subnet
	// clusters holds each under every text that stands for its name: the name itself, or an unknown.
	clusters map[string]*model.Cluster
}

func read(r *model.Reading, d document.Node) (bool, error) {
	if d.Location().Path != "" { // an object within another document
		return false, nil
	}
	if body := d.Get("TemplateBody"); body.Kind() == document.Map {
		d = body
	} else if body.Text() != "" {
		documents, err := document.Parse(body.Embedded())
		if len(documents) == 0 {
			return false, err
		}
		d = documents[0]
	}
	isResource := func(n document.Node) bool { return strings.Contains(n.Get("Type").Text(), "::") || isMacro(n.Value()) }
	if !slices.ContainsFunc(d.Get("Resources").Fields(), isResource) {
		return false, nil
	}
	d = d.With(asYAML11(d))
	s := &stack{
		reading: r, all: d.Get("Resources").Fields(), templates: map[string]*model.LaunchTemplate{},
		userData: map[*model.LaunchTemplate]string{}, subnets: map[string]*model.Subnet{}, clusters: map[string]*model.Cluster{},
	}
	s.evaluator = newEvaluator(d, r.Parameters)
	r.Declared = slices.Concat(r.Declared, pseudoParameters, slices.Collect(maps.Keys(s.parameters)))

	before := len(r.Groups) + len(r.Templates) + len(r.Findings)
	s.readClusters()
	s.readLaunchTemplates()
	s.readGroups()
	if err := s.readManifests(); err != nil {
		return true, err
	}
	hasNodes := s.showsNodes() || len(r.Groups)+len(r.Templates)+len(r.Findings) > before
	if mayHideNodes := s.reportHidden(d, hasNodes); s.err != nil || !hasNodes && !mayHideNodes {
		return false, s.err
	}
	s.checkParameters()
	s.checkConditions(d)
	r.Append(&s.Contents)
	r.Placeholders = s.leftInTexts()
	return true, nil
}

// showsNodes counts a launch template that a node group in another file may name.
func (s *stack) showsNodes() bool {
	return len(s.Clusters)+len(s.AddOns)+len(s.Fargate) > 0 || s.declaresNodeGroup() ||
		slices.ContainsFunc(s.Groups, func(g *model.Group) bool { return !g.MayNotBeNodes }) ||
		slices.ContainsFunc(s.Templates, (*model.LaunchTemplate).ShowsNodes) ||
		len(s.Groups) == 0 && len(s.Templates) > 0 && !s.reading.Found
}

// declaresNodeGroup is true even if a condition switches the group off.
func (s *stack) declaresNodeGroup() bool {
	return slices.ContainsFunc(s.all, func(n document.Node) bool { return n.Get("Type").Text() == nodeGroupType })
}

// resource is one that the stack has, or may have, with its functions worked out.
type resource struct {
	id         string
	declared   document.Node
	properties document.Node
	// openCondition is Unknown if the resource's condition is.
	openCondition value
}

// ofType evaluates the resources of some types, and no others.
func (s *stack) ofType(types ...string) []resource {
	var resources []resource
	for _, n := range s.all {
		if !slices.Contains(types, n.Get("Type").Text()) {
			continue
		}
		if exists := s.exists(n); !is(exists, false) {
			properties := n.Get("Properties")
			resources = append(resources, resource{
				id: n.Key(), declared: n,
				properties:    properties.With(s.evaluate(properties.Value())),
				openCondition: exists,
			})
		}
	}
	return resources
}

func (s *stack) exists(resource document.Node) value {
	if name := resource.Get("Condition").Text(); name != "" {
		return s.condition(name)
	}
	return boolean(true)
}

// checkParameters reports a given value that the template does not allow. It quotes none, since it may be a secret.
func (s *stack) checkParameters() {
	for _, name := range slices.Sorted(maps.Keys(s.overrides)) {
		declared := s.parameters[name]
		allowed, given := declared.Get("AllowedValues"), []string{s.overrides[name]}
		if strings.Contains(declared.Get("Type").Text(), "List") {
			given = strings.Split(given[0], ",")
		}
		isRefused := func(v string) bool {
			return !slices.ContainsFunc(allowed.Value().Children, func(item value) bool { return scalarText(item) == strings.TrimSpace(v) })
		}
		if allowed.Kind() == document.List && slices.ContainsFunc(given, isRefused) {
			s.Add(finding.InvalidSetting.At(allowed.Location(), "CloudFormation refuses the value given for %.80s", name).
				Advise("Give one of its AllowedValues"))
		}
	}
}
