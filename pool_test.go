package nodesize_test

import (
	"fmt"
	"log"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/testkit"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/warmpool"
)

func ExampleNode_Pool() {
	sizer, err := nodesize.New(nodesize.Settings{WarmTargets: warmpool.Targets{WarmIPs: 2}})
	if err != nil {
		log.Fatal(err)
	}
	info, _ := instanceinfo.Lookup("m5.large")
	node, _ := sizer.Size(info)
	for _, pods := range []int{0, 10, nodesize.FullNode} {
		pool, _ := node.Pool(pods)
		fmt.Printf("%d pods: %d addresses, ENIs: %d\n", pool.Pods, pool.SubnetAddresses, pool.ENIs)
	}
	// Output:
	// 0 pods: 3 addresses, ENIs: 1
	// 10 pods: 14 addresses, ENIs: 2
	// 27 pods: 30 addresses, ENIs: 3
}

// An m5.large has 3 ENIs of 10 addresses, and admits 29 pods.
func m5Large(t *testing.T, settings nodesize.Settings) nodesize.Node {
	t.Helper()
	sizer, err := nodesize.New(settings)
	require.NoError(t, err)
	node, err := sizer.Size(testkit.Type(t, "m5.large"))
	require.NoError(t, err)
	return node
}

func messagesOf(n nodesize.Node, id finding.ID) (messages []string) {
	for _, f := range n.Findings() {
		if f.ID == id {
			messages = append(messages, f.Severity.String()+": "+f.Message())
		}
	}
	return messages
}

func TestAFullNodesPool(t *testing.T) {
	for name, c := range map[string]struct {
		settings                 nodesize.Settings
		pods, addresses, without int
	}{
		"the defaults":       {nodesize.Settings{}, 27, 30, 0},
		"two ENIs hold 18":   {nodesize.Settings{Kubelet: kubelet.Config{MaxPods: new(int32(18))}}, 16, 20, 0},
		"two prefixes":       {nodesize.Settings{CNI: maxpods.CNI{PrefixDelegation: true}}, 27, 33, 0},
		"an EFA-only ENI":    {nodesize.Settings{EFAOnlyENIs: 1}, 27, 20, 9},
		"Cilium takes two":   {nodesize.Settings{CNIKind: nodesize.CiliumENI}, 27, 30, 2},
		"an overlay":         {nodesize.Settings{CNIKind: nodesize.Overlay}, 27, 1, 0},
		"Windows has an ENI": {nodesize.Settings{OS: nodesize.Windows}, 9, 10, 0},
	} {
		pool, err := m5Large(t, c.settings).Pool(nodesize.FullNode)
		require.NoError(t, err, name)
		assert.Equal(t, []int{c.pods, c.addresses, c.without}, []int{pool.Pods, pool.SubnetAddresses, pool.PodsWithoutAddress}, name)
	}
	for _, unknown := range []nodesize.Settings{{CNIKind: nodesize.OtherCNI}, {Launcher: nodesize.AutoMode}} {
		_, err := m5Large(t, unknown).Pool(1)
		assert.ErrorContains(t, err, "not known")
	}
}

func TestWarmTargetsAreValidatedCopiedAndDropped(t *testing.T) {
	_, err := nodesize.New(nodesize.Settings{WarmTargets: warmpool.Targets{WarmIPs: -1}})
	require.ErrorContains(t, err, "warmTargets: WarmIPs is -1")

	two := warmpool.Targets{WarmENIs: new(2)}
	node := m5Large(t, nodesize.Settings{WarmTargets: two})
	*two.WarmENIs = 3
	pool, err := node.Pool(0)
	require.NoError(t, err)
	assert.Equal(t, 20, pool.SubnetAddresses)
	assert.Empty(t, messagesOf(node, finding.SettingIgnored))

	for _, settings := range []nodesize.Settings{
		{CNIKind: nodesize.Overlay}, {CNIKind: nodesize.CiliumENI}, {OS: nodesize.Windows}, {Launcher: nodesize.AutoMode},
	} {
		settings.WarmTargets = two
		assert.Len(t, messagesOf(m5Large(t, settings), finding.SettingIgnored), 1, settings)
	}
}

func TestAMinimumAloneCapsThePool(t *testing.T) {
	said := func(targets warmpool.Targets, cni maxpods.CNI) []string {
		return messagesOf(m5Large(t, nodesize.Settings{WarmTargets: targets, CNI: cni}), finding.PodsExceedAddresses)
	}
	assert.Equal(t, []string{"warning: m5.large admits 29 pods, but with MINIMUM_IP_TARGET 10 and no WARM_IP_TARGET " +
		"its address pool never grows past 10 addresses, so 17 get none. Set WARM_IP_TARGET too, to 1 or more."},
		said(warmpool.Targets{MinimumIPs: 10}, maxpods.CNI{}))
	assert.Len(t, said(warmpool.Targets{MinimumIPs: 16}, maxpods.CNI{PrefixDelegation: true}), 1)
	assert.Empty(t, slices.Concat(
		said(warmpool.Targets{MinimumIPs: 10, WarmIPs: 1}, maxpods.CNI{}),
		said(warmpool.Targets{MinimumIPs: 27}, maxpods.CNI{}),
		said(warmpool.Targets{MinimumIPs: 17}, maxpods.CNI{PrefixDelegation: true}),
		said(warmpool.Targets{MinimumIPs: 1}, maxpods.CNI{IPv6: true}),
	))
}

func TestCustomNetworkingNeedsAnENIOfItsOwn(t *testing.T) {
	// The primary ENI and the trunk are the two.
	node := m5Large(t, nodesize.Settings{CNI: maxpods.CNI{CustomNetworking: true, PodENI: true, MaxENI: 2}})
	require.ErrorContains(t, node.Err(), "the CNI will not start")
	said := messagesOf(node, finding.PodsExceedAddresses)
	require.Len(t, said, 1)
	assert.Regexp(t, `^error: The CNI will not start.* Raise MAX_ENI`, said[0])
	assert.NoError(t, m5Large(t, nodesize.Settings{CNI: maxpods.CNI{CustomNetworking: true, MaxENI: 2}}).Err())
}

func TestATypeThatOnlyEC2DescribedIsTakenToHaveATrunk(t *testing.T) {
	info := instanceinfo.InstanceInfo{
		InstanceType: "m99.large", VCPUs: 2, MemoryMiB: 8192, Hypervisor: instanceinfo.Nitro,
		DefaultMaxENIs: 3, IPv4AddressesPerInterface: 10,
	}
	sizer, err := nodesize.New(nodesize.Settings{CNI: maxpods.CNI{PodENI: true}})
	require.NoError(t, err)
	for noTrunk, want := range map[bool][]finding.ID{false: {finding.IncompleteInstanceData, finding.PodsExceedAddresses}, true: nil} {
		info.NoTrunk = noTrunk
		node, err := sizer.Size(info)
		require.NoError(t, err)
		var ids []finding.ID
		for _, f := range node.Findings() {
			ids = append(ids, f.ID)
		}
		assert.ElementsMatch(t, want, ids)
		addresses, err := node.Addresses()
		require.NoError(t, err)
		assert.Equal(t, map[bool]int{false: 20, true: 29}[noTrunk], addresses.Addressable)
	}
}
