package model

import (
	"cmp"
	"math"
	"slices"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/nodegroup"
)

// validate gives each launch its Valid group. Package nodegroup checks those that belong to a cluster, and have counts.
func (c *Contents) validate(launches []*Launch, catalog *instanceinfo.Catalog) []nodegroup.Cluster {
	members := map[*Cluster][]*Launch{}
	for _, l := range launches {
		l.Valid = l.asNodeGroup()
		switch {
		case l.Cluster != nil && l.Counted:
			members[l.Cluster] = append(members[l.Cluster], l)
		case l.Counted:
			c.validateCluster(&l.cluster, []*Launch{l}, catalog)
		}
	}
	var exported []nodegroup.Cluster
	for _, cluster := range c.Clusters {
		if valid := c.validateCluster(cluster, members[cluster], catalog); cluster.Exported {
			exported = append(exported, valid)
		}
	}
	return exported
}

func (l *Launch) asNodeGroup() nodegroup.Group {
	g := nodegroup.Group{
		Name: l.Name, Cluster: l.cluster.Name, Managed: l.launcher().IsNodeGroup,
		InstanceTypes: l.TypeNames(), Settings: l.Settings, SizedElsewhere: l.Unsized,
	}
	if !l.Counted {
		return g
	}
	g.AMIType, g.Version, g.ReleaseVersion = l.AMIType, l.Version.Value, l.ReleaseVersion.Value
	if l.countsAreKnown() {
		g.MinSize, g.DesiredSize, g.MaxSize = pointer(l.Min), pointer(l.Desired), pointer(l.Max)
	}
	return g
}

// TypeNames returns the types that are named, or else those that a selector matched.
func (l *Launch) TypeNames() []string {
	names := l.Matched
	for _, t := range l.Types {
		names = append(names, t.Value)
	}
	return names
}

func (l *Launch) countsAreKnown() bool {
	return l.Min.State != Unknown && l.Desired.State != Unknown && l.Max.State != Unknown
}

func pointer(v Value[int]) *int {
	if !v.Known() {
		return nil
	}
	return &v.Value
}

func (c *Contents) validateCluster(from *Cluster, members []*Launch, catalog *instanceinfo.Catalog) nodegroup.Cluster {
	cluster := nodegroup.Cluster{Name: from.Name, Version: from.Version.Value, Catalog: catalog}
	for _, l := range members {
		cluster.Groups = append(cluster.Groups, l.Valid)
	}
	filled := cluster.WithDefaults()
	for i, l := range members {
		l.Valid = filled.Groups[i]
		l.Valid.Settings.Launcher = l.Settings.Launcher
		if !l.countsAreKnown() {
			l.Valid.MinSize, l.Valid.DesiredSize, l.Valid.MaxSize = nil, nil, nil
		}
		l.checkTypeCount()
	}

	own, groups := findingsOf(cluster, from.Version)
	for _, f := range own {
		if f.ID == finding.NoGroups { // a control plane alone is a valid file
			continue
		}
		f.Location = cmp.Or(map[string]finding.Location{"version": from.Version.At}[f.Path], from.At)
		c.Findings = append(c.Findings, f)
	}
	for i, l := range members {
		for _, f := range groups[i] {
			l.addAt(f, cmp.Or(l.fieldLocations()[f.Path], l.At))
		}
	}
	return filled
}

// findingsOf validates a cluster. What rests only on the version that its tool would default to is no error.
func findingsOf(cluster nodegroup.Cluster, version Value[string]) (own []finding.Finding, groups [][]finding.Finding) {
	cluster.SkipSizing, cluster.Limits.TypesPerGroup = true, math.MaxInt
	own, groups = cluster.ValidateByGroup()
	if version.State != Defaulted {
		return own, groups
	}
	lower := func(findings, certain []finding.Finding) {
		for i, f := range findings {
			if !slices.Contains(certain, f) {
				findings[i] = f.As(finding.Warning).
					AlsoAdvise("This holds for a new cluster, which gets %s. If it has another version, give it", version.Value)
			}
		}
	}
	cluster.Version = ""
	certainOwn, certainGroups := cluster.ValidateByGroup()
	lower(own, certainOwn)
	for i := range groups {
		lower(groups[i], certainGroups[i])
	}
	return own, groups
}

func (l *Launch) checkTypeCount() {
	distinct := len(slices.Compact(slices.Sorted(slices.Values(l.Valid.InstanceTypes))))
	if l.MaxTypes > 0 && distinct > l.MaxTypes {
		l.addAt(finding.LimitExceeded.At(l.TypesAt, "%d instance types are above the limit of %d for a group", distinct, l.MaxTypes).
			As(finding.Error).Advise("Name or select fewer"), l.TypesAt)
	}
}

// fieldLocations says where the fields of a [nodegroup.Group] stand in the file.
func (l *Launch) fieldLocations() map[string]finding.Location {
	return map[string]finding.Location{
		"name": l.NameAt, "minSize": l.Min.At, "desiredSize": l.Desired.At, "maxSize": l.Max.At,
		"instanceTypes": l.TypesAt, "amiType": l.OS.At,
		"releaseVersion": l.ReleaseVersion.At, "version": cmp.Or(l.Version.At, l.ReleaseVersion.At),
	}
}

func (l *Launch) addAt(f finding.Finding, at finding.Location) {
	f.Location = at
	if f.InstanceType != "" {
		f.Location = cmp.Or(l.TypesAt, at)
	}
	if l.hasDefaultImage && f.ID == finding.AMIMismatch && f.InstanceType != "" {
		f = l.explainDefaultImage(f)
	}
	// A region offers only a part of the catalog, so without one it is not known what a selector really matches.
	if l.Selected && l.Region == "" && f.Location == l.TypesAt {
		f = f.As(finding.Info).Advise("This holds only if the region offers all the types that the selector matches")
	}
	l.Add(f)
}
