// Package nodeshape holds real nodes against their prediction, to find those
// that came up smaller than they should, and calibrates the prediction from
// them. It works on corev1 objects and needs no client.
package nodeshape

import (
	"cmp"
	"fmt"
	"math"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/nodelabels"
	"github.com/nodesize/nodesize/nodegroup"
)

// Options says what to expect of nodes. With the zero value, each is held
// against a stock node of the type, OS and launcher that it shows.
type Options struct {
	// MinPercent is the least share of an expected amount that passes, above 1 and up to 100. It defaults to 90.
	MinPercent float64
	// Catalog defaults to the embedded one.
	Catalog *instanceinfo.Catalog
	// Groups gives the settings of the nodes of each group or pool, by name. One with no name
	// is for any other node of its OS. Unless Groups is nil, nodes that match none are skipped.
	// A node that names its cluster matches no group of another.
	Groups []nodegroup.Group
	// PartlyKnownGroups are further groups, whose nodes may have settings that could not be
	// read. A gap that a setting could explain is then a warning.
	PartlyKnownGroups []nodegroup.Group
	// Adjust changes the settings that were found for a node.
	Adjust func(*nodesize.Settings)
	// Expect gives a provisioner's own expectation. Where it returns nil, the node is predicted.
	Expect func(*corev1.Node) *Expectation
	// Now tells the age of a node whose Ready condition has no heartbeat. The clock is never read.
	Now time.Time
}

// Expectation is what a node should report. Zero amounts are ignored.
type Expectation struct {
	Capacity corev1.ResourceList
	// Allocatable is before hugepages: the node's own are taken off its memory.
	Allocatable corev1.ResourceList
}

// Report is the outcome of a check.
type Report struct {
	Checked int
	Skipped map[SkipReason]int
	// Findings are in the order of the nodes.
	Findings []finding.Finding
}

// Check holds each node against what is expected of it. The error is for invalid options.
func Check(nodes []corev1.Node, options Options) (Report, error) {
	options.MinPercent = cmp.Or(options.MinPercent, 90)
	if !(options.MinPercent > 1 && options.MinPercent <= 100) {
		return Report{}, fmt.Errorf("the threshold %v%% must be above 1%% and at most 100%%; nine tenths is 90", options.MinPercent)
	}
	report := Report{Skipped: map[SkipReason]int{}}
	predictor := newPredictor(&options, nodes)
	for i := range nodes {
		node := &nodes[i]
		if reason := skipReason(node, options.Now); reason != "" {
			report.Skipped[reason]++
			continue
		}
		var expected *prediction
		if options.Expect != nil {
			if given := options.Expect(node); given != nil {
				expected = &prediction{Expectation: *given, settingsKnown: true, given: true}
			}
		}
		if expected == nil {
			var reason SkipReason
			if expected, reason = predictor.predict(node); reason != "" {
				report.Skipped[reason]++
				continue
			}
		}
		report.Checked++
		c := comparison{node: node, expected: expected, minMillionths: uint64(math.Round(options.MinPercent * 1e4))}
		if age, known := readyFor(node, options.Now); known {
			c.starting = age < startUp
		}
		report.Findings = append(report.Findings, c.run()...)
	}
	if report.Checked == 0 {
		none := finding.NothingChecked.At(finding.Location{}, "None of the %d nodes was checked", len(nodes))
		report.Findings = append(report.Findings, none.Advise("See whether the input is the right one, and why they were skipped"))
	}
	return report, nil
}

func instanceTypeOf(node *corev1.Node) string {
	return cmp.Or(node.Labels[corev1.LabelInstanceTypeStable], node.Labels[corev1.LabelInstanceType])
}

// about marks a finding with the node that it concerns.
func about(node *corev1.Node, f finding.Finding) finding.Finding {
	f.Node, f.InstanceType = node.Name, instanceTypeOf(node)
	_, f.Group = nodelabels.LauncherOf(node)
	return f
}
