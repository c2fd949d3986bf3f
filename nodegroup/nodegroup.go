// Package nodegroup validates and sizes a cluster's node groups before anything
// launches. [Cluster.WithDefaults] fills in what was left out, and
// [Cluster.Validate] reports every problem at once.
package nodegroup

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/platform"
)

// Cluster is a cluster and its node groups.
type Cluster struct {
	Name string
	// Version is the control plane's Kubernetes version, such as "1.34". If it is empty, nothing is held against it.
	Version string
	// PlannedVersion is the version that the control plane is to be upgraded to, if any.
	PlannedVersion string
	Groups         []Group
	Limits         Limits
	// Catalog defaults to the embedded one.
	Catalog *instanceinfo.Catalog
	// SkipSizing leaves the findings of [Group.Size] out of Validate, for callers who size the groups themselves.
	SkipSizing bool
}

// Limits are an account's quotas. A zero field takes EKS's default.
type Limits struct {
	// ManagedGroups defaults to 30, and NodesPerManagedGroup to 450.
	// AWS can raise both, so a cluster above a default gets a warning, and above another figure an error.
	ManagedGroups, NodesPerManagedGroup int
	// TypesPerGroup defaults to 20.
	TypesPerGroup int
	// MinNodes is the least MinSize of any group. The default of 0 allows scaling from zero.
	MinNodes int
}

const (
	defaultManagedGroups        = 30
	defaultNodesPerManagedGroup = 450
)

// Group is a managed or a self-managed node group.
type Group struct {
	// Name may hold "GetRef.Name", which stands for the cluster's name.
	Name string
	// Cluster is the cluster's name, if it is known.
	Cluster string
	// Managed is short for the launcher [nodesize.Managed]. Beside another Settings.Launcher it is an error.
	Managed bool
	// AMIType defaults to the image of Settings.OS that fits the instance types.
	AMIType AMIType
	// InstanceTypes defaults to one type that fits the AMI type.
	InstanceTypes []string
	// The sizes default as in eksctl: MinSize to DesiredSize or else 2, MaxSize to
	// DesiredSize or else MinSize, and DesiredSize to MinSize.
	MinSize, DesiredSize, MaxSize *int

	// Settings takes its OS from AMIType. The volume defaults to EKS's.
	Settings nodesize.Settings
	// SizedElsewhere says that something unseen, such as a launch template, decides
	// the nodes' size. The group gets no default type and no nodes.
	SizedElsewhere bool

	// Version is the kubelets' Kubernetes version. It defaults to that of ReleaseVersion, or else the cluster's.
	Version string
	// ReleaseVersion is the image's version, such as "1.33.5-20260107".
	ReleaseVersion string
	Upgrade        *Upgrade
	ScaleUpdates   []ScaleUpdate

	Role Role
	// BehindNLB says that the nodes are to be instance targets of a Network Load Balancer.
	BehindNLB bool
}

// ScaleUpdate is a planned change of a group's sizes.
type ScaleUpdate struct {
	// Wait is how long to wait before it, such as "3m".
	Wait                          string
	MinSize, DesiredSize, MaxSize int
}

// Upgrade is a planned move of a group to the next Kubernetes version.
type Upgrade struct {
	// Wait is how long to wait before it, such as "3m".
	Wait    string
	Version string
}

// Role is the nodes' IAM role. The zero value is a new role with the usual trust policy.
type Role struct {
	// Existing says that the role is not to be created, and so needs its ARN.
	Existing bool
	ARN      string
	// Principals are the services that a new role trusts.
	Principals []string
}

// WithDefaults returns a copy with every default filled in. It does not change c.
func (c Cluster) WithDefaults() Cluster {
	c.Limits.ManagedGroups = cmp.Or(c.Limits.ManagedGroups, defaultManagedGroups)
	c.Limits.NodesPerManagedGroup = cmp.Or(c.Limits.NodesPerManagedGroup, defaultNodesPerManagedGroup)
	c.Limits.TypesPerGroup = cmp.Or(c.Limits.TypesPerGroup, 20)
	c.Groups = slices.Clone(c.Groups)
	for i := range c.Groups {
		g := &c.Groups[i]
		g.Name = strings.ReplaceAll(g.Name, "GetRef.Name", c.Name)
		g.Cluster = cmp.Or(g.Cluster, c.Name)
		g.InstanceTypes, g.ScaleUpdates = slices.Clone(g.InstanceTypes), slices.Clone(g.ScaleUpdates)
		g.Role.Principals = slices.Clone(g.Role.Principals)
		if g.Upgrade != nil {
			g.Upgrade = new(*g.Upgrade)
		}
		g.defaultLauncher()
		g.defaultSizes()
		g.defaultImage(c.Catalog)
		if release, ok := g.releasedFor(); ok {
			g.Version = cmp.Or(g.Version, release.String())
		}
		g.Version = cmp.Or(g.Version, c.Version)
	}
	return c
}

// defaultLauncher makes Managed and the launcher agree, unless both were given.
func (g *Group) defaultLauncher() {
	launcher := nodesize.SelfManaged
	if g.Managed {
		launcher = nodesize.Managed
	}
	g.Settings.Launcher = cmp.Or(g.Settings.Launcher, launcher)
	g.Managed = g.Managed || g.Settings.Launcher == nodesize.Managed
}

func (g *Group) defaultSizes() {
	least := *cmp.Or(g.MinSize, g.DesiredSize, new(2))
	most := *cmp.Or(g.MaxSize, g.DesiredSize, &least)
	if g.Managed && g.MaxSize == nil && most == 0 {
		most = 1
	}
	g.MinSize, g.DesiredSize, g.MaxSize = &least, new(*cmp.Or(g.DesiredSize, &least)), &most
}

func (g *Group) defaultImage(catalog *instanceinfo.Catalog) {
	s := &g.Settings
	if g.AMIType == "" && platform.LauncherOf(s.Launcher).OS != "" { // it brings its own image
		return
	}
	if g.AMIType == "" {
		g.AMIType = chooseImage(s, g.knownTypes(catalog))
	}
	image := imageOf(g.AMIType)
	if len(g.InstanceTypes) == 0 && !g.SizedElsewhere {
		g.InstanceTypes = []string{image.defaultType()}
	}
	g.followImage()
	s.VolumeBytes = cmp.Or(s.VolumeBytes, g.os().VolumeBytes)
}

// followImage gives the settings what the AMI type says.
func (g *Group) followImage() {
	s := &g.Settings
	s.OS = cmp.Or(s.OS, imageOf(g.AMIType).os, nodesize.AL2023)
	s.CustomImage = s.CustomImage || g.AMIType == CustomAMI
}

// os stands in the default's rules for an OS that is unknown, which sizing reports.
func (g *Group) os() *platform.OS {
	return cmp.Or(platform.OSNamed(g.Settings.OS), platform.OSNamed(nodesize.AL2023))
}

// knownTypes returns the group's distinct types that the catalog has, in order.
func (g *Group) knownTypes(catalog *instanceinfo.Catalog) []instanceinfo.InstanceInfo {
	types, _ := g.lookUpTypes(catalog)
	return types
}

// maxUnknownTypes bounds the search for near names, which costs about a millisecond each.
const maxUnknownTypes = 50

func (g *Group) lookUpTypes(catalog *instanceinfo.Catalog) (types []instanceinfo.InstanceInfo, unknown []finding.Finding) {
	seen := make(map[string]bool, len(g.InstanceTypes))
	types = slices.Grow(types, len(g.InstanceTypes))
	for i, name := range g.InstanceTypes {
		info, err := catalog.Lookup(name)
		if err != nil {
			f := nodesize.FindingsOf(err)[0]
			f.Path = indexed("instanceTypes", i)
			if unknown = append(unknown, f); len(unknown) == maxUnknownTypes {
				break
			}
		} else if !seen[info.InstanceType] {
			seen[info.InstanceType], types = true, append(types, info)
		}
	}
	return types, unknown
}
