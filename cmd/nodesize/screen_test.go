package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/finding"
)

func assertFitsColumns(t *testing.T, text, line string) {
	t.Helper()
	for each := range strings.SplitSeq(text, "\n") {
		assert.LessOrEqual(t, utf8.RuneCountInString(each), 100, "%s: %s", line, each)
	}
}

func assertFitsTheScreen(t *testing.T, line string) outcome {
	t.Helper()
	o := cli(line)
	require.Less(t, o.status, 2, "%s: %s", line, o.stderr)
	assert.LessOrEqual(t, strings.Count(o.stdout+o.stderr, "\n"), 30, "%s:\n%s%s", line, o.stdout, o.stderr)
	assertFitsColumns(t, o.stdout+o.stderr, line)
	return o
}

func TestEveryCommandFitsTheScreen(t *testing.T) {
	const node = `{"kind": "Node", "metadata": {"name": "ip-10-0-0-%d.eu-west-1.compute.internal", "labels": {"node.kubernetes.io/instance-type": "m%di.large"}},
		"status": {"capacity": {"cpu": "1", "memory": "3Gi", "pods": "9"}, "conditions": [{"type": "Ready", "status": "True"}]}}`
	files := unrestrictedPools(2)
	for i := range 60 {
		files["nodes.json"] += fmt.Sprintf(node, i, 6+i%3)
	}
	examples, err := filepath.Abs(testdata)
	require.NoError(t, err)
	inFolderOf(t, files)
	for _, line := range []string{
		"size pools.yaml", "size pools.yaml --sort pods", "addresses pools.yaml", "lint pools.yaml --max-pods 110",
		"fit --cpu 500m --memory 1Gi -f pools.yaml", "check nodes.json",
	} {
		assertFitsTheScreen(t, line)
	}
	t.Chdir(examples)
	for _, line := range []string{
		"size m5.large --explain", "size * --max-pods 110", "size m6* --os windows", "size ordinary m*", "size remedies subnets",
		"addresses *", "addresses ordinary subnets", "lint inputs m5.large", "lint remedies", "lint terraform/plan.json",
		"fit --cpu 500m --memory 1Gi", "fit --gpus 1 --max-pods 250", "catalog show", "max-pods m5.large",
		"plan -w manifests", "diff diff/old diff/new", "diff terraform/change.json",
	} {
		assertFitsTheScreen(t, line)
	}
}

// The pods are those of AWS's eni-max-pods.txt: 4 for a t3.nano, 29 for an m5.large, and 737 from an m5.16xlarge up.
func TestAWideGroupIsSummedUp(t *testing.T) {
	const types = " m5.* m5d.* t3.* a1.*"
	o := assertFitsTheScreen(t, "size"+types)
	assert.Regexp(t, `\n31 types +2–96 +4–737 `, o.stdout)
	assert.Regexp(t, `\ncannot boot +- +a1.medium and 5 more\n`, o.stdout)
	assert.Regexp(t, `\nfewest pods +4 +t3.nano and 1 more\nmost pods +737 +m5.16xlarge and 5 more\n`, o.stdout)
	assert.Contains(t, o.stdout, "-o wide lists all 31 rows")
	assert.Regexp(t, `\nmost addresses +750 +m5.16xlarge`, cli("addresses"+types).stdout, "15 ENIs of 50")

	for flags, lines := range map[string]int{"-o wide": 32, "-o csv": 32, "--top 31": 33, "--no-headers": 31, "--no-headers -o csv": 31} {
		assert.Equal(t, lines, strings.Count(cli("size "+flags+types).stdout, "\n"), flags)
	}
}

func TestFilters(t *testing.T) {
	for line, want := range map[string]string{
		"size m6?.* --vcpus 2":                                   "m6a.large m6g.large m6i.large",
		"size m6?.large --cpu-architecture amd64":                "m6a.large m6i.large",
		"addresses m6?.large --cpu-architecture arm64":           "m6g.large",
		"size t3.* --memory 0.5":                                 "t3.nano",
		"size t3.* --memory-max 512Mi":                           "t3.nano",
		"catalog show t3.* --memory-min 8gb --memory-max 16GiB":  "t3.large t3.xlarge",
		"fit --memory 1Gi t3.* --vcpus-min 3 --vcpus-max 4":      "t3.xlarge",
		"size --vcpus 448 --memory 6Ti --cpu-architecture amd64": "u-6tb1.112xlarge u7i-6tb.112xlarge",
	} {
		assert.Equal(t, want, typesIn(t, line), line)
	}
	assert.NotContains(t, cli("size m5.large m5.4xlarge --max-pods 110 --vcpus 16").stderr, "m5.large")
	for _, line := range []string{"size m5.* --vcpus 3", "catalog show --vcpus-min 8 --vcpus-max 4", "size --memory lots", "size --vcpus 0"} {
		assert.Equal(t, 2, cli(line).status, line)
	}
}

func TestAGlobIsNotAtFaultForATypeThatCannotBoot(t *testing.T) {
	for line, status := range map[string]int{
		"size * --strict": 0, "lint m6* --os windows": 0, "addresses *.large": 0, "lint t3.* --kube-reserved memory=1500Mi": 0,
		"lint * --cni-custom-networking-enabled": 0, "lint * --cni-ipv6": 0,
		"size a1.*": 1, "size *.large a1.large": 1, "lint t3.* --kube-reserved memory=100Gi": 1,
	} {
		assert.Equal(t, status, cli(line).status, line)
	}
}

func TestFitRanksThePlansTypesByCost(t *testing.T) {
	rows := decoded[[]fitRow](t, cli("fit --cpu 500m --memory 1Gi -o json"))
	assert.True(t, slices.IsSortedFunc(rows, func(a, b fitRow) int { return cmp.Compare(a.USDPerPodHour, b.USDPerPodHour) }))
	ranked := func(flags string) []string { return strings.Fields(typesIn(t, "fit "+flags)) }
	usual := ranked("--cpu 500m")
	assert.Subset(t, usual, []string{"m6i.large", "c7i.4xlarge"})
	for _, name := range []string{"t3.medium", "c6in.metal", "c3.large", "m7g.large", "g5.xlarge"} {
		assert.NotContains(t, usual, name)
	}
	assert.Contains(t, ranked("--cpu 500m *"), "t3.medium")
	assert.Contains(t, ranked("--cpu 500m --cpu-architecture arm64"), "m7g.large")
	assert.Contains(t, ranked("--gpus 1"), "g5.xlarge")
	assert.Contains(t, ranked("--cpu 500m --memory-max 1"), "t3.micro", "no usual type is that small")
}

// A c6a.2xlarge costs $0.306 and holds 14 such pods, and a c6a.48xlarge $7.344 and 357: 6% less for each.
func TestFitNamesASmallNodeThatCostsNearlyAsLittle(t *testing.T) {
	assert.Contains(t, cli("fit --cpu 500m --memory 1Gi").stderr, "is c6a.2xlarge, at $0.31 an hour")
}

func TestFitRemarksOnlyOnTheRowsShown(t *testing.T) {
	// Of these, only the m5.large lacks the addresses for 50 pods.
	const line = "fit --cpu 100m m5.large m5.xlarge --max-pods 50 --ignore reserved-memory-lags --sort pods"
	assert.Contains(t, cli(line).stderr, "m5.large")
	assert.Empty(t, cli(line+" --top 1").stderr)
	o := cli(line + " --top 1 --strict")
	assert.Contains(t, o.stderr, "m5.large")
	assert.Equal(t, 1, o.status)
}

func TestLintShowsErrorsFirstAndFoldsRepeats(t *testing.T) {
	files := map[string]string{"z.yaml": clusterOf(crowdedGroup, "name: old, instanceType: a1.large")}
	for i := range 19 {
		files[fmt.Sprintf("same-%02d.yaml", i)] = clusterOf(crowdedGroup)
		files[fmt.Sprintf("own-%02d.yaml", i)] = clusterOf(fmt.Sprint(plainGroup, ", maxPodsPerNode: ", 40+i))
	}
	inFolderOf(t, files)
	o := assertFitsTheScreen(t, "lint .")
	assert.Equal(t, 1, o.status)
	assert.Regexp(t, `^z.yaml:6: error ami-mismatch: group old`, o.stdout)
	assert.Regexp(t, `\nNot shown: \d+ findings .* -o wide shows all.\n$`, o.stdout)

	o = cli("lint same-*.yaml --ignore reserved-memory-lags")
	assert.Equal(t, 1, strings.Count(o.stdout, "pods-exceed-addresses"))
	assert.Contains(t, o.stdout, "Also: same-01.yaml:5 (web), same-02.yaml:5 (web), same-03.yaml:5 (web)")
	assert.Contains(t, o.stdout, "and 15 more")

	headings := regexp.MustCompile(`(?m)^\S+\.yaml:\d+: `).FindAllString(cli("lint . -o wide").stdout, -1)
	assert.Len(t, headings, len(decoded[[]finding.Finding](t, cli("lint . -o json"))))
}
