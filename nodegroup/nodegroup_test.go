package nodegroup_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/nodegroup"
)

type (
	cluster = nodegroup.Cluster
	group   = nodegroup.Group
	upgrade = nodegroup.Upgrade
)

func problems(c cluster) string {
	var all []string
	for _, f := range c.Validate() {
		if f.Severity != finding.Info {
			all = append(all, fmt.Sprintf("%s %s", f.ID, strings.TrimPrefix(f.Path, "groups[0].")))
		}
	}
	return strings.Join(all, ", ")
}

func TestDefaults(t *testing.T) {
	original := cluster{Name: "shop", Version: "1.34", Groups: []group{{Name: "GetRef.Name-web", ReleaseVersion: "1.33.5-20260107"}}}
	g := original.WithDefaults().Groups[0]
	assert.Equal(t, []string{"shop-web", "1.33", "AL2023_x86_64_STANDARD"}, []string{g.Name, g.Version, string(g.AMIType)})
	assert.Equal(t, group{Name: "GetRef.Name-web", ReleaseVersion: "1.33.5-20260107"}, original.Groups[0], "the caller's value must not change")

	for amiType, want := range map[nodegroup.AMIType]string{
		"AL2023_x86_64_STANDARD": "m5.large 20", "BOTTLEROCKET_ARM_64": "m6g.large 20", "AL2_x86_64_GPU": "g4dn.xlarge 20",
		"AL2023_ARM_64_NVIDIA": "g5g.xlarge 20", "AL2023_x86_64_NEURON": "inf2.xlarge 20", "WINDOWS_FULL_2025_x86_64": "m5.large 50",
	} {
		g := cluster{Groups: []group{{AMIType: amiType}}}.WithDefaults().Groups[0]
		assert.Equal(t, want, fmt.Sprint(g.InstanceTypes[0], " ", g.Settings.VolumeBytes>>30))
	}
	for want, g := range map[[3]int]group{{2, 2, 2}: {}, {0, 0, 1}: {Managed: true, DesiredSize: new(0)}, {3, 3, 3}: {MinSize: new(3)}, {1, 4, 4}: {MinSize: new(1), DesiredSize: new(4)}} {
		g = cluster{Groups: []group{g}}.WithDefaults().Groups[0]
		assert.Equal(t, want, [3]int{*g.MinSize, *g.DesiredSize, *g.MaxSize})
	}
}

func TestValidateOneGroup(t *testing.T) {
	for _, c := range []struct {
		group group
		want  string
	}{
		{group{Managed: true, MinSize: new(0), MaxSize: new(450)}, ""},
		{group{Managed: true, MaxSize: new(451)}, "limit-exceeded maxSize"},
		{group{MaxSize: new(451)}, ""},
		{group{MaxSize: new(1)}, "scaling-range maxSize"},
		{group{MinSize: new(-1), DesiredSize: new(1)}, "scaling-range minSize"},
		{group{MinSize: new(1), MaxSize: new(3), DesiredSize: new(5)}, "scaling-range desiredSize"},
		{
			group{ScaleUpdates: []nodegroup.ScaleUpdate{{Wait: "3m", MinSize: 1, DesiredSize: 9, MaxSize: 9}, {Wait: "3", MinSize: 1, DesiredSize: 0, MaxSize: 2}}},
			"scaling-range scaleUpdates[1].wait, scaling-range scaleUpdates[1].desiredSize",
		},
		{group{AMIType: "UBUNTU"}, "ami-mismatch amiType"},
		{group{AMIType: "AL2023_ARM_64_STANDARD", InstanceTypes: []string{"m5.large"}}, "ami-mismatch amiType"},
		{group{AMIType: "AL2023_x86_64_STANDARD", InstanceTypes: []string{"g4dn.xlarge"}}, "ami-mismatch amiType"},
		{group{AMIType: "BOTTLEROCKET_x86_64", InstanceTypes: []string{"inf2.xlarge"}}, ""},
		{group{AMIType: nodegroup.CustomAMI, InstanceTypes: []string{"m5.large", "m6g.large"}}, "mixed-architectures instanceTypes"},
		{group{InstanceTypes: []string{"m5.large", "m5.lage"}}, "unknown-instance-type instanceTypes[1]"},
		{group{AMIType: "AL2_x86_64"}, "ami-mismatch amiType"},
		{group{AMIType: "AL2_x86_64", Version: "1.32"}, ""},
		{group{AMIType: "AL2_x86_64", Version: "1.32", Upgrade: &upgrade{Wait: "1m", Version: "1.33"}}, "ami-mismatch amiType"},
		{group{ReleaseVersion: "latest"}, "invalid-version releaseVersion"},
		{group{AMIType: "BOTTLEROCKET_x86_64", ReleaseVersion: "1.50.0-80378023"}, ""},
		{group{Version: "1.31"}, ""},
		{group{Version: "1.30"}, "version-skew version"},
		{group{Version: "1.35"}, "version-skew version"},
		{group{Version: "1.32", Upgrade: &upgrade{Wait: "1m", Version: "1.34"}}, "invalid-upgrade upgrade.version"},
		{group{Upgrade: &upgrade{Wait: "1m", Version: "1.35"}}, "invalid-upgrade upgrade.version"},
		{group{Upgrade: &upgrade{Wait: "soon"}}, "invalid-upgrade upgrade.wait, invalid-upgrade upgrade.version"},
		{group{InstanceTypes: []string{"c4.large"}}, ""},
		{group{InstanceTypes: []string{"c4.large", "c5.large"}, BehindNLB: true}, "load-balancer-target instanceTypes"},
		{group{Role: nodegroup.Role{Existing: true}}, "node-role role.arn"},
		{group{Role: nodegroup.Role{Principals: []string{"eks.amazonaws.com"}}}, "node-role role.principals"},
		{group{Role: nodegroup.Role{Principals: []string{"eks.amazonaws.com", "ec2.amazonaws.com.cn"}}}, ""},
		{group{Managed: true, InstanceTypes: []string{"m5.large", "t3.medium"}}, "group-limited-by-type groups[0]"},
	} {
		c.group.Name = "web"
		assert.Equal(t, c.want, problems(cluster{Version: "1.34", Groups: []group{c.group}}), "%+v", c.group)
	}
}

func TestValidateTheCluster(t *testing.T) {
	web := group{Name: "web", Managed: true}
	for want, c := range map[string]cluster{
		"no-groups groups": {},
		"missing-name name, duplicate-name groups[2].name": {Name: "web", Groups: []group{{}, web, {Name: "GetRef.Name"}}},
		"invalid-version managed":                          {Version: "1.9", Groups: []group{web}},
		"invalid-version version":                          {Version: "one", Groups: []group{web}},
		"invalid-upgrade plannedVersion":                   {Version: "1.32", PlannedVersion: "1.34", Groups: []group{web}},
		"version-skew version":                             {Version: "1.26", PlannedVersion: "1.27", Groups: []group{{Name: "a", Version: "1.24"}}},
		"":                                                 {Version: "1.9", PlannedVersion: "1.10", Groups: []group{{Name: "a", Upgrade: &upgrade{Wait: "0s", Version: "1.10"}}}},
		"limit-exceeded groups, limit-exceeded minSize, limit-exceeded instanceTypes": {
			Limits: nodegroup.Limits{ManagedGroups: 1, TypesPerGroup: 1, MinNodes: 2},
			Groups: []group{{Name: "a", Managed: true, MinSize: new(1), InstanceTypes: []string{"m5.large", "m6i.large"}}, web},
		},
	} {
		assert.Equal(t, want, problems(c))
	}
}

func TestTotalsCountTheLeastOfEachResource(t *testing.T) {
	c := cluster{Groups: []group{{Managed: true, InstanceTypes: []string{"c5.xlarge", "r5.large"}, MinSize: new(0), DesiredSize: new(2), MaxSize: new(10)}}}
	sized := c.WithDefaults().Groups[0].Size(nil)
	require.NotNil(t, sized.Totals)
	assert.Equal(t, "r5.large", sized.LimitedBy)
	assert.Zero(t, sized.Totals.Min)
	assert.EqualValues(t, 2*29, sized.Totals.Desired.Pods)
	assert.EqualValues(t, 10*1930, sized.Totals.Max.Allocatable.CPUMilli)
	assert.Equal(t, 10*sized.Nodes[0].Allocatable.MemoryBytes, sized.Totals.Max.Allocatable.MemoryBytes)
}

func TestWhatRestsOnAnAssumptionIsOnlyAWarning(t *testing.T) {
	const warning, failure = finding.Warning, finding.Error
	types := func(names ...string) []string { return names }
	for name, c := range map[string]struct {
		limits nodegroup.Limits
		group  group
		want   finding.Severity
	}{
		"a default quota":      {group: group{Managed: true, MaxSize: new(451)}, want: warning},
		"the account's quota":  {nodegroup.Limits{NodesPerManagedGroup: 500}, group{Managed: true, MaxSize: new(501)}, failure},
		"an idle driver":       {group: group{AMIType: "AL2023_x86_64_NVIDIA", InstanceTypes: types("m5.large")}, want: warning},
		"no driver":            {group: group{AMIType: "AL2023_x86_64_STANDARD", InstanceTypes: types("g5.xlarge")}, want: warning},
		"another architecture": {group: group{AMIType: "AL2023_x86_64_STANDARD", InstanceTypes: types("m6g.large")}, want: failure},
		"c4 behind an NLB":     {group: group{BehindNLB: true, InstanceTypes: types("c4.large")}, want: warning},
		"m1 behind an NLB":     {group: group{BehindNLB: true, InstanceTypes: types("m1.large")}, want: failure},
		"a skipped version":    {group: group{Version: "1.32", Upgrade: &upgrade{Wait: "1m", Version: "1.34"}}, want: warning},
		"a way back":           {group: group{Upgrade: &upgrade{Wait: "1m", Version: "1.33"}}, want: failure},
	} {
		c.group.Name = "web"
		findings := cluster{Version: "1.34", Limits: c.limits, Groups: []group{c.group}, SkipSizing: true}.Validate()
		require.Len(t, findings, 1, name)
		assert.Equal(t, c.want, findings[0].Severity, name)
	}
}

func TestSizeNeedsNoWithDefaults(t *testing.T) {
	g := group{Managed: true, AMIType: "BOTTLEROCKET_x86_64", InstanceTypes: []string{"m5.4xlarge"}}
	node := g.Size(nil).Nodes[0]
	assert.Equal(t, "bottlerocket managed 110 1465", fmt.Sprint(node.OS(), " ", node.Launcher(), " ", node.MaxPods, node.KubeReserved.MemoryBytes>>20))

	g.Settings.Launcher = nodesize.Managed
	assert.Equal(t, nodesize.Bottlerocket, g.Size(nil).Nodes[0].OS())
}

func FuzzVersions(f *testing.F) {
	f.Add("1.34", "v1.33.5", "1.33.5-20260107", "3m")
	f.Fuzz(func(t *testing.T, plane, target, release, wait string) {
		c := cluster{Version: plane, Groups: []group{{Name: "a", ReleaseVersion: release, Upgrade: &upgrade{Wait: wait, Version: target}}}}
		require.Equal(t, c.Validate(), c.WithDefaults().Validate())
	})
}

func ExampleCluster_Validate() {
	cluster := nodegroup.Cluster{Version: "1.34", Groups: []nodegroup.Group{
		{Name: "web", Managed: true, InstanceTypes: []string{"m6i.large", "m7g.large"}, MaxSize: new(1)},
	}}
	for _, f := range cluster.Validate() {
		fmt.Println(f.Path, f.ID)
	}
	// Output:
	// groups[0].maxSize scaling-range
	// groups[0].instanceTypes mixed-architectures
}

func TestAGroupThatCannotLaunchHasNoNodes(t *testing.T) {
	arm, selfManaged := []string{"m7g.large"}, nodesize.Settings{Launcher: nodesize.SelfManaged}
	for want, g := range map[string]nodegroup.Group{
		"m7g.large is arm64":     {AMIType: "AL2023_x86_64_STANDARD", InstanceTypes: arm},
		"is not an AMI type":     {AMIType: "AL2023_ARM64_STANDARD", InstanceTypes: arm},
		"but its launcher is":    {Managed: true, Settings: selfManaged, InstanceTypes: arm},
		"names no instance type": {},
		"no node was sized":      {SizedElsewhere: true},
	} {
		sized := g.Size(nil)
		assert.Empty(t, sized.Nodes, want)
		require.ErrorContains(t, sized.Err(), want)
	}
	require.NoError(t, nodegroup.Group{AMIType: "AL2023_ARM_64_STANDARD", InstanceTypes: arm}.Size(nil).Err())
}

func TestManagedAndTheLauncherMeanTheSameByEveryPath(t *testing.T) {
	types := []string{"m5.24xlarge", "m5.large"}
	for _, g := range []nodegroup.Group{
		{Name: "a", InstanceTypes: types, Managed: true},
		{Name: "a", InstanceTypes: types, Settings: nodesize.Settings{Launcher: nodesize.Managed}},
	} {
		filled := nodegroup.Cluster{Groups: []nodegroup.Group{g}}.WithDefaults().Groups[0]
		assert.True(t, filled.Managed)
		assert.Equal(t, 29, g.Size(nil).Nodes[0].MaxPods)
		assert.Equal(t, 29, filled.Size(nil).Nodes[0].MaxPods)
	}
	both := nodegroup.Cluster{Groups: []nodegroup.Group{
		{Name: "a", InstanceTypes: types, Managed: true, Settings: nodesize.Settings{Launcher: nodesize.SelfManaged}},
	}}
	assert.Equal(t, "groups[0].settings.launcher", both.Validate()[0].Path)
	assert.Empty(t, both.WithDefaults().Groups[0].Size(nil).Nodes)
}
