package nodesize_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/kubeletkey"
	"github.com/nodesize/nodesize/internal/testkit"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/maxpods"
)

func drawConfig(t *rapid.T) kubelet.Config {
	var c kubelet.Config
	for _, v := range []struct {
		key    kubelet.Key
		format string
		most   int
	}{
		{kubeletkey.MaxPods, "%d", 500}, {kubeletkey.PodsPerCore, "%d", 50},
		{"kubeReserved.cpu", "%dm", 3000}, {"kubeReserved.memory", "%dMi", 5000}, {"systemReserved.ephemeral-storage", "%dG", 30},
		{"evictionHard.memory.available", "%d.3%%", 99}, {"evictionHard.nodefs.available", "%d%%", 100},
	} {
		if rapid.Bool().Draw(t, "sets "+string(v.key)) {
			require.NoError(t, c.Set(v.key, fmt.Sprintf(v.format, rapid.IntRange(1, v.most).Draw(t, string(v.key)))))
		}
	}
	return c
}

func drawNode(t *rapid.T, estimates ...nodesize.Estimate) (nodesize.Node, settings) {
	s := settings{
		OS:       rapid.SampledFrom([]nodesize.OS{nodesize.AL2023, al2, bottlerocket, windows, nodesize.Generic}).Draw(t, "os"),
		Launcher: rapid.SampledFrom([]nodesize.Launcher{nodesize.SelfManaged, managed, karpenter, nodesize.AutoMode}).Draw(t, "launcher"),
		Estimate: rapid.SampledFrom(estimates).Draw(t, "estimate"),
		CNI:      maxpods.CNI{PrefixDelegation: rapid.Bool().Draw(t, "prefixes"), CustomNetworking: rapid.Bool().Draw(t, "custom")},
		CNIKind:  rapid.SampledFrom([]nodesize.CNIKind{"", nodesize.CiliumENI, nodesize.Overlay}).Draw(t, "cni"),
		RAID0:    rapid.Bool().Draw(t, "raid0"),
		Kubelet:  drawConfig(t),
		Layers:   []nodesize.Layer{{Via: nodesize.Channel(rapid.IntRange(0, 2).Draw(t, "via")), Kubelet: drawConfig(t)}},
	}
	sizer, err := nodesize.New(s)
	require.NoError(t, err)
	node, err := sizer.Size(rapid.OneOf(rapid.SampledFrom(realTypes), testkit.InstanceInfos()).Draw(t, "type"))
	require.NoError(t, err)
	return node, s
}

var realTypes = slices.Collect(instanceinfo.Embedded().All())

func atMost(t *rapid.T, lesser, greater nodesize.Resources) {
	assert.LessOrEqual(t, lesser.CPUMilli, greater.CPUMilli)
	assert.LessOrEqual(t, lesser.MemoryBytes, greater.MemoryBytes)
	assert.LessOrEqual(t, lesser.EphemeralStorageBytes, greater.EphemeralStorageBytes)
}

func TestFloorIsAtMostAllocatableIsAtMostCapacity(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		node, s := drawNode(t, nodesize.EstimateNode, nodesize.EstimateKarpenter)
		atMost(t, node.AllocatableFloor, node.Allocatable)
		atMost(t, node.Allocatable, node.Capacity)
		if s.Estimate == nodesize.EstimateNode {
			atMost(t, nodesize.Resources{}, node.AllocatableFloor)
		}
		assert.NotEmpty(t, node.Explain())
		if node.Err() != nil {
			assert.True(t, slices.ContainsFunc(node.Findings(), func(f finding.Finding) bool { return f.Severity != finding.Info }), "an unusable node says why")
		}
	})
}

func TestKubeletConfigProducesTheNodeOverAnyImage(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		node, s := drawNode(t, nodesize.EstimateNode)
		if node.Err() != nil || s.OS == windows || node.Capacity.MemoryBytes < 16<<20 {
			t.Skip()
		}
		sizer, err := nodesize.New(settings{
			OS:      rapid.SampledFrom([]nodesize.OS{nodesize.AL2023, al2, bottlerocket}).Draw(t, "other os"),
			Kubelet: node.KubeletConfig(), MemoryCapacityBytes: node.Capacity.MemoryBytes, DiskCapacityBytes: node.Capacity.EphemeralStorageBytes,
		})
		require.NoError(t, err)
		again, err := sizer.Size(node.Instance)
		require.NoError(t, err)
		assert.Equal(t, node.Allocatable, again.Allocatable)
		assert.Equal(t, node.MaxPods, again.MaxPods)
	})
}

func TestFitIsTheMostPodsThatStayWithinTheFloor(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		node, s := drawNode(t, nodesize.EstimateNode)
		pod := nodesize.Request{CPUMilli: rapid.Int64Range(0, 4000).Draw(t, "cpu"), MemoryBytes: rapid.Int64Range(0, 8<<30).Draw(t, "memory")}
		if node.Err() != nil || s.OS == windows {
			t.Skip()
		}
		fit, err := node.Fit(nodesize.Workload{Pod: pod})
		require.NoError(t, err)
		holds := func(pods int) bool {
			floor := node.AllocatableFloor
			return pods <= node.MaxPods && int64(pods)*pod.CPUMilli <= floor.CPUMilli && int64(pods)*pod.MemoryBytes <= floor.MemoryBytes
		}
		assert.True(t, holds(fit.Pods))
		if holds(fit.Pods + 1) {
			assert.EqualValues(t, "pod addresses", fit.LimitedBy)
		}
		if fit.Pods < 1000 {
			assert.True(t, node.Holds(slices.Repeat([]nodesize.Request{pod}, fit.Pods)...))
			assert.False(t, node.Holds(slices.Repeat([]nodesize.Request{pod}, fit.Pods+1)...))
		}
	})
}
