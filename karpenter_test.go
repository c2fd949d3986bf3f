package nodesize_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/kubelet"
)

func TestKarpenterRewritesBottlerocketsSettings(t *testing.T) {
	s := settings{
		OS: bottlerocket, Launcher: karpenter, Kubelet: flags(t, "--kube-reserved=cpu=200m"),
		Layers: viaUserData(flags(t, "--kube-reserved=memory=2Gi", "--reserved-cpus=0-1")),
	}
	node := size(t, "m5.xlarge", s)
	assert.EqualValues(t, 893<<20, node.KubeReserved.MemoryBytes)
	assert.EqualValues(t, 3800, node.Allocatable.CPUMilli)
	assert.Equal(t, []string{"setting-overridden", "setting-ignored"}, ids(node.Findings()))

	s.Launcher = managed
	assert.EqualValues(t, 2<<30, size(t, "m5.xlarge", s).KubeReserved.MemoryBytes)
}

func TestACustomImageWhoseUserDataAgreesHasNoFinding(t *testing.T) {
	assert.Empty(t, size(t, "m5.large", settings{
		Launcher: karpenter, CustomImage: true,
		Kubelet: flags(t, "--max-pods=20", "--kube-reserved=memory=1Gi"),
		Layers:  viaUserData(flags(t, "--max-pods=20", "--kube-reserved=memory=1024Mi")),
	}).Findings())
}

func TestKarpenterMispredicts(t *testing.T) {
	byFlag := []nodesize.Layer{{Via: nodesize.ViaFlags, Kubelet: flags(t, "--max-pods=20")}}
	for want, c := range map[string]struct {
		instance string
		settings settings
	}{
		"expects 29 pods":          {"m5.large", settings{Layers: byFlag}},
		"the node withholds 774Mi": {"m5.large", settings{Layers: viaUserData(flags(t, "--system-reserved=memory=100Mi"))}},
		"the node withholds 170m":  {"m5.large", settings{Layers: viaUserData(flags(t, "--system-reserved=cpu=100m"))}},
		"of ephemeral-storage":     {"m5.large", settings{Layers: viaUserData(flags(t, "--eviction-hard=nodefs.available<15%"))}},
		"declare the hugepages":    {"m5.large", settings{Hugepages: []nodesize.Hugepages{{PageBytes: 2 << 20, TotalBytes: 1 << 30}}}},
		"4.00Gi of pod storage":    {"m5.large", settings{VolumeBytes: 100 << 30, KarpenterVolumeBytes: 4 << 30}},
		"any instance store":       {"d2.xlarge", settings{RAID0: true}},
		"instanceStorePolicy":      {"m6id.large", settings{RAID0: true, KarpenterRAID0: new(false)}},
		"gpu.shared":               {"g5.xlarge", settings{GPUSharing: nodesize.GPUSharing{Slices: 2}}},
		"1 are online":             {"m5.large", settings{CPUs: 1}},
	} {
		c.settings.Launcher = karpenter
		f := only(t, finding.KarpenterMispredicts, size(t, c.instance, c.settings).Findings())
		assert.Contains(t, f.Message(), want)
		assert.Equal(t, finding.Warning, f.Severity, want)
	}
}

func TestWhatKarpenterIsToldIsNeverMispredicted(t *testing.T) {
	told := flags(t, "--max-pods=20", "--system-reserved=cpu=100m,memory=100Mi", "--eviction-hard=memory.available<5%,nodefs.available<15%")
	for _, os := range []nodesize.OS{nodesize.AL2023, al2, bottlerocket, windows} {
		for _, c := range []kubelet.Config{{}, told} {
			sizer, err := nodesize.New(settings{OS: os, Launcher: karpenter, Kubelet: c})
			require.NoError(t, err)
			for _, info := range realTypes {
				node, err := sizer.Size(info)
				require.NoError(t, err)
				for _, f := range node.Findings() {
					require.False(t, f.ID == mispredicts && f.Severity != finding.Info, "%s: %s", os, f)
				}
			}
		}
	}
}

// Real c5.large nodes have had 10.6% less than the advertised memory.
func TestTheSafeOverheadClearsTheFinding(t *testing.T) {
	f := only(t, finding.KarpenterMispredicts, size(t, "c5.large", settings{Launcher: karpenter}).Findings())
	assert.Equal(t, finding.Info, f.Severity)
	assert.Contains(t, f.Advice, "0.106")
	assert.Empty(t, size(t, "c5.large", settings{Launcher: karpenter, MemoryOverhead: new(0.106)}).Findings())
}

func TestKarpentersArithmeticTakesWhatKarpenterComputes(t *testing.T) {
	estimate := func(name string, s settings) nodesize.Node {
		s.Estimate = nodesize.EstimateKarpenter
		return size(t, name, s)
	}
	// m5.large is taken to have 7577Mi, of which 574Mi are reserved.
	for arg, wantMiB := range map[string]int64{"--eviction-hard=memory.available<0": 7003, "--eviction-soft=memory.available<1Gi": 6903} {
		node := estimate("m5.large", settings{Kubelet: flags(t, arg)})
		assert.Equal(t, wantMiB<<20, node.Allocatable.MemoryBytes)
		assert.Equal(t, []string{"kubelet-refuses"}, ids(node.Findings()))
	}
	assert.Zero(t, estimate("m5.large", settings{ReservedENIs: 1_000_000}).MaxPods)
	assert.Equal(t, 32, estimate("p5.48xlarge", settings{}).Devices.EFAInterfaces)
	assert.Zero(t, estimate("p5.48xlarge", settings{EFAInterfaces: nodesize.NoEFA}).Devices.EFAInterfaces)

	custom := estimate("m5.large", settings{OS: bottlerocket, CustomImage: true, Kubelet: flags(t, "--max-pods=110")})
	assert.EqualValues(t, 574<<20, custom.KubeReserved.MemoryBytes, "the Custom family reserves for the ENI limit")
}
