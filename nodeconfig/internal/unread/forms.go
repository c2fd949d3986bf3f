package unread

import (
	"slices"
	"strings"

	"github.com/nodesize/nodesize/internal/source/document"
)

// sign tests a file's text.
type sign func(text string) bool

// matches tries its pattern only on a text that has one of the words, which is far quicker to find out.
func matches(pattern string, words ...string) sign {
	compiled := document.Pattern(pattern)
	return func(text string) bool { return document.Mentions(text, words...) && compiled().MatchString(text) }
}

// onALine is [matches] for a pattern that stays within a line, and tries only the lines that have one of the words, in any case.
func onALine(pattern string, words ...string) sign {
	compiled := document.Pattern(pattern)
	return func(text string) bool {
		for line := range strings.Lines(text) {
			if document.Mentions(strings.ToLower(line), words...) && compiled().MatchString(line) {
				return true
			}
		}
		return false
	}
}

func allOf(signs ...sign) sign {
	return func(text string) bool { return !slices.ContainsFunc(signs, func(s sign) bool { return !s(text) }) }
}

func anyOf(signs ...sign) sign {
	return func(text string) bool { return slices.ContainsFunc(signs, func(s sign) bool { return s(text) }) }
}

// object is true of a text that has an apiVersion in one of the groups, and one of the kinds, in any language's syntax.
func object(groups, kinds string, words ...string) sign {
	const is = `\\?["']?\s*[:=]\s*\\?["']?`
	return allOf(matches(`apiVersion`+is+`(`+groups+`)\\?/`, words...), matches(`\bkind`+is+`(`+kinds+`)\b`, words...))
}

var (
	ownObjects = object(`karpenter\.sh|karpenter\.k8s\.aws|eksctl\.io|node\.eks\.aws|eks\.amazonaws\.com`,
		`NodePool|EC2NodeClass|NodeClass|ClusterConfig|NodeConfig|Provisioner|AWSNodeTemplate`, "karpenter.", "eks")

	terraformNodes = anyOf(
		ownObjects,
		matches(`(?m)(^\s*resource\s+"?|^\s*")aws(cc)?_eks_node_?group\b`, "_eks_node"),
		matches(`(?m)^[^#\n]*\bsource"?\s*[=:].*(terraform-aws-modules/eks/aws|terraform-aws-eks(\.git)?)(["?]|//+modules/[\w-]*node-group)`, "terraform-aws-"),
		matches(`(?m)^[^#\n]*\bsource"?\s*[=:].*eks-(node-group|workers)\b`, "eks-node-group", "eks-workers"),
		matches(`(?m)^\s*"?\w*(node_?|worker_)groups"?\s*[=:]\s*[{[](?s:.*)\b`+instanceType, "node_groups", "nodegroups", "worker_groups"),
		matches(`(?s)resource\s+"aws_(autoscaling_group|launch_template)".*(kubernetes\.io/cluster|/etc/eks/|/eks/optimized-ami|amazon-eks-node)`,
			"aws_autoscaling_group", "aws_launch_template"),
	)

	programNodes = anyOf(ownObjects, allOf(matches(``, "eks", "Eks", "EKS"), onALine(`(?i)\b(new\s+|eks\w*\.(new)?)(\w+\.)?(cfn|managed)?node_?group\w*[(.]`+
		`|add_?(nodegroup|auto_?scaling_?group)_?capacity\(|\beks\w*\.(new)?cluster[(.]|(mng|asg|generic)clusterprovider|karpenter\w*addon\(`,
		"nodegroup", "node_group", "capacity(", "cluster(", "cluster.", "clusterprovider", "addon(")))

	createsNodes = matches(`(?m)^[^#\n]*(eksctl create (nodegroup|cluster(?s:.*)--(node-type|instance-types))|aws eks create-nodegroup)`,
		"eksctl create", "create-nodegroup")

	programExtensions = []string{".ts", ".js", ".mjs", ".py", ".go", ".java", ".kt", ".cs"}
)

// instanceType matches the name of a type.
const instanceType = `[a-z][a-z0-9-]*\d[a-z0-9-]*\.(nano|micro|small|medium|\d*x?large|metal)\b`

const (
	awsAdvice    = "Once the nodes exist, run `aws eks describe-nodegroup --cluster-name CLUSTER --nodegroup-name GROUP | nodesize lint -`"
	scriptAdvice = "Lint what it would apply, such as the output of eksctl with --dry-run"
	groupAdvice  = "Once the nodes exist, lint the output of aws eks describe-nodegroup, or of aws autoscaling describe-auto-scaling-groups " +
		"and aws ec2 describe-launch-template-versions"
)

// languages are told by the names of their files, since a parser of data may take their code for data.
var languages = []form{
	{name: "a file of variables that fits no root module", advice: "Lint its root module, and give it with --var-file",
		signs: []sign{terraformNodes}, extensions: []string{".tfvars", ".tfvars.json"}},
	{name: "Terragrunt's source", advice: "Run `terragrunt plan -out plan && terragrunt show -json plan | nodesize lint -`",
		extensions: []string{".hcl"}, signs: []sign{terraformNodes}},
	{name: "jsonnet", advice: "Run `jsonnet FILE | nodesize lint -`", extensions: []string{".jsonnet", ".libsonnet"},
		signs: []sign{anyOf(ownObjects, matches(`\b(nodePool|ec2NodeClass)\.new\(`, ".new("))}},
	{name: "CUE", advice: "Run `cue export --out yaml | nodesize lint -`", extensions: []string{".cue"}, signs: []sign{ownObjects}},
	{name: "a configuration language", advice: "Render it to YAML, and pipe that to `nodesize lint -`",
		extensions: []string{".pkl", ".k", ".dhall", ".nix", ".star", ".ncl"}, signs: []sign{ownObjects}},
	{name: "a Pulumi program", advice: awsAdvice, extensions: programExtensions, project: "Pulumi.yaml",
		signs: []sign{onALine(`["']@pulumi/|\b(import|from|using) (com\.)?[Pp]ulumi|"github\.com/pulumi/`, "pulumi"), programNodes}},
	{name: "a CDK program", advice: "Run `cdk synth && nodesize lint cdk.out`", extensions: programExtensions, project: "cdk.json",
		signs: []sign{onALine(`["']@?(aws-cdk|aws-quickstart/|cdk8s|cdktf)|\b(import|from|using) (aws_cdk|cdk8s|cdktf|Amazon\.CDK|software\.amazon\.awscdk)`+
			`|"github\.com/aws/aws-cdk-go`, "cdk", "aws-quickstart"), programNodes}},
	{name: "a program that calls EKS", advice: awsAdvice, extensions: programExtensions,
		signs: []sign{onALine(`(?i)(\.create_?nodegroup|new CreateNodegroupCommand)\(`, "nodegroup")}},
	{name: "a program that writes manifests", advice: "Lint what it writes", extensions: programExtensions, isMimickedByTests: true,
		signs: []sign{ownObjects, matches(`(?m)^\s*spec:\s*$`, "spec:")}},
	{
		name: "a packaged chart", advice: "Run `helm template FILE | nodesize lint -`",
		extensions: []string{".tgz"}, signs: []sign{ownObjects},
	},
}

// tools are told by their text alone, which may be a template.
var tools = []form{
	{name: "Cluster API's objects", advice: groupAdvice, signs: []sign{
		object(`infrastructure\.cluster\.x-k8s\.io`, `AWSManagedMachinePool|AWSMachinePool|AWSMachineTemplate`, "cluster.x-k8s.io")}},
	{name: "Crossplane's objects", advice: awsAdvice, signs: []sign{
		object(`eks\.aws\.(m\.)?(upbound|crossplane|jet\.crossplane)\.io`, `NodeGroup`, "upbound.io", "crossplane.io")}},
	{name: "an object of AWS's controllers for Kubernetes", advice: awsAdvice, signs: []sign{
		object(`eks\.services\.k8s\.aws`, `Nodegroup`, "eks.services.k8s.aws")}},
	{name: "a Pulumi program", advice: awsAdvice, project: "Pulumi.yaml", signs: []sign{
		onALine(`^\s*type: *["']?(aws:)?eks[:/][\w:/]*(NodeGroup|Cluster)`, "eks:", "eks/")}},
	{name: "an Ansible task", advice: awsAdvice, signs: []sign{matches(`(?m)^[\s-]*(\w+\.aws\.)?eks_nodegroup:`, "eks_nodegroup:")}},
	{name: "OpenShift's objects", advice: groupAdvice, signs: []sign{
		object(`machine\.openshift\.io`, `AWSMachineProviderConfig`, "AWSMachineProviderConfig")}},
	{
		name: "a template of ytt", advice: "Run `ytt -f FOLDER | nodesize lint -`",
		signs: []sign{matches(`(?m)^#@ *load\(`, "#@"), ownObjects},
	},
	{name: "a script", advice: scriptAdvice, signs: []sign{matches(`\A#!`, "#!"), anyOf(createsNodes,
		object(`karpenter\.sh|karpenter\.k8s\.aws|eksctl\.io`,
			`NodePool|EC2NodeClass|ClusterConfig|Provisioner`, "karpenter.", "eksctl.io"))}},
	{name: "the commands of a Makefile or a CI job", advice: scriptAdvice, signs: []sign{
		createsNodes, matches(`(?m)^[\w./-]+:.*\n\t|^[ -]*(run|script|commands|cmds):`, "eks")}},
}

var (
	chart = form{
		name:    "a Helm chart",
		advice:  "Name the chart's folder and any --values, or run `helm template CHART | nodesize lint -`",
		project: "Chart.yaml",
	}
	// nested is a pool that a chart's values, a HelmRelease or any other document holds.
	nested = form{
		name:   "a part of another document",
		advice: "Lint what it renders to. For a chart's values, run `helm template CHART -f VALUES | nodesize lint -`",
	}
)
