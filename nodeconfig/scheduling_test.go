package nodeconfig_test

import (
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/nodeconfig"
)

func TestLabelsAndTaintsComeFromUserDataAndTags(t *testing.T) {
	const want = "map[team:ml] [gpu=yes:NoSchedule]"
	const tag = "k8s.io/cluster-autoscaler/node-template/"
	const rocket = "[settings.kubernetes.node-labels]\nteam = 'ml'\n[settings.kubernetes.node-taints]\n"
	for text, want := range map[string]string{
		nodeConfig + "kubelet: {flags: ['--node-labels=team=ml', '--register-with-taints gpu=yes:NoSchedule']}":                       want,
		"#!/bin/bash\n/etc/eks/bootstrap.sh c --kubelet-extra-args '--node-labels=team=ml --register-with-taints=gpu=yes:NoSchedule'": want,
		rocket + "gpu = 'yes:NoSchedule'":   want,
		rocket + "gpu = ['yes:NoSchedule']": want,
		selfManagedGroup("tags: {" + tag + "label/team: ml, " + tag + "taint/gpu: 'yes:NoSchedule'}, taints: {gpu: 'yes:NoSchedule'}"): want,

		managedGroup("tags: {" + tag + "taint/gpu: 'yes:NoSchedule'}"):                            "map[] []",
		nodeConfig + "kubelet: {config: {registerWithTaints: [{key: gpu, effect: NoExecute}]}}":   "map[] [gpu:NoExecute]",
		"#!/bin/bash\n/etc/eks/bootstrap.sh c --kubelet-extra-args \"--register-with-taints=$T\"": "map[] [] and more",
	} {
		config, err := read(text)
		require.NoError(t, err)
		g, taints := config.Groups[0], []string{}
		for _, taint := range g.Taints {
			taints = append(taints, taint.ToString())
		}
		assert.Equal(t, want, fmt.Sprint(g.Labels, taints)+map[bool]string{true: " and more"}[g.MoreTaints], text)
	}
}

func TestUserDataForAnotherSystemGivesNoTaint(t *testing.T) {
	data := base64.StdEncoding.EncodeToString([]byte("[settings.kubernetes.node-taints]\ngpu = 'yes:NoSchedule'"))
	for amiType, want := range map[string]int{"BOTTLEROCKET_x86_64": 1, "AL2023_x86_64_STANDARD": 0} {
		config, err := read(nodeGroupReply("amiType: "+amiType+", launchTemplate: {id: lt-1, version: '2'}"), templateReply("UserData: "+data))
		require.NoError(t, err)
		assert.Len(t, config.Groups[0].Taints, want, amiType)
	}
}

func TestAddOnsAndFargateProfilesAreReadFromEveryFormat(t *testing.T) {
	const state = `{"version": 4, "terraform_version": "1.9.0", "resources": [
	{"mode": "managed", "type": "aws_eks_addon", "name": "a", "instances": [{"attributes":
		{"addon_name": "coredns", "configuration_values": "{\"replicaCount\": 5}"}}]},
	{"mode": "managed", "type": "aws_eks_fargate_profile", "name": "f", "instances": [{"attributes":
		{"selector": [{"namespace": "batch-*", "labels": {"on": "fargate"}}]}}]}]}`
	for _, texts := range [][]string{
		{state},
		{cluster + "addons: [{name: coredns, configurationValues: 'replicaCount: 5'}]\n" +
			"fargateProfiles: [{name: f, selectors: [{namespace: batch-*, labels: {'on': fargate}}]}]"},
		{stackHead + cfnResource("A", "AWS::EKS::Addon", "AddonName: coredns, ConfigurationValues: 'replicaCount: 5'") +
			cfnResource("F", "AWS::EKS::FargateProfile", "Selectors: [{Namespace: batch-*, Labels: [{Key: 'on', Value: fargate}]}]")},
		{
			"addon: {addonName: coredns, configurationValues: 'replicaCount: 5'}",
			"fargateProfile: {fargateProfileName: f, selectors: [{namespace: batch-*, labels: {'on': fargate}}]}",
		},
	} {
		config, err := read(texts...)
		require.NoError(t, err)
		require.Len(t, config.AddOns, 1, texts[0])
		assert.Equal(t, "coredns", config.AddOns[0].Name)
		assert.Equal(t, new(5), config.AddOns[0].Replicas)
		assert.Equal(t, []nodeconfig.FargateSelector{{Namespace: "batch-*", Labels: map[string]string{"on": "fargate"}}}, config.Fargate)
	}
}

func TestCapacityTypeOfAnAutoscalingGroup(t *testing.T) {
	const shares = "instancesDistribution: {instanceTypes: [m5.large], "
	for text, want := range map[string]string{
		selfManagedGroup(shares + "onDemandPercentageAboveBaseCapacity: 0}"):                                          "SPOT",
		selfManagedGroup(shares + "onDemandPercentageAboveBaseCapacity: 0, onDemandBaseCapacity: 2}"):                 "MIXED",
		selfManagedGroup(shares + "onDemandBaseCapacity: 2}"):                                                         "",
		scalingReply("c", "MixedInstancesPolicy: {InstancesDistribution: {OnDemandPercentageAboveBaseCapacity: 25}}"): "MIXED",
		"LaunchTemplateData: {InstanceMarketOptions: {MarketType: spot}}":                                             "SPOT",
	} {
		config, err := read(text)
		require.NoError(t, err)
		assert.Equal(t, want, config.Groups[0].CapacityType, text)
	}
}

func TestDeclaredDevices(t *testing.T) {
	const tag = "k8s.io/cluster-autoscaler/node-template/resources/"
	pool := al2023 + "role: r\n---\n" + poolOf(ofTypes("m5.large")) + "\n---\n"
	for text, want := range map[string]int64{
		managedGroup("instanceType: m5.large, tags: {" + tag + "a.test/fuse: '3', " + tag + "nvidia.com/gpu: '1', " + tag + "cpu: '9'}"): 3,
		pool + overlay + "capacity: {a.test/fuse: 3}\n---\n" + overlay + "weight: 9\n  capacity: {a.test/fuse: 7}":                       7,
		pool + overlay + "capacity: {a.test/fuse: 3}\n  requirements: [" + instance("family", "c5") + "]":                                0,
		pool + overlay + "capacity: {a.test/fuse: 3}\n  requirements: [" + in("team", "ml") + "]":                                        0,
	} {
		config, err := read(text)
		require.NoError(t, err)
		g := config.Groups[0]
		declared := g.DeclaredDevices(&g.Size(nil).Nodes[0])
		assert.Equal(t, want, new(declared["a.test/fuse"]).Value(), text)
		assert.LessOrEqual(t, len(declared), 1, text)
	}
}

func TestAFleetIsHeldAgainstTheSubnetsOfItsPool(t *testing.T) {
	const subnets = "Subnets:\n- {SubnetId: subnet-1, CidrBlock: 10.0.0.0/26, Tags: [{Key: use, Value: nodes}]}\n" +
		"- {SubnetId: subnet-2, CidrBlock: 10.0.16.0/20, Tags: [{Key: use, Value: other}]}"
	for term, isShort := range map[string]bool{
		"{id: subnet-1}": true, "{tags: {use: nodes}}": true, "{id: subnet-2}": false, "{id: subnet-1}, {tags: {not: known}}": false,
	} {
		config, err := read(al2023+"subnetSelectorTerms: ["+term+"]", poolOf(ofTypes("m5.large")), subnets)
		require.NoError(t, err)
		pool, err := config.Groups[0].Size(nil).Nodes[0].Pool(5) // two ENIs of ten addresses
		require.NoError(t, err)
		assert.Empty(t, config.CheckFleet([]nodeconfig.Launched{{Count: 2, Pool: pool}}), term)
		found := config.CheckFleet([]nodeconfig.Launched{{Count: 2, Pool: pool}, {Count: 1, Pool: pool}})
		if assert.Equal(t, isShort, len(found) == 1, term) && isShort {
			assert.Equal(t, finding.SubnetTooSmall, found[0].ID)
			assert.Contains(t, found[0].Summary, "pool needs 60 addresses from subnet-1 (10.0.0.0/26), which holds 59")
		}
	}
}
