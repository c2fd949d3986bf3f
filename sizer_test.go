package nodesize_test

import (
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/expr"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/testkit"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/reserved"
)

type settings = nodesize.Settings

const (
	al2, bottlerocket, windows = nodesize.AL2, nodesize.Bottlerocket, nodesize.Windows
	managed, karpenter         = nodesize.Managed, nodesize.Karpenter
)

const mispredicts = "karpenter-mispredicts"

var prefixes = maxpods.CNI{PrefixDelegation: true}

func size(t testing.TB, name string, s settings) nodesize.Node {
	t.Helper()
	sizer, err := nodesize.New(s)
	require.NoError(t, err)
	node, err := sizer.Size(testkit.Type(t, name))
	require.NoError(t, err)
	return node
}

func flags(t testing.TB, args ...string) kubelet.Config {
	t.Helper()
	c, err := kubelet.ParseFlags(args)
	require.NoError(t, err)
	return c
}

func podsExpression(dialect expr.Dialect, source string) nodesize.Expressions {
	return nodesize.Expressions{MaxPods: expr.Lenient(dialect, source)}
}

func ids(findings []finding.Finding) (list []string) {
	for _, f := range findings {
		list = append(list, string(f.ID))
	}
	return list
}

// The figures follow from each image's and launcher's source code: 11 × pods + 255 for the pods that it counts.
func TestPodsReservedMemoryAndFindings(t *testing.T) {
	pods110 := flags(t, "--max-pods=110")
	userData := func(c kubelet.Config) []nodesize.Layer {
		return []nodesize.Layer{{Via: nodesize.ViaConfig, Kubelet: c}}
	}
	const lags, exceeds, unverified, overridden = "reserved-memory-lags", "pods-exceed-addresses", "not-verified", "setting-overridden"
	for name, c := range map[string]struct {
		instance  string
		settings  settings
		pods      int
		memoryMiB int64
		findings  []string
	}{
		"stock":                          {"m5.large", settings{}, 29, 574, nil},
		"no ceiling":                     {"m5.4xlarge", settings{OS: al2}, 234, 2829, nil},
		"the OS ignores prefixes":        {"m5.large", settings{CNI: prefixes}, 29, 574, nil},
		"and custom networking":          {"m5.large", settings{CNI: maxpods.CNI{CustomNetworking: true}}, 29, 574, []string{exceeds}},
		"a literal moves no memory":      {"m5.large", settings{Kubelet: pods110, CNI: prefixes}, 110, 574, []string{lags}},
		"nor on AL2":                     {"m5.large", settings{OS: al2, Kubelet: pods110}, 110, 574, []string{exceeds, lags}},
		"but on Bottlerocket":            {"m5.large", settings{OS: bottlerocket, Launcher: karpenter, Kubelet: pods110, CNI: prefixes}, 110, 1465, nil},
		"IPv6 is no limit":               {"t3.medium", settings{Expressions: podsExpression("", "200"), CNI: maxpods.CNI{IPv6: true}}, 200, 2455, []string{"unusual-setting"}},
		"IPv6 on Xen":                    {"m4.large", settings{CNI: maxpods.CNI{IPv6: true}}, 20, 475, []string{"ipv6-unsupported"}},
		"prefixes on Xen":                {"m4.large", settings{CNI: prefixes}, 20, 475, []string{"prefix-unsupported"}},
		"an expression moves memory":     {"m5.large", settings{Expressions: podsExpression("", "max_pods - 9")}, 20, 475, nil},
		"a failing one falls back":       {"m5.large", settings{Expressions: podsExpression("", "max_pods - 29")}, 29, 574, []string{"expression-falls-back"}},
		"only nodeadm reads it":          {"m5.large", settings{OS: al2, Expressions: podsExpression("", "5")}, 29, 574, []string{"setting-ignored"}},
		"0 in a file":                    {"m5.large", settings{Kubelet: flags(t, "--max-pods=0"), CNI: prefixes}, 110, 574, []string{"zero-pods", lags}},
		"0 in a flag":                    {"m5.large", settings{OS: al2, Kubelet: flags(t, "--max-pods=0")}, 0, 574, []string{"zero-pods"}},
		"0 in Karpenter's arithmetic":    {"m5.large", settings{Estimate: nodesize.EstimateKarpenter, Kubelet: flags(t, "--max-pods=0")}, 0, 574, []string{"zero-pods"}},
		"too many hugepages":             {"t3.small", settings{Hugepages: []nodesize.Hugepages{{PageBytes: 1 << 30, TotalBytes: 2 << 30}}}, 11, 376, []string{"unusual-setting"}},
		"podsPerCore":                    {"m5.large", settings{Kubelet: flags(t, "--pods-per-core=4")}, 8, 574, nil},
		"no podsPerCore on Bottlerocket": {"m5.large", settings{OS: bottlerocket, Launcher: managed, Kubelet: flags(t, "--pods-per-core=4")}, 29, 574, []string{"setting-ignored"}},
		"Windows":                        {"m5.large", settings{OS: windows}, 110, 0, []string{unverified}},
		"managed Windows":                {"m5.large", settings{OS: windows, Launcher: managed}, 110, 0, []string{unverified}},
		"managed ceiling":                {"m5.4xlarge", settings{Launcher: managed}, 110, 2829, nil},
		"managed Bottlerocket":           {"m5.4xlarge", settings{OS: bottlerocket, Launcher: managed}, 110, 1465, nil},
		"managed prefixes":               {"m5.large", settings{Launcher: managed, CNI: prefixes}, 110, 574, []string{unverified, lags}},
		"managed custom image":           {"m5.4xlarge", settings{Launcher: managed, CustomImage: true}, 234, 2829, nil},
		"a literal beats the group":      {"m5.4xlarge", settings{Launcher: managed, Kubelet: flags(t, "--max-pods=200")}, 200, 2829, []string{unverified}},
		"as AWS says of Bottlerocket":    {"m5.4xlarge", settings{OS: nodesize.Bottlerocket, Launcher: managed, Kubelet: flags(t, "--max-pods=200")}, 200, 2455, nil},
		"an expression does not":         {"m5.4xlarge", settings{Launcher: managed, Expressions: podsExpression("", "200")}, 110, 2455, []string{overridden, unverified}},
		"Karpenter's reserved ENIs":      {"m6g.xlarge", settings{Launcher: karpenter, ReservedENIs: 2}, 30, 893, nil},
		"Karpenter beats user data":      {"m5.large", settings{Launcher: karpenter, Layers: userData(pods110)}, 29, 574, []string{overridden}},
		"Karpenter with no ENI left":     {"hpc6id.32xlarge", settings{Launcher: karpenter, ReservedENIs: 1}, 110, 816, []string{"zero-pods", exceeds, lags}},
		"Karpenter's expression":         {"m5.large", settings{Launcher: karpenter, ReservedENIs: 1, Expressions: podsExpression(expr.Karpenter, "max_pods + vcpus")}, 22, 574, []string{"feature-gate-needed"}},
		"Karpenter's custom image":       {"m5.large", settings{Launcher: karpenter, CustomImage: true, Kubelet: pods110}, 29, 574, []string{overridden, mispredicts}},
		"a reservation on a custom image": {"m5.large", settings{Launcher: karpenter, CustomImage: true, Layers: []nodesize.Layer{{
			Via: nodesize.ViaConfig, Expressions: nodesize.Expressions{KubeReserved: map[string]nodesize.ReservationExpression{"memory": expr.Lenient(expr.Karpenter, "max_pods * 32")}},
		}}}, 29, 928, []string{"feature-gate-needed", mispredicts}},
		"EFA-only, really":              {"m5.large", settings{Launcher: karpenter, EFAOnlyENIs: 1}, 20, 574, []string{mispredicts}},
		"EFA-only, as Karpenter has it": {"m5.large", settings{Estimate: nodesize.EstimateKarpenter, EFAOnlyENIs: 1}, 20, 475, nil},
		"the caller's schedule":         {"m5.large", settings{Schedule: reserved.AKS, Kubelet: flags(t, "--max-pods=20")}, 20, 450, nil},
		"the caller beats a flag":       {"m5.large", settings{Kubelet: flags(t, "--max-pods=20"), Layers: []nodesize.Layer{{Via: nodesize.ViaFlags, Kubelet: pods110}}}, 20, 574, nil},
		"a flag wipes the map":          {"m5.large", settings{OS: al2, Kubelet: flags(t, "--kube-reserved=cpu=1")}, 29, 0, []string{"flag-drops-defaults", lags}},
		"Arm on Windows":                {"m6g.large", settings{OS: windows}, 110, 0, []string{unverified, "ami-mismatch"}},
		"a1 on AL2023":                  {"a1.large", settings{}, 29, 574, []string{"ami-mismatch"}},
		"limits only":                   {"cr1.8xlarge", settings{}, 234, 2829, []string{"incomplete-instance-data"}},
		"too small":                     {"t3.nano", settings{Expressions: podsExpression("", "30"), CNI: prefixes}, 30, 585, []string{"kubelet-refuses"}},
		"nearly too small":              {"t3.nano", settings{Expressions: podsExpression("", "4"), CNI: prefixes}, 4, 299, []string{"kubelet-may-refuse"}},
	} {
		t.Run(name, func(t *testing.T) {
			node := size(t, c.instance, c.settings)
			assert.Equal(t, c.pods, node.MaxPods)
			assert.Equal(t, c.memoryMiB, node.KubeReserved.MemoryBytes>>20)
			assert.ElementsMatch(t, c.findings, ids(node.Findings()))
		})
	}
}

func TestManagedGroupTakesItsLowestType(t *testing.T) {
	for os, memoryMiB := range map[nodesize.OS]int64{nodesize.AL2023: 574, bottlerocket: 442} {
		sizer, err := nodesize.New(settings{OS: os, Launcher: managed})
		require.NoError(t, err)
		nodes, err := sizer.SizeGroup([]instanceinfo.InstanceInfo{testkit.Type(t, "m5.large"), testkit.Type(t, "t3.medium")})
		require.NoError(t, err)
		assert.Equal(t, 17, nodes[0].MaxPods)
		assert.Equal(t, memoryMiB, nodes[0].KubeReserved.MemoryBytes>>20)
		assert.Equal(t, []string{"t3.medium", ""}, []string{nodes[0].LimitedBy(), nodes[1].LimitedBy()})
		assert.Equal(t, []string{"group-limited-by-type"}, ids(nodes[0].Findings()))
	}
}

func TestAPartialEvictionMapMergesOnlyOnAL2023(t *testing.T) {
	for os, keepsDisk := range map[nodesize.OS]bool{nodesize.AL2023: true, al2: false, bottlerocket: false, windows: false} {
		node := size(t, "m5.large", settings{OS: os, Kubelet: flags(t, "--eviction-hard=memory.available<5%"), MemoryCapacityBytes: 8 << 30})
		assert.EqualValues(t, 429496736, node.EvictionThreshold.MemoryBytes)
		assert.Equal(t, keepsDisk, node.EvictionThreshold.EphemeralStorageBytes > 0, os)
		assert.Equal(t, !keepsDisk, slices.Contains(ids(node.Findings()), "flag-drops-defaults"), os)
	}
}

// The figures are those of real nodes.
func TestRealNodes(t *testing.T) {
	for _, c := range []struct {
		name         string
		settings     settings
		memory, disk int64
	}{
		{"c6a.large", settings{VolumeBytes: 30 << 30, MemoryCapacityBytes: 3876456 << 10}, 3186280 << 10, 27845546346},
		{"m6g.large", settings{MemoryCapacityBytes: 7921660 << 10}, 7231484 << 10, 18182813665},
		{"c7g.large", settings{OS: al2, MemoryCapacityBytes: 3908168 << 10}, 3217992 << 10, 18233774458},
		{"g4dn.xlarge", settings{OS: bottlerocket, VolumeBytes: 50 << 30, MemoryCapacityBytes: 16140068 << 10}, 15449892 << 10, 47182354762},
		{"p3dn.24xlarge", settings{
			OS: al2, Launcher: managed, VolumeBytes: 150 << 30, MemoryCapacityBytes: 784066028 << 10,
			Hugepages: []nodesize.Hugepages{{PageBytes: 2 << 20, TotalBytes: 21122 << 20}},
		}, 753772012 << 10, 143870061124},
	} {
		node := size(t, c.name, c.settings)
		assert.Equal(t, c.memory, node.Allocatable.MemoryBytes, c.name)
		assert.Equal(t, c.disk, node.Allocatable.EphemeralStorageBytes, c.name)
		assert.Equal(t, c.memory, node.AllocatableFloor.MemoryBytes, c.name)
		assert.Equal(t, c.settings.OS == bottlerocket, node.AllocatableFloor.EphemeralStorageBytes < c.disk, c.name)
	}
}

func TestWhatWasNotMeasuredHasALowerFloor(t *testing.T) {
	raid := size(t, "i3.large", settings{RAID0: true})
	assert.InEpsilon(t, 475e9, raid.Capacity.EphemeralStorageBytes, 0.001)
	assert.InEpsilon(t, 0.95, float64(raid.AllocatableFloor.EphemeralStorageBytes)/float64(raid.Allocatable.EphemeralStorageBytes), 0.001)
	assert.Equal(t, size(t, "m5.large", settings{}).Capacity, size(t, "m5.large", settings{RAID0: true}).Capacity, "no instance store")

	onWindows := size(t, "m5.large", settings{OS: windows})
	assert.Equal(t, nodesize.Estimated, onWindows.Basis.Memory)
	assert.Greater(t, onWindows.Allocatable.MemoryBytes-onWindows.AllocatableFloor.MemoryBytes, onWindows.Capacity.MemoryBytes/20)
}

func TestANodeThatCannotBootOffersNothingExceptInKarpentersArithmetic(t *testing.T) {
	s := settings{OS: bottlerocket, Kubelet: flags(t, "--max-pods=110")}
	node := size(t, "t3.nano", s)
	require.Error(t, node.Err())
	assert.Zero(t, node.Allocatable)
	assert.True(t, new(node.AllocatableList()).Pods().IsZero())

	s.Estimate = nodesize.EstimateKarpenter
	node = size(t, "t3.nano", s)
	require.Error(t, node.Err())
	assert.EqualValues(t, -1145044992, node.Allocatable.MemoryBytes)
	assert.Contains(t, ids(node.Findings()), "kubelet-refuses")
}

func TestARejectedExpressionGivesNoFigures(t *testing.T) {
	for _, source := range []string{"max_pods - 100", "max_pods +"} {
		node := size(t, "m5.large", settings{Launcher: karpenter, Expressions: podsExpression(expr.Karpenter, source)})
		require.Error(t, node.Err())
		assert.Equal(t, nodesize.Unknown, node.Basis.Pods)
		assert.Zero(t, node.KubeletConfig())
		assert.ElementsMatch(t, []string{"expression-rejected", "feature-gate-needed"}, ids(node.Findings()))
	}
}

func TestMissingFactsAreFindings(t *testing.T) {
	sizer, err := nodesize.New(settings{Launcher: managed, CNI: prefixes})
	require.NoError(t, err)
	node, err := sizer.Size(instanceinfo.InstanceInfo{InstanceType: "z9.large", DefaultMaxENIs: 3, IPv4AddressesPerInterface: 10, VCPUs: 2, MemoryMiB: 8192, GPUs: 1})
	require.NoError(t, err)
	assert.Equal(t, nodesize.Estimated, node.Basis.Pods)
	assert.Equal(t, []string{"incomplete-instance-data", "incomplete-instance-data", "not-verified"}, ids(node.Findings()), "the GPU's maker, and the hypervisor")

	limitsOnly := size(t, "cr1.8xlarge", settings{Schedule: reserved.GKE})
	assert.Equal(t, map[string]string{"ephemeral-storage": "1Gi"}, limitsOnly.KubeletConfig().KubeReserved)
}

func TestDevices(t *testing.T) {
	assert.Equal(t, nodesize.Devices{NVIDIAGPUs: 8}, size(t, "p5.48xlarge", settings{}).Devices)
	assert.Equal(t, nodesize.Devices{NVIDIAGPUs: 8, EFAInterfaces: 32, BranchENIs: 120},
		size(t, "p5.48xlarge", settings{EFAInterfaces: nodesize.AllEFA, CNI: maxpods.CNI{PodENI: true}}).Devices)
	assert.Zero(t, size(t, "m5.large", settings{CNI: maxpods.CNI{PodENI: true, MaxENI: 1}}).Devices, "no room for a trunk")
	assert.Equal(t, nodesize.Devices{NeuronDevices: 1, NeuronCores: 2}, size(t, "inf2.xlarge", settings{}).Devices)
	assert.Equal(t, nodesize.Devices{WindowsAddresses: 144}, size(t, "m5.large", settings{OS: windows, CNI: prefixes}).Devices)
	assert.Equal(t, []string{"shared-gpu"}, ids(size(t, "g6f.large", settings{}).Findings()))
}

func TestNewReportsEveryBadSetting(t *testing.T) {
	_, err := nodesize.New(settings{
		OS: "ubuntu", VolumeBytes: 100, ReservedENIs: -1, MemoryOverhead: new(math.NaN()),
		Hugepages: []nodesize.Hugepages{{PageBytes: 2 << 20, TotalBytes: 512}},
	})
	for _, want := range []string{`os "ubuntu"`, `volumeBytes "100"`, `reservedENIs "-1"`, `memoryOverhead "NaN"`, `hugepages-2Mi "512"`} {
		require.ErrorContains(t, err, want)
	}

	at := finding.Location{File: "node.yaml", Line: 7}
	_, err = nodesize.New(settings{Layers: []nodesize.Layer{{Kubelet: flags(t, "--kube-reserved=memory=500MB", "--reserved-cpus=0"), Location: at}}})
	require.ErrorAs(t, err, new(*kubelet.RefusalError))
	findings := nodesize.FindingsOf(err)
	assert.Equal(t, []string{"kubelet-refuses", "kubelet-refuses"}, ids(findings), "nodeadm sets the cgroups that reserved CPUs exclude")
	assert.Equal(t, at, findings[0].Location)
	assert.EqualValues(t, 1000, size(t, "m5.large", settings{OS: al2, Kubelet: flags(t, "--reserved-cpus=0")}).Allocatable.CPUMilli)
}

func TestSizerIsImmutableAndSizesWithoutAllocating(t *testing.T) {
	s := settings{Kubelet: flags(t, "--max-pods=20", "--kube-reserved=memory=1Gi")}
	sizer, err := nodesize.New(s)
	require.NoError(t, err)
	*s.Kubelet.MaxPods, s.Kubelet.KubeReserved["memory"] = 5, "2Gi"

	info := testkit.Type(t, "m8g.large")
	assert.Zero(t, testing.AllocsPerRun(10, func() { _, _ = sizer.Size(info) }))
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			node, _ := sizer.Size(info)
			assert.Equal(t, []string{"--max-pods=20", "--kube-reserved=cpu=70m,ephemeral-storage=1Gi,memory=1Gi"}, node.KubeletConfig().Flags()[:2])
			assert.Empty(t, node.Findings())
		})
	}
	group.Wait()
}

func TestExplainNamesWinnersAndLosers(t *testing.T) {
	steps := size(t, "m5.4xlarge", settings{Launcher: managed, Kubelet: flags(t, "--max-pods=50")}).Explain()
	assert.Contains(t, steps, nodesize.Step{
		Resource: "pods", Name: "maxPods", Value: "50", Reason: "set by your configuration",
		Beats: []string{"110 from the managed node group", "234 from AL2023", "110 from the kubelet's default"},
	})
	assert.Contains(t, steps, nodesize.Step{
		Resource: "memory", Name: "kubeReserved", Value: "2.76Gi", Reason: "11Mi × 234 pods + 255Mi (not the 50 that the node admits)",
	})
}

// Bottlerocket's images are 22 GiB less the OS, which on NVIDIA's takes 4 GiB and not 2.
func TestTheFloorAllowsForTheSmallerVolumeOfBottlerocketsNVIDIAImage(t *testing.T) {
	floor := func(name string, s settings) int64 { return size(t, name, s).AllocatableFloor.EphemeralStorageBytes }
	assert.Equal(t, floor("m5.large", settings{OS: bottlerocket, VolumeBytes: 18 << 30}), floor("g5.xlarge", settings{OS: bottlerocket}))
	assert.Equal(t, floor("m5.large", settings{OS: bottlerocket}), floor("g5.xlarge", settings{OS: bottlerocket, Launcher: managed}))
}
