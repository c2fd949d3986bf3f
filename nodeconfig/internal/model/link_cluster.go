package model

import (
	"cmp"
	"slices"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/platform"
)

// clusters finds what the files say of a group's cluster.
type clusters struct {
	// whole holds the clusters that are defined, by name and under anyName.
	whole byNearness[*Cluster]
	// partial holds the add-ons and charts' values, by the name that they give, which may be "", and under anyName.
	partial byNearness[*Cluster]
	// windows holds those that are WindowsOnly, under anyName.
	windows byNearness[*Cluster]
}

const anyName = "\x00"

func indexClusters(all []*Cluster, from WorkingFolder) clusters {
	c := clusters{newByNearness[*Cluster](from), newByNearness[*Cluster](from), newByNearness[*Cluster](from)}
	for _, cluster := range all {
		if cluster.WindowsOnly {
			c.windows.addIn(cluster.Environment, anyName, cluster.At.File, cluster)
			continue
		}
		index := c.whole
		if cluster.Partial {
			index = c.partial
		}
		index.addIn(cluster.Environment, cluster.Name, cluster.At.File, cluster)
		index.addIn(cluster.Environment, anyName, cluster.At.File, cluster)
	}
	return c
}

// of returns a group's cluster. Where that says nothing of Windows, the nearest ConfigMap does.
func (c clusters) of(g *Group, s *Scope) Cluster {
	cluster := c.nearest(g, s)
	cni, configMaps := &cluster.CNI.Value, c.windows.findIn(g.Environment, anyName, g.At.File)
	for _, configMap := range configMaps {
		if cni.WindowsAddresses.State == Unset ||
			isOff(cni.WindowsAddresses) && configMap.CNI.Value.WindowsAddresses.State != Unset {
			cni.WindowsAddresses = configMap.CNI.Value.WindowsAddresses
		}
	}
	// One that switches Windows off, as the stock manifest does, has no say in the rest.
	configMaps = slices.DeleteFunc(slices.Clone(configMaps), func(c *Cluster) bool { return c.CNI.Value.IsDefault() })
	if !cni.WindowsPrefixes && cni.WindowsTargets == (Targets{}) {
		if found := agreeing(configMaps, g, s); found != nil {
			cni.WindowsPrefixes = found.CNI.Value.WindowsPrefixes
			cni.WindowsTargets = found.CNI.Value.WindowsTargets
		}
	}
	return cluster
}

// nearest returns the nearest cluster, if any, with the CNI of the nearest add-on where it has none of its own.
func (c clusters) nearest(g *Group, s *Scope) Cluster {
	cluster := g.Cluster
	if cluster == nil {
		name := cmp.Or(g.ClusterName, anyName)
		found := c.whole.findIn(g.Environment, name, g.At.File)
		if len(found) == 0 { // the cluster's root may call its environments by other names
			found = c.whole.find(name, g.At.File)
		}
		cluster = agreeing(found, g, s)
		if cluster != nil && g.ClusterName == "" && c.whole.workingFolder.stepsUp(cluster.At.File, g.At.File) > 1 {
			noteBorrowed(cluster, g, s)
		}
	}
	merged := *cmp.Or(cluster, &Cluster{Name: g.ClusterName})
	if merged.CNI.State == Set || merged.CNI.State == Unknown {
		return merged
	}
	names := []string{merged.Name, ""}
	if cluster == nil && merged.Name == "" {
		names = []string{anyName}
	}
	for _, name := range names {
		if found := c.partial.findIn(g.Environment, name, g.At.File); len(found) > 0 {
			if addOn := agreeing(found, g, s); addOn != nil {
				merged.CNI = addOn.CNI
				if addOn.Name == "" {
					noteBorrowed(addOn, g, s)
				}
			}
			break
		}
	}
	return merged
}

// agreeing returns the first of equally near clusters if they have the same network, and otherwise reports the tie.
func agreeing(found []*Cluster, g *Group, s *Scope) *Cluster {
	if len(found) == 0 {
		return nil
	}
	first := new(*found[0])
	for _, other := range found[1:] {
		if on := other.CNI.Value.WindowsAddresses; on.Value || first.CNI.Value.WindowsAddresses.State == Unset {
			first.CNI.Value.WindowsAddresses = on
		}
		if other.CNI.Value.modes() != first.CNI.Value.modes() || other.IPv6.Value != first.IPv6.Value {
			s.Add(finding.NotSized.At(g.At, "%s and %s are equally near and give different CNI settings, so the figures assume the CNI's defaults",
				inFile(first.At), inFile(other.At)).
				Advise("Keep each cluster's files in a folder of its own, or give the settings in .nodesize.yaml"))
			return nil
		}
	}
	if i := slices.IndexFunc(found, func(other *Cluster) bool { return other.CNI.Value.effective() != first.CNI.Value.effective() }); i >= 0 {
		s.Add(finding.NotSized.At(g.At, "%s and %s are equally near and give different warm targets, so subnets are not checked",
			inFile(first.At), inFile(found[i].At)).As(finding.Info))
		first.CNI.Value.Targets.Unknown, first.CNI.Value.WindowsTargets.Unknown = true, true
	}
	if g.ClusterName == "" && slices.ContainsFunc(found, func(other *Cluster) bool { return other.Name != first.Name }) {
		return &Cluster{CNI: first.CNI, IPv6: first.IPv6}
	}
	return first
}

// noteBorrowed says where a group's CNI comes from, if nothing but nearness ties the two.
func noteBorrowed(from *Cluster, g *Group, s *Scope) {
	if from.At.File != "" && from.At.File != g.At.File && !from.CNI.Value.IsDefault() && !platform.LauncherOf(g.Launcher).Sealed {
		s.Add(finding.NotVerified.At(g.At,
			"Not verified: that %s, the nearest of the CNI's settings, is for this group's cluster", inFile(from.At)))
	}
}

// stockNodes returns a group of any type for each place that has only a CNI's settings, so that they can be tried alone.
func stockNodes(all []*Cluster) []*Group {
	var groups []*Group
	for _, c := range all {
		if !c.Partial {
			return nil
		}
		if !c.WindowsOnly {
			groups = append(groups, &Group{At: c.At, Launcher: nodesize.SelfManaged, Cluster: c})
			groups[len(groups)-1].moveTo(c.Environment)
		}
	}
	return groups
}
