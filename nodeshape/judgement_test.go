package nodeshape_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/nodelist"
	"github.com/nodesize/nodesize/kubelet"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/nodegroup"
	"github.com/nodesize/nodesize/nodeshape"
)

type change = func(*corev1.Node)

func with(node corev1.Node, changes ...change) corev1.Node {
	for _, c := range changes {
		c(&node)
	}
	return node
}

func labelled(key, value string) change { return func(n *corev1.Node) { n.Labels[key] = value } }
func running(image string) change       { return func(n *corev1.Node) { n.Status.NodeInfo.OSImage = image } }
func inCluster(name string) change      { return labelled("alpha.eksctl.io/cluster-name", name) }

func inPool(n *corev1.Node) {
	delete(n.Labels, "eks.amazonaws.com/nodegroup")
	n.Labels["karpenter.sh/nodepool"] = "gpu"
}

func noGPU(n *corev1.Node) {
	delete(n.Status.Capacity, "nvidia.com/gpu")
	delete(n.Status.Allocatable, "nvidia.com/gpu")
}

func offering(pairs string) corev1.Node { return realNode(pairs, pairs) }

func adjusted(adjust func(*nodesize.Settings)) options { return options{Adjust: adjust} }

func inGroup(s nodesize.Settings) options {
	return options{Groups: []nodegroup.Group{{Name: "gpu", Settings: s}}}
}

// checked also shows that the command line, which keeps less of each node, comes to the same report.
func checked(t *testing.T, o options, nodes ...corev1.Node) nodeshape.Report {
	t.Helper()
	report, err := nodeshape.Check(nodes, o)
	require.NoError(t, err)

	printed, err := json.Marshal(nodes)
	require.NoError(t, err)
	compact, err := nodelist.ReadCompact(bytes.NewReader(printed))
	require.NoError(t, err)
	again, err := nodeshape.Check(compact, o)
	require.NoError(t, err)
	assert.Equal(t, report, again, "is a label missing from nodelabels.Keys?")
	return report
}

// verdict lists the severity and id of each finding, or else why nodes were skipped.
func verdict(t *testing.T, o options, nodes ...corev1.Node) string {
	t.Helper()
	report := checked(t, o, nodes...)
	if report.Checked == 0 {
		return fmt.Sprint(report.Skipped)
	}
	var got []string
	for _, f := range report.Findings {
		got = append(got, fmt.Sprintf("%s %s", f.Severity, f.ID))
	}
	return strings.Join(got, ", ")
}

type judgements map[string]struct {
	node    corev1.Node
	options options
	want    string
}

func (all judgements) run(t *testing.T) {
	t.Helper()
	for name, c := range all {
		assert.Equal(t, c.want, verdict(t, c.options, c.node), name)
	}
}

func TestDevicesUnderOtherNames(t *testing.T) {
	const shared, below = "info shared-gpu", "error resource-below-expected"
	const neuron = "memory=15Gi pods=58 aws.amazon.com/neurondevice=1 aws.amazon.com/neuroncore="
	judgements{
		"slices":              {offering("nvidia.com/gpu=0 nvidia.com/gpu.shared=4"), options{}, shared},
		"slices, same name":   {offering("nvidia.com/gpu=4"), options{}, ""},
		"MIG":                 {with(offering("nvidia.com/mig-1g.10gb=7"), noGPU), options{}, shared},
		"another plugin":      {with(offering("example.com/vgpu=10"), noGPU), options{}, shared},
		"no slices either":    {offering("nvidia.com/gpu=0 nvidia.com/gpu.shared=0"), options{}, below},
		"another device":      {offering("nvidia.com/gpu=0 example.com/fuse=8"), options{}, below},
		"unhealthy slices":    {realNode("nvidia.com/gpu=0 nvidia.com/gpu.shared=4", "nvidia.com/gpu=0 nvidia.com/gpu.shared=0"), options{}, shared + ", " + below},
		"the plugin is off":   {with(offering(""), noGPU, labelled("nvidia.com/gpu.deploy.device-plugin", "false")), options{}, "warning resource-missing"},
		"Neuron's older name": {with(offering(neuron+"2"), ofType("inf2.xlarge")), options{}, ""},
		"paired Neuron cores": {with(offering(neuron+"1"), ofType("inf2.xlarge")), options{}, "warning resource-below-expected"},
		"a caller's own word": {
			offering("nvidia.com/gpu=0 nvidia.com/gpu.shared=4"),
			options{Expect: func(*corev1.Node) *nodeshape.Expectation {
				return &nodeshape.Expectation{Capacity: list("nvidia.com/gpu=1")}
			}},
			below,
		},
	}.run(t)
}

func TestAGPUThatNeverCame(t *testing.T) {
	born := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	created := func(n *corev1.Node) { n.CreationTimestamp = metav1.NewTime(born) }
	ready := func(since, heartbeat time.Duration) change {
		return func(n *corev1.Node) {
			c := &n.Status.Conditions[0]
			c.LastTransitionTime, c.LastHeartbeatTime = metav1.NewTime(born.Add(since)), metav1.NewTime(born.Add(heartbeat))
		}
	}
	notReady := func(n *corev1.Node) { n.Status.Conditions[0].Status = corev1.ConditionFalse }
	waiting := func(changes ...change) corev1.Node {
		return with(with(offering(""), inPool, noGPU, created), changes...)
	}
	nextDay := options{Now: born.Add(24 * time.Hour)}
	const missing, skipped = "error resource-missing", "map[not initialised:1]"
	judgements{
		"by its heartbeat":         {waiting(ready(time.Minute, 16*time.Minute)), options{}, missing},
		"by the caller's clock":    {waiting(), nextDay, missing},
		"with no clock":            {waiting(), options{}, skipped},
		"new":                      {waiting(), options{Now: born.Add(14 * time.Minute)}, skipped},
		"new when it was listed":   {waiting(ready(time.Minute, 2*time.Minute)), nextDay, skipped},
		"slow to become Ready":     {waiting(ready(time.Hour, time.Hour+time.Minute)), nextDay, skipped},
		"not Ready":                {waiting(notReady), nextDay, skipped},
		"held up by another thing": {with(offering(""), inPool, created), nextDay, ""},
		"a new node of a group":    {with(offering(""), noGPU, ready(0, time.Minute)), options{}, "warning resource-missing"},
		"an old node of a group":   {with(offering(""), noGPU, ready(0, time.Hour)), options{}, missing},
	}.run(t)
}

func TestPodsAgainstAddresses(t *testing.T) {
	// A g4dn.xlarge has 3 ENIs of 10 addresses, so 3 × 9 + 2 = 29. 1465Mi is reserved for 110 pods.
	crowded := func(changes ...change) corev1.Node {
		return with(realNode("pods=110", "pods=110 memory=14555272Ki"), changes...)
	}
	pods := kubelet.Config{MaxPods: new(int32(110))}
	pool := func(s nodesize.Settings) options {
		s.Launcher, s.Kubelet = nodesize.Karpenter, pods
		return inGroup(s)
	}
	initialised := labelled("karpenter.sh/initialized", "true")
	const exceeds = "warning pods-exceed-addresses"
	judgements{
		"nothing is known":   {crowded(), options{}, ""},
		"its group is known": {crowded(), inGroup(nodesize.Settings{}), exceeds},
		"the CNI is named":   {crowded(), adjusted(func(s *nodesize.Settings) { s.CNIKind = nodesize.VPCCNI }), exceeds},
		"at the limit":       {offering(""), inGroup(nodesize.Settings{}), ""},
		"prefixes":           {crowded(), inGroup(nodesize.Settings{CNI: maxpods.CNI{PrefixDelegation: true}}), ""},
		"custom networking":  {offering(""), inGroup(nodesize.Settings{CNI: maxpods.CNI{CustomNetworking: true}}), exceeds},
		"an overlay":         {crowded(), inGroup(nodesize.Settings{CNIKind: nodesize.Overlay}), ""},
		"an unknown CNI":     {crowded(), inGroup(nodesize.Settings{CNIKind: nodesize.OtherCNI}), ""},
		"Cilium's ENIs":      {crowded(), inGroup(nodesize.Settings{CNIKind: nodesize.CiliumENI}), exceeds},
		"a pool":             {crowded(inPool, initialised), pool(nodesize.Settings{}), "info pods-exceed-addresses"},
		"a pool and its CNI": {crowded(inPool, initialised), pool(nodesize.Settings{CNIKind: nodesize.VPCCNI}), exceeds},
	}.run(t)
}

func TestWhatRestsOnAnAssumptionIsNoError(t *testing.T) {
	const warning, failure = "warning resource-below-expected", "error resource-below-expected"
	partly := func(s nodesize.Settings) options { return options{PartlyKnownGroups: inGroup(s).Groups} }
	launched := func(n *corev1.Node) { n.Spec.ProviderID = "aws:///eu-west-1a/i-0123" }
	halved := func() corev1.Node { return realNode("cpu=2", "cpu=1930m") }
	judgements{
		"SMT may be off":           {halved(), options{}, warning},
		"SMT is off":               {halved(), adjusted(func(s *nodesize.Settings) { s.CPUs = 2 }), ""},
		"SMT is not off":           {halved(), inGroup(nodesize.Settings{}), failure},
		"a type that is too new":   {with(offering(""), ofType("g99.xlarge"), launched), options{}, "warning unknown-instance-type"},
		"within the estimate":      {realNode("memory=16060000Ki", ""), options{MinPercent: 100}, warning},
		"below the estimate":       {realNode("memory=15000000Ki", ""), options{MinPercent: 100}, failure},
		"a script may set pods":    {offering("pods=10"), partly(nodesize.Settings{}), "warning unusual-setting"},
		"a script may move disks":  {offering(""), partly(nodesize.Settings{VolumeBytes: 100 << 30}), warning},
		"no script takes memory":   {realNode("memory=8Gi", ""), partly(nodesize.Settings{}), failure},
		"another launcher":         {offering("pods=10"), inGroup(nodesize.Settings{Launcher: nodesize.SelfManaged}), "warning unusual-setting"},
		"a custom image":           {offering("pods=10"), inGroup(nodesize.Settings{CustomImage: true}), "warning unusual-setting"},
		"the group has another OS": {offering("pods=10"), inGroup(nodesize.Settings{OS: nodesize.AL2}), "warning unusual-setting"},
		"EKS may not see prefixes": {offering(""), inGroup(nodesize.Settings{CNI: maxpods.CNI{PrefixDelegation: true}}), warning},
		"a hollow kubelet":         {with(offering(""), func(n *corev1.Node) { n.Spec.ProviderID = "kubemark://a" }), options{}, "map[kubemark:1]"},
	}.run(t)
}

// The figures are those of a real p3dn.24xlarge, whose EFA driver set 21122Mi aside.
func TestHugepagesOnEFANodes(t *testing.T) {
	const rest = " pods=250 nvidia.com/gpu=8 vpc.amazonaws.com/efa=1"
	node := func(pages, allocatable string) corev1.Node {
		n := realNode("cpu=96 memory=784066028Ki hugepages-2Mi="+pages+rest, "cpu=95690m memory="+allocatable+rest)
		return with(n, ofType("p3dn.24xlarge"), running("Amazon Linux 2"))
	}
	o := inGroup(nodesize.Settings{EFAInterfaces: nodesize.AllEFA})
	o.MinPercent = 99
	judgements{
		"with pages":    {node("21122Mi", "753772012Ki"), o, ""},
		"without":       {node("0", "775400940Ki"), o, ""},
		"as much short": {node("0", "753772012Ki"), o, "error resource-below-expected"},
	}.run(t)
}

// The figures are those of a real c6a.large in Auto Mode.
func TestAutoModeAndGenericNodes(t *testing.T) {
	auto := func(capacity, allocatable string) corev1.Node {
		return with(realNode("cpu=2 memory=3881108Ki pods=27 "+capacity, "cpu=1780m memory=3136660Ki pods=27 "+allocatable),
			ofType("c6a.large"), inPool, running("Bottlerocket (EKS Auto, Standard) 2026.3.1"),
			labelled("eks.amazonaws.com/compute-type", "auto"), labelled("karpenter.sh/initialized", "true"))
	}
	stock := func(pods string) corev1.Node {
		return with(realNode(pods, "cpu=4 memory=16055432Ki "+pods), running("Ubuntu 24.04"), func(n *corev1.Node) {
			delete(n.Labels, "eks.amazonaws.com/nodegroup")
		})
	}
	generic := adjusted(func(s *nodesize.Settings) { s.OS = nodesize.Generic })
	judgements{
		"Auto Mode":                {auto("", ""), options{MinPercent: 99}, ""},
		"in its pool":              {auto("", ""), inGroup(nodesize.Settings{Launcher: nodesize.AutoMode}), ""},
		"user data is not its own": {auto("", ""), options{Groups: []nodegroup.Group{{Settings: nodesize.Settings{OS: nodesize.Bottlerocket}}}}, "map[in none of the given groups:1]"},
		"little memory":            {auto("memory=2Gi", ""), options{}, "error resource-below-expected"},
		"few pods":                 {auto("pods=9", ""), inGroup(nodesize.Settings{Launcher: nodesize.AutoMode}), "warning resource-below-expected"},
		"a stock kubelet":          {stock("pods=110"), generic, ""},
		"one with an ENI limit":    {stock("pods=29"), generic, "warning unusual-setting"},
		"one that nothing names":   {stock("pods=29"), options{}, ""},
	}.run(t)
}

func TestGroupsOfOneNameInSeveralClusters(t *testing.T) {
	prod := nodegroup.Group{Name: "gpu", Cluster: "prod"}
	test := nodegroup.Group{Name: "gpu", Cluster: "test", Settings: nodesize.Settings{Kubelet: kubelet.Config{MaxPods: new(int32(10))}}}
	small := func(changes ...change) corev1.Node { return with(offering("pods=10"), changes...) }
	ofClusterAPI := func(n *corev1.Node) { n.Annotations = map[string]string{"cluster.x-k8s.io/cluster-name": "test"} }
	const below, tie = "error resource-below-expected", "warning duplicate-name, warning unusual-setting"
	for _, groups := range [][]nodegroup.Group{{prod, test}, {test, prod}} {
		o := options{Groups: groups}
		judgements{
			"prod":        {small(inCluster("prod")), o, below},
			"test":        {small(inCluster("test")), o, ""},
			"Cluster API": {small(ofClusterAPI), o, ""},
			"a third":     {small(inCluster("lab")), o, "map[in none of the given groups:1]"},
			"no label":    {small(), o, tie},
		}.run(t)
		assert.Equal(t, below, verdict(t, o, small(), with(offering(""), inCluster("prod"))), "its neighbour says")
		assert.Equal(t, tie, verdict(t, o, small(), with(offering(""), inCluster("prod")), small(inCluster("test"))), "its neighbours differ")
	}
	judgements{
		"groups that agree": {small(), options{Groups: []nodegroup.Group{prod, {Name: "gpu", Cluster: "test"}}}, below},
		"a template's name": {small(inCluster("prod")), options{Groups: []nodegroup.Group{{Name: "gpu", Cluster: "${NAME}"}}}, below},
	}.run(t)
}

func TestCalibrateRefusesWhatIsFarFromTheAdvertisedSize(t *testing.T) {
	for memory, want := range map[string]struct {
		counted int
		message string
	}{"16157832": {0, "far less than the 16.00Gi"}, "7934440Ki": {0, "far less"}, "12Gi": {1, "is expected to report"}, "17Gi": {0, "more than"}} {
		measured, findings := nodeshape.Calibrate([]corev1.Node{realNode("memory="+memory, "")}, nil)
		assert.Len(t, measured, want.counted, memory)
		require.Len(t, findings, 1, memory)
		assert.Contains(t, findings[0].Message(), want.message)
	}
}
