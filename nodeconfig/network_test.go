package nodeconfig_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/finding"
)

func addOnReply(version, values string) string {
	return "addon: {addonName: vpc-cni, clusterName: demo, addonVersion: '" + version + "', configurationValues: '" + values + "'}"
}

func TestWindowsAddressesMustBeSwitchedOn(t *testing.T) {
	group := nodeGroupReply("amiType: WINDOWS_CORE_2022_x86_64, instanceTypes: [m5.large]")
	configMap := func(on string) string {
		return "kind: ConfigMap\nmetadata: {name: amazon-vpc-cni}\ndata: {enable-windows-ipam: '" + on + "'}"
	}
	assertSeverities(t, finding.PodsExceedAddresses, "No Windows pod", map[string]findingCase{
		"off":                 gives("warning", group, addOnReply("", `{"enableWindowsIpam": "false"}`)),
		"by default":          gives("warning", group, addOnReply("", "")),
		"under env":           gives("warning", group, "env: {enable-windows-ipam: 'true'}"),
		"in a chart's values": gives("warning", group, "enableWindowsIpam: 'false'"),
		"in the ConfigMap":    gives("warning", group, configMap("false")),
		"on":                  gives("", group, addOnReply("", `{"enableWindowsIpam": "true"}`)),
		"on by hand":          gives("", group, addOnReply("", ""), configMap("true")),
		"on over the stock":   gives("", group, configMap("true"), configMap("false")),
		"Linux":               gives("", nodeGroupReply(""), addOnReply("", "")),
		"eksctl":              gives("", managedGroup("amiFamily: WindowsServer2022CoreContainer")+"\naddons: [{name: vpc-cni}]"),
	})
}

// A t3.medium has 3 ENIs of 5 addresses for pods, and no trunk.
func TestAnOlderCNIKeepsAnENIForATrunk(t *testing.T) {
	const values = `{"env": {"ENABLE_POD_ENI": "true"}}`
	group := selfManagedGroup("instanceType: t3.medium")
	daemonSet := strings.Replace(awsNode("{name: ENABLE_POD_ENI, value: 'true'}"), "env:", "image: 'registry:5000/amazon-k8s-cni:v1.19.2', env:", 1)
	assertSeverities(t, finding.PodsExceedAddresses, "10 addresses", map[string]findingCase{
		"1.20.3":          gives("warning", group, addOnReply("v1.20.3-eksbuild.1", values)),
		"1.20.4":          gives("", group, addOnReply("v1.20.4-eksbuild.1", values)),
		"a managed group": gives("warning", managedGroup("instanceType: t3.medium"), addOnReply("v1.18.0", values)),
		"the image":       gives("warning", group, daemonSet),
		"the values":      gives("warning", group, "image: {tag: v1.18.0}\nenv: {ENABLE_POD_ENI: 'true'}"),
		"Flux's release":  gives("warning", group, "kind: HelmRelease\nspec: {chart: {spec: {chart: aws-vpc-cni, version: 1.18.0}}, values: "+values+"}"),
	})
	assertSeverities(t, finding.NotVerified, "1.20.4", map[string]findingCase{
		"no version":        gives("info", group, addOnReply("", values)),
		"types with trunks": gives("", selfManagedGroup("instanceType: m5.large"), addOnReply("", values)),
	})
}

// A block loses its first and last address, and one each to Cilium's router and health endpoint.
func TestCiliumsClusterPoolGivesEachNodeOneBlock(t *testing.T) {
	const mask = "ipam: {operator: {clusterPoolIPv4MaskSize: 25}}\n"
	for values, want := range map[string]int{
		"ipam: {mode: cluster-pool}": 252,
		mask:                         124,
		mask + "ingressController: {enabled: true}":         123,
		mask + "endpointHealthChecking: {enabled: false}":   125,
		"kind: HelmRelease\nspec: {values: {" + mask + "}}": 124,
	} {
		nodes, findings := size(t, selfManagedGroup("instanceType: m5.24xlarge"), values)
		require.Len(t, nodes, 1, values)
		addresses, err := nodes[0].Addresses()
		require.NoError(t, err, values)
		assert.Equal(t, want, addresses.Addresses, values)
		assert.Equal(t, "warning pods-exceed-addresses", severitiesAndIDs(findings), values)
	}
	_, findings := size(t, selfManagedGroup("instanceType: m5.24xlarge"), mask+"ipv4: {enabled: false}")
	assert.Empty(t, findings)
}
