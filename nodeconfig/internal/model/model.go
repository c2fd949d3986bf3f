// Package model is what every kind of file is translated into, and the one way
// from there to settings: link, override, default, validate.
package model

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/nodegroup"
)

// State says how a file gives a value.
type State uint8

// A value that is Defaulted is the tool's choice and not the user's. One that is Unknown is given, but cannot be read.
const (
	Unset State = iota
	Set
	Defaulted
	Unknown
)

// Value is a setting, and the place where it stands or would stand.
type Value[T any] struct {
	Value T
	State State
	At    finding.Location
}

// Given returns a value that is Set.
func Given[T any](value T, at finding.Location) Value[T] { return Value[T]{value, Set, at} }

// Or gives a value that is Unset its default.
func (v Value[T]) Or(fallback T) Value[T] {
	if v.State == Unset {
		v.Value, v.State = fallback, Defaulted
	}
	return v
}

// Known is true of a value that is Set or Defaulted.
func (v Value[T]) Known() bool { return v.State == Set || v.State == Defaulted }

// Cluster is what one place says of a cluster. Its Scope is for the findings that concern no one group.
type Cluster struct {
	Scope
	Name string
	At   finding.Location
	// Partial is true of an add-on or a chart's values, which tell of a cluster that is defined elsewhere.
	Partial bool
	// WindowsOnly is true of the ConfigMap that has the network of Windows nodes alone.
	WindowsOnly bool
	// Exported says that the cluster is one of Config.Clusters.
	Exported bool
	Version  Value[string]
	IPv6     Value[bool]
	// CNI is Unknown if a setting that decides max pods cannot be read.
	CNI Value[CNI]
	// KopsSpec is present in a cluster of kOps, whose groups inherit from it.
	KopsSpec document.Node
}

// CNI is a cluster's pod network. Windows nodes have their own switch for prefixes, and their own targets.
type CNI struct {
	Kind            nodesize.CNIKind
	Linux           maxpods.CNI
	WindowsPrefixes bool
	// WindowsAddresses is the switch without which no Windows pod gets one. It is Unset where a source cannot say.
	WindowsAddresses Value[bool]
	// OverlayAddresses is how many an overlay has for the pods of one node, or 0 for no limit.
	OverlayAddresses int

	Targets, WindowsTargets Targets
}

// Group is one kind of node: a node group, an autoscaling group, a NodePool or a lone file of user data.
type Group struct {
	Scope
	Name       string
	At, NameAt finding.Location
	Launcher   nodesize.Launcher
	// NameOnNodes is the name in the nodes' label, if Name is not that.
	NameOnNodes string
	// Region is "" unless the file leaves no doubt of it.
	Region string

	// Cluster is set if the file itself says which cluster it is. Otherwise ClusterName, or else nearness, decides.
	Cluster     *Cluster
	ClusterName string
	// Template is set if the file itself holds the template. Otherwise TemplateRef names it, or there is none.
	Template    *LaunchTemplate
	TemplateRef *TemplateRef

	// OS is that of the image which the launcher picks. If it is Unknown, its Value is assumed.
	OS      Value[nodesize.OS]
	AMIType nodegroup.AMIType
	// DefaultImage, if set, replaces an OS that is Defaulted, once the Kubernetes version has been looked for.
	DefaultImage func(version string) DefaultImage
	// AMITypeMayBeSet says that the file cannot tell an AMI type that is unknown from none.
	AMITypeMayBeSet bool
	// Types holds the types that are named. Without any, the template's type applies, or else DefaultType.
	Types       []Value[string]
	DefaultType string
	// TypesAt is the field that names or selects the types. A group without one leaves the type open.
	TypesAt finding.Location
	// MaxTypes is the most types that the group's tool accepts, or 0.
	MaxTypes int

	// Counted is true of a node group and an autoscaling group, which have sizes and versions to validate.
	Counted                 bool
	Min, Desired, Max       Value[int]
	Version, ReleaseVersion Value[string]
	// DiskBytes is the size of the volume that holds pods, whichever device that is.
	DiskBytes Value[int64]

	// OpenLabels are those whose value the file leaves to the pods, each with the values to choose from, or nil for any.
	OpenLabels map[string][]string
	// Requirements are a pool's, as they are written.
	Requirements []corev1.NodeSelectorRequirement
	// MinValues holds, by label, how many values the types that a pool could launch for a node must have.
	MinValues map[string]int
	// CapacityType is a node group's or an autoscaling group's, as EKS spells it, or "".
	CapacityType string

	Labels map[string]string
	Taints []corev1.Taint
	Limits corev1.ResourceList
	Weight int
	// Replicas is nil unless the group is a static pool.
	Replicas *int
	Tags     map[string]Value[string]
	// Subnets holds those that the file itself links to the group, and SubnetIDs names others, with "" for one that is not known.
	Subnets   []*Subnet
	SubnetIDs []string

	// Autoscaled says that the file shows cluster-autoscaler at work, other than by the group's tags.
	Autoscaled bool
	// EnablesWindows says that the group's tool switches Windows addresses on itself.
	EnablesWindows bool
	// FirstType is that of the whole autoscaling group, if this group is a part of one.
	FirstType string
	// WeightsAt is what makes the group's sizes count something other than instances.
	WeightsAt finding.Location

	// MayNotBeNodes is true of an autoscaling group that is left out unless its template shows a node.
	MayNotBeNodes bool
	// A managed group knows its AutoScalingGroups, and each of those the group that it is ManagedAs. They count once.
	AutoScalingGroups []string
	ManagedAs         string

	// Prepare does what the file's own tool does once the OS is known, such as refuse or drop a setting.
	Prepare func(*Launch)
}

// Contents is what a set of files holds. Its Scope is for the findings that concern nothing in it.
type Contents struct {
	Scope
	Clusters    []*Cluster
	Groups      []*Group
	Templates   []*LaunchTemplate
	Subnets     []*Subnet
	Overlays    []Overlay
	Controllers []Controller
	AddOns      []AddOn
	Fargate     []FargateSelector
}

// Append adds what another file holds.
func (c *Contents) Append(more *Contents) {
	c.Findings = append(c.Findings, more.Findings...)
	c.Clusters = append(c.Clusters, more.Clusters...)
	c.Groups = append(c.Groups, more.Groups...)
	c.Templates = append(c.Templates, more.Templates...)
	c.Subnets = append(c.Subnets, more.Subnets...)
	c.Overlays = append(c.Overlays, more.Overlays...)
	c.Controllers = append(c.Controllers, more.Controllers...)
	c.AddOns = append(c.AddOns, more.AddOns...)
	c.Fargate = append(c.Fargate, more.Fargate...)
}

// MaxTotalFindings bounds the memory of reading. A template's findings count once more for each group that uses it.
const MaxTotalFindings = 100_000

// ErrTooManyFindings is for files that give more than that.
var ErrTooManyFindings = fmt.Errorf("more than the limit of %d findings from reading the files: check fewer at a time", MaxTotalFindings)

// CountFindings counts those of the files, and of each thing in them.
func (c *Contents) CountFindings() int {
	count := len(c.Findings)
	countTemplate := func(t *LaunchTemplate) {
		if t != nil {
			count += len(t.Findings) + len(t.UserData.Findings)
		}
	}
	for _, cluster := range c.Clusters {
		count += len(cluster.Findings)
	}
	for _, g := range c.Groups {
		count += len(g.Findings)
		countTemplate(g.Template)
	}
	for _, t := range c.Templates {
		countTemplate(t)
	}
	return count
}

// AutoModePools is the finding for a cluster that has Auto Mode switched on.
func AutoModePools(at finding.Location) finding.Finding {
	return finding.NotSized.At(at, "The cluster uses Auto Mode, whose built-in pools are in no file").As(finding.Info).
		Advise("To size them, give the output of kubectl get nodepools,nodeclasses -o yaml, or a type with --launcher auto-mode")
}
