package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/testkit"
)

// These tests hold the command against what the real programs answered. Tables
// that other projects recorded are not in testdata, and need NODESIZE_REFERENCE_DATA.

// reference returns a full table, or else the sample, or else skips.
func reference(t *testing.T, name, sample string) string {
	t.Helper()
	if dir := os.Getenv("NODESIZE_REFERENCE_DATA"); dir != "" {
		return contentOf(t, filepath.Join(dir, name))
	}
	if sample == "" {
		t.Skip("set NODESIZE_REFERENCE_DATA to the folder that holds " + name)
	}
	return contentOf(t, testdata+sample)
}

func jsonLines[T any](t *testing.T, text string) []T {
	t.Helper()
	var rows []T
	for line := range strings.Lines(text) {
		var row T
		require.NoError(t, json.Unmarshal([]byte(line), &row))
		rows = append(rows, row)
	}
	require.NotEmpty(t, rows)
	return rows
}

func assertHolds(t *testing.T, want, got corev1.ResourceList, about string) {
	t.Helper()
	for name, q := range want {
		assert.Zero(t, q.Cmp(got[name]), "%s: %s is %s, not %s", about, name, new(got[name]), &q)
	}
}

func TestConformanceStandardMaxPods(t *testing.T) {
	for _, row := range records(t, reference(t, "eni-max-pods.csv", "max-pods.csv"))[1:] {
		assert.Equal(t, row[1]+"\n", cli("max-pods --show-max-allowed --instance-type", row[0]).stdout, row[0])
	}
}

func TestConformanceCalculator(t *testing.T) {
	for _, row := range records(t, contentOf(t, testdata+"calculator.csv"))[1:] {
		o := cli("max-pods "+row[1]+" --instance-type", row[0])
		assert.Equal(t, outcome{stdout: row[2] + "\n", stderr: o.stderr}, o, row)
	}
}

func TestConformanceExpressions(t *testing.T) {
	type row struct {
		Expression, InstanceType string
		Nodeadm, Karpenter       *int
	}
	for _, r := range jsonLines[row](t, contentOf(t, testdata+"expressions.jsonl")) {
		for dialect, pods := range map[string]*int{"nodeadm": r.Nodeadm, "karpenter": r.Karpenter} {
			o := cli("max-pods --dialect "+dialect, "--instance-type", r.InstanceType, "--expression", r.Expression)
			want := outcome{stderr: o.stderr, status: 2}
			if pods != nil {
				want = outcome{stdout: fmt.Sprintln(*pods)}
			}
			assert.Equal(t, want, o, "%s in %s", r.Expression, dialect)
		}
	}
}

func TestConformanceKarpenter(t *testing.T) {
	nodes := map[string]corev1.ResourceList{}
	for setup, flags := range map[string]string{
		"al2023": "", "al2023-reserved-enis-1": "--reserved-enis 1", "al2023-raid0": "--raid0",
		"bottlerocket-max-pods-110": "--os bottlerocket --max-pods 110", "windows": "--os windows",
		"al2023-tuned": "--pods-per-core 10 --kube-reserved memory=1Gi --system-reserved cpu=100m,memory=100Mi --eviction-hard memory.available<5% --volume-size 100Gi",
	} {
		for _, row := range sized(t, "* --estimate karpenter "+flags) {
			nodes[setup+" "+row.InstanceType] = row.Allocatable
		}
	}
	rows := records(t, contentOf(t, testdata+"karpenter.csv"))
	for _, row := range rows[1:] {
		row[2] += "m"
		want := corev1.ResourceList{}
		for i := 2; i < len(row); i++ {
			want[corev1.ResourceName(rows[0][i])] = resource.MustParse(row[i])
		}
		assertHolds(t, want, nodes[row[0]+" "+row[1]], row[0]+" "+row[1])
	}
}

func TestConformanceRealNodes(t *testing.T) {
	type realNode struct {
		InstanceType, OS      string
		Capacity, Allocatable corev1.ResourceList
	}
	for _, n := range jsonLines[realNode](t, reference(t, "real-nodes.jsonl", "")) {
		// Only the volume's size and the pod count are taken from the node.
		settings := fmt.Sprintf("%s --os %s --efa --max-pods %s --hugepages 2Mi=%s --volume-size %dGi", n.InstanceType, n.OS,
			n.Capacity.Pods(), new(n.Capacity["hugepages-2Mi"]), n.Capacity.StorageEphemeral().Value()>>30+1)
		delete(n.Allocatable, "attachable-volumes-aws-ebs")
		assertHolds(t, n.Allocatable, sized(t, settings, "--memory-capacity", n.Capacity.Memory().String())[0].Allocatable, n.InstanceType)
		assert.LessOrEqual(t, sized(t, settings)[0].AllocatableFloor.Memory().Value(), n.Allocatable.Memory().Value(), n.InstanceType)
	}
}

func TestConformanceMemoryFloor(t *testing.T) {
	var givenAway []float64
	check := func(name string, cells ...string) {
		floor := testkit.Type(t, name).MemoryCapacity().FloorBytes
		for _, cell := range cells {
			if mib, err := strconv.ParseInt(cell, 10, 64); err == nil {
				assert.Less(t, floor, mib<<20, name)
				givenAway = append(givenAway, 1-float64(floor)/float64(mib<<20))
			}
		}
	}
	for _, row := range records(t, reference(t, "memory-capacity.csv", ""))[1:] {
		check(row[0], row[2:]...)
	}
	for _, row := range records(t, reference(t, "memory-runs.csv", ""))[1:] {
		check(row[0], row[1])
	}
	slices.Sort(givenAway)
	assert.Less(t, givenAway[len(givenAway)/2], 0.02)
}

func TestConformanceRefreshFromSavedOutput(t *testing.T) {
	o := piped(reference(t, "describe-instance-types.json", ""), "catalog", "refresh", "--from", "-")
	refreshed, err := instanceinfo.Embedded().Overlay(strings.NewReader(o.stdout))
	require.NoError(t, err)
	assert.Greater(t, strings.Count(o.stdout, "\n"), 1000, o.stderr)
	assert.Equal(t, slices.Collect(instanceinfo.Embedded().All()), slices.Collect(refreshed.All()))
}

func TestConformanceUsersFiles(t *testing.T) {
	type expectation struct {
		File                        string
		Args, Findings, NotFindings []string
		Nodes                       []nodeRow
	}
	dirs := []string{testdata + "inputs"}
	if dir := os.Getenv("NODESIZE_REFERENCE_INPUTS"); dir != "" {
		dirs = append(dirs, dir)
	}
	for _, dir := range dirs {
		for _, want := range jsonLines[expectation](t, contentOf(t, filepath.Join(dir, "expected.jsonl"))) {
			args := append([]string{"-f", filepath.Join(dir, want.File)}, want.Args...)
			ids := idsOf(decoded[[]finding.Finding](t, cli("lint -o json", args...)))
			assert.Subset(t, ids, want.Findings, want.File)
			for _, id := range want.NotFindings {
				assert.NotContains(t, ids, id, want.File)
			}
			rows := sized(t, "", args...)
			for i, node := range want.Nodes {
				require.Len(t, rows, len(want.Nodes), want.File)
				assert.Equal(t, node.InstanceType, rows[i].InstanceType, want.File)
				assert.Equal(t, node.MaxPods, rows[i].MaxPods, want.File)
				if node.Group != "" {
					assert.Equal(t, node.Group, rows[i].Group, want.File)
				}
				assertHolds(t, node.KubeReserved, rows[i].KubeReserved, want.File)
				assertHolds(t, node.Allocatable, rows[i].Allocatable, want.File)
			}
		}
	}
}
