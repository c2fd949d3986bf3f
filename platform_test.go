package nodesize_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/maxpods"
)

func viaUserData(c kubelet.Config) []nodesize.Layer {
	return []nodesize.Layer{{Via: nodesize.ViaConfig, Kubelet: c, Location: finding.Location{Path: "userData"}}}
}

// only returns the one finding of an id.
func only(t *testing.T, id finding.ID, findings []finding.Finding) finding.Finding {
	t.Helper()
	var found []finding.Finding
	for _, f := range findings {
		if f.ID == id {
			found = append(found, f)
		}
	}
	require.Len(t, found, 1, "%s in %v", id, findings)
	return found[0]
}

// The figures are a real node's.
func TestAutoMode(t *testing.T) {
	node := size(t, "c6a.large", settings{Launcher: nodesize.AutoMode, MemoryCapacityBytes: 3881108 << 10})
	assert.Equal(t, nodesize.Resources{CPUMilli: 1780, MemoryBytes: 3136660 << 10, EphemeralStorageBytes: 76173383962}, node.Allocatable)
	assert.Equal(t, 27, node.MaxPods)
	assert.Equal(t, nodesize.Estimated, node.Basis.Pods)
	assert.Equal(t, []string{"not-verified"}, ids(node.Findings()))

	ignored := size(t, "m5.8xlarge", settings{Launcher: nodesize.AutoMode, OS: al2, Kubelet: flags(t, "--max-pods=20")})
	assert.Equal(t, 110, ignored.MaxPods)
	assert.Equal(t, bottlerocket, ignored.OS())
	assert.Equal(t, []string{"setting-ignored", "setting-ignored", "not-verified"}, ids(ignored.Findings()))
}

func TestOtherCNIsAndGenericLinux(t *testing.T) {
	const exceeds, lags, ignored = "pods-exceed-addresses", "reserved-memory-lags", "setting-ignored"
	pods100 := flags(t, "--max-pods=100")
	for name, c := range map[string]struct {
		settings settings
		pods     int
		findings []string
	}{
		"generic":                {settings{OS: nodesize.Generic, CNIKind: nodesize.Overlay}, 110, nil},
		"generic on the VPC CNI": {settings{OS: nodesize.Generic}, 110, []string{exceeds}},
		"an overlay":             {settings{CNIKind: nodesize.Overlay, Kubelet: pods100}, 100, []string{lags}},
		"an unknown CNI":         {settings{CNIKind: nodesize.OtherCNI, Kubelet: pods100}, 100, []string{lags}},
		"modes of the VPC CNI":   {settings{CNIKind: nodesize.Overlay, CNI: prefixes}, 29, []string{ignored}},
		"Cilium":                 {settings{CNIKind: nodesize.CiliumENI}, 29, []string{exceeds}},
		"Cilium with room":       {settings{CNIKind: nodesize.CiliumENI, Kubelet: flags(t, "--max-pods=27")}, 27, nil},
		"EKS cannot see Cilium":  {settings{CNIKind: nodesize.CiliumENI, CNI: prefixes, Launcher: managed}, 29, []string{"not-verified"}},
	} {
		node := size(t, "m5.large", c.settings)
		assert.Equal(t, c.pods, node.MaxPods, name)
		assert.Equal(t, c.findings, ids(node.Findings()), name)
	}

	onWindows := size(t, "m5.large", settings{OS: windows, CNIKind: nodesize.Overlay})
	assert.True(t, onWindows.Holds(make([]nodesize.Request, 50)...), "its 9 addresses are no limit")
	_, err := onWindows.Addresses()
	require.ErrorIs(t, err, nodesize.ErrNoAddressLimit)
}

func TestOnlyGenericLinuxOnAnOverlayNeedsNoENILimits(t *testing.T) {
	own := instanceinfo.InstanceInfo{InstanceType: "own.large", VCPUs: 4, MemoryMiB: 8192}
	for _, s := range []settings{
		{OS: nodesize.Generic}, {CNIKind: nodesize.Overlay}, {OS: nodesize.Generic, CNIKind: nodesize.Overlay, Launcher: karpenter},
	} {
		sizer, err := nodesize.New(s)
		require.NoError(t, err)
		_, err = sizer.Size(own)
		require.ErrorContains(t, err, "defaultMaxENIs")
	}
	sizer, err := nodesize.New(settings{OS: nodesize.Generic, CNIKind: nodesize.Overlay, MemoryCapacityBytes: 8000 << 20})
	require.NoError(t, err)
	node, err := sizer.Size(own)
	require.NoError(t, errors.Join(err, node.Err()))
	assert.EqualValues(t, 4000, node.Allocatable.CPUMilli)
	assert.EqualValues(t, 7900<<20, node.Allocatable.MemoryBytes)
	assert.Empty(t, node.Findings())
	assert.NotEmpty(t, node.Explain())
}

func TestReservationsAndPodsPerCoreFollowTheCPUsThatAreOnline(t *testing.T) {
	node := size(t, "r5a.24xlarge", settings{CPUs: 48, Kubelet: flags(t, "--pods-per-core=2")})
	assert.EqualValues(t, 47810, node.Allocatable.CPUMilli)
	assert.Equal(t, 96, node.MaxPods)

	node = size(t, "m5.large", settings{CPUs: 48})
	assert.EqualValues(t, 2000, node.Capacity.CPUMilli)
	assert.Equal(t, []string{"setting-ignored"}, ids(node.Findings()))
}

func TestSharedAndLogicalDevices(t *testing.T) {
	for sharing, want := range map[nodesize.GPUSharing]nodesize.Devices{
		{Slices: 4}:                 {SharedNVIDIAGPUs: 32},
		{Slices: 4, KeepName: true}: {NVIDIAGPUs: 32},
		{Slices: 4, MIG: true}:      {},
	} {
		node := size(t, "p5.48xlarge", settings{GPUSharing: sharing})
		assert.Equal(t, want, node.Devices)
		assert.Equal(t, sharing.MIG, len(node.Findings()) > 0)
	}
	assert.Equal(t, 64, size(t, "trn2.48xlarge", settings{}).Devices.NeuronCores)
	assert.Equal(t, 128, size(t, "trn2.48xlarge", settings{Estimate: nodesize.EstimateKarpenter}).Devices.NeuronCores)
}

func TestRAID0TakesOnlyNVMe(t *testing.T) {
	node := size(t, "d2.xlarge", settings{RAID0: true})
	assert.EqualValues(t, 20893676<<10, node.Capacity.EphemeralStorageBytes)
	assert.Equal(t, []string{"setting-ignored"}, ids(node.Findings()))
}

// The figures are those of real nodes, whose EFA driver had set hugepages aside.
func TestTheFloorAllowsForEFAsHugepages(t *testing.T) {
	s := settings{OS: al2, EFAInterfaces: 1, MemoryCapacityBytes: 784066028 << 10}
	node := size(t, "p3dn.24xlarge", s)
	assert.EqualValues(t, 753772012<<10, node.AllocatableFloor.MemoryBytes)
	assert.Contains(t, only(t, finding.NotVerified, node.Findings()).Message(), "hugepages")

	node = size(t, "im4gn.16xlarge", settings{OS: al2, EFAInterfaces: 1, MemoryCapacityBytes: 259249356 << 10})
	assert.EqualValues(t, 14082<<20, node.Allocatable.MemoryBytes-node.AllocatableFloor.MemoryBytes)

	s.OS = bottlerocket
	node = size(t, "p3dn.24xlarge", s)
	assert.Equal(t, node.Allocatable.MemoryBytes, node.AllocatableFloor.MemoryBytes)
}

func TestTheStaticMemoryManager(t *testing.T) {
	static := func(args ...string) nodesize.Node {
		return size(t, "c5.2xlarge", settings{Kubelet: flags(t, append(args, "--memory-manager-policy=Static")...)})
	}
	assert.Contains(t, only(t, finding.KubeletRefuses, static().Findings()).Message(), "993Mi")
	assert.Empty(t, static("--reserved-memory=0:memory=500Mi;1:memory=493Mi").Findings())

	ofAnEstimate := static("--reserved-memory=0:memory=993Mi", "--eviction-hard=memory.available<1%")
	assert.Equal(t, []string{"kubelet-may-refuse"}, ids(ofAnEstimate.Findings()))
}

func TestNumbersThatCannotBeMeant(t *testing.T) {
	for want, c := range map[string]struct {
		instance string
		settings settings
	}{
		"only 0.5 bytes. Write 500Mi": {"m5.large", settings{Kubelet: flags(t, "--system-reserved=memory=500m")}},
		"only 5 bytes":                {"m5.large", settings{Kubelet: flags(t, "--eviction-hard=nodefs.available<5,nodefs.inodesFree<5")}},
		"take 1.43Gi":                 {"t4g.small", settings{OS: bottlerocket, Launcher: managed, CNI: prefixes}},
		"No memory is left":           {"t3.nano", settings{OS: windows}},
		"No cpu is left":              {"m5.large", settings{Kubelet: flags(t, "--kube-reserved=cpu=2")}},
	} {
		f := only(t, finding.UnusualSetting, size(t, c.instance, c.settings).Findings())
		assert.Contains(t, f.Message(), want)
		assert.Equal(t, finding.Warning, f.Severity)
	}
}

func TestALayerThatTheKubeletCannotDecode(t *testing.T) {
	cause := errors.New("maxPods is a string")
	node := size(t, "m5.large", settings{Layers: []nodesize.Layer{{Refusal: cause, Location: finding.Location{Line: 3}}}})
	assert.Zero(t, node.Allocatable)
	require.ErrorIs(t, node.Err(), cause)
	f := only(t, finding.KubeletRefuses, node.Findings())
	assert.Equal(t, "The kubelet will not start: maxPods is a string.", f.Message())
	assert.Equal(t, 3, f.Line)
}

func TestACustomImageMayHaveADriverThatAWSsLacks(t *testing.T) {
	require.Error(t, size(t, "g5g.xlarge", settings{OS: al2}).Err())
	require.NoError(t, size(t, "g5g.xlarge", settings{OS: al2, CustomImage: true}).Err())
	require.ErrorIs(t, size(t, "m4.large", settings{CNI: maxpods.CNI{IPv6: true}}).Err(), maxpods.ErrIPv6Unsupported)
}

func TestAReservationAboveHalfOfAnyResourceIsUnusual(t *testing.T) {
	// An m5.large has 2 CPUs and here 20Gi, of which the image reserves 70m and 1Gi.
	for reserved, unusual := range map[string]bool{
		"cpu=930m": false, "cpu=931m": true, "ephemeral-storage=8Gi": false, "ephemeral-storage=10Gi": true,
	} {
		n := size(t, "m5.large", settings{Kubelet: flags(t, "--system-reserved="+reserved)})
		assert.Equal(t, unusual, slices.Contains(ids(n.Findings()), "unusual-setting"), reserved)
	}
}
