package report

import (
	"fmt"
	"math"
	"strings"

	"github.com/nodesize/nodesize/internal/app"
)

// opening returns the sentences that a plan's page starts with. The first is true without any that follow.
func opening(f *app.Fleet) []string {
	leftOut := 0
	for _, u := range f.Unplaced {
		leftOut += u.Count
	}
	holds := fmt.Sprintf("the %s of %s", Plural(f.Pods, "pod"), Plural(f.Workloads, "workload"))
	if leftOut > 0 {
		holds = fmt.Sprintf("%d of %s", f.Pods-leftOut, holds)
	}
	addOnPods := 0
	for _, n := range f.Nodes {
		for _, name := range f.AddOns {
			addOnPods += n.Count * n.Pods[name]
		}
	}
	switch {
	case f.Pods == 0:
		holds = "none of the manifests' pods, since none needs a node."
	case addOnPods > 0:
		holds += fmt.Sprintf(", beside DaemonSets and %s of add-ons.", Plural(addOnPods, "pod"))
	default:
		holds += ", beside their DaemonSets."
	}
	var sentences []string
	if f.Today != nil {
		sentences = append(sentences, compareWithToday(f, leftOut))
	}
	switch caveats := strings.Join(f.Caveats, "; "); {
	case caveats == "":
		sentences = append(sentences, "The plan holds "+holds)
	case leftOut > 0:
		sentences = append(sentences, fmt.Sprintf("The plan leaves out %s, and may be too small: %s.",
			Plural(leftOut, "pod"), caveats), "It holds "+holds)
	default:
		sentences = append(sentences, "The plan may be too small: "+caveats+".", "It holds "+holds)
	}
	if f.PodsOnFargate > 0 {
		sentences = append(sentences, fmt.Sprintf("The price leaves out %s that Fargate runs.", Plural(f.PodsOnFargate, "pod")))
	}
	return sentences
}

func compareWithToday(f *app.Fleet, leftOut int) string {
	today, nodes, which := f.Today, Plural(f.Today.Nodes, "node"), ""
	if leftOut > 0 {
		which = ", which leaves out " + Plural(leftOut, "pod") + ","
	} else if len(f.Caveats) > 0 {
		which = ", which may be too small,"
	}
	if today.Unpriced > 0 {
		return fmt.Sprintf("Today: %s, %d with no known price. The plan%s costs %s a month.",
			nodes, today.Unpriced, which, monthly(f.USDPerHour))
	}
	// The difference is that of the figures as they are printed.
	change := math.Round(f.USDPerHour*hoursPerMonth) - math.Round(today.USDPerHour*hoursPerMonth)
	difference := fmt.Sprintf("$%.0f less", -change)
	if change > 0 {
		difference = fmt.Sprintf("$%.0f more", change)
	} else if change == 0 {
		difference = "the same"
	}
	return fmt.Sprintf("Today: %s for %s a month. The plan%s costs %s: %s.",
		nodes, monthly(today.USDPerHour), which, monthly(f.USDPerHour), difference)
}
