package plan_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/plan"
)

func TestWhichClaimsAreOfEBS(t *testing.T) {
	const (
		named   = "{persistentVolumeClaim: {claimName: data}}"
		efs     = "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: files}, provisioner: efs.csi.aws.com}"
		ebs     = "{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: io2}, provisioner: ebs.csi.aws.com}"
		onNFS   = "{apiVersion: v1, kind: PersistentVolume, metadata: {name: v}, spec: {nfs: {server: s}}}"
		primary = `{name: files, annotations: {storageclass.kubernetes.io/is-default-class: "true"}}`
	)
	claim := func(spec string) string {
		return "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {" + spec + "}}"
	}
	for name, c := range map[string]struct {
		volumes string
		others  []string
		want    int
	}{
		"a claim that is not in the input": {named, nil, 1},
		"no claim":                         {"{emptyDir: {}}, {configMap: {name: c}}", nil, 0},
		"each kind":                        {named + ", {ephemeral: {volumeClaimTemplate: {}}}, {awsElasticBlockStore: {}}", nil, 3},
		"a class of EFS":                   {named, []string{claim("storageClassName: files"), efs}, 0},
		"an ephemeral one of EFS":          {"{ephemeral: {volumeClaimTemplate: {spec: {storageClassName: files}}}}", []string{efs}, 0},
		"the default class":                {named, []string{claim(""), strings.Replace(efs, "{name: files}", primary, 1)}, 0},
		"shared among nodes":               {named, []string{claim("accessModes: [ReadWriteMany]")}, 0},
		"shared, but of EBS":               {named, []string{claim("storageClassName: io2, accessModes: [ReadWriteMany]"), ebs}, 1},
		"bound to a volume":                {named, []string{claim("volumeName: v"), onNFS}, 0},
	} {
		workloads := read(t, append(c.others, deployment("a", 1, tiny, "volumes: ["+c.volumes+"]"))...)
		assert.Len(t, workloads[0].Template.Spec.Volumes, c.want, name)
	}
}

func securityGroupPolicy(selectors string) string {
	return "{apiVersion: vpcresources.k8s.aws/v1beta1, kind: SecurityGroupPolicy, metadata: {name: p}, spec: {" + selectors + "}}"
}

func TestWhichPodsGetABranchENI(t *testing.T) {
	const (
		byAccount = "serviceAccountSelector: {matchLabels: {role: db}}"
		account   = "{apiVersion: v1, kind: ServiceAccount, metadata: {name: db, labels: {role: db}}}"
	)
	for selectors, want := range map[string][]string{
		"podSelector: {matchLabels: {app: a}}": {"a"},
		"podSelector: {}":                      {"a", "b"},
		byAccount:                              {"b"},
		"podSelector: {matchLabels: {app: a}}, " + byAccount: nil,
		"": nil,
	} {
		var selected []string
		for _, w := range read(t, deployment("a", 1, tiny), deployment("b", 1, tiny, "serviceAccountName: db"), account,
			deployment("host", 1, tiny, "hostNetwork: true"), deployment("windows", 1, tiny, "os: {name: windows}"),
			securityGroupPolicy(selectors)) {
			if _, has := w.Template.Spec.Containers[0].Resources.Requests["vpc.amazonaws.com/pod-eni"]; has {
				selected = append(selected, w.Name)
			}
		}
		assert.Equal(t, want, selected, selectors)
	}
	_, findings, err := tryRead("", deployment("b", 1, tiny, "serviceAccountName: db"), securityGroupPolicy(byAccount))
	require.NoError(t, err)
	assert.Contains(t, messages(findings), "ServiceAccount default/db is not in the input")
}

func TestKEDAScalesUpFromZero(t *testing.T) {
	const (
		scaled = "{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: s}, " +
			"spec: {scaleTargetRef: {name: a}, minReplicaCount: 2, maxReplicaCount: 40}}"
		hpa = "{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: h%s}, " +
			"spec: {scaleTargetRef: {kind: Deployment, name: a}, maxReplicas: 7}}"
	)
	plain, owned := fmt.Sprintf(hpa, ""), fmt.Sprintf(hpa, ", ownerReferences: [{kind: ScaledObject, name: s}]")
	for scalers, want := range map[string]int{scaled: 40, scaled + "\n---\n" + owned: 40, owned: 7, plain: 0} {
		workloads, _, err := tryRead(plan.MaxReplicas, deployment("a", 0, tiny), scalers)
		require.NoError(t, err)
		pods := 0
		for _, w := range workloads {
			pods += w.Replicas
		}
		assert.Equal(t, want, pods, scalers)
	}
}

func TestOnlyAHookThatIsNothingButATestIsLeftOut(t *testing.T) {
	for hook, want := range map[string]int{"test": 0, "test-success, test-failure": 0, "pre-install": 1, "post-install,test": 1} {
		pod := fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: p, annotations: {helm.sh/hook: %q}}, spec: {%s}}", hook, tiny)
		assert.Len(t, read(t, pod), want, hook)
	}
}

func TestNodesAreCountedOnce(t *testing.T) {
	var text strings.Builder
	for _, metadata := range []string{
		"name: a, labels: {node.kubernetes.io/instance-type: m5.large}", "name: a, labels: {node.kubernetes.io/instance-type: m5.large}",
		"name: b, labels: {beta.kubernetes.io/instance-type: m5.large}", "name: c, labels: {eks.amazonaws.com/capacityType: SPOT}",
		"name: d, labels: {eks.amazonaws.com/compute-type: fargate}",
	} {
		fmt.Fprintf(&text, "---\n{apiVersion: v1, kind: Node, metadata: {%s}}\n", metadata)
	}
	cluster, err := plan.ReadCluster(slices.Values([]plan.File{{Name: "in.yaml", Content: strings.NewReader(text.String())}}), "")
	require.NoError(t, err)
	assert.Equal(t, []plan.Node{{InstanceType: "m5.large"}, {InstanceType: "m5.large"}, {Spot: true}}, cluster.Nodes)
}
