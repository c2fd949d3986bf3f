package hollow_test

import (
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metavalidation "k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/hollow"
	"github.com/nodesize/nodesize/internal/testkit"
)

// shape has the capacity of a real g4dn.xlarge.
func shape(t testing.TB) nodesize.Node {
	t.Helper()
	sizer, err := nodesize.New(nodesize.Settings{Launcher: nodesize.Managed, MemoryCapacityBytes: 16157832 << 10, VolumeBytes: 50 << 30})
	require.NoError(t, err)
	node, err := sizer.Size(testkit.Type(t, "g4dn.xlarge"))
	require.NoError(t, err)
	return node
}

func TestLocal(t *testing.T) {
	set, err := hollow.Build(hollow.Spec{Node: shape(t), Nodes: 3, Name: "load", Zones: []string{"a", "b"}, AMIType: "AL2023_x86_64_NVIDIA"})
	require.NoError(t, err)
	assert.Equal(t, []string{"load-0", "load-1", "load-2"}, set.NodeNames)
	assert.Equal(t, "nodesize/hollow=load", set.Selector)

	node := set.Objects[2].(*corev1.Node)
	assert.Equal(t, map[string]string{
		"nodesize/hollow": "load", "load.nodesize/group-name": "load", "load.nodesize/group-type": "managed", "load.nodesize/ami-type": "AL2023_x86_64_NVIDIA",
		"eks.amazonaws.com/nodegroup": "load", "topology.kubernetes.io/zone": "a", "kubernetes.io/hostname": "load-2",
		"kubernetes.io/arch": "amd64", "kubernetes.io/os": "linux", "node.kubernetes.io/instance-type": "g4dn.xlarge",
	}, node.Labels)
	assert.Equal(t, "fake", node.Annotations["kwok.x-k8s.io/node"])
	assert.Equal(t, "15467656Ki", node.Status.Allocatable.Memory().String())
}

func TestRemote(t *testing.T) {
	set, err := hollow.Build(hollow.Spec{Node: shape(t), Name: "load", Remote: &hollow.Remote{ImageRepository: "registry.example:5000/kubemark", ImageTag: "v1"}})
	require.NoError(t, err)
	assert.Equal(t, "load", set.Objects[0].(*corev1.Namespace).Name)
	deployment := set.Objects[1].(*appsv1.Deployment)
	assert.EqualValues(t, 5, *deployment.Spec.Replicas)

	containers := deployment.Spec.Template.Spec.Containers
	require.Len(t, containers, 2)
	assert.Subset(t, containers[1].Args, []string{
		"--name=$(POD_NAME)-1", "--kubelet-port=20002", "--max-pods=29",
		"--extended-resources=cpu=3920m,ephemeral-storage=47172899146,memory=15467656Ki,nvidia.com/gpu=1",
	})
	assert.Contains(t, containers[0].Command[2], "ulimit -n 1000000")
	matched, err := path.Match(set.NodeNames[1], "load-5d78c9869d-x2x4q-1")
	require.NoError(t, err)
	assert.True(t, matched)
}

func TestInvalidSpecs(t *testing.T) {
	node := shape(t)
	for want, spec := range map[string]hollow.Spec{
		"would not join":     {},
		"limit of 10000":     {Node: node, Nodes: 10_001},
		"-1 nodes":           {Node: node, Nodes: -1},
		"repository and tag": {Node: node, Remote: &hollow.Remote{ImageRepository: "kubemark"}},
		"image tag":          {Node: node, Remote: &hollow.Remote{ImageRepository: "kubemark", ImageTag: "v1; rm"}},
		"10000 in all":       {Node: node, Nodes: 100, Remote: &hollow.Remote{ImageRepository: "kubemark", ImageTag: "v1", Replicas: 101}},
		"own namespaces":     {Node: node, Name: "kube-system", Remote: &hollow.Remote{ImageRepository: "kubemark", ImageTag: "v1"}},
	} {
		_, err := hollow.Build(spec)
		require.ErrorContains(t, err, want)
	}
}

func FuzzAnyTextGivesValidNodes(f *testing.F) {
	for _, text := range []string{"", " ", "My Load Test!", "-", "日本語", "a,b=$(c)\n", strings.Repeat("long-", 40)} {
		f.Add(text)
	}
	shape := shape(f)
	f.Fuzz(func(t *testing.T, text string) {
		spec := hollow.Spec{Node: shape, Name: text, GroupName: text, GroupType: text, AMIType: text, Zones: []string{text}}
		set, err := hollow.Build(spec)
		require.NoError(t, err)
		node := set.Objects[0].(*corev1.Node)
		require.Empty(t, validation.IsDNS1123Label(node.Name))
		require.Empty(t, metavalidation.ValidateLabels(node.Labels, nil))
		again, err := hollow.Build(spec)
		require.NoError(t, err)
		require.Equal(t, set, again)
	})
}

func TestRemoteAllowsForWhatAKubeletDoesItself(t *testing.T) {
	build := func(name string, s nodesize.Settings) hollow.Set {
		sizer, err := nodesize.New(s)
		require.NoError(t, err)
		node, err := sizer.Size(testkit.Type(t, name))
		require.NoError(t, err)
		set, err := hollow.Build(hollow.Spec{Node: node, Remote: &hollow.Remote{ImageRepository: "kubemark", ImageTag: "v1"}})
		require.NoError(t, err)
		return set
	}
	pod := func(set hollow.Set) corev1.PodSpec { return set.Objects[1].(*appsv1.Deployment).Spec.Template.Spec }

	pages := build("g4dn.xlarge", nodesize.Settings{
		MemoryCapacityBytes: 16157832 << 10, Hugepages: []nodesize.Hugepages{{PageBytes: 2 << 20, TotalBytes: 1 << 30}},
	})
	assert.Contains(t, strings.Join(pod(pages).Containers[0].Args, " "), "hugepages-2Mi=1Gi,memory=15467656Ki")
	assert.Empty(t, pages.Findings)

	arm := build("m7g.large", nodesize.Settings{})
	preferred := pod(arm).Affinity.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution
	assert.Equal(t, []string{"arm64"}, preferred[0].Preference.MatchExpressions[0].Values)
	assert.Contains(t, arm.Findings[0].Message(), "kubernetes.io/arch")
	assert.Contains(t, build("m5.large", nodesize.Settings{OS: nodesize.Windows}).Findings[0].Message(), "kubernetes.io/os")
}
