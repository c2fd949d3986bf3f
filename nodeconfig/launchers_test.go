package nodeconfig_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/nodeconfig"
)

// findingCase holds files, and the findings of one id that reading them gives.
type findingCase struct {
	files []string
	want  string
}

func gives(want string, files ...string) findingCase { return findingCase{files, want} }

// assertSeverities compares the severities of the findings of an id that mention a text.
func assertSeverities(t *testing.T, id finding.ID, mention string, cases map[string]findingCase) {
	t.Helper()
	for name, c := range cases {
		config, err := read(c.files...)
		require.NoError(t, err, name)
		groups, err := config.Size()
		if !errors.Is(err, nodeconfig.ErrNothingSized) {
			require.NoError(t, err, name)
		}
		all := config.Findings
		for _, g := range groups {
			all = append(all, g.Findings...)
		}
		var severities []string
		for _, f := range all {
			if f.ID == id && strings.Contains(f.Message(), mention) {
				severities = append(severities, f.Severity.String())
			}
		}
		assert.Equal(t, c.want, strings.Join(severities, " "), name)
	}
}

func TestAManagedGroupWithoutAnAMITypeGetsTheX86Image(t *testing.T) {
	const linked = "InstanceTypes: [m7g.large], LaunchTemplate: {Id: !Ref T}"
	template := func(data string) string {
		return cfnResource("T", "AWS::EC2::LaunchTemplate", "LaunchTemplateData: {"+data+"}")
	}
	assertSeverities(t, finding.AMIMismatch, "", map[string]findingCase{
		"Arm":                     gives("error", cfnGroup("InstanceTypes: [m7g.large]")),
		"Arm on AL2":              gives("error", cfnGroup("InstanceTypes: [m7g.large], Version: '1.29'")),
		"a GPU":                   gives("warning", cfnGroup("InstanceTypes: [g5.xlarge]")),
		"Neuron":                  gives("warning", cfnGroup("InstanceTypes: [inf2.xlarge]")),
		"Arm in the template":     gives("error", cfnGroup("LaunchTemplate: {Id: !Ref T}")+template("InstanceType: t4g.large")),
		"a template":              gives("error", cfnGroup(linked)+template("")),
		"an image of one's own":   gives("", cfnGroup(linked)+template("ImageId: ami-1")),
		"a template that is lost": gives("", cfnGroup("InstanceTypes: [m7g.large], LaunchTemplate: {Id: lt-9}")),
		"an open AMI type":        gives("", cfnGroup("InstanceTypes: [m7g.large], AmiType: !Ref Open")),
		"eksctl chooses":          gives("", managedGroup("instanceType: m7g.large")),
		"a group that exists":     gives("", nodeGroupReply("instanceTypes: [m7g.large]")),
	})
}

func TestCloudFormationReadsYAML11(t *testing.T) {
	for disk, want := range map[string]string{
		"!If [Plain, 30, 60]":                   "30Gi",
		"!If [Quoted, 30, 60]":                  "60Gi",
		"!If [Joined, 30, 60]":                  "60Gi",
		"!If [Letter, 30, 60]":                  "60Gi",
		"!FindInMap [Disks, !Ref Large, Bytes]": "40Gi",
	} {
		nodes, _ := size(t, olderBooleans+cfnResource("G", "AWS::EKS::Nodegroup", "InstanceTypes: [m5.large], DiskSize: "+disk))
		assert.Equal(t, "m5.large 29 574Mi "+want, summary(nodes), disk)
	}
}

const olderBooleans = `Parameters: {Large: {Type: String, Default: On}}
Mappings: {Disks: {On: {Bytes: 40}, Off: {Bytes: 50}}}
Conditions:
  Plain: !Equals [!Ref Large, "true"]
  Quoted: !Equals [!Ref Large, "On"]
  Joined: !Equals [!Join ["", [O, "n"]], true]
  Letter: !Equals [y, true]
Resources:
`

func TestUbuntuIsNotSizedAsAL2(t *testing.T) {
	const path = "/aws/service/canonical/ubuntu/eks/24.04/1.33/stable/current/amd64/hvm/ebs-gp3/ami-id"
	stack := func(image, device string) string {
		return cfnScaling("LaunchTemplate: "+latestOfT) + cfnTemplate("ImageId: '"+image+"', "+
			`UserData: {Fn::Base64: "#!/bin/bash\n/etc/eks/bootstrap.sh demo"}, `+
			"BlockDeviceMappings: [{DeviceName: "+device+", Ebs: {VolumeSize: 100}}]")
	}
	class := func(term string) string {
		return nodeClass + "amiFamily: AL2\n  amiSelectorTerms: [{" + term + "}]"
	}
	assertSeverities(t, finding.NotSized, "Ubuntu", map[string]findingCase{
		"a dynamic reference": gives("warning", stack("{{resolve:ssm:"+path+"}}", "/dev/sda1")),
		"a saved template":    gives("warning", overridden("{InstanceType: m5.large}"), templateReply("ImageId: 'resolve:ssm:"+path+"'")),
		"a class by name":     gives("warning", class("name: ubuntu-eks/k8s_1.33/*")),
		"a class by path":     gives("warning", class("ssmParameter: "+path)),
		"another image":       gives("", stack("ami-1", "/dev/xvda")),
	})
	assertSeverities(t, finding.SettingIgnored, "spare disk", map[string]findingCase{
		"Amazon Linux's device": gives("warning", stack("resolve:ssm:"+path, "/dev/xvda")),
		"its own":               gives("", stack("resolve:ssm:"+path, "/dev/sda1")),
	})
}

func TestClusterAutoscalerGoesByTheFirstType(t *testing.T) {
	const enabled = "k8s.io/cluster-autoscaler/enabled: 'true'"
	mixed := func(types, more string) string {
		return selfManagedGroup("instancesDistribution: {instanceTypes: [" + types + "]}, " + more)
	}
	tagged := func(reply string) string {
		return strings.Replace(reply, "Tags: [", "Tags: [{Key: k8s.io/cluster-autoscaler/demo, Value: owned}, ", 1)
	}
	const weighted = "{InstanceType: m5.large, WeightedCapacity: '2'}"
	const smallerOnItsOwn = "{InstanceType: c5.4xlarge}, {LaunchTemplateSpecification: {LaunchTemplateId: lt-1}, InstanceType: c5.large}"
	assertSeverities(t, finding.AutoscalerMispredicts, "", map[string]findingCase{
		"smaller":            gives("warning", mixed("m5.xlarge, m5.2xlarge, m5.large", "tags: {"+enabled+"}")),
		"less memory":        gives("warning", mixed("m5.large, c5.large", "iam: {withAddonPolicies: {autoScaler: true}}")),
		"fewer GPUs":         gives("warning", managedGroup("instanceTypes: [g5.xlarge, m5.xlarge], tags: {"+enabled+"}")),
		"larger":             gives("info", mixed("m5.large, m5.xlarge", "tags: {"+enabled+"}")),
		"alike":              gives("", mixed("c5.large, c4.large", "tags: {"+enabled+"}")),
		"no autoscaler":      gives("", mixed("m5.xlarge, m5.large", "")),
		"a tag corrects it":  gives("", mixed("m5.large, c5.large", "tags: {k8s.io/cluster-autoscaler/node-template/resources/memory: 2Gi}")),
		"CloudFormation":     gives("warning", cfnGroup("InstanceTypes: [m5.xlarge, m5.large], Tags: {"+enabled+"}")),
		"weights":            gives("warning", tagged(overridden(weighted)), templateReply("")),
		"weights alone":      gives("", overridden(weighted), templateReply("")),
		"vCPUs":              gives("warning", tagged(scalingReply("demo", "DesiredCapacityType: vcpu"))),
		"a template's types": gives("warning", tagged(overridden(smallerOnItsOwn)), templateReply("")),
	})
}

func TestStaticPoolsAndOverlays(t *testing.T) {
	pool := poolOf(ofTypes("m5.large"))
	static := func(more string) string { return pool + "\n replicas: 2\n " + more }
	assertSeverities(t, finding.FeatureGateNeeded, "", map[string]findingCase{
		"replicas":   gives("info", static(""), al2023),
		"none":       gives("", pool, al2023),
		"Auto Mode":  gives("", autoPoolOf(ofTypes("m5.large"))+"\n replicas: 2"),
		"an overlay": gives("info", pool, al2023, overlay+"priceAdjustment: -10%"),
	})
	assertSeverities(t, finding.InvalidSetting, "", map[string]findingCase{
		"a weight":         gives("error", static("weight: 10"), al2023),
		"a limit on CPUs":  gives("error", static("limits: {cpu: 10, nodes: 3}"), al2023),
		"a limit on nodes": gives("", static("limits: {nodes: 3}"), al2023),
		"a dynamic pool":   gives("", pool+"\n weight: 10\n limits: {cpu: 10}", al2023),
		"two prices":       gives("error", pool, al2023, overlay+"{price: '1', priceAdjustment: -10%}"),
	})

	class := onBottlerocket + userData("[settings.kubelet-device-plugins.nvidia]\ndevice-sharing-strategy = 'time-slicing'\ntime-slicing.replicas = 4")
	slices := func(types string) string {
		return overlay + "capacity: {nvidia.com/gpu.shared: 4}\n  requirements: [" + ofTypes(types) + "]\n---\n"
	}
	assertSeverities(t, finding.KarpenterMispredicts, "No NodeOverlay", map[string]findingCase{
		"for one of two": gives("warning", poolOf(ofTypes("g5.xlarge, g6.xlarge")), class, slices("g5.xlarge")),
		"one for each":   gives("", poolOf(ofTypes("g5.xlarge, g6.xlarge, m5.large")), class, slices("g5.xlarge")+slices("g6.xlarge")),
	})
	assertSeverities(t, finding.LimitExceeded, "NodeOverlays", map[string]findingCase{
		"many for others": gives("warning", poolOf(ofTypes("g6.xlarge")), class, strings.Repeat(slices("g5.xlarge"), 21)),
		"many for this":   gives("", poolOf(ofTypes("g5.xlarge")), class, strings.Repeat(slices("g5.xlarge"), 21)),
	})
}

func TestWhatIsLeftUncheckedIsSaid(t *testing.T) {
	assertSeverities(t, finding.NotVerified, "ENIConfigs", map[string]findingCase{
		"custom networking": gives("info", managedGroup(""), "env: {AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG: 'true'}"),
	})
	following := func(version string) string {
		return nodeGroupReply("launchTemplate: {id: lt-1, version: '" + version + "'}")
	}
	assertSeverities(t, finding.NotVerified, "version 2, the highest", map[string]findingCase{
		"the latest": gives("info", following("$Latest"), templateReply("")),
		"a number":   gives("", following("2"), templateReply("")),
	})
	assertSeverities(t, finding.NotSized, "Cilium's ingress", map[string]findingCase{
		"in ENI mode": gives("info", managedGroup(""), "eni: {enabled: true}\ningressController: {enabled: true}"),
	})
	assertSeverities(t, finding.NotSized, "taken to launch no nodes", map[string]findingCase{
		"an untagged group": gives("info", "AutoScalingGroups: [{AutoScalingGroupName: a, LaunchTemplate: {LaunchTemplateId: lt-1}}]"),
	})
}
