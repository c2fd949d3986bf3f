package cloudformation

import (
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
)

var (
	// nodeTypes are the resources that a loop must hold to change any node.
	nodeTypes = []string{nodeGroupType, autoScalingGroupType, launchTemplateType, launchConfigurationType, "vpc-cni", "karpenter."}
	// nodeWords, in a nested stack's name, address or parameters, suggest that it has nodes.
	nodeWords = []string{"Nodegroup", "NodeGroup", "nodegroup", "node-group", "Nodes", "nodes", "NodeInstance", "Worker", "worker"}
	// harmlessTransforms are AWS's own that neither make nor change nodes.
	harmlessTransforms = []string{"AWS::LanguageExtensions", "AWS::Serverless-", "AWS::SecretsManager-", "AWS::CodeDeployBlueGreen"}
)

// reportHidden reports the loops, macros and nested stacks that may hide nodes, and says whether there are any.
// One that shows no sign of nodes is only a remark, and none at all in a folder's template that has no nodes either.
func (s *stack) reportHidden(template document.Node, hasNodes bool) (reported bool) {
	report := func(n document.Node, likely bool, what, advice string) {
		f := finding.NotSized.At(n.Location(), "%s, so any nodes that it makes or changes are left out", what).
			Advise("%s", advice)
		if !likely {
			f = f.As(finding.Info)
		}
		if likely || hasNodes || !s.reading.Found {
			s.Add(f)
			reported = true
		}
	}
	transforms := template.Get("Transform")
	for _, n := range append(transforms.Items(), transforms) {
		if n.Present() && n.Kind() != document.List && !document.Mentions(n.Text(), harmlessTransforms...) {
			report(n, hasNodes, "The transform is not run", processedTemplate)
		}
	}
	for _, n := range s.all {
		kind := n.Get("Type").Text()
		isNested := kind == "AWS::CloudFormation::Stack" ||
			kind == "AWS::CloudFormation::StackSet" || strings.HasSuffix(kind, "::MODULE")
		switch {
		case n.Key() == "Fn::Transform", slices.ContainsFunc(n.Value().Children, isMacro):
			report(n, hasNodes || mentions(n.Value(), nodeWords), "The macro is not run", processedTemplate)
		case isMacro(n.Value()) && mentions(n.Value(), nodeTypes):
			report(n, mentions(n.Value(), kubernetesSigns) || hasNodes, "The loop is not expanded", processedTemplate)
		case isNested && !isCDKProvider(n.Key()) && !is(s.exists(n), false):
			report(n, mentions(n.Value(), nodeWords), "The nested stack is not followed",
				"Give its template too, and its parameters with --parameter NAME=VALUE")
		}
	}
	return reported
}

// isCDKProvider is true of the stacks in which CDK keeps the functions behind its custom resources.
func isCDKProvider(id string) bool {
	return strings.Contains(id, "KubectlProvider") || strings.Contains(id, "ClusterResourceProvider")
}
