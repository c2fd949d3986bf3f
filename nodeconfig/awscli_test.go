package nodeconfig_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func nodeGroupReply(fields string) string {
	return "nodegroup: {nodegroupName: web, clusterName: demo, " + fields + "}"
}

func templateReply(data string) string {
	return "LaunchTemplateVersions:\n- {LaunchTemplateId: lt-1, VersionNumber: 2, LaunchTemplateData: {" + data + "}}\n" +
		"- {LaunchTemplateId: lt-1, VersionNumber: 1, DefaultVersion: true, LaunchTemplateData: {InstanceType: c5.large}}"
}

func scalingReply(cluster, fields string) string {
	return "AutoScalingGroups:\n- {AutoScalingGroupName: asg, MinSize: 1, MaxSize: 2, " + fields +
		", Tags: [{Key: kubernetes.io/cluster/" + cluster + "}, {Key: 'eks:nodegroup-name', Value: web}]}"
}

func overridden(overrides string) string {
	return scalingReply("demo", "MixedInstancesPolicy: {LaunchTemplate: {LaunchTemplateSpecification: {LaunchTemplateId: lt-1, Version: '2'}, Overrides: ["+overrides+"]}}")
}

type replyCase struct {
	files           []string
	nodes, findings string
}

func replyCases() []replyCase {
	const (
		stock, rocket = "m5.large 29 574Mi 20Gi", "m5.large 20 475Mi 20Gi"
		disk          = "InstanceType: m5.large, BlockDeviceMappings: [{DeviceName: /dev/xvda, Ebs: {VolumeSize: 50}}]"
		latest        = "LaunchTemplate: {LaunchTemplateId: lt-1, Version: $Latest}"
		image         = "ImageId: 'resolve:ssm:/aws/service/eks/optimized-ami/1.33/amazon-linux-2023/%s/standard/recommended/image_id'"
		twoCPUs       = "VCpuCount: {Min: 2, Max: 2}, MemoryMiB: {Min: 8192}, AllowedInstanceTypes: ['m5.*', 'm6g.*', 't3.*', 'c5.*']"
	)
	ownImage := "InstanceType: m5.large, ImageId: ami-1, UserData: " + base64.StdEncoding.EncodeToString([]byte("[settings.kubernetes]\nmax-pods = 20"))
	x86, arm := templateReply(fmt.Sprintf(image, "x86_64")), templateReply(fmt.Sprintf(image, "arm64"))
	plainGroup := nodeGroupReply("instanceTypes: [m5.large]")
	otherGroup := "nodegroup: {nodegroupName: other, instanceTypes: [c5.large]}"
	version := func(number, data string) string {
		return "LaunchTemplateVersion: {LaunchTemplateId: lt-1, VersionNumber: " + number + ", LaunchTemplateData: {" + data + "}}"
	}
	prefixes := `addon: {addonName: vpc-cni, clusterName: demo, configurationValues: '{"env": {"ENABLE_PREFIX_DELEGATION": "true"}}', addonVersion: %s}`
	return []replyCase{
		{[]string{nodeGroupReply("instanceTypes: [m5.large], diskSize: 30")}, "m5.large 29 574Mi 30Gi", ""},
		{[]string{nodeGroupReply("launchTemplate: {id: lt-1, version: '2'}"), templateReply(disk)}, "m5.large 29 574Mi 50Gi", ""},
		{[]string{nodeGroupReply("launchTemplate: {id: lt-1}"), templateReply(disk)}, "c5.large 29 574Mi 20Gi", ""},
		{[]string{nodeGroupReply("launchTemplate: {id: lt-1, version: '3'}"), templateReply(disk)}, "", "warning not-sized"},
		{[]string{managedGroup("launchTemplate: {id: lt-1, version: '2'}"), templateReply(disk)}, "m5.large 29 574Mi 50Gi", ""},
		// A group that exists shows what EKS would refuse in a new one.
		{[]string{
			nodeGroupReply("instanceTypes: [m5.large], amiType: CUSTOM, version: '1.33', releaseVersion: ami-1, launchTemplate: {id: lt-1, version: '2'}"),
			templateReply(ownImage),
		}, rocket, ""},
		{[]string{plainGroup, fmt.Sprintf(prefixes, "v1.20.4-eksbuild.2")}, "m5.large 110 574Mi 20Gi", "warning reserved-memory-lags"},
		{[]string{plainGroup, fmt.Sprintf(prefixes, "v1.7.5-eksbuild.2")}, stock, "warning prefix-unsupported"},

		// Several replies in one file, and one template's versions in several.
		{[]string{"- " + plainGroup + "\n- " + otherGroup}, stock + ", c5.large 29 574Mi 20Gi", ""},
		{[]string{"- " + plainGroup + "\n- " + fmt.Sprintf(prefixes, "v1.20.4")}, "m5.large 110 574Mi 20Gi", "warning reserved-memory-lags"},
		{[]string{plainGroup + "\n" + fmt.Sprintf(prefixes, "v1.20.4")}, "m5.large 110 574Mi 20Gi", "warning reserved-memory-lags"},
		{[]string{otherGroup + "\n" + plainGroup}, stock, "warning not-sized"},
		{[]string{scalingReply("demo", latest), version("9", disk), version("10", ownImage)}, rocket, ""},
		{[]string{version("3, LaunchTemplateName: a", ownImage), version("7, LaunchTemplateName: b", ownImage)}, rocket + ", " + rocket, ""},
		{[]string{scalingReply("demo", latest), version("10", ownImage), version("9", disk)}, rocket, ""},

		{[]string{plainGroup, scalingReply("demo", latest), templateReply(ownImage)}, stock, ""},
		{[]string{plainGroup, scalingReply("other", latest), templateReply(ownImage)}, stock + ", " + rocket, ""},
		{[]string{"AutoScalingGroups: [{AutoScalingGroupName: bastion, " + latest + "}]", templateReply("ImageId: ami-1")}, "", ""},
		{[]string{"AutoScalingGroups: [{AutoScalingGroupName: untagged, LaunchTemplate: {LaunchTemplateId: lt-1, Version: '3'}}]", x86}, "", "warning not-sized"},
		{[]string{"- AutoScalingGroups: []\n  NextToken: a\n- " + strings.ReplaceAll(scalingReply("demo", latest), "\n", "\n  "), templateReply(ownImage)}, rocket, ""},
		{[]string{scalingReply("demo", latest) + "\nNextToken: a", templateReply(ownImage)}, rocket, "warning not-sized"},
		{[]string{scalingReply("demo", "LaunchConfigurationName: old"), "LaunchConfigurations: [{LaunchConfigurationName: old, " + ownImage + "}]"}, rocket, ""},
		{[]string{"LaunchTemplateData: {" + ownImage + "}"}, rocket, ""},

		{[]string{overridden("{InstanceRequirements: {" + twoCPUs + "}}"), x86}, stock, ""},
		{[]string{overridden("{InstanceRequirements: {" + twoCPUs + "}}"), arm}, "m6g.large 29 574Mi 20Gi", ""},
		{[]string{overridden("{InstanceRequirements: {" + twoCPUs + ", BurstablePerformance: required}}"), x86}, "t3.large 35 640Mi 20Gi", ""},
		{[]string{overridden("{InstanceRequirements: {" + twoCPUs + ", AcceleratorTypes: [gpu]}}"), x86}, "", "warning no-instance-types"},
		{[]string{overridden("{InstanceType: m5.large, ImageId: ami-2}"), x86}, stock, "warning not-sized"},
	}
}

func TestTheAWSCLIsReplies(t *testing.T) {
	for _, c := range replyCases() {
		nodes, findings := size(t, c.files...)
		assert.Equal(t, [2]string{c.nodes, c.findings}, [2]string{summary(nodes), severitiesAndIDs(findings)}, "%s\n%v", c.files, findings)
	}
}

func TestAMissingTemplateEndsWithACommandToPaste(t *testing.T) {
	_, findings := size(t, nodeGroupReply("launchTemplate: {name: 'web (old)'}"))
	require.Len(t, findings, 1)
	assert.Regexp(t, `: aws ec2 describe-launch-template-versions --launch-template-name 'web \(old\)' --versions '\$Default' --output json$`, findings[0].Message())
}

func TestAReplyIsFoundInAFolderHoweverItStarts(t *testing.T) {
	for _, start := range []string{"", "---\n", "# aws autoscaling describe-auto-scaling-groups\n", "NextToken: a\n"} {
		config, err := readOne(start+scalingReply("demo", "LaunchConfigurationName: old"), true, nil)
		require.NoError(t, err, start)
		assert.Len(t, config.Groups, 1)
	}
	config, err := readOne(`[{"nodegroup": {"nodegroupName": "a"}}, {"nodegroup": {"nodegroupName": "b"}}]`, true, nil)
	require.NoError(t, err)
	assert.Len(t, config.Groups, 2)
}

func TestWeightsLeaveNoCountOfNodes(t *testing.T) {
	for weight, counted := range map[string]bool{"1": true, "4": false} {
		config, err := read(overridden("{InstanceType: m5.large, WeightedCapacity: '"+weight+"'}"), templateReply(""))
		require.NoError(t, err)
		assert.Equal(t, counted, config.Groups[0].MaxSize != nil)
	}
}

func TestAGroupBeforeKubernetes130DefaultsToAL2(t *testing.T) {
	for version, os := range map[string]string{"1.29": "al2", "1.30": "al2023"} {
		config, err := read(nodeGroupReply(""), "cluster: {name: demo, kubernetesNetworkConfig: {ipFamily: ipv4}, version: '"+version+"'}")
		require.NoError(t, err)
		assert.EqualValues(t, os, config.Groups[0].Settings.OS)
	}
}

func FuzzAWSCLI(f *testing.F) {
	for _, c := range replyCases() {
		f.Add(strings.Join(c.files, "\n---\n"))
	}
	fuzzReading(f)
}
