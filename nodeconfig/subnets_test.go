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

// An m5.large takes 10 addresses when empty and 30 when full, or with prefixes one and two /28s and an address.
// A /24 has 251 addresses and 14 prefixes.

func inSubnets(public string, groups ...string) string {
	return inVPC("{subnets: {public: {"+public+"}}}", groups...)
}

func inVPC(vpc string, groups ...string) string {
	return cluster + "vpc: " + vpc + "\nnodeGroups:\n- {" + strings.Join(groups, "}\n- {") + "}\n"
}

func nodesOf(name string, desired, most int) string {
	return fmt.Sprintf("name: %s, minSize: 0, desiredCapacity: %d, maxSize: %d", name, desired, most)
}

func withEnv(env string) string {
	return "addons: [{name: vpc-cni, configurationValues: 'env: {" + env + "}'}]\n"
}

func subnetVerdict(t *testing.T, texts ...string) string {
	t.Helper()
	config, err := read(texts...)
	require.NoError(t, err)
	var lines []string
	for _, f := range config.CheckSubnets() {
		lines = append(lines, f.Severity.String()+": "+f.Message())
	}
	return strings.Join(lines, "\n")
}

func TestSubnetTooSmall(t *testing.T) {
	const one, two = "a: {cidr: 10.0.0.0/24}", "a: {cidr: 10.0.0.0/24}, b: {cidr: 10.0.1.0/24}"
	const tiny, uneven = "a: {cidr: 10.0.0.0/28}", "a: {cidr: 10.0.0.0/19}, b: {cidr: 10.0.32.0/27"
	custom, prefixes := withEnv("AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG: true"), withEnv("ENABLE_PREFIX_DELEGATION: true")
	nine := nodesOf("web", 9, 9)
	for name, c := range map[string]struct{ file, want string }{
		"240 fit": {inSubnets(one, nodesOf("web", 8, 8)), ""},
		"two ENIs each would": {inSubnets(one, nine), "warning: With full nodes at the desired size, web needs 270 addresses " +
			"from 10.0.0.0/24, which holds 251. Lower max pods to 18, and they fit."},
		"groups count together": {inSubnets(one, nodesOf("api", 4, 4), nodesOf("web", 5, 5)), "web and api need 270 addresses"},
		"unless they are apart": {inSubnets(two, nodesOf("api", 8, 8)+", subnets: [a]", nodesOf("web", 8, 8)+", availabilityZones: [b]"), ""},
		"odd nodes take turns":  {inSubnets(two, nodesOf("api", 7, 7), nine), ""},
		"EFA keeps to one":      {inSubnets(two, nine+", subnets: [b, a], efaEnabled: true"), "270 addresses from 10.0.1.0/24"},
		"empty at the maximum": {inSubnets(one, nodesOf("web", 1, 26)), "warning: With empty nodes at the maximum size, web needs 260 addresses " +
			"from 10.0.0.0/24, which holds 251. Set the CNI's WARM_IP_TARGET to 5, and they fit until they are full at the maximum size."},
		"as advised": {inSubnets(one, nodesOf("web", 1, 26)) + withEnv("WARM_IP_TARGET: 5"), "info: "},
		"full at the maximum": {inSubnets(one, nodesOf("web", 1, 25)), "info: With full nodes at the maximum size, web needs 750 addresses " +
			"from 10.0.0.0/24, which holds 251. They fit in subnets of /22 that hold nothing else."},
		"the hungriest type": {inSubnets(one, nodesOf("web", 5, 5)+", instancesDistribution: {instanceTypes: [m5.large, m5.xlarge]}"), "needs 300 "},
		"14 prefixes fit":    {inSubnets(one, nodesOf("web", 7, 7)) + prefixes, ""},
		"119 of 123 addresses, but not the blocks": {inSubnets("a: {cidr: 10.0.0.0/25}", nodesOf("web", 1, 7)) + prefixes,
			"needs 7 /28 prefixes from 10.0.0.0/25, which holds 6. Turn prefix delegation off, and they fit until"},
		"pods elsewhere":       {inSubnets(tiny, nodesOf("web", 11, 11)) + custom, ""},
		"AWS keeps five":       {inSubnets(tiny, nodesOf("web", 12, 12)) + custom, "needs 12 addresses from 10.0.0.0/28, which holds 11. They fit in subnets of /27"},
		"IPv6":                 {inSubnets(tiny, nine) + "kubernetesNetworkConfig: {ipFamily: IPv6}", ""},
		"zones are kept level": {inSubnets(uneven+"}", nodesOf("web", 2, 2)), "needs 30 addresses from 10.0.32.0/27, which holds 27"},
		"one zone is not":      {inSubnets(uneven+", az: a}", nodesOf("web", 2, 2)), ""},
		"no subnet is enough":  {inSubnets(one, nodesOf("web", 9000, 9000)), "No subnet is large enough"},

		"a subnet is unknown":  {inSubnets(one+", b: {id: subnet-1}", nodesOf("web", 99, 99)), ""},
		"a target is unknown":  {inSubnets(one, nine) + withEnv(`WARM_IP_TARGET: "${warm}"`), ""},
		"the CNI is unknown":   {inSubnets(one, nine) + "addonsConfig: {disableDefaultAddons: true}", ""},
		"the side is unknown":  {inSubnets(one, nine+`, privateNetworking: "${private}"`), ""},
		"the VPC is unknown":   {inVPC("{id: vpc-1, cidr: 10.0.0.0/24}", nine), ""},
		"ignored on the group": {strings.Replace(inSubnets(one, nine), "\n- {", "\n# nodesize:ignore subnet-too-small\n- {", 1), ""},
		"ignored on the VPC":   {strings.Replace(inSubnets(one, nine), "\nvpc", "\n# nodesize:ignore subnet-too-small\nvpc", 1), ""},

		"eighths in three zones": {inVPC("{cidr: 10.0.0.0/24}", nodesOf("web", 3, 3)+", privateNetworking: true"),
			"90 addresses from 10.0.0.96/27, 10.0.0.128/27 and 10.0.0.160/27, which hold 81. The subnets are taken to be those that eksctl cuts"},
		"sixteenths in five": {inVPC("{cidr: 10.0.0.0/24}", nodesOf("web", 1, 1)+", availabilityZones: [c]") + "availabilityZones: [a, b, c, d, e]",
			"30 addresses from 10.0.0.32/28, which holds 11"},
		"the default VPC": {inVPC("{}", nodesOf("web", 273, 273)+", availabilityZones: [c]"), "8190 addresses from 192.168.0.0/19, which holds 8187"},
	} {
		if got := subnetVerdict(t, c.file); c.want == "" {
			assert.Empty(t, got, name)
		} else {
			assert.Contains(t, got, c.want, name)
		}
	}
}

func TestRunningNodesAreNotTakenFromTheFreeAddressesAgain(t *testing.T) {
	const described = `{"Subnets": [{"SubnetId": "subnet-1", "CidrBlock": "10.0.0.0/24", "AvailableIpAddressCount": 15}]}`
	with := func(desired, most int) string { return inSubnets("a: {id: subnet-1}", nodesOf("web", desired, most)) }
	assert.Empty(t, subnetVerdict(t, described, with(7, 7)))
	assert.Empty(t, subnetVerdict(t, described, with(7, 7), with(7, 7)), "one group in two files")
	assert.Contains(t, subnetVerdict(t, described, with(7, 7), strings.Replace(with(2, 2), "web", "api", 1)), "web and api need 270")
	assert.Contains(t, subnetVerdict(t, described, with(4, 5)), "info: To grow from the desired size to the maximum with full nodes, web needs 30")
	assert.Contains(t, subnetVerdict(t, described, with(4, 6)),
		"warning: To grow from the desired size to the maximum with empty nodes, web needs 20 addresses from subnet-1 (10.0.0.0/24), which has at most 15 free.")
}

func TestSubnetsThatAreKnownInPartGetNoVerdict(t *testing.T) {
	const stack = `
Parameters: {Other: {Type: String}}
Resources:
  Small: {Type: AWS::EC2::Subnet, Properties: {CidrBlock: 10.0.0.0/28}}
  Web:
    Type: AWS::EKS::Nodegroup
    Properties: {InstanceTypes: [m5.large], ScalingConfig: {MinSize: 1, DesiredSize: 1, MaxSize: 1}, Subnets: [!Ref Small%s]}`
	const plan = `{"format_version": "1.2", "terraform_version": "1.9.0", "planned_values": {}, "resource_changes": [
	 {"address": "aws_subnet.small", "mode": "managed", "type": "aws_subnet", "name": "small",
	  "change": {"actions": ["create"], "after": {"cidr_block": "10.0.0.0/28"}, "after_unknown": {"id": true}}},
	 {"address": "aws_eks_node_group.web", "mode": "managed", "type": "aws_eks_node_group", "name": "web",
	  "change": {"actions": ["create"], "after_unknown": {"subnet_ids": true},
	   "after": {"instance_types": ["m5.large"], "scaling_config": [{"min_size": 1, "desired_size": 1, "max_size": 1}]}}}],
	 "configuration": {"root_module": {"resources": [
	  {"address": "aws_subnet.small", "mode": "managed", "type": "aws_subnet", "name": "small"},
	  {"address": "aws_eks_node_group.web", "mode": "managed", "type": "aws_eks_node_group", "name": "web",
	   "expressions": {"subnet_ids": {"references": ["aws_subnet.small.id", "aws_subnet.small"%s]}}}]}}}`
	for file, other := range map[string]string{stack: ", !Ref Other", plan: `, "local.others"`} {
		assert.Contains(t, subnetVerdict(t, fmt.Sprintf(file, "")), "needs 30 addresses")
		assert.Empty(t, subnetVerdict(t, fmt.Sprintf(file, other)))
	}
}

func TestWhatGroupsTakeFromEachSubnet(t *testing.T) {
	config, err := read(inSubnets("a: {cidr: 10.0.0.0/24}, b: {cidr: 10.0.1.0/24}", nodesOf("web", 2, 4), nodesOf("api", 1, 1)+", subnets: [b]"))
	require.NoError(t, err)
	subnets := config.Subnets(nodesize.FullNode)
	require.Len(t, subnets, 2)
	assert.Equal(t, []int{0, 1}, subnets[1].Groups)
	assert.Equal(t, nodeconfig.Addresses{Empty: 20, WithPods: 60}, subnets[0].Max)
	assert.Equal(t, nodeconfig.Addresses{Empty: 20, WithPods: 60}, subnets[1].Desired)
	assert.Equal(t, nodeconfig.Addresses{Empty: 30, WithPods: 60}, config.Subnets(5)[1].Max, "five pods take two ENIs")
}
