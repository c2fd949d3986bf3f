package nodegroup

import (
	"errors"
	"math"
	"slices"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
)

// Sized is a group's nodes, one for each of its types.
type Sized struct {
	Nodes []nodesize.Node
	// LimitedBy is the type that lowers the max pods of the whole managed group, if one does.
	LimitedBy string
	// Totals is nil if the group has no valid sizes, or if a type is unknown or does not come up.
	Totals *Totals
	// Findings holds each finding once. A path with no file is relative to the group.
	Findings []finding.Finding
}

// Totals is what a group offers at each of its sizes.
type Totals struct {
	Min, Desired, Max Total
}

// Total is what a number of nodes offer whichever of the group's types they are:
// each resource counts the type that has least of it.
type Total struct {
	Nodes       int
	Pods        int64
	Allocatable nodesize.Resources
}

// Err is nil if there are nodes, all of them come up, and no finding is an error. Check it before you use the figures.
func (s Sized) Err() error {
	var problems []error
	for _, f := range s.Findings {
		if f.Severity == finding.Error {
			problems = append(problems, errors.New(f.String()))
		}
	}
	if len(problems) > 0 {
		return errors.Join(problems...)
	}
	if len(s.Nodes) == 0 {
		return errors.New("no node was sized")
	}
	for i := range s.Nodes {
		problems = append(problems, s.Nodes[i].Err())
	}
	return errors.Join(problems...)
}

// Size sizes every type of the group. A nil catalog is the embedded one. See [Sized.Err] for whether it worked:
// a group that has no type, or whose image or launcher does not fit it, has no nodes.
//
// A group that is Managed or has an AMIType first gets the defaults of [Cluster.WithDefaults],
// unless its Settings already name a launcher.
func (g Group) Size(catalog *instanceinfo.Catalog) Sized {
	if g.Settings.Launcher == "" && (g.Managed || g.AMIType != "") {
		g.defaultLauncher()
		g.defaultSizes()
		g.defaultImage(catalog)
	} else if g.AMIType != "" {
		g.followImage()
	}
	v := groupCheck{cluster: &Cluster{Catalog: catalog}, group: &g}
	v.checkLauncher()
	if g.AMIType != "" {
		v.checkImage(g.knownTypes(catalog))
	}
	if slices.ContainsFunc(v.findings, func(f finding.Finding) bool { return f.Severity == finding.Error }) {
		return Sized{Findings: v.findings}
	}
	if len(g.InstanceTypes) == 0 && !g.SizedElsewhere {
		v.add(finding.NoInstanceTypes.At(field("instanceTypes"), "The group names no instance type, so no node was sized").
			Advise("Name one"))
	}
	sized := g.size(catalog)
	sized.Findings = append(sized.Findings, v.findings...)
	return sized
}

func (g *Group) size(catalog *instanceinfo.Catalog) Sized {
	types, unknown := g.lookUpTypes(catalog)
	sized := Sized{Findings: unknown}
	if g.SizedElsewhere {
		return sized
	}
	sizer, err := nodesize.New(g.Settings)
	if err == nil {
		types = sized.leaveOutWithoutENIs(sizer, types)
		sized.Nodes, err = sizer.SizeGroup(types)
	}
	if err != nil {
		sized.Findings = append(sized.Findings, nodesize.FindingsOf(err)...)
		return sized
	}

	usable := len(sized.Findings) == 0 && len(types) > 0
	shared := sizer.Findings()
	sized.Findings = append(sized.Findings, shared...)
	for i := range sized.Nodes {
		n := &sized.Nodes[i]
		sized.Findings = append(sized.Findings, n.Findings()[len(shared):]...)
		usable = usable && n.Err() == nil
		if limit := n.LimitedBy(); limit != "" {
			sized.LimitedBy = limit
		}
	}
	if usable && g.MinSize != nil && g.DesiredSize != nil && g.MaxSize != nil && *g.MinSize <= *g.MaxSize {
		sized.Totals = &Totals{total(sized.Nodes, *g.MinSize), total(sized.Nodes, *g.DesiredSize), total(sized.Nodes, *g.MaxSize)}
	}
	return sized
}

// leaveOutWithoutENIs reports each type that lacks the ENI limits which the settings need, so that the others are still sized.
func (s *Sized) leaveOutWithoutENIs(sizer *nodesize.Sizer, types []instanceinfo.InstanceInfo) []instanceinfo.InstanceInfo {
	return slices.DeleteFunc(types, func(info instanceinfo.InstanceInfo) bool {
		if info.DefaultMaxENIs > 0 {
			return false
		}
		if _, err := sizer.Size(info); err == nil {
			return false
		}
		f := finding.IncompleteInstanceData.At(finding.Location{},
			"The catalog has no ENI limits for %s, so it is not sized", info.InstanceType).
			As(finding.Error).Advise("Add defaultMaxENIs and ipv4AddressesPerInterface. Only generic Linux on an overlay needs none")
		f.InstanceType = info.InstanceType
		s.Findings = append(s.Findings, f)
		return true
	})
}

func total(nodes []nodesize.Node, count int) Total {
	sum := func(of func(*nodesize.Node) int64) int64 {
		least := int64(math.MaxInt64)
		for i := range nodes {
			least = max(0, min(least, of(&nodes[i])))
		}
		if least > 0 && int64(count) > math.MaxInt64/least {
			return math.MaxInt64
		}
		return least * int64(max(count, 0))
	}
	return Total{
		Nodes: count,
		Pods:  sum(func(n *nodesize.Node) int64 { return int64(n.MaxPods) }),
		Allocatable: nodesize.Resources{
			CPUMilli:              sum(func(n *nodesize.Node) int64 { return n.Allocatable.CPUMilli }),
			MemoryBytes:           sum(func(n *nodesize.Node) int64 { return n.Allocatable.MemoryBytes }),
			EphemeralStorageBytes: sum(func(n *nodesize.Node) int64 { return n.Allocatable.EphemeralStorageBytes }),
		},
	}
}
