package model

import (
	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/syntax"
)

// TemplateKind is the kind of object that holds a launch template, as its users call it.
type TemplateKind string

// The kinds of launch template.
const (
	EC2Template         TemplateKind = "launch template"
	LaunchConfiguration TemplateKind = "launch configuration"
	EC2NodeClass        TemplateKind = "EC2NodeClass"
	AutoNodeClass       TemplateKind = "NodeClass"
)

// LaunchTemplate is how an instance is launched: one version of EC2's template,
// a node class, or the fields from which eksctl makes a template.
type LaunchTemplate struct {
	Scope
	Kind     TemplateKind
	ID, Name string
	At       finding.Location
	// Versions holds what a reference may call this version of an EC2 template: its number, "$Default" and "$Latest".
	Versions []string
	// VersionNumber is set if the file does not say which version is "$Latest". The highest in all the files then is.
	VersionNumber int
	// Launcher is the one that a node class is made for.
	Launcher nodesize.Launcher

	Image        Image
	InstanceType Value[string]
	Volumes      []Volume
	VolumesAt    finding.Location
	Interfaces   []Interface
	// NitroOnly says that the launcher leaves out the types with another hypervisor, or none.
	NitroOnly bool
	// CPUs is cores times threads, if the template lowers them.
	CPUs    Value[int]
	Enclave Value[bool]
	RAID0   bool
	Spot    bool
	// SubnetTerms are a class's subnetSelectorTerms.
	SubnetTerms []SubnetTerm
	// Kubelet holds the launcher's own fields for the kubelet, which come before the user data.
	Kubelet  []nodesize.Layer
	UserData UserData
	// Slots are the launcher's own places for a remedy. A launcher that WritesUserData takes no new part in it.
	Slots          []syntax.Slot
	WritesUserData bool
	// InHCL, if the template is from Terraform's source, says how a slot stands there.
	InHCL func(syntax.Slot) syntax.HCL

	// Prepare is like [Group.Prepare], and runs before it.
	Prepare func(*Launch)
}

// ShowsNodes is true of a template whose image or user data is that of a Kubernetes node.
func (t *LaunchTemplate) ShowsNodes() bool {
	return t.UserData.OS != "" && !t.UserData.JoinsNoCluster || t.Image.OS.Known() || t.Image.ForEKS
}

// TemplateRef names a template that may be in another file.
type TemplateRef struct {
	Kind     TemplateKind
	ID, Name string
	// Version is one of [LaunchTemplate.Versions]. For an EC2 template, "" is "$Default".
	Version string
	At      finding.Location
	// Written is the reference as the file has it, for a reader that links by more than names.
	Written document.Node
	// BuiltIn is the template that exists although no file holds it, if any.
	BuiltIn *LaunchTemplate
}

// Volume is a block device mapping.
type Volume struct {
	Device string
	Bytes  Value[int64]
	// Root is Karpenter's rootVolume.
	Root     bool
	Snapshot Value[string]
	// NotEBS is true of a mapping for an instance store, or one that takes a device away.
	NotEBS bool
}

// Interface is a network interface of a template.
type Interface struct {
	Card, Device int
	// Type is "efa", "efa-only", or anything else for an ordinary one.
	Type string
}

// UserData is the settings in an instance's user data, in the order in which they apply.
type UserData struct {
	Scope
	At finding.Location
	// OS is the one that the user data is written for, if that shows.
	OS     nodesize.OS
	Layers []nodesize.Layer
	// Slots are its places for a remedy, and Given says that there is any user data at all.
	Slots      []syntax.Slot
	Given      bool
	RAID0      bool
	Hugepages  []nodesize.Hugepages
	GPUSharing nodesize.GPUSharing
	// NotMIME is true of a text in any other format, and BareScript if that starts with #!.
	NotMIME, BareScript bool
	// JoinsNoCluster is true of user data that shows an OS but no Kubernetes, as that of an ECS host does.
	JoinsNoCluster bool
	// Rewritten says, before it is read, that Karpenter will decode it and write it anew.
	Rewritten bool
	// FatalToNodeadm holds the findings that are true only on an OS that runs nodeadm.
	FatalToNodeadm []finding.Finding
	Scripts        Scripts
}

func (u *UserData) setsAnything() bool {
	return len(u.Layers)+len(u.Hugepages) > 0 || u.RAID0 || u.GPUSharing != nodesize.GPUSharing{}
}
