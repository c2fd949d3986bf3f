package report

import (
	"fmt"
	"io"
	"iter"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/app"
	"github.com/nodesize/nodesize/internal/quantity"
)

// WriteExplanations shows each node's arithmetic, for people.
func WriteExplanations(w io.Writer, nodes iter.Seq[app.Node]) error {
	gap := ""
	for n := range nodes {
		title := fmt.Sprintf("%s: %s, %s", n.Instance.InstanceType, n.OS(), n.Launcher())
		if n.GroupLabel != "" {
			title += ", group " + n.GroupLabel
		}
		fmt.Fprintln(w, gap+Printable(title))
		gap = "\n"

		var lines [][]string
		var previous corev1.ResourceName
		for _, step := range n.Explain() {
			heading := ""
			if step.Resource != previous {
				heading = strings.Replace(string(step.Resource), "ephemeral-storage", "disk", 1)
				previous = step.Resource
			}
			if strings.Contains(heading, "/") { // too long for the first column
				heading, step.Name = "device", heading[strings.Index(heading, "/")+1:]
			}
			lines = append(lines, []string{heading, step.Name, step.Value, Printable(step.Reason)})
			for _, lost := range step.Beats {
				lines = append(lines, []string{"", "", "", "beats " + Printable(lost)})
			}
		}
		if err := writeAligned(w, lines); err != nil {
			return err
		}
		writeMemoryBar(w, &n.Node)
	}
	return nil
}

// writeMemoryBar shows where the advertised memory goes.
func writeMemoryBar(w io.Writer, n *nodesize.Node) {
	if n.Allocatable.MemoryBytes <= 0 {
		return
	}
	const width = 64
	total := max(n.Instance.MemoryMiB<<20, n.Capacity.MemoryBytes)
	reserved := n.KubeReserved.MemoryBytes + n.SystemReserved.MemoryBytes
	parts := []struct {
		mark, name string
		bytes      int64
	}{
		{"█", "pods", n.Allocatable.MemoryBytes},
		{"▚", "hugepages", n.Capacity.MemoryBytes - n.Allocatable.MemoryBytes - reserved - n.EvictionThreshold.MemoryBytes},
		{"▓", "reserved", reserved},
		{"▒", "eviction", n.EvictionThreshold.MemoryBytes},
		{"░", "hypervisor and kernel", total - n.Capacity.MemoryBytes},
	}
	var bar strings.Builder
	var legend []string
	for _, part := range parts {
		if share := float64(part.bytes) / float64(total); share > 0 {
			bar.WriteString(strings.Repeat(part.mark, max(1, int(share*width+0.5))))
			legend = append(legend, fmt.Sprintf("%s %s %.1f%%", part.mark, part.name, 100*share))
		}
	}
	fmt.Fprintf(w, "\n%s %s\n%s\n", &bar, quantity.Bytes(total), strings.Join(legend, "  "))
}
