package nodeshape_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/nodegroup"
	"github.com/nodesize/nodesize/nodeshape"
)

type options = nodeshape.Options

func list(pairs string) corev1.ResourceList {
	l := corev1.ResourceList{}
	for pair := range strings.FieldsSeq(pairs) {
		name, amount, _ := strings.Cut(pair, "=")
		l[corev1.ResourceName(name)] = resource.MustParse(amount)
	}
	return l
}

// realNode returns a managed g4dn.xlarge as it was seen on AL2023, with later amounts replacing earlier ones.
func realNode(capacity, allocatable string) corev1.Node {
	return corev1.Node{
		ObjectMeta: metav1.ObjectMeta{Name: "node", Labels: map[string]string{
			corev1.LabelInstanceTypeStable: "g4dn.xlarge", "eks.amazonaws.com/nodegroup": "gpu",
		}},
		Status: corev1.NodeStatus{
			Capacity:    list("cpu=4 memory=16157832Ki ephemeral-storage=52350956Ki pods=29 nvidia.com/gpu=1 hugepages-2Mi=0 " + capacity),
			Allocatable: list("cpu=3920m memory=15467656Ki ephemeral-storage=47172899146 pods=29 nvidia.com/gpu=1 " + allocatable),
			Conditions:  []corev1.NodeCondition{{Type: corev1.NodeReady, Status: corev1.ConditionTrue}},
			NodeInfo:    corev1.NodeSystemInfo{OSImage: "Amazon Linux 2023.7.20250609"},
		},
	}
}

func changed(node corev1.Node, change func(*corev1.Node)) corev1.Node {
	change(&node)
	return node
}

func ofType(name string) func(*corev1.Node) {
	return func(n *corev1.Node) { n.Labels[corev1.LabelInstanceTypeStable] = name }
}

func TestCheck(t *testing.T) {
	groupOf := func(s nodesize.Settings, types ...string) options {
		return options{Groups: []nodegroup.Group{{Name: "gpu", Settings: s, InstanceTypes: types}}}
	}
	expecting := func(capacity string) options {
		return options{Expect: func(*corev1.Node) *nodeshape.Expectation { return &nodeshape.Expectation{Capacity: list(capacity)} }}
	}
	for name, c := range map[string]struct {
		node          corev1.Node
		options       options
		want, message string
	}{
		"healthy":            {realNode("", ""), options{}, "", ""},
		"exactly 90%":        {realNode("cpu=3600m", "cpu=3528m"), options{}, "", ""},
		"just below":         {realNode("cpu=3599m", "cpu=3519m"), options{}, "error resource-below-expected", "is 3599m, which is 89.9% of the expected 4"},
		"another threshold":  {realNode("cpu=3600m", ""), options{MinPercent: 95}, "error resource-below-expected", ""},
		"no GPU":             {changed(realNode("", ""), func(n *corev1.Node) { delete(n.Status.Capacity, "nvidia.com/gpu") }), options{}, "error resource-missing", "expected 1"},
		"an unhealthy GPU":   {realNode("", "nvidia.com/gpu=0"), options{}, "error resource-below-expected", "allocatable of nvidia.com/gpu"},
		"an unknown type":    {changed(realNode("", ""), ofType("g4dn.xlrage")), options{}, "error unknown-instance-type", "g4dn.xlarge"},
		"hugepages":          {realNode("hugepages-2Mi=8Gi", "memory=7079048Ki"), options{}, "", ""},
		"any disk":           {realNode("ephemeral-storage=1Gi", "ephemeral-storage=0"), options{}, "", ""},
		"a known volume":     {realNode("", ""), groupOf(nodesize.Settings{VolumeBytes: 100 << 30}), "error resource-below-expected", "ephemeral-storage"},
		"EFA, when enabled":  {realNode("", ""), expecting("vpc.amazonaws.com/efa=1"), "error resource-missing", ""},
		"expected zeros":     {realNode("", ""), expecting("example.com/fpga=0"), "", ""},
		"few pods":           {realNode("pods=10", "pods=10"), options{}, "warning unusual-setting", ""},
		"few pods, not set":  {realNode("pods=10", "pods=10"), groupOf(nodesize.Settings{}), "error resource-below-expected", ""},
		"few pods, by group": {realNode("pods=10", "pods=10"), groupOf(nodesize.Settings{}, "d3en.xlarge"), "", ""},
		"a large reserve":    {realNode("", "memory=12575368Ki"), options{}, "warning unusual-setting", ""},
		"lagging memory":     {realNode("pods=110", "pods=110"), options{}, "warning reserved-memory-lags", "memory is reserved for 29 pods, but the node admits 110"},
		"at the ceiling": {
			changed(realNode("cpu=16 memory=64333824Ki pods=110", "cpu=15890m memory=61334528Ki pods=110"), ofType("m5.4xlarge")), options{}, "", "",
		},
		"Ubuntu's rules are not known": {
			changed(realNode("pods=10", "memory=1Gi"), func(n *corev1.Node) { n.Status.NodeInfo.OSImage = "Ubuntu 24.04" }), options{}, "", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			report := checked(t, c.options, c.node)
			var got []string
			for _, f := range report.Findings {
				got = append(got, fmt.Sprintf("%s %s", f.Severity, f.ID))
				assert.Contains(t, f.Message(), c.message)
				assert.Equal(t, "node", f.Node)
			}
			assert.Equal(t, c.want, strings.Join(got, ", "), report.Findings)
		})
	}
}

func TestSkippedNodesAreCountedByReason(t *testing.T) {
	var nodes []corev1.Node
	for _, change := range []func(*corev1.Node){
		func(n *corev1.Node) { n.DeletionTimestamp = new(metav1.Unix(1, 0)) },
		func(n *corev1.Node) { n.Status.Conditions = nil },
		func(n *corev1.Node) { n.Status.Conditions[0].Status = corev1.ConditionUnknown },
		func(n *corev1.Node) { n.Labels["karpenter.sh/nodepool"] = "gpu" },
		func(n *corev1.Node) { n.Labels["eks.amazonaws.com/compute-type"] = "fargate" },
		func(n *corev1.Node) { n.Labels["eks.amazonaws.com/compute-type"] = "auto" },
		ofType(""),
		func(n *corev1.Node) { n.Labels["eks.amazonaws.com/nodegroup"] = "other" },
		func(n *corev1.Node) {
			n.Labels["karpenter.sh/nodepool"], n.Labels["karpenter.sh/initialized"] = "gpu", "true"
		}, // a pool, not the group
	} {
		nodes = append(nodes, changed(realNode("cpu=1", ""), change))
	}
	report := checked(t, options{Groups: []nodegroup.Group{{Name: "gpu"}}}, nodes...)
	assert.Equal(t, map[nodeshape.SkipReason]int{
		"being deleted": 1, "not initialised": 3, "Fargate": 1, "Auto Mode": 1,
		"no instance-type label": 1, "in none of the given groups": 2,
	}, report.Skipped)
	require.Len(t, report.Findings, 1)
	assert.Equal(t, finding.NothingChecked, report.Findings[0].ID)
}

func TestCalibrateKeepsTheSmallest(t *testing.T) {
	measured, findings := nodeshape.Calibrate([]corev1.Node{
		realNode("", ""), realNode("memory=16140068Ki", ""), realNode("memory=20Gi", ""), realNode("memory=0", ""),
		changed(realNode("memory=15Gi", ""), func(n *corev1.Node) { n.Labels[corev1.LabelOSStable] = "windows" }),
		changed(realNode("", ""), ofType("z99.large")),
	}, nil)
	assert.Equal(t, []instanceinfo.InstanceInfo{{InstanceType: "g4dn.xlarge", MeasuredMemoryKiB: 16140068, LowestMeasuredMemoryKiB: 16140068}}, measured)
	assert.Len(t, findings, 2)
}

func ExampleCheck() {
	nodes, _ := nodeshape.ReadNodes(strings.NewReader(`
kind: Node
metadata: {name: gpu-1, labels: {node.kubernetes.io/instance-type: g4dn.xlarge}}
status:
  capacity: {cpu: 4, memory: 16157832Ki, pods: 29}
  conditions: [{type: Ready, status: "True"}]
`))
	report, _ := nodeshape.Check(nodes, nodeshape.Options{})
	fmt.Println(report.Findings[0].Node, report.Findings[0].ID, report.Findings[0].Path)
	// Output: gpu-1 resource-missing status.capacity.nvidia.com/gpu
}

func TestAShareIsNotTakenForAPercentage(t *testing.T) {
	for _, share := range []float64{0.9, 1} {
		_, err := nodeshape.Check(nil, options{MinPercent: share})
		require.ErrorContains(t, err, "nine tenths is 90")
	}
}
