package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/internal/report"
)

// An m5.large has 3 ENIs of 10 addresses, and admits 29 pods.
func TestAddressesOfAType(t *testing.T) {
	assert.JSONEq(t, `[{"instanceType": "m5.large", "pods": 27, "enis": 3, "subnetAddresses": 30, "podsWithoutAddress": 0}]`,
		cli("addresses m5.large -o json").stdout)
	for flags, want := range map[string][3]int{
		"--pods 0":                         {1, 10, 0},
		"--pods 5":                         {2, 20, 0},
		"--pods 40":                        {3, 30, 13},
		"--pods 5 --cni-warm-eni-target 0": {1, 10, 0},
		"--pods 5 --cni-warm-ip-target 2":  {1, 8, 0},
		"--cni-minimum-ip-target 10":       {2, 12, 17},
		"--pods 5 --cni-warm-prefix-target 0 --cni-prefix-delegation-enabled": {1, 17, 0},
	} {
		rows := decoded[[]report.AddressRow](t, cli("addresses m5.large -o json "+flags))
		require.Len(t, rows, 1, flags)
		assert.Equal(t, want, [3]int{rows[0].ENIs, rows[0].SubnetAddresses, rows[0].PodsWithoutAddress}, flags)
	}
	for _, bad := range []string{"", "m5.large --pods -1", "m5.large --cni-warm-ip-target -1"} {
		assert.Equal(t, 2, cli("addresses "+bad).status, bad)
	}
	assert.Contains(t, cli("addresses m5.large --cni other").stderr, "not known")
	assert.Contains(t, cli("addresses m5.large --cni-warm-prefix-target 2").stderr, "no effect without prefix delegation")
}

func TestAPlanKeepsToACappedPool(t *testing.T) {
	const pods = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n" +
		"spec: {replicas: 20, template: {spec: {containers: [{name: web, resources: {requests: {cpu: 1m, memory: 1Mi}}}]}}}"
	held := func(flags ...string) int {
		o := piped(pods, append([]string{"plan", "-w", "-", "m5.large", "--no-default-daemons", "-o", "json"}, flags...)...)
		return decoded[struct{ SubnetAddresses int }](t, o).SubnetAddresses
	}
	assert.Equal(t, 24, held("--cni-warm-ip-target=1"), "one node: 21 addresses on 3 ENIs")
	assert.Equal(t, 24, held("--cni-minimum-ip-target=5"), "four nodes: 5 addresses on 1 ENI each")
}

func TestSubnetsInLintAndDiff(t *testing.T) {
	const subnet = "vpc: {subnets: {public: {a: {cidr: 10.0.0.0/24}}}}\n"
	inFolderOf(t, map[string]string{
		"eight/cluster.yaml": clusterOf("name: web, desiredCapacity: 8") + subnet,
		"nine/cluster.yaml":  clusterOf("name: web, desiredCapacity: 9") + subnet,
		"quiet.yaml":         "ignore: [subnet-too-small]",
	})
	for line, status := range map[string]int{
		"lint eight": 0, "lint nine": 1, "addresses nine": 1, "diff eight nine": 1, "diff nine nine": 0,
		"lint nine --max-pods 18": 0, "lint nine --max-pods 19": 1, "lint nine --cni overlay": 0,
		"lint nine --ignore subnet-too-small": 0, "lint nine --config quiet.yaml": 0,
	} {
		assert.Equal(t, status, cli(line+" --strict").status, line)
	}
	row := decoded[[]report.AddressRow](t, cli("addresses -f nine -o json"))[0]
	assert.EqualValues(t, 270, row.GroupTotals[2].WithPods)
	assert.EqualValues(t, 90, row.Subnets[0].Desired.Empty)
}
