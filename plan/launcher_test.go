package plan_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/plan"
)

func TestAPlanHasOnlyWhatTheLauncherWouldStart(t *testing.T) {
	const byType, byFamily = "node.kubernetes.io/instance-type", "karpenter.k8s.aws/instance-family"
	choosing := func(choice plan.Choice, types ...string) plan.Group {
		g := group(t, "g", types...)
		g.Choice = choice
		return g
	}
	varied := func(key string, types ...string) plan.Group {
		g := pool(t, 0, 0, types...)
		g.MinValues = map[string]int{key: 2}
		return g
	}
	withFuse, noEFA := group(t, "g", "m5.large"), groupWith(t, nodesize.Settings{Launcher: nodesize.Karpenter, EFAInterfaces: nodesize.NoEFA}, "p5.48xlarge")
	noEFA.Name, withFuse.Devices = "g", func(*nodesize.Node) corev1.ResourceList {
		return corev1.ResourceList{"a.test/fuse": resource.MustParse("2")}
	}
	selecting := func(label string) string { return tiny + ", nodeSelector: {" + label + "}" }
	for name, c := range map[string]struct {
		group plan.Group
		pods  int
		spec  string
		// want is the fleet, or a part of why there is none.
		want string
	}{
		"a mixed group may start its smallest": {choosing(plan.AnyType, "m5.4xlarge", "m5.xlarge"), 1, asking("cpu: 6"), "any of its 2 types"},
		"so each node is planned as that":      {choosing(plan.AnyType, "m5.4xlarge", "m5.xlarge"), 4, asking("cpu: 3"), "map[m5.xlarge:4]"},
		"and has the least of each resource":   {choosing(plan.AnyType, "r5.large", "c5.xlarge"), 1, asking("memory: 10Gi"), "any of its 2 types"},
		"of equals it starts the first":        {choosing(plan.AnyType, "m5.large", "m5a.large"), 1, tiny, "map[m5.large:1]"},
		"a selector must suit them all":        {choosing(plan.AnyType, "m5.large", "m5a.large"), 1, selecting(byType + ": m5.large"), "any of its 2 types"},
		"a static pool starts its cheapest":    {choosing(plan.CheapestType, "c5.xlarge", "c5.large"), 1, asking("cpu: 3"), "cheapest type, c5.large"},

		"one type is too few":            {varied(byType, "m5.large", "m5.4xlarge"), 1, asking("cpu: 8"), "minValues"},
		"a selector leaves too few":      {varied(byFamily, "m5.large", "c5.large"), 1, selecting(byFamily + ": c5"), "minValues"},
		"two types are enough":           {varied(byType, "m5.2xlarge", "m5.4xlarge"), 1, asking("cpu: 7"), "map[m5.2xlarge:1]"},
		"a node holds what two types do": {varied(byType, "m5.xlarge", "m5.2xlarge"), 5, asking("cpu: 2500m"), "map[m5.xlarge:5]"},

		// Karpenter takes 7.5% off 256 GiB, and then 8,362 MiB that are reserved for 737 pods.
		"Karpenter expects too little":  {pool(t, 0, 0, "m6i.16xlarge"), 1, asking("memory: 232Gi"), "it expects 228.54Gi"},
		"a group has what the node has": {group(t, "g", "m6i.16xlarge"), 1, asking("memory: 232Gi"), "map[m6i.16xlarge:1]"},

		"Karpenter attaches EFA":        {pool(t, 0, 0, "p5.48xlarge"), 2, asking("vpc.amazonaws.com/efa: 32"), "map[p5.48xlarge:2]"},
		"unless its class has none":     {noEFA, 1, asking("vpc.amazonaws.com/efa: 1"), "no allowed type has any"},
		"a group attaches none":         {group(t, "g", "p5.48xlarge"), 1, asking("vpc.amazonaws.com/efa: 1"), "no allowed type has any"},
		"a pool's nodes have a tenancy": {pool(t, 0, 0, "m5.large"), 1, selecting("karpenter.k8s.aws/instance-tenancy: default"), "map[m5.large:1]"},
		"a group's have none":           {group(t, "g", "m5.large"), 1, selecting("karpenter.k8s.aws/instance-tenancy: default"), "instance-tenancy"},
		"a declared device runs out":    {withFuse, 5, asking("cpu: 1m, a.test/fuse: 1"), "map[m5.large:3]"},
	} {
		p := fleet(t, read(t, deployment("a", c.pods, c.spec)), plan.Options{Tight: true}, c.group)
		assert.Contains(t, fmt.Sprint(nodesByType(p), p.Unplaced), c.want, name)
		assert.NotContains(t, messages(p.Findings), "constraint-not-applied", name)
	}
}

// Nitro types before the seventh generation share 28 attachments among the root volume, all ENIs and the pods' volumes.
func TestVolumesShareANodesAttachmentsWithItsENIs(t *testing.T) {
	const claim = "volumes: [{persistentVolumeClaim: {claimName: a}}]"
	for instanceType, want := range map[string]int{
		"m5.xlarge":   24, // two ENIs for the pods, and a spare one
		"m5.24xlarge": 25, // one and a spare one, although it may attach 15
		"m7i.xlarge":  31, // 32 for volumes alone
	} {
		g := group(t, "g", instanceType)
		g.Limits = corev1.ResourceList{plan.ResourceNodes: resource.MustParse("1")}
		p := fleet(t, read(t, deployment("a", 40, tiny, claim)), plan.Options{}, g)
		require.Len(t, p.Unplaced, 1)
		assert.Contains(t, p.Unplaced[0].Reason, fmt.Sprintf("the EBS volumes for %d of them", want), instanceType)
		assert.Equal(t, 40-want, p.Unplaced[0].Count, instanceType)
	}
}

func TestAPodBetweenTheFloorAndTheEstimateIsPlacedWithAWarning(t *testing.T) {
	node := group(t, "", "r5.4xlarge").Nodes[0]
	floor, estimate := node.AllocatableFloor.MemoryBytes, node.Allocatable.MemoryBytes
	planned := func(bytes int64, types ...string) string {
		p := fleet(t, read(t, deployment("a", 2, asking(fmt.Sprint("memory: ", bytes)))), plan.Options{}, group(t, "", types...))
		return fmt.Sprintln(nodesByType(p)) + messages(p.Findings)
	}
	assert.Equal(t, "map[r5.4xlarge:2]\n", planned(floor, "r5.4xlarge"))
	assert.Regexp(t, `^map\[r5.4xlarge:2\]\nwarning pod-may-not-fit`, planned(estimate, "r5.4xlarge", "m5.large"))
	assert.Regexp(t, `^map\[\]\nerror pod-does-not-fit`, planned(estimate+1, "r5.4xlarge"))
	assert.NotContains(t, planned(estimate, "r5.4xlarge", "r5.8xlarge"), "r5.4xlarge", "a type that surely holds it comes first")
}

func TestAssumedPodsGoWhereTheOthersDo(t *testing.T) {
	with := func(spec string) []plan.Workload {
		workloads := read(t, deployment("a", 1, spec), deployment("dns", 2, asking("cpu: 100m")))
		workloads[1].Assumed = true
		return workloads
	}
	onArm := fleet(t, with(tiny+", nodeSelector: {kubernetes.io/arch: arm64}"), plan.Options{}, shortlist(t))
	require.Len(t, onArm.Nodes, 1)
	assert.Equal(t, map[string]int{"default/a": 1, "default/dns": 2}, onArm.Nodes[0].Pods)

	tainted := group(t, "g", "m5.large")
	tainted.Taints = []corev1.Taint{{Key: "gpu", Effect: corev1.TaintEffectNoSchedule}}
	assert.Empty(t, fleet(t, with(tiny+", tolerations: [{operator: Exists}]"), plan.Options{}, tainted).Findings, "they run elsewhere")
	assert.Empty(t, fleet(t, with(asking("cpu: 9")), plan.Options{}, group(t, "", "m5.large")).Nodes, "no node is bought for them alone")
}

func TestVolumesThatExistAreReported(t *testing.T) {
	const set = "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {volumeClaimTemplates: [{metadata: {name: data}}], " +
		"template: {spec: {containers: [{}]}}}}"
	for spec, want := range map[string]int{"volumeName: pv-1": 1, "": 0} {
		_, findings, err := tryRead("", set, "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data-db-0}, spec: {"+spec+"}}")
		require.NoError(t, err)
		assert.Len(t, findings, want, spec)
	}
}
