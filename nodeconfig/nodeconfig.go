// Package nodeconfig reads the files that decide a node's size, as their real
// consumers do: nodeadm's NodeConfig and EC2 user data, Bottlerocket's settings,
// eksctl's ClusterConfig, Karpenter's and Auto Mode's pools and classes, kOps's groups,
// Terraform's source, plans and states, CloudFormation's templates and the AWS CLI's replies.
// docs/files.md says what is read from each.
package nodeconfig

import (
	"errors"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/internal/syntax"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodegroup"
)

// File is one input, with the fields Name, Content and Found. Its content decides its kind. Its Name is for findings,
// and tells which files are near it. Found says that it was met in a folder, and not asked for: if it is broken, that is
// then a finding and not an error.
type File = source.File

// Outcome is what became of one file. Its Fate is "read", "unrelated" or "not-read", and the last has a Reason.
type Outcome = source.Outcome

// Config is what a set of files describes.
type Config struct {
	// Groups holds every kind of node in the files. Change their Settings before [Config.Size] to ask
	// "what if"; to change the OS or the launcher, on which defaults depend, use [Options.Override].
	Groups []Group
	// Clusters holds each eksctl ClusterConfig, with eksctl's defaults. Its groups are in Groups too.
	Clusters []nodegroup.Cluster
	// AddOns and Fargate are those of every cluster in the files.
	AddOns  []AddOn
	Fargate []FargateSelector
	// Findings holds those that concern no one group.
	Findings []finding.Finding
	// Catalog defaults to the embedded one.
	Catalog *instanceinfo.Catalog
	// Files counts the files that were about nodes, whether or not they could be read.
	Files int
	// Outcomes has one entry for each file.
	Outcomes []Outcome
}

// AddOn is one of EKS's add-ons, with its Name and Location, any Replicas that it is given, and whether it is otherwise Resized.
type AddOn = model.AddOn

// FargateSelector is the Namespace and the Labels of pods that run on Fargate. Both may have the wildcards * and ?.
type FargateSelector = model.FargateSelector

// Group is one kind of node: a node group, an autoscaling group, a NodePool, a
// class that no pool uses, or a file of user data, which has no name.
//
// Groups whose selectors match the same types may share one InstanceTypes: replace it, and do not write into it.
type Group struct {
	nodegroup.Group
	Location finding.Location
	// NameOnNodes is the name in the nodes' label, if it is known and Name is another, as it is in Terraform's files.
	NameOnNodes string
	// Environment names the set of variables or values that gave the group, where its source was read with several.
	Environment string
	// Region is "" if it is not known. Otherwise globs and selectors match only what it offers.
	Region string
	// AnyType says that the file leaves the instance type open. InstanceTypes that you set then count as named.
	AnyType bool
	// Findings holds what reading and validating the group found, without sizing it.
	Findings []finding.Finding
	// Labels and Taints are those that the group or its user data gives the nodes, and Limits is a pool's spec.limits.
	Labels map[string]string
	Taints []corev1.Taint
	Limits corev1.ResourceList
	// Weight is a pool's, and Replicas a static pool's, or nil.
	Weight   int
	Replicas *int
	// MoreLabels and MoreTaints say that the nodes may have others, which the files do not show.
	MoreLabels, MoreTaints bool
	// OpenLabels are those for which a pool's requirements allow more than one value, each with its values, or nil for any.
	OpenLabels map[string][]string
	// Requirements are a pool's, as they are written.
	Requirements []corev1.NodeSelectorRequirement
	// MinValues holds the minValues of those on the types' labels.
	MinValues map[string]int
	// CapacityType is a node group's, such as ON_DEMAND or SPOT, or MIXED for both. It is "" if the file does not say.
	CapacityType string

	// selected says that a selector chose the types, and typesAt is where each named one stands.
	selected bool
	typesAt  map[string]finding.Location
	// subnets is empty unless all of them are known.
	subnets []*model.Subnet
	ignores ignores
	// slots are where its files take a remedy. A group that a caller made is not fromFiles.
	slots     []syntax.Slot
	fromFiles bool
	// recent is one for all the groups that were read together.
	recent *recent
	// sharers knows the group by its typesAsRead, which a caller may have changed since.
	sharers     *sharers
	typesAsRead []string
	tags        map[string]model.Value[string]
	overlays    []model.Overlay
}

// Options says how files are read. With the zero value they are read as they stand.
type Options struct {
	// Catalog defaults to the embedded one.
	Catalog *instanceinfo.Catalog
	// WorkingFolder is where relative file names start. It tells which files are near
	// each other where some names are absolute, or go through "..".
	WorkingFolder string
	// Override returns what the caller says of the groups in a file.
	Override func(file string) Override
	// Inputs returns what Terraform would be given for a file.
	Inputs func(file string) Inputs
	// Parameters overrides the defaults of CloudFormation's parameters.
	Parameters map[string]string
	// Before reads a Terraform plan as things stand before it is applied. Any other file is then an error.
	Before bool
}

// Inputs has the Variables and the Workspace of Terraform's source, and a chart's files of Values.
type Inputs = model.Inputs

// Variable is Terraform's -var, with a Name and a Value, or its -var-file, with a File.
type Variable = model.Variable

// Override acts as if a group's file had said so.
type Override struct {
	// OS and Launcher, unless empty, are set before anything that depends on them, such as which volume holds the pods.
	OS       nodesize.OS
	Launcher nodesize.Launcher
	// Region, unless empty, replaces the file's own.
	Region string
	// Adjust, if set, is called last.
	Adjust func(*nodesize.Settings)
}

// ErrNothingToRead means that none of the files is about nodes.
var ErrNothingToRead = errors.New("no NodeConfig, user data, ClusterConfig, NodePool or node class, and no nodes of Terraform, CloudFormation or the AWS CLI")

// Read is [Options.Read] with only a catalog. A nil catalog is the embedded one.
func Read(catalog *instanceinfo.Catalog, files ...File) (*Config, error) {
	return Options{Catalog: catalog}.Read(slices.Values(files))
}
