package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/internal/report"
)

func managedCluster(groups ...string) string {
	return "{apiVersion: eksctl.io/v1alpha5, kind: ClusterConfig, metadata: {name: c, region: us-east-1}, managedNodeGroups: [{" +
		strings.Join(groups, "}, {") + "}]}"
}

// An m5.large costs $0.096 an hour, which is $70.08 a month, and an m5.xlarge twice that.
func TestDiffPricesAChangeAtTheGroupsSizes(t *testing.T) {
	const web = "name: web, minSize: 1, desiredCapacity: 10, maxSize: 20, instanceType: "
	inFolderOf(t, map[string]string{
		"old.yaml":  managedCluster(web+"m5.large", "name: gone, instanceType: m5.large, desiredCapacity: 3"),
		"new.yaml":  managedCluster(web + "m5.xlarge"),
		"spot.yaml": managedCluster(web + "m5.xlarge, spot: true"),
	})
	page := cli("diff old.yaml new.yaml").stdout
	assert.Contains(t, page, "cost a month: $701 → $1402 (+$701) at the desired size; +$70 at the minimum, +$1402 at the maximum\n")
	assert.Contains(t, page, "cost a month: $210 → $0 (-$210)")
	assert.Contains(t, page, "In all: +$491 a month")
	assert.NotContains(t, page, "Spot")
	rows := decoded[[]report.ChangeRow](t, cli("diff old.yaml new.yaml -o json"))
	assert.Equal(t, &report.MonthlyCost{Before: 700.8, After: 1401.6}, rows[0].GroupUSDPerMonth)

	page = cli("diff new.yaml spot.yaml").stdout
	assert.Contains(t, page, "capacity type: ON_DEMAND → SPOT")
	assert.Contains(t, page, "Spot is priced as on-demand.")
	rows = decoded[[]report.ChangeRow](t, cli("diff new.yaml spot.yaml -o json"))
	require.Len(t, rows, 1)
	assert.Equal(t, []report.SettingRow{{Name: "capacity type", Before: "ON_DEMAND", After: "SPOT"}}, rows[0].Settings)
}

func TestDiffOfAPoolShowsItsCapacityTypeAndTheTypesThatMatter(t *testing.T) {
	pool := func(key, values string) string {
		return defaultClass + "---\n" + poolOf(0, "{key: "+key+", operator: In, values: ["+values+"]}")
	}
	const family, capacity = "karpenter.k8s.aws/instance-family", "karpenter.sh/capacity-type"
	inFolderOf(t, map[string]string{
		"old.yaml": pool(family, "m5"), "new.yaml": pool(family, "m5, c6i, r6i, g5"),
		"fixed.yaml": pool(capacity, "on-demand"), "spot.yaml": pool(capacity, "spot, on-demand"),
	})
	page := cli("diff old.yaml new.yaml").stdout
	for _, name := range []string{"c6i.large", "g5.48xlarge", "r6i.32xlarge"} { // the cheapest, most vCPUs and GPUs, most memory
		assert.Contains(t, page, name+" (new)")
	}
	assert.Contains(t, cli("diff fixed.yaml spot.yaml").stdout, "capacity type: on-demand → on-demand, spot")
}

func TestALongDiffLeavesRoomForItsNotes(t *testing.T) {
	side := func(instanceType string) string {
		var groups []string
		for i := range 40 {
			groups = append(groups, fmt.Sprintf("name: g%d, instanceType: %s", i, instanceType))
		}
		return managedCluster(groups...)
	}
	const untyped = "[settings.kubernetes]\nmax-pods = 20\n"
	inFolderOf(t, map[string]string{"a/c.yaml": side("m5.large"), "b/c.yaml": side("m6i.large"), "a/u.toml": untyped, "b/u.toml": untyped})
	o := cli("diff a b")
	assert.Contains(t, o.stderr, "No instance type was given")
	assert.Equal(t, 30, strings.Count(o.stdout+o.stderr, "\n"))
}
