package nodesize_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/warmpool"
)

func TestFitNamesWhatRunsOutFirst(t *testing.T) {
	type request = nodesize.Request
	// With these capacities the floor is 3920m, 15 GiB and just under 17 GiB of disk.
	gpu := size(t, "g4dn.xlarge", settings{MemoryCapacityBytes: 15<<30 + 674<<20, DiskCapacityBytes: 20 << 30})
	for _, c := range []struct {
		workload nodesize.Workload
		pods     int
		limit    string
	}{
		{nodesize.Workload{Pod: request{CPUMilli: 1}, DaemonPods: 4}, 25, "pods"},
		{nodesize.Workload{Pod: request{CPUMilli: 980}}, 4, "cpu"},
		{nodesize.Workload{Pod: request{CPUMilli: 980}, Daemons: request{CPUMilli: 1}}, 3, "cpu"},
		{nodesize.Workload{Pod: request{MemoryBytes: 5 << 30}}, 3, "memory"},
		{nodesize.Workload{Pod: request{EphemeralStorageBytes: 8 << 30}}, 2, "ephemeral-storage"},
		{nodesize.Workload{Pod: request{GPUs: 1}}, 1, "nvidia.com/gpu"},
		{nodesize.Workload{Pod: request{GPUs: 1}, GPUResource: "amd.com/gpu"}, 0, "amd.com/gpu"},
		{nodesize.Workload{Pod: request{CPUMilli: 1}, Daemons: request{MemoryBytes: 16 << 30}}, 0, "memory"},
	} {
		fit, err := gpu.Fit(c.workload)
		require.NoError(t, err)
		assert.Equal(t, c.pods, fit.Pods, "%+v", c.workload)
		assert.EqualValues(t, c.limit, fit.LimitedBy)
	}

	fit, err := size(t, "m5.large", settings{OS: windows}).Fit(nodesize.Workload{Pod: request{CPUMilli: 1}})
	require.NoError(t, err)
	assert.Equal(t, 9, fit.Pods, "a Windows node's addresses are a resource")
	_, err = gpu.Fit(nodesize.Workload{Pod: request{CPUMilli: -1}})
	require.ErrorContains(t, err, "negative")
}

func TestRankPutsTheLeastWasteFirst(t *testing.T) {
	var nodes []nodesize.Node
	for _, name := range []string{"t3.nano", "r5.xlarge", "cr1.8xlarge", "g4dn.xlarge", "m5.xlarge"} {
		nodes = append(nodes, size(t, name, settings{}))
	}
	fits, err := nodesize.Rank(nodes, nodesize.Workload{Pod: nodesize.Request{CPUMilli: 950, MemoryBytes: 3400 << 20}})
	require.NoError(t, err)
	var names []string
	for _, f := range fits {
		names = append(names, f.Node.Instance.InstanceType)
	}
	assert.Equal(t, []string{"m5.xlarge", "r5.xlarge", "g4dn.xlarge", "t3.nano"}, names)
	assert.EqualValues(t, 3920-4*950, fits[0].Idle.CPUMilli)
}

// An m5.large has 3 ENIs of 10 addresses, and two pods need none.
func TestFitAndHoldsTakeNoMorePodsThanTheCNIServes(t *testing.T) {
	for served, s := range map[int]settings{
		29: {Kubelet: flags(t, "--max-pods=110")},
		20: {CNI: maxpods.CNI{CustomNetworking: true}},
		27: {CNIKind: nodesize.CiliumENI},
		12: {WarmTargets: warmpool.Targets{MinimumIPs: 10}},
		11: {CNI: maxpods.CNI{MaxENI: 1}, Estimate: nodesize.EstimateKarpenter},
	} {
		node := size(t, "m5.large", s)
		fit, err := node.Fit(nodesize.Workload{Pod: nodesize.Request{CPUMilli: 1}, DaemonPods: 2})
		require.NoError(t, err)
		assert.Equal(t, served-2, fit.Pods)
		assert.EqualValues(t, "pod addresses", fit.LimitedBy)
		assert.True(t, node.Holds(make([]nodesize.Request, served)...), served)
		assert.False(t, node.Holds(make([]nodesize.Request, served+1)...), served)
	}
	onOverlay := size(t, "m5.large", settings{CNIKind: nodesize.Overlay, Kubelet: flags(t, "--max-pods=110")})
	assert.True(t, onOverlay.Holds(make([]nodesize.Request, 110)...))
}

func TestKarpentersEstimateHoldsNoPodThatTheRealNodeDoesNot(t *testing.T) {
	overestimated := 0
	for info := range instanceinfo.Embedded().All() {
		estimate := size(t, info.InstanceType, settings{Estimate: nodesize.EstimateKarpenter})
		booted := size(t, info.InstanceType, settings{Launcher: karpenter})
		if estimate.Allocatable.MemoryBytes <= booted.Allocatable.MemoryBytes || booted.Err() != nil {
			continue
		}
		overestimated++
		pod := nodesize.Request{MemoryBytes: estimate.Allocatable.MemoryBytes}
		assert.False(t, estimate.Holds(pod), info.InstanceType)
		fit, err := estimate.Fit(nodesize.Workload{Pod: pod})
		require.NoError(t, err)
		assert.Zero(t, fit.Pods, info.InstanceType)
		assert.True(t, estimate.Holds(nodesize.Request{MemoryBytes: booted.AllocatableFloor.MemoryBytes}), info.InstanceType)
	}
	assert.NotZero(t, overestimated)
}

func TestFitFailsWhereItDoesNotKnow(t *testing.T) {
	stored := throughJSON(t, size(t, "m5.large", settings{}))
	_, err := stored.Fit(nodesize.Workload{})
	require.ErrorContains(t, err, "did not come from a Sizer")
	_, err = nodesize.Rank([]nodesize.Node{stored}, nodesize.Workload{})
	require.ErrorContains(t, err, "did not come from a Sizer")
	_, err = size(t, "cr1.8xlarge", settings{}).Fit(nodesize.Workload{})
	require.ErrorIs(t, err, maxpods.ErrIncomplete)
}
