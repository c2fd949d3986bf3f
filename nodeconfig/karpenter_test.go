package nodeconfig_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/nodeconfig"
)

const (
	onBottlerocket = nodeClass + "amiSelectorTerms: [{alias: bottlerocket@latest}]\n  "
	autoClass      = "apiVersion: eks.amazonaws.com/v1\nkind: NodeClass\nmetadata: {name: default}\nspec:\n  "
	overlay        = "apiVersion: karpenter.sh/v1alpha1\nkind: NodeOverlay\nspec:\n  "
)

func in(key, values string) string {
	return "{key: " + key + ", operator: In, values: [" + values + "]}, "
}

func ofTypes(names string) string { return in("node.kubernetes.io/instance-type", names) }

func instance(label, values string) string { return in("karpenter.k8s.aws/instance-"+label, values) }

func poolOf(requirements string) string { return nodePool + "[" + requirements + "]" }

func autoPoolOf(requirements string) string {
	return strings.Replace(poolOf(requirements), "{name: default}", "{group: eks.amazonaws.com, kind: NodeClass, name: default}", 1)
}

func userData(text string) string {
	return "userData: |\n    " + strings.ReplaceAll(text, "\n", "\n    ")
}

func namesOf(nodes []nodesize.Node) string {
	var names []string
	for _, n := range nodes {
		names = append(names, n.Instance.InstanceType)
	}
	return strings.Join(names, " ")
}

// The answers follow from Karpenter's bootstrappers, its validation of a class, and its estimate of a type.
func TestAClassReachesTheNodeAsKarpenterWritesIt(t *testing.T) {
	const stock, reserves2Gi = "m5.large 29 574Mi 20Gi", "[settings.kubernetes.kube-reserved]\nmemory = '2Gi'"
	const secondIsRoot = "blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 20Gi}}, {deviceName: /dev/xvdb, rootVolume: true, ebs: {volumeSize: 50G}}]\n  "
	for text, want := range map[string][2]string{
		al2023 + secondIsRoot: {stock, "warning karpenter-mispredicts"},
		al2023 + secondIsRoot + userData("mount /dev/xvdb /var/lib/kubelet"):              {"m5.large 29 574Mi 47Gi", "warning script-may-override"},
		nodeClass + secondIsRoot + "amiFamily: AL2023\n  amiSelectorTerms: [{id: ami-1}]": {"m5.large 29 574Mi 47Gi", ""},
		onBottlerocket + userData("#!/bin/bash\nyum install -y htop"):                     {stock, "error invalid-setting"},
		onBottlerocket + userData("# nothing yet"):                                        {stock, ""},

		onBottlerocket + "kubelet: {kubeReserved: {cpu: 300m}}\n  " + userData(reserves2Gi):        {stock, "warning setting-overridden"},
		onBottlerocket + userData(reserves2Gi):                                                     {"m5.large 29 2048Mi 20Gi", "warning karpenter-mispredicts"},
		onBottlerocket + userData("[settings.kubernetes]\nreserved-cpus = '0'"):                    {stock, "warning setting-ignored"},
		onBottlerocket + userData("[settings.kubernetes]\nmax-pod = 9"):                            {stock, "warning unknown-key"},
		onBottlerocket + "kubelet: {registryBurst: 20}":                                            {"", "error invalid-setting"},
		onBottlerocket + "kubelet: {podsPerCore: 2}":                                               {"", "error invalid-setting"},
		al2023 + "kubelet: {registryBurst: 20}":                                                    {stock, ""},
		al2023 + "kubelet: {maxPod: 20}":                                                           {stock, "error unknown-key"},
		al2023 + userData(nodeConfig+"kubelet: {config: {evictionHard: {memory.available: 1Gi}}}"): {stock, "warning karpenter-mispredicts"},

		onBottlerocket + "blockDeviceMappings: [{deviceName: /dev/xvda, rootVolume: true, ebs: {volumeSize: 6Gi}}, {deviceName: /dev/xvdb, ebs: {volumeSize: 70Gi}}]": {
			"m5.large 29 574Mi 70Gi", "warning karpenter-mispredicts",
		},
		nodeClass + "amiFamily: AL2023\n  amiSelectorTerms: [{id: ami-1}]\n  blockDeviceMappings: [{deviceName: /dev/sda1, ebs: {volumeSize: 70Gi}}]": {
			stock, "warning not-sized",
		},
		nodeClass + "amiFamily: Custom\n  kubelet: {maxPods: 12}\n  " + userData(nodeConfig+"kubelet: {config: {maxPods: 12}}"): {
			"m5.large 12 574Mi 20Gi", "warning not-sized",
		},
		nodeClass + "amiSelectorTerms: [{id: ami-1}]\n  subnetSelectorTerms: [{id: subnet-1}]": {"", "error invalid-setting"},
	} {
		nodes, findings := size(t, text)
		assert.Equal(t, want, [2]string{summary(nodes), severitiesAndIDs(findings)}, text)
	}
}

func TestWhatAPoolLaunches(t *testing.T) {
	const efa = "networkInterfaces: [{interfaceType: interface}, {deviceIndex: 1, interfaceType: efa-only}]"
	large := instance("size", "large")
	for _, c := range []struct{ pool, class, types, findings string }{
		{poolOf(instance("gpu-name", "t4") + instance("cpu", "'4'")), al2023, "g4dn.xlarge", ""},
		{poolOf(instance("family", "r4, r5") + large + instance("hypervisor", "nitro")), al2023, "r5.large", ""},
		{poolOf(instance("family", "r4, r5") + large), al2023 + "connectionTracking: {udpTimeout: 30}", "r5.large", ""},
		{poolOf(instance("family", "r6g, r6i") + large), al2023, "r6g.large r6i.large", ""},
		{poolOf(instance("family", "r6g, r6i") + large), nodeClass + "amiFamily: Windows2022", "r6i.large", ""},
		{strings.Replace(poolOf(instance("family", "r6g, r6i")+large), "template:", "template:\n  metadata: {labels: {kubernetes.io/arch: arm64}}", 1), al2023, "r6g.large", ""},
		{poolOf(ofTypes("m5n.large, m5n.24xlarge")), al2023 + efa, "m5n.24xlarge", "warning karpenter-mispredicts"},
		{poolOf(ofTypes("m5.large, m5.xlarge")), al2023 + "networkInterfaces: [{deviceIndex: 3, interfaceType: interface}]", "m5.xlarge", ""},
		{poolOf(ofTypes("m5.large") + in("karpenter.sh/capacity-type", "spot") + instance("tenancy", "dedicated")), al2023, "m5.large", ""},
		{poolOf(ofTypes("m5.large, R5.large")), al2023, "m5.large", "warning setting-ignored"},
		{poolOf(ofTypes("m5.large") + instance("famly", "c5")), al2023, "m5.large", "error unknown-key"},
		{poolOf(ofTypes("m5.large") + in("eks.amazonaws.com/instance-family", "c5")), al2023, "m5.large", "warning unknown-key"},
		{poolOf(ofTypes("m5.large") + "{key: karpenter.k8s.aws/instance-family, operator: Exists, minValues: 2}"), al2023, "m5.large", "warning no-instance-types"},
		{poolOf("{key: karpenter.k8s.aws/instance-family, operator: In, values: [m5], minValues: 2}"), al2023, "", "error invalid-setting"},

		// Karpenter passes over a type that it cannot use, and that is an error only if it has no other.
		{poolOf(ofTypes("m5.large, m99.large")), al2023, "m5.large", "warning unknown-instance-type"},
		{poolOf(ofTypes("m99.large")), al2023, "", "error unknown-instance-type"},
		{poolOf(ofTypes("m5.large, a1.large")), al2023, "m5.large a1.large", "warning ami-mismatch"},
		{poolOf(instance("family", "t3") + instance("size", "nano, large")), al2023 + "kubelet: {systemReserved: {memory: 1Gi}}", "t3.nano t3.large", ""},
		{poolOf(ofTypes("t3.nano")), al2023 + "kubelet: {systemReserved: {memory: 1Gi}}", "t3.nano", "error kubelet-refuses"},
		{
			poolOf(instance("family", "t3") + instance("size", "micro, large")), al2023 + userData(nodeConfig+"kubelet: {config: {systemReserved: {memory: 1Gi}}}"),
			"t3.micro t3.large", "warning karpenter-mispredicts, error kubelet-refuses",
		},

		{autoPoolOf(in("eks.amazonaws.com/instance-family", "t3") + in("eks.amazonaws.com/instance-cpu", "'2'")), autoClass, "t3.medium t3.large", ""},
		{autoPoolOf(ofTypes("t3.small")), autoClass, "", "warning no-instance-types"},
		{autoPoolOf(ofTypes("m5.large") + instance("family", "c5")), autoClass, "m5.large", "warning unknown-key"},
	} {
		nodes, findings := size(t, c.pool, c.class)
		assert.ElementsMatch(t, strings.Fields(c.types), strings.Fields(namesOf(nodes)), c.pool)
		assert.Equal(t, c.findings, severitiesAndIDs(findings), c.pool)
	}
}

func TestWhatNarrowsAPoolUnseenIsSaid(t *testing.T) {
	for _, c := range [][3]string{
		{in("karpenter.k8s.aws/nitro-sandbox", "'true'"), al2023, "info requirement-not-applied"},
		{in("node.kubernetes.io/windows-build", "10.0.20348"), al2023, "info requirement-not-applied"},
		{in("karpenter.sh/capacity-type", "reserved"), al2023, "info requirement-not-applied"},
		{"", al2023 + "cpuOptions: {nestedVirtualization: enabled}", "info not-sized"},
		{"", al2023 + "cpuOptions: {nestedVirtualization: disabled}\n  ipPrefixCount: 2", ""},
		{"", al2023 + "placementGroupSelector: {name: close}", "info not-sized"},
		{"", nodeClass + "amiFamily: AL2023\n  amiSelectorTerms: [{id: ami-1}]", "info requirement-not-applied, info not-verified"},
	} {
		config, err := read(poolOf(c[0]), c[1])
		require.NoError(t, err)
		assert.Equal(t, c[2], severitiesAndIDs(config.Groups[0].Findings), c)
	}
}

// Auto Mode admits as many pods as the ENIs have addresses: 3 × 9 on a large, 4 × 14 on an xlarge. An m6id.large has 118 GB of NVMe.
func TestAutoMode(t *testing.T) {
	pool := autoPoolOf(ofTypes("m5.xlarge, m6id.large"))
	const builtIn = "m5.xlarge 56 871Mi 80Gi, m6id.large 27 552Mi 110Gi"
	for class, want := range map[string][2]string{
		strings.Replace(autoClass, "NodeClass", "Nodeclass", 1): {builtIn, "error invalid-setting"},
		"kind: Namespace": {builtIn, ""},
		autoClass + "ephemeralStorage: {size: 200Gi}":                           {"m5.xlarge 56 871Mi 200Gi, m6id.large 27 552Mi 200Gi", ""},
		autoClass + "advancedCompute: {kubelet: {maxPods: 20}}":                 {builtIn, "warning not-sized"},
		autoClass + "advancedCompute: {kubelet: {podPidsLimit: 500}}":           {builtIn, ""},
		autoClass + "podSubnetSelectorTerms: [{id: a}]\n  subnetSelectorTerms:": {builtIn, "warning not-sized"},
	} {
		nodes, findings := size(t, pool, class)
		assert.Equal(t, want, [2]string{summary(nodes), severitiesAndIDs(findings)}, class)
	}
}

func TestKarpenterKnowsOnlyItsOwnRAID0AndInterfaces(t *testing.T) {
	pool, raid0 := poolOf(ofTypes("m6id.large")), userData(nodeConfig+"instance: {localStorage: {strategy: RAID0}}")
	for class, want := range map[string]string{
		al2023 + raid0: "warning karpenter-mispredicts",
		al2023 + "instanceStorePolicy: RAID0\n  " + raid0:                                                                       "",
		onBottlerocket + "instanceStorePolicy: RAID0\n  blockDeviceMappings: [{deviceName: /dev/xvda, ebs: {volumeSize: 8Gi}}]": "",
	} {
		nodes, findings := size(t, pool, class)
		assert.Equal(t, "m6id.large 29 574Mi 110Gi", summary(nodes), class)
		assert.Equal(t, want, severitiesAndIDs(findings), class)
	}

	config, err := read(al2023 + "networkInterfaces: [{interfaceType: interface}]")
	require.NoError(t, err)
	assert.Equal(t, nodesize.NoEFA, config.Groups[0].Settings.EFAInterfaces)
}

func TestAnOverlayTellsKarpenterWhatTheUserDataChanges(t *testing.T) {
	class := onBottlerocket + userData("[settings.kernel.hugepages.static.1Gi]\ncount = 2\n"+
		"[settings.kubelet-device-plugins.nvidia]\ndevice-sharing-strategy = 'time-slicing'")
	const both, unaware = "capacity: {nvidia.com/gpu.shared: 2, hugepages-1Gi: 2Gi}", "warning karpenter-mispredicts"
	for fields, want := range map[string]string{
		both:                             "",
		"capacity: {hugepages-1Gi: 2Gi}": unaware,
		"priceAdjustment: -10%":          unaware + ", " + unaware,
		both + "\n  requirements: [" + in("karpenter.sh/nodepool", "pool") + "]":  "",
		both + "\n  requirements: [" + in("karpenter.sh/nodepool", "other") + "]": unaware + ", " + unaware,
		both + "\n  requirements: [" + instance("family", "g5") + "]":             "",
		both + "\n  requirements: [" + ofTypes("m5.large") + "]":                  unaware + ", " + unaware,
		"capacity: {memory: 1Gi}": "error invalid-setting, " + unaware + ", " + unaware,
	} {
		_, findings := size(t, poolOf(ofTypes("g5.2xlarge")), class, overlay+fields)
		assert.Equal(t, want, severitiesAndIDs(findings), fields)
	}
}

func TestAPoolOfTheBetaAPIHoldsTheKubeletsSettings(t *testing.T) {
	beta := func(text string) string { return strings.Replace(text, "/v1\n", "/v1beta1\n", 1) }
	class := beta(nodeClass + "amiFamily: AL2")
	nodes, findings := repository{"a.yaml": beta(anyPool) + "\n   kubelet: {maxPods: 9}\n---\n" + class}.lint(t, nodeconfig.Options{})
	assert.Contains(t, nodes, "m5.large 9 ")
	assert.Contains(t, findings, "a.yaml:1 warning not-verified")

	groups, err := repository{"a.yaml": class}.read(t, nodeconfig.Options{}).Size("m5.large")
	assert.ErrorIs(t, err, nodeconfig.ErrNothingSized, "its pools may set any max pods")
	assert.Len(t, groups, 1)
}

func TestAPoolOfTheBetaAPIIsNotAdvisedAnExpression(t *testing.T) {
	pool := poolOf(ofTypes("t3.small, m5.8xlarge")) + "\n   kubelet: {kubeReserved: {memory: 100Mi}}\n---\n" + nodeClass + "amiFamily: AL2"
	groups, err := repository{"a.yaml": strings.ReplaceAll(pool, "/v1\n", "/v1beta1\n")}.read(t, nodeconfig.Options{}).Size()
	require.NoError(t, err)
	said := fmt.Sprint(groups[0].Findings)
	assert.Contains(t, said, "reserved-memory-lags")
	assert.NotContains(t, said, "max_pods")
}

func TestWhatIsNotAWholeObjectIsOneWarning(t *testing.T) {
	for text, want := range map[string]string{
		"apiVersion: karpenter.sh/v1alpha5\nkind: Provisioner\nspec: {kubeletConfiguration: {maxPods: 9}}":      "a.yaml:2 warning not-sized",
		strings.Replace(anyPool, "{name: default}", "{name: $CLASS}", 1):                                        "a.yaml:7 warning unresolved-value",
		"apiVersion: karpenter.sh/v1\nkind: NodePool\nmetadata: {name: pool}\nspec: {limits: {cpu: 10}}":        "a.yaml:4 warning not-sized",
		poolOf(ofTypes("__TYPE__, INSTANCE_TYPE")) + "\n---\n" + al2023:                                         "a.yaml:8 warning unresolved-value",
		nodeClass + "amiSelectorTerms: [{id: ami-1}]":                                                           "a.yaml:4 warning not-sized",
		"kind: Kustomization\npatches:\n- {path: pods.yaml, target: {kind: EC2NodeClass}}":                      "a.yaml:3 warning not-sized",
		strings.Replace(anyPool, "{name: default}", "{name: a, kind: AKSNodeClass}", 1):                         "",
		"apiVersion: karpenter.sh/v1\nkind: NodeClaim\nspec: {nodeClassRef: {name: a}}\nstatus: {capacity: {}}": "",
	} {
		nodes, findings := repository{"a.yaml": text, "cluster.yaml": cluster}.lint(t, nodeconfig.Options{})
		assert.Empty(t, nodes, text)
		assert.Equal(t, want, strings.Join(findings, ", "), text)
	}
}

func TestBareMetalHasAnEmptyHypervisor(t *testing.T) {
	const hypervisor = "{key: karpenter.k8s.aws/instance-hypervisor, operator: "
	for requirement, want := range map[string]string{
		hypervisor + "In, values: ['']}":        "m5.metal",
		hypervisor + "Exists, values: [nitro]}": "m5.large m5.metal",
		hypervisor + "DoesNotExist}":            "",
	} {
		nodes, _ := size(t, poolOf(ofTypes("m5.large, m5.metal")+requirement), al2023)
		assert.Equal(t, want, namesOf(nodes), requirement)
	}
}
