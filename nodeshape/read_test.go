package nodeshape_test

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/nodesize/nodesize/internal/testkit"
	"github.com/nodesize/nodesize/nodeshape"
)

// printed returns a node as kubectl prints it, with the 50 images, 25 labels and 5 conditions that real ones have.
func printed(t testing.TB) (asJSON, asYAML string) {
	t.Helper()
	node := realNode("", "")
	node.Kind = "Node"
	for i := range 50 {
		image := fmt.Sprintf("123456789012.dkr.ecr.eu-west-1.example.com/team/service-%d", i)
		node.Status.Images = append(node.Status.Images, corev1.ContainerImage{Names: []string{image + "@sha256:" + strings.Repeat("ab", 32), image + ":v1.2.3"}, SizeBytes: 123456789})
		node.Labels[fmt.Sprint("example.com/some-label-", i%23)] = "some-value"
	}
	for range 4 {
		node.Status.Conditions = append(node.Status.Conditions, corev1.NodeCondition{Type: corev1.NodeDiskPressure, Reason: "KubeletHasNoDiskPressure", Message: "kubelet has no disk pressure"})
	}
	indented, err := json.MarshalIndent(node, "        ", "    ")
	require.NoError(t, err)
	converted, err := yaml.JSONToYAML(indented)
	require.NoError(t, err)
	return string(indented), string(converted)
}

func repeated(head, item string, count int, tail string) io.Reader {
	return io.MultiReader(strings.NewReader(head), io.LimitReader(testkit.Endless(item), int64(count*len(item))), strings.NewReader(tail))
}

func lists(t testing.TB, count int) map[string]func() io.Reader {
	asJSON, asYAML := printed(t)
	item := "- " + strings.ReplaceAll(strings.TrimSpace(asYAML), "\n", "\n  ") + "\n"
	return map[string]func() io.Reader{
		"json": func() io.Reader { return repeated(`{"items": [`, asJSON+",", count-1, asJSON+`], "kind": "List"}`) },
		"yaml": func() io.Reader { return repeated("apiVersion: v1\nitems:\n", item, count, "kind: List\n") },
	}
}

func TestEveryFormGivesTheSameNodes(t *testing.T) {
	const count = 200 // enough for YAML to be cut into batches
	asJSON, asYAML := printed(t)
	forms := lists(t, count)
	forms["documents"] = func() io.Reader {
		return repeated("\uFEFF", "---\r\n"+strings.ReplaceAll(asYAML, "\n", "\r\n"), count, "")
	}
	forms["a stream"] = func() io.Reader { return repeated("", asJSON, count, "") }
	forms["JSON documents"] = func() io.Reader { return repeated("", asJSON+"\n---\n", count, "") }
	forms["an array"] = func() io.Reader { return repeated("[", asJSON+",", count-1, asJSON+"]") }
	for name, form := range forms {
		nodes, err := nodeshape.ReadNodes(form())
		require.NoError(t, err, name)
		require.Len(t, nodes, count, name)
		report, err := nodeshape.Check(nodes, options{})
		require.NoError(t, err)
		assert.Equal(t, count, report.Checked, name)
		assert.Empty(t, report.Findings, name)
		assert.EqualValues(t, 15467656<<10, nodes[count-1].Status.Allocatable.Memory().Value(), name)
	}
}

func TestUnreadableNodes(t *testing.T) {
	for want, input := range map[string]io.Reader{
		"no Node and no List": strings.NewReader(""),
		`but a "Pod"`:         strings.NewReader(`{"kind": "List", "items": [{"kind": "Pod"}]}`),
		"JSON is cut short":   strings.NewReader(`{"items": [{"kind": "Node"},`),
		"not the YAML":        strings.NewReader("NAME STATUS\nnode-1 Ready\n"),
		"exponent":            strings.NewReader(`{"kind": "Node", "status": {"capacity": {"memory": "1e-999999999"}}}`),
		"limit of 4 MiB":      io.MultiReader(strings.NewReader(`{"kind": "`), testkit.Endless("x")),
		"one document":        testkit.Endless("# comment\n"),
		"100000 nodes":        testkit.Endless(`{"kind": "Node"}`),
	} {
		_, err := nodeshape.ReadNodes(input)
		require.ErrorContains(t, err, want)
	}
}

func FuzzReadNodes(f *testing.F) {
	node, err := json.Marshal(realNode("", ""))
	require.NoError(f, err)
	asYAML, err := yaml.JSONToYAML(node)
	require.NoError(f, err)
	f.Add(`{"items": [` + string(node) + `]}`)
	f.Add(string(asYAML) + "  images:\n  - a\n---\nitems:\n- kind: Node\n")
	f.Add("apiVersion: v1\nitems:\n- &a {kind: Node, status: {}}\n- *a\nkind: List\nmetadata: {continue: x}\n")
	f.Fuzz(func(t *testing.T, text string) {
		if nodes, err := nodeshape.ReadNodes(strings.NewReader(text)); err == nil {
			report, err := nodeshape.Check(nodes, options{})
			require.NoError(t, err)
			require.LessOrEqual(t, report.Checked, len(nodes))
			nodeshape.Calibrate(nodes, nil)
		}
	})
}

// BenchmarkReadAndCheck reports the time for each node, which stays the same if growth is linear.
func BenchmarkReadAndCheck(b *testing.B) {
	for _, count := range []int{5000, 50_000} {
		for _, format := range []string{"json", "yaml"} {
			b.Run(fmt.Sprint(format, count), func(b *testing.B) {
				for input := lists(b, count)[format]; b.Loop(); {
					nodes, err := nodeshape.ReadNodes(input())
					require.NoError(b, err)
					report, err := nodeshape.Check(nodes, options{})
					require.NoError(b, err)
					require.Equal(b, count, report.Checked)
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*count), "µs/node")
			})
		}
	}
}
