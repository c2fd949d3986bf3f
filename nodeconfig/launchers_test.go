package nodeconfig_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/finding"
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
		require.NoError(t, err, name)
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

func TestWhatIsLeftUncheckedIsSaid(t *testing.T) {
	assertSeverities(t, finding.NotVerified, "ENIConfigs", map[string]findingCase{
		"custom networking": gives("info", managedGroup(""), "env: {AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG: 'true'}"),
	})
	assertSeverities(t, finding.NotSized, "taken to launch no nodes", map[string]findingCase{
		"an untagged group": gives("info", "AutoScalingGroups: [{AutoScalingGroupName: a, LaunchTemplate: {LaunchTemplateId: lt-1}}]"),
	})
}

func TestADownloadIsTrustedOnlyFromItsMaker(t *testing.T) {
	for want, addresses := range map[string][]string{
		"29": {
			"https://aws-codedeploy-eu-west-1.s3.eu-west-1.amazonaws.com/latest/install",
			"https://s3.$REGION.amazonaws.com/amazon-ssm-$REGION/latest/install",
			"https://raw.githubusercontent.com/helm/helm/main/scripts/get-helm-3",
			"https://tailscale.com/install.sh",
		},
		"doubted": {
			"https://tools.example.com/falcon-team/tune.sh",
			"https://tailscale.com.example.com/install.sh",
			"https://tailscale.com@example.com/install.sh",
			"https://example.com/?from=https://tailscale.com/",
			"https://our-datadog.s3.amazonaws.com/install.sh",
			"https://raw.githubusercontent.com/helm/helm/../../team/x",
			"https://tailscale.com/install.sh https://example.com/tune.sh",
		},
	} {
		for _, address := range addresses {
			assertOutcome(t, want, "curl -fsSL "+address+" | bash")
		}
	}
}

func TestIndirectChangesInScriptsAreReported(t *testing.T) {
	assertOutcome(t, "doubted",
		"grubby --update-kernel=ALL --args=mem=4G",
		`sed -i 's/quiet/quiet mem=4G/' /etc/default/grub`,
		`find /etc/kubernetes -name '*.json' -exec sed -i s/29/58/ {} +`,
		"curl -o /opt/e https://example.com/e; for s in a b c d e; do /opt/$s; done",
		"curl -o /etc/systemd/system/tune.service https://example.com/tune",
		"curl -o /etc/sysctl.d/90-team.conf https://example.com/tune",
	)
	assertOutcome(t, "29", "mem=$(free -m); echo $mem", "find /etc/kubernetes -type f")
}
