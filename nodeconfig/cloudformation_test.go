package nodeconfig_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/testkit"
	"github.com/nodesize/nodesize/nodeconfig"
)

const stackHead = `Parameters:
  Open: {Type: String}
  Empty: {Type: String, Default: ""}
  Stage: {Type: String, Default: prod, AllowedValues: [dev, prod]}
  Pods: {Type: Number, Default: 20}
  Types: {Type: CommaDelimitedList, Default: "m5.large , m5.xlarge"}
  Secret: {Type: String, NoEcho: true, Default: hunter2}
  Stored: {Type: "AWS::SSM::Parameter::Value<String>", Default: /team/type}
  Image: {Type: "AWS::SSM::Parameter::Value<String>", Default: /aws/service/bottlerocket/aws-k8s-1.33/x86_64/latest/image_id}
Mappings:
  Disks: {dev: {Size: 30, Same: 70}, prod: {Size: 60, Same: 70}}
Conditions:
  Prod: !Equals [!Ref Stage, prod]
  Dev: !Not [{Condition: Prod}]
  Maybe: !Equals [!Ref Open, x]
  Never: !And [!Condition Maybe, !Condition Dev]
  Always: !Or [!Condition Maybe, !Condition Prod]
  HasSecret: !Not [!Equals [!Ref Secret, ""]]
  NotEmpty: !Not [!Equals [!Sub "a-${Open}", ""]]
  Hen: !Not [!Condition Egg]
  Egg: !Not [!Condition Hen]
Resources:
`

func cfnResource(id, kind, properties string) string {
	return fmt.Sprintf("  %s: {Type: '%s', Properties: {%s}}\n", id, kind, properties)
}

func cfnGroup(properties string) string {
	return stackHead + cfnResource("G", "AWS::EKS::Nodegroup", properties)
}

func cfnDisk(size string) string { return cfnGroup("InstanceTypes: [m5.large], DiskSize: " + size) }

func cfnTemplate(data string) string {
	return cfnResource("T", "AWS::EC2::LaunchTemplate", "LaunchTemplateData: {InstanceType: m5.large, "+data+"}")
}

const latestOfT = "{LaunchTemplateId: !Ref T, Version: !GetAtt T.LatestVersionNumber}"

func cfnRocket(data string) string {
	return cfnGroup("AmiType: BOTTLEROCKET_x86_64, LaunchTemplate: {Id: !Ref T, Version: !GetAtt [T, LatestVersionNumber]}") + cfnTemplate(data)
}

func cfnPods(pods string) string {
	return `UserData: {Fn::Base64: !Sub "[settings.kubernetes]\napi-server = '${C.Endpoint}'\nmax-pods = ` + pods + `"}`
}

func cfnScaling(properties string) string {
	return stackHead + cfnResource("A", "AWS::AutoScaling::AutoScalingGroup", "MinSize: '1', MaxSize: '2', "+properties)
}

func cfnPrefixes(cluster string) string {
	return cfnResource("Cni", "AWS::EKS::Addon", "AddonName: vpc-cni, ClusterName: "+cluster+
		", ConfigurationValues: {Fn::ToJsonString: {env: {ENABLE_PREFIX_DELEGATION: 'true'}}}")
}

// stacks holds each template's nodes, as "type, pods, reserved memory, volume", and its findings above info.
// The functions' results follow from CloudFormation's reference, and the memory from 11 MiB a pod and 255.
func stacks() map[string][2]string {
	const unknown, plain, rocket = "warning not-sized", "m5.large 29 574Mi ", "m5.large 20 475Mi 20Gi"
	nodesAndOthers := cfnTemplate("ImageId: !Ref Image") + cfnResource("Web", "AWS::EC2::LaunchTemplate", "LaunchTemplateData: {ImageId: ami-1}")
	openAddOn := func(values string) string {
		return cfnResource("AddOn", "AWS::EKS::Addon", "AddonName: !Ref Open, ConfigurationValues: '"+values+"'")
	}
	twoClusters := cfnResource("C", "AWS::EKS::Cluster", "") + cfnResource("D", "Custom::AWSCDK-EKS-Cluster", "Config: {version: '1.33'}")
	return map[string][2]string{
		cfnGroup("AmiType: AL2023_ARM_64_STANDARD"): {"", unknown},
		cfnGroup(""):                          {"t3.medium 17 442Mi 20Gi", ""},
		cfnGroup("InstanceTypes: !Ref Types"): {plain + "20Gi, m5.xlarge 29 893Mi 20Gi", "warning group-limited-by-type"},
		cfnGroup("InstanceTypes: [!Select [1, !Split ['|', 'a|m5.large']]]"):     {plain + "20Gi", ""},
		cfnGroup("InstanceTypes: [!Join ['.', [m5, !Ref AWS::NoValue, large]]]"): {plain + "20Gi", ""},
		cfnGroup("InstanceTypes: [!Ref Stored]"):                                 {"", unknown},
		cfnGroup("InstanceTypes: [!ImportValue type]"):                           {"", unknown},
		cfnGroup("InstanceTypes: ['{{resolve:ssm:/team/type}}']"):                {"", unknown},
		cfnGroup("InstanceTypes: [!Sub '${Open}.large']"):                        {"", "warning unresolved-value"},
		cfnGroup("InstanceTypes: [m5.large], DiskSise: 30"):                      {plain + "20Gi", "error unknown-key"},

		cfnDisk("'40'"): {plain + "40Gi", ""},
		cfnDisk("!FindInMap [Disks, !Ref Stage, Size]"):             {plain + "60Gi", ""},
		cfnDisk("!FindInMap [Disks, !Ref Open, Same]"):              {plain + "70Gi", ""},
		cfnDisk("!FindInMap [Disks, !Ref Open, Size]"):              {"", unknown},
		cfnDisk("!FindInMap [Disks, qa, Size]"):                     {"", unknown},
		cfnDisk("!FindInMap [Disks, qa, Size, {DefaultValue: 25}]"): {plain + "25Gi", ""},
		cfnDisk("!If [Dev, 30, !Ref AWS::NoValue]"):                 {plain + "20Gi", ""},
		cfnDisk("!If [Never, 30, 40]"):                              {plain + "40Gi", ""},
		cfnDisk("!If [Always, 30, 40]"):                             {plain + "30Gi", ""},
		cfnDisk("!If [HasSecret, 30, 40]"):                          {plain + "30Gi", ""},
		cfnDisk("!If [NotEmpty, 30, 40]"):                           {plain + "30Gi", ""},
		cfnDisk("!If [Maybe, 30, '30']"):                            {plain + "30Gi", ""},
		cfnDisk("!If [Maybe, 30, 40]"):                              {"", unknown},
		cfnDisk("!If [Hen, 30, 40]"):                                {"", unknown},
		cfnDisk("{Fn::Transform: {Name: Size}}"):                    {"", unknown},
		cfnDisk("!Sub ['${A}${B}', {A: 4, B: !Length [a, b]}]"):     {plain + "42Gi", ""},

		cfnRocket(cfnPods("${Pods}")):                                 {rocket, ""},
		cfnRocket(cfnPods("${Open}")):                                 {"", "warning unresolved-value"},
		cfnRocket(cfnPods("${!Pods}")):                                {"", "warning unresolved-value"},
		cfnRocket(`UserData: "[settings.kubernetes]\nmax-pods = 20"`): {rocket, "error invalid-setting"},
		cfnRocket("ImageId: !If [Maybe, ami-1, !Ref AWS::NoValue]"):   {"", unknown},
		cfnRocket("BlockDeviceMappings: [!If [Maybe, {DeviceName: xvdb, Ebs: {VolumeSize: 50, Iops: 1}}, {DeviceName: xvdb, Ebs: {VolumeSize: 50}}]]"): {plain + "50Gi", ""},
		cfnGroup("LaunchTemplate: {Id: !Ref T}, DiskSize: 30") + cfnTemplate(""):                                                                       {plain + "20Gi", "error invalid-setting"},
		cfnGroup("LaunchTemplate: {Id: !Ref T, Version: 3}") + cfnTemplate(""):                                                                         {plain + "20Gi", unknown},
		cfnGroup("LaunchTemplate: {Id: !Ref Open}"):                                                                                                    {"", unknown},
		cfnGroup("LaunchTemplate: {Id: !Ref T}") + cfnTemplate(`UserData: !Base64 {Fn::Join: ["", [
			"Content-Type: multipart/mixed; boundary=B\n\n--B\nContent-Type: application/node.eks.aws\nContent-Transfer-Encoding: base64\n\n",
			!Base64 {Fn::Sub: "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec:\n cluster:\n  name: ${Open}\n kubelet:\n  config:\n   maxPods: ${Pods}"},
			"\n--B--\n"]]}`): {"m5.large 20 574Mi 20Gi", ""},
		cfnGroup("AmiType: AL2_x86_64, LaunchTemplate: {Id: !Ref T}") + cfnTemplate(unendedHeader): {plain + "20Gi", ""},
		cfnGroup("LaunchTemplate: {Id: !Ref T}") + cfnTemplate(unendedHeader):                      {plain + "20Gi", "error invalid-setting"},

		cfnRocket("EnclaveOptions: {Enabled: !Ref Open}"):                                        {plain + "20Gi", unknown},
		cfnRocket("NetworkInterfaces: [{NetworkCardIndex: !Ref Open}]"):                          {plain + "20Gi", ""},
		cfnRocket("NetworkInterfaces: [{NetworkCardIndex: !Ref Open, InterfaceType: efa-only}]"): {"", unknown},
		cfnDisk("20") + openAddOn("{env: {ENABLE_PREFIX_DELEGATION: true}}"):                     {plain + "20Gi", unknown},
		cfnDisk("20") + openAddOn("{replicaCount: 2}"):                                           {plain + "20Gi", ""},
		cfnScaling("MixedInstancesPolicy: {LaunchTemplate: {LaunchTemplateSpecification: "+latestOfT+", Overrides: [{ImageId: !Ref Open}]}}") +
			nodesAndOthers: {plain + "20Gi", unknown},

		cfnGroup("AmiType: AL2_x86_64, LaunchTemplate: {Id: !Ref T}") + cfnTemplate(bareScript):   {plain + "20Gi", "error invalid-setting"},
		cfnGroup("LaunchTemplate: {Id: !Ref T}") + cfnTemplate(bareNodeConfig):                    {plain + "20Gi", "warning invalid-setting"},
		cfnGroup("LaunchTemplate: {Id: !Ref T}") + cfnTemplate("ImageId: ami-1, "+bareNodeConfig): {plain + "20Gi", ""},

		cfnScaling("LaunchTemplate: "+latestOfT) + cfnTemplate("ImageId: !Ref Image, "+cfnPods("20")): {rocket, ""},
		cfnScaling("LaunchConfigurationName: !Ref L") +
			cfnResource("L", "AWS::AutoScaling::LaunchConfiguration", "InstanceType: m5.large, ImageId: !Ref Image, "+cfnPods("20")): {rocket, ""},
		cfnScaling("MixedInstancesPolicy: {LaunchTemplate: {LaunchTemplateSpecification: "+latestOfT+", Overrides: [{InstanceType: c5.large}]}}") +
			cfnTemplate("ImageId: !Ref Image"): {"c5.large 29 574Mi 20Gi", ""},
		cfnScaling("MixedInstancesPolicy: {LaunchTemplate: {LaunchTemplateSpecification: "+latestOfT+
			", Overrides: [{InstanceType: c5.large}, !If [Maybe, {InstanceType: t3.small}, !Ref AWS::NoValue]]}}") + nodesAndOthers: {"", unknown},
		cfnScaling("LaunchTemplate: {LaunchTemplateId: !If [Maybe, !Ref T, !Ref Web]}") + nodesAndOthers:    {"", unknown},
		cfnScaling("LaunchTemplate: {LaunchTemplateId: !If [Maybe, !Ref Open, !Ref Web]}") + nodesAndOthers: {"", ""},

		cfnGroup("InstanceTypes: [m5.large], ClusterName: !Ref C") + twoClusters + cfnPrefixes("!Ref C"):  {"m5.large 110 574Mi 20Gi", "warning reserved-memory-lags"},
		cfnGroup("InstanceTypes: [m5.large], ClusterName: !Ref D") + twoClusters + cfnPrefixes("!Ref C"):  {plain + "20Gi", ""},
		cfnGroup("InstanceTypes: [m5.large], ClusterName: !Ref Open") + cfnPrefixes("!Ref Open"):          {"m5.large 110 574Mi 20Gi", "warning reserved-memory-lags"},
		cfnGroup("InstanceTypes: [m5.large], ClusterName: !Ref Open") + cfnPrefixes("!ImportValue other"): {plain + "20Gi", ""},
		stackHead + cfnResource("M", "Custom::AWSCDK-EKS-KubernetesResource", `Manifest: !Sub '[{"apiVersion": "karpenter.k8s.aws/v1", "kind": "EC2NodeClass",
			"metadata": {"name": "a"}, "spec": {"role": "${Open}", "amiSelectorTerms": [{"alias": "al2023@latest"}], "kubelet": {"maxPods": ${Pods}}}}]'`): {"m5.large 20 574Mi 20Gi", ""},

		stackHead + "  G: {Type: 'AWS::EKS::Nodegroup', Condition: Dev}":                          {"", ""},
		stackHead + "  Fn::ForEach::Zones: [Z, [a, b], {'G${Z}': {Type: 'AWS::EKS::Nodegroup'}}]": {"", unknown},
		stackHead + cfnResource("Workers", "AWS::CloudFormation::Stack", "TemplateURL: x"):        {"", unknown},
		"Transform: Mine\n" + cfnDisk("30"):                                                       {plain + "30Gi", unknown},
		"Transform: [AWS::LanguageExtensions]\n" + cfnDisk("30"):                                  {plain + "30Gi", ""},
		fmt.Sprintf(`{"TemplateBody": %q}`, cfnDisk("30")):                                        {plain + "30Gi", ""},
	}
}

const (
	unendedHeader  = `UserData: !Base64 "Content-Type: multipart/mixed; boundary=B\n\n--B\nContent-Type: text/cloud-boothook\necho hello\n--B--\n"`
	bareScript     = `UserData: !Base64 "#!/bin/bash\necho hello"`
	bareNodeConfig = `UserData: !Base64 "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {cluster: {name: demo}}"`
)

func TestCloudFormation(t *testing.T) {
	for text, want := range stacks() {
		nodes, findings := size(t, strings.ReplaceAll(text, "\t", "  "))
		assert.Equal(t, want, [2]string{summary(nodes), severitiesAndIDs(findings)}, "%s\n%v", strings.TrimPrefix(text, stackHead), findings)
	}
}

func readOne(text string, found bool, parameters map[string]string) (*nodeconfig.Config, error) {
	file := nodeconfig.File{Name: "stack.yaml", Content: strings.NewReader(text), Found: found}
	return nodeconfig.Options{Parameters: parameters}.Read(slices.Values([]nodeconfig.File{file}))
}

func TestAPlaceholderNamesItsParameterAndItsLine(t *testing.T) {
	text, err := os.ReadFile("../testdata/aws/stack.yaml")
	require.NoError(t, err)
	config, err := readOne(string(text), false, nil)
	require.NoError(t, err)
	require.Len(t, config.Groups[0].Findings, 1)
	f := config.Groups[0].Findings[0]
	assert.Equal(t, []any{finding.Warning, 19, "Give --parameter MaxPods=VALUE."}, []any{f.Severity, f.Line, f.Advice})
}

func TestAnOpenVersionIsRemarkedOnWhereItChoosesTheOS(t *testing.T) {
	for amiType, count := range map[string]int{"": 1, ", AmiType: BOTTLEROCKET_x86_64": 0} {
		config, err := readOne(cfnGroup("Version: !Ref Open"+amiType), false, nil)
		require.NoError(t, err)
		assert.Len(t, config.Groups[0].Findings, count, amiType)
	}
}

func TestParametersOverrideDefaults(t *testing.T) {
	text := cfnGroup("InstanceTypes: [!Ref Stored], DiskSize: !FindInMap [Disks, !Ref Stage, Size]")
	config, err := readOne(text, false, map[string]string{"Stage": "dev", "Stored": "c5.large", "pods": "1"})
	require.NoError(t, err)
	assert.Equal(t, []string{"c5.large"}, config.Groups[0].InstanceTypes)
	assert.EqualValues(t, 30<<30, config.Groups[0].Settings.VolumeBytes)
	require.Len(t, config.Findings, 1)
	assert.Equal(t, `No CloudFormation template has the parameter "pods". Did you mean Pods?`, config.Findings[0].Message())

	config, err = readOne(text, false, map[string]string{"Stage": "qa"})
	require.NoError(t, err)
	assert.Equal(t, "error invalid-setting", severitiesAndIDs(config.Findings))
}

func TestANoEchoParameterIsNeverQuoted(t *testing.T) {
	for _, text := range []string{
		cfnGroup("NodegroupName: !Ref Secret, ClusterName: !Sub 'a-${Secret}', Labels: {a: !Ref Secret}, LaunchTemplate: {Id: !Ref Secret}"),
		cfnGroup("InstanceTypes: [!Join ['', [m5., !ImportValue {Ref: Secret}]]]"),
		cfnRocket(`UserData: {Fn::Base64: !Sub "[settings.kubernetes]\n${Secret} ${Open}"}`),
		cfnRocket(`UserData: {Fn::Base64: !Sub "#!/bin/bash\nlogin ${Secret} --max-pods ${Open}"}`),
	} {
		config, err := readOne(text, false, nil)
		require.NoError(t, err)
		require.Len(t, config.Groups, 1)
		g := config.Groups[0]
		require.NotEmpty(t, g.Findings, text)
		assert.NotContains(t, fmt.Sprint(g.Name, g.Cluster, g.Labels, g.Findings, config.Findings), "hunter2")
	}
}

func TestATemplateWithoutNodesIsPassedOver(t *testing.T) {
	for _, resources := range []string{
		cfnResource("EksBucket", "AWS::S3::Bucket", ""),
		cfnResource("EksNetwork", "AWS::CloudFormation::Stack", "TemplateURL: x"),
		cfnResource("EksBastion", "AWS::AutoScaling::AutoScalingGroup", "LaunchTemplate: "+latestOfT) +
			cfnTemplate("ImageId: '{{resolve:ssm:/aws/service/ecs/optimized-ami/amazon-linux-2/recommended/image_id}}'"),
	} {
		_, err := readOne(stackHead+resources, true, nil)
		assert.ErrorIs(t, err, nodeconfig.ErrNothingToRead, resources)
	}
}

func TestEvaluationIsBounded(t *testing.T) {
	doubling := "ab"
	for range 30 {
		doubling = "!Sub ['${X}${X}', {X: " + doubling + "}]"
	}
	cycle := cfnResource("S", "AWS::EC2::Subnet", "CidrBlock: !GetAtt S.CidrBlock")
	for _, text := range []string{cfnDisk(doubling), cfnGroup("") + cycle} {
		_, err := readOne(text, false, nil)
		assert.ErrorContains(t, err, "beyond the limit")
	}
}

func fuzzReading(f *testing.F) {
	f.Helper()
	catalog, err := new(instanceinfo.Catalog).With(testkit.Type(f, "m5.large"), testkit.Type(f, "m7g.large"))
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, text string) {
		config, err := nodeconfig.Read(catalog, nodeconfig.File{Name: "file", Content: strings.NewReader(text)})
		if err != nil {
			return
		}
		groups, err := config.Size("*")
		if !errors.Is(err, nodeconfig.ErrNothingSized) {
			require.NoError(t, err)
		}
		for _, g := range groups {
			for _, f := range g.Findings {
				require.Less(t, len(f.Message()), 5000)
			}
		}
	})
}

func FuzzCloudFormation(f *testing.F) {
	for text := range stacks() {
		f.Add(strings.ReplaceAll(text, "\t", "  "))
	}
	f.Add(cfnGroup("") + cfnResource("S", "AWS::EC2::Subnet", "CidrBlock: !Select [1, !Cidr [10.0.0.0/16, 4, 8]]"))
	fuzzReading(f)
}

func TestAMissingConditionIsRefusedAsCloudFormationDoes(t *testing.T) {
	template := cfnDisk("!If [Absent, 50, 50]")
	_, findings := repository{"stack.yaml": template}.lint(t, nodeconfig.Options{})
	assert.Contains(t, strings.Join(findings, "\n"), "error invalid-setting")
	_, findings = repository{"stack.yaml": "Transform: AWS::LanguageExtensions\n" + template}.lint(t, nodeconfig.Options{})
	assert.NotContains(t, strings.Join(findings, "\n"), "error")
}
