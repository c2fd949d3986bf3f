package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/internal/report"
	"github.com/nodesize/nodesize/plan"
)

const webManifest = `{"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": {"replicas": 6,
	"template": {"spec": {"containers": [{"resources": {"requests": {"cpu": "800m"}}}]}}}}`

func planned(t *testing.T, args ...string) (report.PlanRecord, int) {
	t.Helper()
	o := piped(webManifest, append([]string{"plan", "-w", "-", "--no-default-daemons", "-o", "json"}, args...)...)
	return decoded[report.PlanRecord](t, o), o.status
}

func TestThePlansJSON(t *testing.T) {
	record := decoded[map[string]any](t, piped(webManifest, "plan", "-w", "-", "m5.large", "--no-default-daemons", "-o", "json"))
	assert.InDelta(t, 0.288, record["lowerBoundUsdPerHour"], 1e-5)
	delete(record, "lowerBoundUsdPerHour")
	delete(record, "spend")
	type object = map[string]any
	assert.Equal(t, object{
		"usdPerHour": 0.288, "tightUsdPerHour": 0.288, "pendingPods": 0.0,
		"prices":          []any{"on-demand Linux prices in us-east-1 on 2026-07-20"},
		"subnetAddresses": 60.0, // each node has an ENI of 10 addresses in use, and a spare one
		"nodes":           []any{object{"instanceType": "m5.large", "count": 3.0, "usdPerHour": 0.096, "pods": object{"default/web": 2.0}}},
		"singleType":      []any{object{"instanceType": "m5.large", "count": 3.0, "usdPerHour": 0.288}},
		"unplaced":        []any{}, "findings": []any{},
	}, record)
}

func TestAPlanKeepsToTheGroupsOfAFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "cluster.yaml")
	require.NoError(t, os.WriteFile(file, []byte(`
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: c, region: us-east-1}
managedNodeGroups:
  - {name: web, instanceType: m5.large, minSize: 1, maxSize: 2}
  - {name: jobs, instanceType: c5.large, taints: [{key: jobs, effect: NoSchedule}]}
`), 0o600))
	record, status := planned(t, "-f", file)
	assert.Equal(t, 1, status)
	require.Len(t, record.Nodes, 2)
	assert.Empty(t, record.Nodes[1].Pods, "eksctl's default minimum")
	assert.Equal(t, report.PlanType{InstanceType: "m5.large", Group: "web", Count: 2, USDPerHour: 0.096}, record.Nodes[0].PlanType)
	require.Len(t, record.Unplaced, 1)
	assert.Equal(t, "the maximum size of web, 2 (a node has the cpu for 2 of them)", record.Unplaced[0].Reason)
	assert.Equal(t, []string{"pod-does-not-fit"}, idsOf(record.Findings))
}

func TestAPoolsLimitsAndOpenLabels(t *testing.T) {
	file := filepath.Join(t.TempDir(), "pool.yaml")
	require.NoError(t, os.WriteFile(file, []byte(`
{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: c}, spec: {amiSelectorTerms: [{alias: al2023@latest}]}}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: teams}
spec:
  limits: {cpu: 4}
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: c}
      requirements:
        - {key: node.kubernetes.io/instance-type, operator: In, values: [m5.large]}
        - {key: team, operator: In, values: [a, b]}
`), 0o600))
	manifest := strings.Replace(webManifest, `"containers"`, `"nodeSelector": {"team": "a", "karpenter.sh/nodepool": "teams"}, "containers"`, 1)
	record := decoded[report.PlanRecord](t, piped(manifest, "plan", "-w", "-", "-o", "json", "-f", file))
	require.Len(t, record.Unplaced, 1)
	assert.Equal(t, plan.Unplaced{Workload: "default/web", Count: 2, Reason: "the cpu limit of teams, 4"}, record.Unplaced[0])
	assert.Contains(t, idsOf(record.Findings), "constraint-not-applied")
}

func TestAPlanTakesOwnPricesAndReportsAMissingOne(t *testing.T) {
	file := filepath.Join(t.TempDir(), "prices.jsonl")
	require.NoError(t, os.WriteFile(file, []byte(`{"instanceType": "m5.4xlarge", "usdPerHour": 0.1}
{"instanceType": "new.large", "vcpus": 64, "memoryMiB": 65536, "defaultMaxENIs": 4, "ipv4AddressesPerInterface": 15}`), 0o600))
	record, status := planned(t, "--catalog", file, "m5.large", "m5.4xlarge", "new.large", "--strict")
	assert.InDelta(t, 0.1, record.USDPerHour, 0)
	assert.Contains(t, record.Prices, "your own prices")
	assert.Equal(t, 1, status)
	assert.Equal(t, []string{"incomplete-instance-data"}, idsOf(record.Findings))
}

func TestAPlanInMarkdownKeepsNamesAsText(t *testing.T) {
	const hostile = `{"kind": "Pod", "metadata": {"name": "a|@b<i>"}, "spec": {"schedulerName": "x", "containers": [{}]}}`
	page := piped(hostile, "plan", "-w", "-", "m5.large", "-o", "markdown").stdout
	assert.Contains(t, page, "| m5.large | 1 | 0.0960 | 70 | 1 | `default/a\\|@b<i>` |\n")
	assert.Contains(t, page, "| warning | constraint-not-applied |")
}

func TestPlanUsage(t *testing.T) {
	for line, want := range map[string]string{
		"plan m5.large":                                    "no manifests",
		"plan -w " + testdata + "ordinary":                 "no pods to plan for",
		"plan -w " + testdata + "manifests --headroom 10":  "such as 10% or 0.1",
		"plan -w " + testdata + "manifests --min-nodes -1": "least number of nodes",
		"plan -w " + testdata + "manifests m5.lage":        "m5.large",
	} {
		o := cli(line)
		assert.Equal(t, 2, o.status, line)
		assert.Contains(t, o.stderr, want)
	}
	asFolder := cli("plan m6a.2xlarge -w " + testdata + "manifests")
	assert.Equal(t, asFolder, cli("plan -w "+testdata+"manifests/platform.yaml "+testdata+"manifests/shop.yaml m6a.2xlarge"))
	assert.Contains(t, asFolder.stdout, "33 pods of 6 workloads")
}

// planSelecting plans the web manifest with a node selector, on the groups of a file.
func planSelecting(t *testing.T, selector, groups string) report.PlanRecord {
	t.Helper()
	file := filepath.Join(t.TempDir(), "groups.yaml")
	require.NoError(t, os.WriteFile(file, []byte(groups), 0o600))
	manifest := strings.Replace(webManifest, `"containers"`, `"nodeSelector": {`+selector+`}, "containers"`, 1)
	return decoded[report.PlanRecord](t, piped(manifest, "plan", "-w", "-", "--no-default-daemons", "-o", "json", "-f", file))
}

func TestAPlanKnowsAManagedGroupsCapacityType(t *testing.T) {
	for name, groups := range map[string]string{
		"eksctl": `{apiVersion: eksctl.io/v1alpha5, kind: ClusterConfig, metadata: {name: c, region: us-east-1}, managedNodeGroups: [
			{name: SPOT, instanceTypes: [c5.large], maxSize: 9, spot: true}, {name: ON_DEMAND, instanceType: m5.large, maxSize: 9}]}`,
		"CloudFormation": `{Resources: {
			A: {Type: AWS::EKS::Nodegroup, Properties: {NodegroupName: SPOT, CapacityType: SPOT, InstanceTypes: [c5.large]}},
			B: {Type: AWS::EKS::Nodegroup, Properties: {NodegroupName: ON_DEMAND, CapacityType: ON_DEMAND, InstanceTypes: [m5.large]}}}}`,
	} {
		for _, capacityType := range []string{"SPOT", "ON_DEMAND"} {
			record := planSelecting(t, `"eks.amazonaws.com/capacityType": "`+capacityType+`"`, groups)
			record.Nodes = slices.DeleteFunc(record.Nodes, func(n report.PlanNodes) bool { return len(n.Pods) == 0 })
			require.Len(t, record.Nodes, 1, name)
			assert.Equal(t, map[string]string{"SPOT": "c5.large", "ON_DEMAND": "m5.large"}[capacityType], record.Nodes[0].InstanceType, name)
			assert.NotContains(t, idsOf(record.Findings), "constraint-not-applied", name)
		}
	}
}

func TestAPoolGivesALabelOnlyTheValuesThatItLists(t *testing.T) {
	const pool = `{apiVersion: karpenter.k8s.aws/v1, kind: EC2NodeClass, metadata: {name: c}, spec: {amiSelectorTerms: [{alias: al2023@latest}]}}
---
{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: p}, spec: {template: {spec: {
  nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: c}, requirements: [
    {key: node.kubernetes.io/instance-type, operator: In, values: [m5.large]},
    {key: topology.kubernetes.io/zone, operator: In, values: [a, b]}]}}}}`
	assert.Empty(t, planSelecting(t, `"topology.kubernetes.io/zone": "b"`, pool).Unplaced)
	assert.Equal(t, []plan.Unplaced{{Workload: "default/web", Count: 6, Reason: "the node selector or affinity topology.kubernetes.io/zone=c"}},
		planSelecting(t, `"topology.kubernetes.io/zone": "c"`, pool).Unplaced)
}

func TestAPlanPaysForMinimumSizes(t *testing.T) {
	file := filepath.Join(t.TempDir(), "cluster.yaml")
	require.NoError(t, os.WriteFile(file, []byte(`{apiVersion: eksctl.io/v1alpha5, kind: ClusterConfig, metadata: {name: c, region: us-east-1},
  managedNodeGroups: [{name: a, instanceType: c5.large, minSize: 1, maxSize: 9}, {name: b, instanceType: r5.large, minSize: 2}]}`), 0o600))
	record, _ := planned(t, "-f", file)
	assert.InDelta(t, 0.085+2*0.126, record.USDPerHour, 1e-9)
}

func TestTheCNIsDaemonSet(t *testing.T) {
	inFolderOf(t, map[string]string{"cni.yaml": `{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: aws-node}, spec: {template: {spec: {
		hostNetwork: true, containers: [{name: aws-node, env: [{name: WARM_ENI_TARGET, value: "1"}, {name: WARM_IP_TARGET, value: "2"}]}]}}}}`})
	record, _ := planned(t, "-w", "cni.yaml", "m5.large")
	require.Equal(t, []string{"setting-ignored"}, idsOf(record.Findings))
	assert.Contains(t, record.Findings[0].Message(), "sets WARM_IP_TARGET, but")

	// Each of three nodes has two pods, two spare addresses, and its ENI's own.
	record, _ = planned(t, "-w", "cni.yaml", "-f", "cni.yaml", "m5.large")
	assert.Empty(t, record.Findings)
	assert.Equal(t, 15, record.SubnetAddresses)
	assert.Equal(t, cli("addresses m5.large --pods 2 --cni-warm-ip-target 2").stdout, cli("addresses m5.large --pods 2 -f cni.yaml").stdout)
}

func TestAStaticPoolKeepsItsSize(t *testing.T) {
	inFolderOf(t, map[string]string{"pool.yaml": `{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: static}, spec: {replicas: 2,
		template: {spec: {nodeClassRef: {kind: NodeClass, name: default},
		requirements: [{key: node.kubernetes.io/instance-type, operator: In, values: [m5.large]}]}}}}`})
	record, _ := planned(t, "-f", "pool.yaml")
	const reason = "the maximum size of static, 2 (a node has the cpu for 2 of them)"
	assert.Equal(t, []plan.Unplaced{{Workload: "default/web", Count: 2, Reason: reason}}, record.Unplaced)
	assert.Contains(t, piped(webManifest, "plan", "-w", "-", "-f", "pool.yaml").stdout, "leave out Auto Mode's fee")
}

func TestAPlanIsForOneEnvironment(t *testing.T) {
	inFolderOf(t, map[string]string{
		"main.tf":     "variable \"type\" {}\nresource \"aws_eks_node_group\" \"g\" { instance_types = [var.type] }\n",
		"dev.tfvars":  `type = "m5.xlarge"`,
		"prod.tfvars": `type = "m5.2xlarge"`,
	})
	both := piped(webManifest, "plan", "-w", "-", "-f", ".")
	assert.Equal(t, 2, both.status)
	assert.Contains(t, both.stderr, "several environments")
	assert.Contains(t, piped(webManifest, "plan", "-w", "-", "-f", ".", "--var-file", "prod.tfvars").stdout, "m5.2xlarge")
}
