package nodeconfig_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/nodeconfig"
)

func kopsFiles(cluster, group string) repository {
	return repository{
		"cluster.yaml": "apiVersion: kops.k8s.io/v1alpha2\nkind: Cluster\nmetadata: {name: shop}\nspec: {" + cluster + "}",
		"nodes.yaml": "apiVersion: kops.k8s.io/v1alpha2\nkind: InstanceGroup\nmetadata: {name: nodes, labels: {kops.k8s.io/cluster: shop}}\n" +
			"spec: {minSize: 1, maxSize: 2, " + group + "}",
	}
}

// The figures follow nodeup's kubelet.go: an m5.large has 3 ENIs of 10 addresses, and a p5.48xlarge 64 of 50, 2 on its first card.
func TestKopsNodes(t *testing.T) {
	const (
		vpc      = "networking: {amazonvpc: {}}"
		m5       = "machineType: m5.large"
		reserved = ", kubelet: {kubeReserved: {cpu: 100m, memory: 1Gi}, evictionHard: 'memory.available<300Mi,nodefs.available<10%'}"
	)
	for _, c := range []struct{ cluster, group, want string }{
		{vpc, m5, "29 pods, 0m, 0Mi, 100Mi, 127Gi"},
		{"networking: {amazonvpc: {env: [{name: ENABLE_PREFIX_DELEGATION, value: 'true'}]}}", m5, "29 pods, 0m, 0Mi, 100Mi, 127Gi"},
		{"networking: {cilium: {ipam: eni}}", m5, "29 pods, 0m, 0Mi, 100Mi, 127Gi"},
		{"networking: {calico: {}}", m5 + ", rootVolumeSize: 50", "110 pods, 0m, 0Mi, 100Mi, 49Gi"},
		{"networking: {amazonVPC: {}}, cloudProvider: {aws: {}}", m5 + ", rootVolume: {size: 50}", "29 pods, 0m, 0Mi, 100Mi, 49Gi"},
		{vpc + ", controlPlaneKubelet: {maxPods: 20}", m5 + ", role: ControlPlane", "20 pods, 0m, 0Mi, 100Mi, 63Gi"},
		{vpc, "machineType: p5.48xlarge", "110 pods, 0m, 0Mi, 100Mi, 127Gi"},
		{vpc + reserved, m5 + ", kubelet: {maxPods: 20, kubeReserved: {cpu: 200m}}", "20 pods, 200m, 1024Mi, 300Mi, 127Gi"},
		{vpc + reserved, m5 + ", kubelet: {evictionHard: 'nodefs.available<5%'}", "29 pods, 100m, 1024Mi, 0Mi, 127Gi"},
		{vpc + reserved, m5 + ", role: Master", "29 pods, 0m, 0Mi, 100Mi, 63Gi"},
	} {
		groups, err := kopsFiles(c.cluster, c.group).read(t, nodeconfig.Options{}).Size()
		require.NoError(t, err, c)
		n := groups[0].Nodes[0]
		assert.Equal(t, c.want, fmt.Sprintf("%d pods, %dm, %dMi, %dMi, %dGi", n.MaxPods, n.KubeReserved.CPUMilli, n.KubeReserved.MemoryBytes>>20,
			n.EvictionThreshold.MemoryBytes>>20, n.Capacity.EphemeralStorageBytes>>30), c)
	}
}

func TestKopsFindings(t *testing.T) {
	const vpc, m5 = "networking: {amazonvpc: {}}", "machineType: m5.large"
	groups, err := kopsFiles(vpc+", kubelet: {maxPods: 110}", m5).read(t, nodeconfig.Options{}).Size()
	require.NoError(t, err)
	f := groups[0].Findings[0]
	assert.Equal(t, "cluster.yaml pods-exceed-addresses kubelet: {maxPods: 29} nodes.yaml", fmt.Sprint(f.File, " ", f.ID, " ", f.Remedy, " ", f.RemedyAt.File))

	alone := kopsFiles(vpc, m5)
	delete(alone, "cluster.yaml")
	for want, files := range map[string]repository{
		"is in none of the files": alone,
		"not on EC2":              kopsFiles("cloudProvider: gce", "machineType: e2-medium"),
		"is not on EC2":           kopsFiles("cloudProvider: {azure: {}}", "machineType: Standard_B2s"),
		"downloads":               kopsFiles(vpc, m5+", additionalUserData: [{content: 'curl https://example.test/setup | sh'}]"),
		"nr_hugepages":            kopsFiles(vpc, m5+", sysctlParameters: [vm.nr_hugepages=512]"),
		"requirements":            kopsFiles(vpc, "mixedInstancesPolicy: {instanceRequirements: {cpu: {min: 2}}}"),
	} {
		findings := files.read(t, nodeconfig.Options{}).Groups[0].Findings
		require.Len(t, findings, 1, want)
		assert.Contains(t, findings[0].Summary, want)
	}
}

func TestAKopsNetworkThatIsAPlaceholderIsNoOverlay(t *testing.T) {
	_, err := kopsFiles("networking: {'${CNI}': {}}", "machineType: m5.large").read(t, nodeconfig.Options{}).Size()
	require.ErrorIs(t, err, nodeconfig.ErrNothingSized)
}

func TestKopsJoinsTheTaintsOfAGroupAndOfBothKubelets(t *testing.T) {
	files := kopsFiles("kubelet: {taints: ['c:NoSchedule']}", "machineType: m5.large, taints: ['a:NoSchedule'], kubelet: {taints: ['b:NoSchedule']}")
	var keys []string
	for _, taint := range files.read(t, nodeconfig.Options{}).Groups[0].Taints {
		keys = append(keys, taint.Key)
	}
	assert.Equal(t, []string{"a", "b", "c"}, keys)
}

func TestATemplateInKopsFormerAPIGroupIsReported(t *testing.T) {
	const template = "apiVersion: kops/v1alpha2\nkind: InstanceGroup\nspec:\n  {{ if .big }}\n  machineType: m5.large\n  {{ end }}\n"
	_, findings := repository{"groups.yml": template}.lint(t, nodeconfig.Options{})
	require.Len(t, findings, 1)
	assert.Contains(t, findings[0], "warning unresolved-value")
}
