package plan_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/plan"
)

const (
	tiny   = "containers: [{image: i, resources: {requests: {cpu: 1m}}}]"
	port80 = "containers: [{image: i, ports: [{containerPort: 1, hostPort: 80}]}]"
	onArm  = "nodeSelector: {kubernetes.io/arch: arm64}"
)

// An m5.large offers 1930m, 29 pods, 27 addresses and 16.9Gi of storage. The default DaemonSets take 150m and 2 pods.
func TestHowManyM5LargeItTakes(t *testing.T) {
	bare := plan.Options{NoDefaultDaemons: true}
	port := func(fields string) string { return strings.Replace(port80, "hostPort: 80", "hostPort: 80, "+fields, 1) }
	elsewhere := strings.Replace(deployment("b", 1, tiny), "{name: b}", "{name: b, namespace: other}", 1)
	for _, c := range []struct {
		name      string
		documents []string
		options   plan.Options
		want      int
	}{
		{"exactly full", []string{deployment("a", 4, asking("cpu: 890m"))}, plan.Options{}, 2},
		{"a millicore more", []string{deployment("a", 4, asking("cpu: 891m"))}, plan.Options{}, 4},
		{"no default daemons", []string{deployment("a", 4, asking("cpu: 965m"))}, bare, 2},
		{"its own kube-proxy", []string{deployment("a", 4, asking("cpu: 940m")), daemonSet("kube-proxy", asking(""))}, plan.Options{}, 2},
		{"headroom", []string{deployment("a", 4, asking("cpu: 869m"))}, plan.Options{NoDefaultDaemons: true, Headroom: 0.1}, 4},
		{"just within it", []string{deployment("a", 4, asking("cpu: 868m"))}, plan.Options{NoDefaultDaemons: true, Headroom: 0.1}, 2},
		{"min nodes", []string{deployment("a", 1, tiny)}, plan.Options{MinNodes: 3}, 3},
		{"slots", []string{deployment("a", 28, tiny, "hostNetwork: true")}, plan.Options{}, 2},
		{"addresses", []string{deployment("a", 28, tiny)}, bare, 2},
		{"the host's network", []string{deployment("a", 27, tiny), deployment("b", 2, tiny, "hostNetwork: true")}, bare, 1},
		{"storage", []string{deployment("a", 3, asking("ephemeral-storage: 8Gi"))}, bare, 2},
		{"a DaemonSet here", []string{deployment("a", 2, asking("cpu: 900m")), daemonSet("d", asking("cpu: 200m"))}, bare, 2},
		{"one on Arm", []string{deployment("a", 2, asking("cpu: 900m")), daemonSet("d", asking("cpu: 200m"), onArm)}, bare, 1},
		{"one on a label of nobody's", []string{deployment("a", 2, asking("cpu: 900m")), daemonSet("d", asking("cpu: 200m"), "nodeSelector: {x: z}")}, bare, 1},
		{"host ports", []string{deployment("a", 2, port80), deployment("b", 1, port("hostIP: 10.0.0.1"))}, bare, 3},
		{"two protocols", []string{deployment("a", 2, port80), deployment("b", 2, port("protocol: UDP"))}, bare, 2},
		{"two addresses", []string{deployment("a", 1, port("hostIP: 10.0.0.2")), deployment("b", 1, port("hostIP: 10.0.0.1"))}, bare, 1},
		{"ports on the host's network", []string{deployment("a", 2, "hostNetwork: true, containers: [{ports: [{containerPort: 9}]}]")}, bare, 2},
		{"its own anti-affinity", []string{deployment("a", 3, tiny, avoiding("a", "")), deployment("b", 3, tiny, avoiding("b", ""))}, bare, 3},
		{"another's", []string{deployment("a", 3, tiny, avoiding("b", "")), deployment("b", 3, tiny)}, bare, 2},
		{"not in its namespace", []string{deployment("a", 1, tiny, avoiding("b", "")), elsewhere}, bare, 1},
		{"in any namespace", []string{deployment("a", 1, tiny, avoiding("b", "namespaceSelector: {}")), elsewhere}, bare, 2},
		{"two teams", []string{deployment("a", 1, tiny, "nodeSelector: {team: a}"), deployment("b", 1, tiny, "nodeSelector: {team: b}")}, bare, 2},
		{"Karpenter's labels", []string{deployment("a", 1, tiny, "nodeSelector: {karpenter.k8s.aws/instance-family: m5}")}, bare, 1},
	} {
		c.options.Tight = true
		p := fleet(t, read(t, c.documents...), c.options, group(t, "", "m5.large"))
		assert.Empty(t, p.Unplaced, c.name)
		assert.Equal(t, map[string]int{"m5.large": c.want}, nodesByType(p), c.name)
		assert.InDelta(t, 0.096*float64(c.want), p.USDPerHour, 1e-9, c.name)
		assert.InDelta(t, p.USDPerHour, p.Spend.Pods+p.Spend.DaemonSets+p.Spend.Reserved+p.Spend.Idle, 1e-6, c.name)
		require.Len(t, p.SingleType, 1, c.name)
		assert.Equal(t, c.want, p.SingleType[0].Count, c.name)
	}
}

func TestAddressesLimitANodeWithMoreSlots(t *testing.T) {
	settings := nodesize.Settings{Kubelet: kubelet.Config{MaxPods: new(int32(110))}}
	workloads := read(t, deployment("a", 100, tiny))
	assert.Equal(t, 4, nodesByType(fleet(t, workloads, plan.Options{}, groupWith(t, settings, "m5.large")))["m5.large"])
	settings.CNI.PrefixDelegation = true
	p := fleet(t, workloads, plan.Options{}, groupWith(t, settings, "m5.large"))
	require.Len(t, p.Nodes, 1)
	assert.Equal(t, []int{1, 100}, []int{p.Nodes[0].Count, p.Nodes[0].PodAddresses})
}

func TestHugepagesAndDevices(t *testing.T) {
	paged := groupWith(t, nodesize.Settings{Hugepages: []nodesize.Hugepages{{PageBytes: 2 << 20, TotalBytes: 1 << 30}}}, "m5.xlarge")
	workloads := read(t, deployment("a", 3, asking("hugepages-2Mi: 512Mi")), deployment("b", 2, asking("aws.amazon.com/neuron: 1")))
	p := fleet(t, workloads, plan.Options{}, paged, group(t, "", "m5.large", "inf2.xlarge"))
	assert.Equal(t, map[string]int{"m5.xlarge": 2, "inf2.xlarge": 2}, nodesByType(p))
	assert.Empty(t, p.SingleType)
}

func TestGroupsKeepTheirLabelsTaintsAndLimits(t *testing.T) {
	small, large, batch := group(t, "small", "m5.large"), group(t, "large", "m5.4xlarge"), group(t, "batch", "c5.large")
	small.Limits = corev1.ResourceList{plan.ResourceNodes: resource.MustParse("1")}
	large.Limits = corev1.ResourceList{corev1.ResourceCPU: resource.MustParse("31")}
	batch.Labels, batch.Taints = map[string]string{"team": "data"}, []corev1.Taint{{Key: "batch", Effect: corev1.TaintEffectNoSchedule}}
	const tolerant = "tolerations: [{key: batch, operator: Exists}], nodeSelector: {team: data}"
	workloads := read(t, deployment("web", 20, asking("cpu: 1")), deployment("etl", 2, asking("cpu: 1"), tolerant),
		deployment("lost", 1, tiny, "nodeSelector: {team: data}"))

	p := fleet(t, workloads, plan.Options{}, small, large, batch)
	assert.Equal(t, map[string]int{"m5.large": 1, "m5.4xlarge": 1, "c5.large": 2}, nodesByType(p))
	assert.Equal(t, []plan.Unplaced{
		{Workload: "default/lost", Count: 1, Reason: "the node selector or affinity team=data in small, large; the taint batch:NoSchedule in batch"},
		{Workload: "default/web", Count: 4, Reason: "the maximum size of small, 1 (a node has the cpu for 1 of them); the cpu limit of large, 31"},
	}, p.Unplaced)
	assert.Equal(t, 2, strings.Count(messages(p.Findings), "error pod-does-not-fit"))
}

func TestAMisfitNamesEverythingInItsWay(t *testing.T) {
	for want, spec := range map[string]string{
		"cpu 8 (the most is 3770m, on m5.xlarge); example.com/fpga 1 (no allowed type has any); the node selector or affinity kubernetes.io/arch=arm64": asking("cpu: 8, memory: 1Gi, example.com/fpga: 1") + ", " + onArm,
		"the host port 80 of the DaemonSet default/d":                               port80,
		"ephemeral-storage 50Gi (the most is 16.93Gi, so it needs a larger volume)": asking("ephemeral-storage: 50Gi"),
		"anti-affinity with the DaemonSet default/d":                                tiny + ", " + avoiding("d", ""),
	} {
		workloads := read(t, deployment("a", 2, spec), deployment("fine", 1, tiny), daemonSet("d", port80))
		p := fleet(t, workloads, plan.Options{}, group(t, "", "m5.large", "m5.xlarge"))
		assert.Equal(t, []plan.Unplaced{{Workload: "default/a", Count: 2, Reason: want}}, p.Unplaced)
		assert.Equal(t, map[string]int{"m5.large": 1}, nodesByType(p))
	}
}

func TestAnUnknownPriceIsNeverFree(t *testing.T) {
	g := group(t, "", "m5.large", "m5.4xlarge")
	g.Nodes[1].Instance.USDPerHour = 0
	p := fleet(t, read(t, deployment("a", 3, asking("cpu: 1")), deployment("b", 1, asking("cpu: 8"))), plan.Options{}, g)
	assert.Equal(t, map[string]int{"m5.large": 3}, nodesByType(p))
	require.Len(t, p.Unplaced, 1)
	assert.Contains(t, p.Unplaced[0].Reason, "no known price")
}

func TestMaxTypesAndMinNodes(t *testing.T) {
	workloads := read(t, deployment("cpu", 6, asking("cpu: 3500m, memory: 1Gi")), deployment("memory", 2, asking("cpu: 100m, memory: 28Gi")),
		deployment("gpu", 1, asking("nvidia.com/gpu: 1")))
	g := group(t, "", "c5.xlarge", "r5.xlarge", "g4dn.xlarge", "g4dn.2xlarge")
	price := 0.0
	for _, most := range []int{3, 2, 1} {
		p := fleet(t, workloads, plan.Options{MaxTypes: most}, g)
		assert.Empty(t, p.Unplaced)
		assert.Len(t, nodesByType(p), most)
		assert.Greater(t, p.USDPerHour, price)
		price = p.USDPerHour
	}
	for _, n := range fleet(t, read(t, deployment("a", 3, tiny)), plan.Options{MinNodes: 3}, g).Nodes {
		assert.Equal(t, map[string]int{"default/a": 1}, n.Pods)
	}
}

func TestTheShortlist(t *testing.T) {
	all := shortlist(t)
	typeFor := func(spec ...string) (*nodesize.Node, *plan.Plan) {
		p := fleet(t, read(t, deployment("a", 1, spec...)), plan.Options{}, all)
		require.Len(t, p.Nodes, 1, spec)
		return p.Nodes[0].Node, p
	}
	node, p := typeFor(asking("cpu: 1500m, memory: 2Gi"))
	assert.Equal(t, "c6a.large", node.Instance.InstanceType, "a t3a.medium or a c6g.large is cheaper")
	assert.InDelta(t, 0.068, p.ArmUSDPerHour, 1e-9, "c6g.large")

	node, p = typeFor(asking("cpu: 1500m, memory: 2Gi"), requiring("{matchExpressions: [{key: kubernetes.io/arch, operator: In, values: [amd64, arm64]}]}"))
	assert.Equal(t, "c6g.large", node.Instance.InstanceType)
	assert.Zero(t, p.ArmUSDPerHour)

	_, p = typeFor(tiny, "nodeSelector: {kubernetes.io/arch: amd64}")
	assert.Zero(t, p.ArmUSDPerHour)
	node, _ = typeFor(asking("nvidia.com/gpu: 1"))
	assert.Equal(t, "g4dn.xlarge", node.Instance.InstanceType)
	node, _ = typeFor(tiny, "nodeSelector: {node.kubernetes.io/instance-type: t4g.large}")
	assert.Equal(t, "t4g.large", node.Instance.InstanceType)
}

func TestConstraintsThatAreNotApplied(t *testing.T) {
	spread := "topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]"
	for spec, want := range map[string]string{
		spread: "topologySpreadConstraints on zone",
		strings.Replace(spread, "DoNotSchedule", "ScheduleAnyway", 1):           "",
		strings.Replace(avoiding("a", ""), "podAnti", "pod", 1):                 "podAffinity",
		strings.Replace(avoiding("a", ""), "kubernetes.io/hostname", "zone", 1): "podAntiAffinity on zone",
		avoiding("a", "namespaceSelector: {matchLabels: {a: b}}"):               "labels of namespaces",
		avoiding("a", ""): "",
		"nodeSelector: {topology.kubernetes.io/zone: a}":                                "label topology.kubernetes.io/zone",
		requiring("{matchExpressions: [{key: type, operator: NotIn, values: [spot]}]}"): "",
		"nodeName: a":                   "nodeName",
		"resourceClaims: [{name: gpu}]": "resourceClaims",
		"schedulerName: gang":           "scheduler gang",
		"runtimeClassName: vm":          "RuntimeClass vm",
		"volumes: [{persistentVolumeClaim: {claimName: a}}]": "",
		"volumes: [{emptyDir: {}}]":                          "",
	} {
		p := fleet(t, read(t, deployment("a", 1, tiny, spec)), plan.Options{}, group(t, "", "m5.large"))
		assert.Empty(t, p.Unplaced, spec)
		if want == "" {
			assert.Empty(t, p.Findings, spec)
		} else {
			assert.Regexp(t, "^warning constraint-not-applied: .*"+want+".*default/a", messages(p.Findings))
		}
	}
}

func TestInvalidInput(t *testing.T) {
	huge := read(t, deployment("a", 1, tiny))
	huge[0].Template.Spec.Containers[0].Resources.Requests["cpu"] = *resource.NewScaledQuantity(1, 999999999)
	for want, workloads := range map[string][]plan.Workload{
		"needs a template":      {{Name: "a"}},
		"limit of 1000000 pods": read(t, deployment("a", 2_000_000_000, tiny)),
		"limit of 1Ei":          huge,
		"affinity is not valid": read(t, deployment("a", 1, tiny, requiring("{matchExpressions: [{key: a, operator: Like}]}"))),
	} {
		_, err := plan.Fleet(workloads, nil, plan.Options{})
		assert.ErrorContains(t, err, want)
	}
	_, err := plan.Fleet(nil, nil, plan.Options{Headroom: 1})
	assert.ErrorContains(t, err, "headroom")
}

func TestTheOrderOfTheManifestsChangesNothing(t *testing.T) {
	workloads := read(t, deployment("a", 3, asking("cpu: 700m")), deployment("b", 4, asking("cpu: 700m")),
		deployment("c", 5, asking("cpu: 300m, memory: 3Gi")))
	g := group(t, "", "m5.large", "c5.xlarge")
	want := fleet(t, workloads, plan.Options{}, g)
	slices.Reverse(workloads)
	assert.Equal(t, want, fleet(t, workloads, plan.Options{}, g))
	assert.Equal(t, "c", workloads[0].Name, "the caller's slice keeps its order")
}

func TestDaemonSetsThatFillANodeAreNamedAsTheCause(t *testing.T) {
	workloads := read(t, deployment("a", 1, asking("cpu: 1")), daemonSet("d", asking("cpu: 3")))
	p := fleet(t, workloads, plan.Options{}, group(t, "", "m5.large"))
	require.Len(t, p.Unplaced, 1)
	assert.Contains(t, p.Unplaced[0].Reason, "cpu 1 (none is left beside the DaemonSets)")
}
