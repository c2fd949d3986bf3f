package main

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/nodesize/nodesize/finding"
)

// TestMain cuts every test off from AWS and from the metadata service.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_PROFILE": "",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
		"AWS_EC2_METADATA_DISABLED": "true", "AWS_ENDPOINT_URL": "http://127.0.0.1:1", "AWS_ENDPOINT_URL_EC2": "http://127.0.0.1:1",
		"AWS_ENDPOINT_URL_PRICING": "http://127.0.0.1:1",
	} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

const testdata = "../../testdata/"

type outcome struct {
	stdout, stderr string
	status         int
}

func piped(stdin string, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	status := run(context.Background(), args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{stdout.String(), stderr.String(), status}
}

// cli takes a command line whose words hold no spaces.
func cli(line string, more ...string) outcome {
	return piped("", append(strings.Fields(line), more...)...)
}

func decoded[T any](t *testing.T, o outcome) T {
	t.Helper()
	var value T
	require.NoError(t, json.Unmarshal([]byte(o.stdout), &value), o.stderr)
	return value
}

func sized(t *testing.T, line string, more ...string) []nodeRow {
	t.Helper()
	return decoded[[]nodeRow](t, cli("size -o json "+line, more...))
}

func idsOf(findings []finding.Finding) []string {
	ids := []string{}
	for _, f := range findings {
		ids = append(ids, string(f.ID))
	}
	return ids
}

func records(t *testing.T, text string) [][]string {
	t.Helper()
	rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	require.NoError(t, err)
	require.Greater(t, len(rows), 1)
	return rows
}

func contentOf(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(content)
}

func TestSizeInEveryFormat(t *testing.T) {
	for _, format := range []string{"wide", "json", "yaml", "csv"} {
		o := cli("size m5.large -o", format)
		assert.Equal(t, outcome{stdout: o.stdout}, o)
		for _, want := range []string{"29", "70m", "574Mi", "1Gi"} {
			assert.Contains(t, o.stdout, want, format)
		}
	}
	fromYAML, err := yaml.YAMLToJSON([]byte(cli("size m5.large -o yaml").stdout))
	require.NoError(t, err)
	assert.JSONEq(t, cli("size m5.large -o json").stdout, string(fromYAML))
}

// The capacities and the allocatable memory and storage are a real node's. Scripts depend on these keys.
func TestSizeJSON(t *testing.T) {
	assert.JSONEq(t, `[{"instanceType": "c6a.large", "os": "al2023", "launcher": "managed", "maxPods": 29, "maxVolumes": 26, "maxVolumesFloor": 24,
		"kubeReserved": {"cpu": "70m", "memory": "574Mi", "ephemeral-storage": "1Gi"}, "systemReserved": {},
		"evictionThreshold": {"memory": "100Mi", "ephemeral-storage": "3213254294"},
		"capacity": {"cpu": "2", "memory": "3876456Ki", "ephemeral-storage": "31379436Ki", "pods": "29"},
		"allocatable": {"cpu": "1930m", "memory": "3186280Ki", "ephemeral-storage": "27845546346", "pods": "29"},
		"allocatableFloor": {"cpu": "1930m", "memory": "3186280Ki", "ephemeral-storage": "27845546346", "pods": "29"},
		"basis": {"cpu": "exact", "memory": "measured", "ephemeral-storage": "estimated", "pods": "exact"},
		"labels": {"kubernetes.io/arch": "amd64", "kubernetes.io/os": "linux", "node.kubernetes.io/instance-type": "c6a.large"},
		"findings": []}]`, cli("size c6a.large -o json --launcher managed --volume-size 30Gi --memory-capacity 3876456Ki").stdout)
}

func TestExitStatus(t *testing.T) {
	for line, want := range map[string]int{
		"size m5.large --max-pods 110":          0,
		"size m5.large --max-pods 110 --strict": 1,
		"size m5.large --max-pods 110 --strict --ignore reserved-memory-lags,pods-exceed-addresses": 0,
		"size m5.large --expression vcpus":                         1,
		"size m6g.large --os windows":                              1,
		"size cr1.8xlarge --strict":                                1,
		"size cr1.* --strict":                                      0,
		"size":                                                     2,
		"size -f " + testdata + "inputs/too-small.yaml":            2,
		"lint -f " + testdata + "inputs/too-small.yaml":            0,
		"lint -f " + testdata + "inputs/wrong-dialect.yaml":        1,
		"size c5.large -f " + testdata + "inputs/mixed-types.yaml": 2,
		"fit --cpu 1 --memory 1Gi":                                 0,
		"hollow t3.nano --os bottlerocket --max-pods 110":          1,
		"catalog frobnicate":                                       2,
	} {
		assert.Equal(t, want, cli(line).status, line)
	}
}

func TestBadUsageNamesTheCause(t *testing.T) {
	for line, want := range map[string]string{
		"size m5.lage": "nearest: m5.large",
		"size m5.large --kube-reserved memory=500MB":                      `kubeReserved.memory "500MB"`,
		"size m5.large --kube-reserved memory=500MB --launcher karpenter": `kubeReserved.memory "500MB"`,
		"size m5.large --system-reserved memory=1e999999999":              `systemReserved.memory "1e999999999"`,
		"size m5.large --eviction-hard memory.available<150%":             `evictionHard.memory.available "150%"`,
		"size m5.large --eviction-hard memory.available=5%":               "name<value",
		"size m5.large --max-pods -1":                                     `maxPods "-1"`,
		"size m5.large --max-pods 99999999999":                            `"99999999999" for "--max-pods"`,
		"size m5.large --volume-size 100":                                 "unit missing",
		"size m5.large --hugepages 2Mi=512":                               "whole number of pages",
		"size m5.large --launcher karpenter --expression vcpu":            "column 1",
		"size m5.large -o xml":                                            "table, wide, json, yaml, csv",
		"size m5.large -f missing.yaml":                                   "missing.yaml",
		"max-pods":                                                        "--instance-type",
		"max-pods --instance-type m5.large --cni-prefix":                  "unknown flag",
		"max-pods --instance-type m5.large --cni-version latest":          `"latest"`,
		"max-pods --instance-type m5.large --expression min(max_pods,20)": "valid in the karpenter dialect",
		"max-pods --instance-type cr1.8xlarge":                            "--show-max-allowed",
		"fit m5.large":                                                    "cpu memory",
		"fit --cpu 1 --daemons disk=1":                                    `"disk=1"`,
		"check --threshold 150":                                           "--threshold",
		"check -f -":                                                      "<stdin>",
		"hollow m5.large --nodes 10001":                                   "limit of 10000",
		"hollow m5.*":                                                     "one shape",
		"hollow m5.large --mode remote":                                   "repository and tag",
	} {
		o := cli(line)
		assert.Equal(t, outcome{stderr: o.stderr, status: 2}, o, line)
		assert.Contains(t, o.stderr, want, line)
	}
}

func TestAFlagWinsOverAFile(t *testing.T) {
	rows := sized(t, "m5.xlarge --max-pods 30 -f", testdata+"inputs/two-parts.mime")
	assert.Equal(t, 30, *rows[0].MaxPods)
	rows = sized(t, "--cni-prefix-delegation-enabled=false -f", testdata+"inputs/prefix-addon.yaml")
	assert.Equal(t, 29, *rows[0].MaxPods)
	rows = sized(t, "m5.large --launcher karpenter --kube-reserved", "memory=min(max_pods, 20) * 16,cpu=1")
	assert.Equal(t, []string{"320Mi", "1"}, []string{rows[0].KubeReserved.Memory().String(), rows[0].KubeReserved.Cpu().String()})
}

func TestTypeArgumentsAreNotOneManagedGroup(t *testing.T) {
	rows := sized(t, "m5.large m5.4xlarge --launcher managed")
	assert.Equal(t, []int{29, 110}, []int{*rows[0].MaxPods, *rows[1].MaxPods})
}

func TestOrdinaryFilesPassStrictLint(t *testing.T) {
	for _, line := range []string{"cluster.yaml", "karpenter.yaml", "nodeconfig.json m5.large", "user-data.mime m5.large", "bottlerocket.toml m5.large"} {
		o := cli("lint --strict -f " + testdata + "ordinary/" + line)
		assert.Zero(t, o.status, o.stdout)
	}
}

func TestFindingsFoldInTheTableOnly(t *testing.T) {
	const line = "lint m5.large m5a.large m6i.large --max-pods 110 --cni-prefix-delegation-enabled"
	assert.Regexp(t, `^warning reserved-memory-lags: .* on 2 more: m5a.large, m6i.large\)\n  Remedy: Set .*\n$`, cli(line+" -o wide").stdout)
	assert.Len(t, decoded[[]finding.Finding](t, cli(line+" -o json")), 3)
}

func TestUsersTextStaysText(t *testing.T) {
	const file = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nnodeGroups: [{name: \"=cmd\\e[2J\\n\", maxPodsPerNode: 110}]"
	for _, command := range []string{"size", "size --explain", "lint", "size -o csv", "lint -o csv", "fit --cpu 1 -o csv"} {
		o := piped(file, append(strings.Fields(command), "-f", "-")...)
		assert.Contains(t, o.stdout, `=cmd\x1b[2J\n`, command)
		assert.NotContains(t, o.stdout+o.stderr, "\x1b", command)
		if strings.HasSuffix(command, "csv") {
			assert.Contains(t, records(t, o.stdout)[1], `'=cmd\x1b[2J\n`, command)
		}
	}
	assert.Contains(t, records(t, cli("size t3.nano -o csv --estimate karpenter --os windows").stdout)[1], "-1145044992")
}

func TestFit(t *testing.T) {
	rows := decoded[[]fitRow](t, cli("fit --cpu 500m --memory 1Gi c5.large m5.large --daemons cpu=430m,memory=1Gi,pods=2 -o json"))
	require.Len(t, rows, 2)
	assert.Equal(t, []string{"m5.large", "cpu", "0"}, []string{rows[0].InstanceType, string(rows[0].LimitedBy), rows[0].Idle.Cpu().String()})
	assert.Equal(t, []int{3, 1}, []int{rows[0].Pods, rows[1].Pods})
}

func TestCheckAndCalibrate(t *testing.T) {
	const node = `{"kind": "Node", "metadata": {"name": "a", "labels": {"node.kubernetes.io/instance-type": "m8i.large"}},
		"status": {"capacity": {"cpu": "2", "memory": "6000000Ki", "pods": "59"}, "conditions": [{"type": "Ready", "status": "True"}]}}`
	o := piped(node+`{"kind": "Node"}`, "check", "-o", "json")
	assert.Equal(t, []string{"resource-below-expected"}, idsOf(decoded[[]finding.Finding](t, o)))
	assert.Equal(t, outcome{o.stdout, "Nodes: 1 checked, 1 skipped (1 not initialised). Findings: 1.\n", 1}, o)
	assert.Zero(t, piped(node, "check", "--threshold", "0.7").status)

	catalog := filepath.Join(t.TempDir(), "measured.jsonl")
	require.Zero(t, piped(node, "catalog", "calibrate", "--out", catalog).status)
	row := sized(t, "m8i.large --catalog", catalog)[0]
	assert.Equal(t, []string{"6000000Ki", "measured", "2"}, []string{row.Capacity.Memory().String(), string(row.Basis.Memory), row.Capacity.Cpu().String()})
}

func TestHollowFormats(t *testing.T) {
	assert.Equal(t, 3, strings.Count(cli("hollow m5.large --nodes 3").stdout, "\nkind: Node\n"))
	list := decoded[struct {
		Kind  string
		Items []struct{ Kind string }
	}](t, cli("hollow m5.large -o json --mode remote --image-repository kubemark --image-tag v1"))
	assert.Equal(t, []string{"List", "Namespace", "Deployment"}, []string{list.Kind, list.Items[0].Kind, list.Items[1].Kind})
	assert.Contains(t, cli("hollow m5.large --group-name no").stdout, `group-name: "no"`)
}

func TestCompletionAndVersion(t *testing.T) {
	assert.Contains(t, cli("__completeNoDesc catalog show -o j").stdout, "jsonl\n")
	assert.Contains(t, cli("__complete size --os b").stdout, "bottlerocket\n")
	assert.Contains(t, cli("__complete size m5.l").stdout, "m5.large\n")
	assert.Contains(t, cli("__complete max-pods --instance-type m5.l").stdout, "m5.large\n")
	assert.Regexp(t, `data of 20\d\d-\d\d-\d\d`, cli("--version").stdout)
	assert.Equal(t, cli("--version").stdout, cli("version").stdout)
}

func FuzzSettingsFlags(f *testing.F) {
	f.Add("cpu=100m,memory=min(vcpus,2)", "memory.available<5%", "2Mi=1Gi", "v1.18.0", "20Gi")
	f.Fuzz(func(t *testing.T, reserved, eviction, hugepages, version, volume string) {
		o := piped("", "size", "m5.large", "--explain", "--launcher=karpenter", "--kube-reserved="+reserved, "--eviction-hard="+eviction,
			"--hugepages="+hugepages, "--cni-version="+version, "--volume-size="+volume)
		require.Equal(t, o.status == 2, o.stdout == "")
		require.NotContains(t, o.stdout+o.stderr, "\x1b")
	})
}
