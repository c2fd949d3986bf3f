package remedy_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/remedy"
	"github.com/nodesize/nodesize/internal/testkit"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/maxpods"
)

type settings = nodesize.Settings

func flags(t *testing.T, words ...string) kubelet.Config {
	t.Helper()
	config, err := kubelet.ParseFlags(words)
	require.NoError(t, err)
	return config
}

func size(t *testing.T, s settings, names ...string) []nodesize.Node {
	t.Helper()
	sizer, err := nodesize.New(s)
	require.NoError(t, err)
	var types []instanceinfo.InstanceInfo
	for _, name := range names {
		types = append(types, testkit.Type(t, name))
	}
	nodes, err := sizer.SizeGroup(types)
	require.NoError(t, err)
	return nodes
}

// advised returns the nodes' findings of one kind, of which there must be some.
func advised(t *testing.T, id finding.ID, nodes []nodesize.Node) []finding.Finding {
	t.Helper()
	var findings []finding.Finding
	for _, n := range nodes {
		findings = append(findings, n.Findings()...)
	}
	new(remedy.Scope).Advise(findings, nodes)
	remedy.AdviseOverhead(findings, nodes)
	findings = slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.ID != id })
	require.NotEmpty(t, findings)
	return findings
}

func TestAdviceIsOnlyGivenWhereItWorks(t *testing.T) {
	pods110, ipv6 := flags(t, "--max-pods=110"), maxpods.CNI{IPv6: true}
	lags := advised(t, finding.ReservedMemoryLags, size(t, settings{Kubelet: pods110, CNI: ipv6}, "t3.micro"))[0]
	assert.Empty(t, lags.Remedy, "1465Mi would stop the kubelet")
	assert.Contains(t, lags.Advice, "cannot spare")

	refused := size(t, settings{Kubelet: flags(t, "--max-pods=110", "--system-reserved=cpu=3"), CNI: ipv6}, "m5.large")
	require.Error(t, refused[0].Err())
	assert.Contains(t, advised(t, finding.ReservedMemoryLags, refused)[0].Remedy, "1465Mi", "it is CPU that the type lacks")

	for name, offered := range map[string]bool{"m5.large": true, "m4.large": false, "t3.nano": false} {
		f := advised(t, finding.PodsExceedAddresses, size(t, settings{Kubelet: pods110}, name))[0]
		assert.Equal(t, offered, strings.Contains(f.Advice, "Enable prefix delegation"), name)
	}
}

func TestRemediesAreInTheNodesOwnSyntax(t *testing.T) {
	for want, s := range map[string]settings{
		`kubelet: {config: {kubeReserved: {memory: "1465Mi"}}}`:       {},
		`--kube-reserved=cpu=70m,ephemeral-storage=1Gi,memory=1465Mi`: {OS: nodesize.AL2},
		`kubelet: {kubeReserved: {memory: "1465Mi"}}`:                 {Launcher: nodesize.Karpenter},
	} {
		s.Kubelet, s.CNI = flags(t, "--max-pods=110"), maxpods.CNI{PrefixDelegation: true}
		f := advised(t, finding.ReservedMemoryLags, size(t, s, "m5.large"))[0]
		assert.Equal(t, want, f.Remedy)
		assert.Contains(t, f.Advice, want)
	}
	generic := size(t, settings{OS: nodesize.Generic}, "m5.large")
	assert.Equal(t, "maxPods: 29", advised(t, finding.PodsExceedAddresses, generic)[0].Remedy)
}

func TestOneRemedyServesAGroupWhateverItsCallerDoesLater(t *testing.T) {
	s := settings{OS: nodesize.AL2, Kubelet: flags(t, "--max-pods=100", "--kube-reserved=cpu=90m")}
	nodes := size(t, s, "m5.xlarge", "m5.large")
	*s.Kubelet.MaxPods, s.Kubelet.KubeReserved["cpu"] = 5, "bad"

	for id, want := range map[finding.ID]string{
		finding.PodsExceedAddresses: "--max-pods=29",
		finding.ReservedMemoryLags:  "--kube-reserved=cpu=90m,memory=1355Mi",
	} {
		findings := advised(t, id, nodes)
		require.Len(t, findings, 2)
		assert.Equal(t, want, findings[0].Remedy)
		assert.Equal(t, want, findings[1].Remedy)
	}
}

func TestTheAdvisedOverheadServesEveryTypeOfAPool(t *testing.T) {
	types := []string{"c5.large", "t3.nano", "t3.micro", "m5.large"}
	s := settings{Launcher: nodesize.Karpenter}
	findings := advised(t, finding.KarpenterMispredicts, size(t, s, types...))
	require.Greater(t, len(findings), 1)

	var overhead float64
	_, err := fmt.Sscanf(findings[0].Advice, "A VM_MEMORY_OVERHEAD_PERCENT of %g", &overhead)
	require.NoError(t, err)
	s.MemoryOverhead = &overhead
	for _, n := range size(t, s, types...) {
		for _, f := range n.Findings() {
			assert.NotEqual(t, finding.KarpenterMispredicts, f.ID, f.Summary)
		}
	}
}
