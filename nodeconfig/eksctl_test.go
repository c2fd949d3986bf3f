package nodeconfig_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/finding"
)

const clusterOn132 = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: demo, version: '1.32'}\n"

func managedGroup(fields string) string {
	return clusterOn132 + "managedNodeGroups: [{name: a, " + fields + "}]"
}

func selfManagedGroup(fields string) string {
	return clusterOn132 + "nodeGroups: [{name: a, " + fields + "}]"
}

func severitiesAndIDs(findings []finding.Finding) string {
	var parts []string
	for _, f := range findings {
		parts = append(parts, fmt.Sprint(f.Severity, " ", f.ID))
	}
	return strings.Join(parts, ", ")
}

// The answers follow from eksctl's defaults, its block device mappings and its bootstrappers.
func TestEksctlWritesTheTemplateAsEksctlDoes(t *testing.T) {
	const stock, windows = "m5.large 29 574Mi 80Gi", "amiFamily: WindowsServer2022CoreContainer, "
	for text, want := range map[string][2]string{
		managedGroup("amiFamily: Bottlerocket, volumeSize: 200"):                        {"m5.large 29 574Mi 200Gi", ""},
		managedGroup("amiFamily: Bottlerocket, volumeName: /dev/xvda, volumeSize: 200"): {"m5.large 29 574Mi 20Gi", "warning setting-ignored"},
		managedGroup("volumeName: sdf, additionalVolumes: [{volumeName: xvda}]"):        {stock, ""},
		managedGroup(windows + "maxPodsPerNode: 8"):                                     {"m5.large 110 0Mi 80Gi", "warning setting-ignored"},
		selfManagedGroup(windows + "maxPodsPerNode: 8"):                                 {"m5.large 8 0Mi 80Gi", ""},
		selfManagedGroup("enclaveEnabled: true"):                                        {stock, "warning not-sized"},
		managedGroup("VolumeSize: 30"):                                                  {stock, "warning unknown-key"},
		managedGroup("volumeSise: 30"):                                                  {stock, "error unknown-key"},
		managedGroup("volumeType: gp3, instanceName: x, preBootstrapCommands: []"):      {stock, ""},

		managedGroup(`instanceSelector: {vCPUs: 4, memory: "16", gpus: 0, allow: "^(g6f|inf2|m5)\\."}`): {"m5.xlarge 58 893Mi 80Gi", ""},
		selfManagedGroup("amiFamily: AmazonLinux2, maxPodsPerNode: 9, kubeletExtraConfig: {kubeReserved: {memory: 1Gi}}, overrideBootstrapCommand: /etc/eks/bootstrap.sh demo"): {
			stock, "warning setting-ignored, warning setting-ignored",
		},
		managedGroup("amiFamily: Bottlerocket, maxPodsPerNode: 25, bottlerocket: {settings: {kubernetes: {max-pods: 20}}}"): {
			"m5.large 25 530Mi 80Gi", "warning setting-overridden",
		},
		managedGroup(`overrideBootstrapCommand: "Content-Type: multipart/mixed; boundary=B\n\n--B\n\napiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig"`): {
			stock, "error invalid-setting",
		},
		managedGroup("instanceType: m5.large, instanceSelector: {vCPUs: 0}"):                  {stock, ""},
		managedGroup("instanceTypes: [m5.large], instanceSelector: {vCPUs: 2}"):               {stock, ""},
		managedGroup("instanceTypes: [m5.large], instanceSelector: {vCPUs: 8}"):               {stock, "warning invalid-setting"},
		cluster + "managedNodeGroups: [{name: a, amiFamily: AmazonLinux2}]":                   {stock, "warning ami-mismatch"},
		cluster + "kubeAPIServerConfig: {serviceNodePortRange: {minPort: 1, maxPort: 32767}}": {"", ""},
		selfManagedGroup("") + "\naddons: [{name: vpc-cni, version: v1.7.5, configurationValues: '{\"env\": {\"ENABLE_PREFIX_DELEGATION\": \"true\"}}'}]": {
			stock, "warning prefix-unsupported",
		},
	} {
		nodes, findings := size(t, text)
		assert.Equal(t, want, [2]string{summary(nodes), severitiesAndIDs(findings)}, text)
	}
}

// Each is refused in eksctl's validation.go, al2023.go or network_interfaces.go.
func TestWhatEksctlRefuses(t *testing.T) {
	for text, want := range map[string]string{
		managedGroup("ami: auto-ssm"): "only an image's id",
		managedGroup("ami: ami-1"):    "needs an amiFamily",
		managedGroup("ami: ami-1, amiFamily: Bottlerocket, maxPodsPerNode: 9"):                             "refuses maxPodsPerNode",
		managedGroup("amiFamily: AmazonLinux2, overrideBootstrapCommand: 'true'"):                          "without a custom ami",
		managedGroup("amiFamily: Bottlerocket, preBootstrapCommands: [date]"):                              "refuses preBootstrapCommands",
		managedGroup("overrideBootstrapCommand: /etc/eks/bootstrap.sh demo"):                               "only as a bare NodeConfig",
		managedGroup("amiFamily: WindowsServer2016CoreContainer"):                                          "not an amiFamily",
		managedGroup("launchTemplate: {id: lt-1}, volumeSize: 30"):                                         "refuses volumeSize",
		managedGroup("launchTemplate: {version: '1'}"):                                                     "needs the id",
		managedGroup("efaEnabled: true"):                                                                   "has no EFA",
		managedGroup("maxPodsPerNode: -1"):                                                                 "below 0",
		selfManagedGroup("bottlerocket: {enableAdminContainer: true}"):                                     "refuses bottlerocket",
		selfManagedGroup("amiFamily: Bottlerocket, kubeletExtraConfig: {maxPods: 9}"):                      "refuses kubeletExtraConfig",
		selfManagedGroup("amiFamily: Bottlerocket, bottlerocket: {settings: {kubernetes: {max-pods: 9}}}"): "refuses max-pods",
	} {
		_, findings := size(t, text)
		var errors []string
		for _, f := range findings {
			if f.Severity == finding.Error {
				errors = append(errors, f.Message())
			}
		}
		require.Len(t, errors, 1, text)
		assert.Contains(t, errors[0], want)
	}
}

func TestEksctlAttachesAnEFAToEachCardThatAllTypesHave(t *testing.T) {
	nodes, _ := size(t, managedGroup("efaEnabled: true, instanceTypes: [p4d.24xlarge, p5.48xlarge]"))
	assert.Equal(t, []int{4, 4}, []int{nodes[0].Devices.EFAInterfaces, nodes[1].Devices.EFAInterfaces})
}

func TestAClusterWithoutTheVPCCNIGetsNoAdviceThatAssumesIt(t *testing.T) {
	_, findings := size(t, managedGroup("maxPodsPerNode: 110")+"\naddonsConfig: {disableDefaultAddons: true}")
	assert.Equal(t, "warning reserved-memory-lags", severitiesAndIDs(findings))
}
