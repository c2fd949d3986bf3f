package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/app"
	"github.com/nodesize/nodesize/internal/engine"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/plan"
)

// planPage is a fleet for people, as a terminal's screen or as Markdown.
type planPage struct {
	*app.Fleet
	strings.Builder
	format Format
	detail
	// isCut says that the detail left something out.
	isCut bool
}

// detail is how much of each part a page shows.
type detail struct {
	types, singleTypes int
	spend              bool
}

func writePlanPage(w io.Writer, format Format, f *app.Fleet, lines int) error {
	details := []detail{{math.MaxInt, math.MaxInt, true}}
	if format == Table {
		details = []detail{{10, 3, true}, {6, 3, true}, {6, 3, false}, {6, 1, false}, {4, 0, false}}
	}
	var page string
	for _, d := range details {
		if page = (&planPage{Fleet: f, format: format, detail: d}).text(); strings.Count(page, "\n") <= lines {
			break
		}
	}
	_, err := io.WriteString(w, page)
	return err
}

func (p *planPage) text() string {
	for _, sentence := range opening(p.Fleet) {
		p.say("%s", sentence)
	}
	if len(p.Nodes) > 0 {
		p.writeFleet()
		p.writeSingleTypes()
		p.writeSpend()
		p.writeRemarks()
	}
	if p.format == Markdown {
		p.writeFindings()
	}
	return p.String()
}

// say writes one line. In Markdown a dollar sign could start a formula.
func (p *planPage) say(format string, operands ...any) {
	switch text := fmt.Sprintf(format, operands...); p.format {
	case Markdown:
		fmt.Fprintln(p, strings.ReplaceAll(text, "$", `\$`))
	case Table:
		fmt.Fprintln(p, Wrap(text, ScreenColumns, "  "))
	default:
		fmt.Fprintln(p, text)
	}
}

// heading starts a part.
func (p *planPage) heading(title, format string, operands ...any) {
	p.WriteString("\n")
	if text := fmt.Sprintf(format, operands...); p.format == Markdown {
		p.say("**%s:** %s\n", title, text)
	} else {
		p.say("%s: %s", title, text)
	}
}

// typeRow is all of a fleet's nodes of one type and group.
type typeRow struct {
	group       string
	node        *nodesize.Node
	count, pods int
	workloads   map[string]int
}

func (r *typeRow) price() float64 { return r.node.Instance.USDPerHour * float64(r.count) }

// mostly names the workload with most pods on the row's nodes.
func (r *typeRow) mostly() string {
	names := slices.Sorted(maps.Keys(r.workloads))
	if len(names) == 0 {
		return ""
	}
	name := slices.MaxFunc(names, func(a, b string) int { return r.workloads[a] - r.workloads[b] })
	if len(names) > 1 {
		name += fmt.Sprintf(" and %d more", len(names)-1)
	}
	return name
}

func (p *planPage) writeRows(rows []typeRow, more ...Column[typeRow]) {
	columns := []Column[typeRow]{
		{Title: "GROUP", Optional: true, Elides: true, Cell: func(r *typeRow) string { return r.group }},
		{Title: "TYPE", Cell: func(r *typeRow) string { return r.node.Instance.InstanceType }},
		{Title: "NODES", Cell: func(r *typeRow) string { return strconv.Itoa(r.count) }},
		{Title: "USD/HOUR", Cell: func(r *typeRow) string { return usd(r.price())[1:] }},
		{Title: "USD/MONTH", Cell: func(r *typeRow) string { return monthly(r.price())[1:] }},
	}
	// A page without its spend ends by saying where the rest is, so the table need not.
	table := List[typeRow]{Rows: slices.Values(rows), Table: append(columns, more...), isSummary: !p.spend}
	_ = table.Write(p, p.format) // a Builder cannot fail
}

func (p *planPage) writeFleet() {
	var rows []typeRow
	nodes := 0
	for _, n := range p.Nodes {
		at := slices.IndexFunc(rows, func(r typeRow) bool { return r.node == n.Node })
		if at < 0 {
			at = len(rows)
			rows = append(rows, typeRow{group: p.Groups[n.Group].Label, node: n.Node, workloads: map[string]int{}})
		}
		rows[at].count, nodes = rows[at].count+n.Count, nodes+n.Count
		for name, each := range n.Pods {
			if !slices.Contains(p.AddOns, name) {
				rows[at].pods += each * n.Count
				rows[at].workloads[name] += each * n.Count
			}
		}
	}
	slices.SortStableFunc(rows, func(a, b typeRow) int { return cmp.Compare(b.price(), a.price()) })
	p.heading("Fleet", "%s for %s an hour, %s a month.", Plural(nodes, "node"), usd(p.USDPerHour), monthly(p.USDPerHour))
	shown := rows
	if len(rows) > p.types {
		shown, p.isCut = rows[:p.types-1], true
	}
	p.writeRows(shown,
		Column[typeRow]{Title: "PODS", Cell: func(r *typeRow) string { return strconv.Itoa(r.pods) }},
		Column[typeRow]{Title: "WORKLOADS", Elides: true, Cell: (*typeRow).mostly})
	if rest := rows[len(shown):]; len(rest) > 0 {
		price := 0.0
		for _, r := range rest {
			price += r.price()
		}
		p.say("... and %d more types for %s a month. --max-types allows fewer.", len(rest), monthly(price))
	}
	if p.format == Markdown {
		p.WriteString("\n")
	}
	bound := fmt.Sprintf("No fleet of %s is cheaper.", p.Among)
	if gain := math.Ceil(1000*(1-p.LowerBoundUSDPerHour/p.USDPerHour)-0.1) / 10; gain > 0 {
		bound = fmt.Sprintf("No fleet of %s is below %s (%.1f%% less).", p.Among, monthly(p.LowerBoundUSDPerHour), gain)
	}
	if monthly(p.TightUSDPerHour) != monthly(p.USDPerHour) {
		bound = fmt.Sprintf("Packed tightly, it would cost %s. %s", monthly(p.TightUSDPerHour), bound)
	}
	p.say("%s", bound)
}

func (p *planPage) writeSingleTypes() {
	// The only one that is the fleet itself says nothing new.
	if len(p.SingleType) == 0 || len(p.SingleType) == 1 && p.SingleType[0].USDPerHour == p.USDPerHour {
		return
	}
	if p.singleTypes == 0 {
		p.isCut = true
		return
	}
	p.heading("Cheapest single types", "for one node group.")
	var rows []typeRow
	for _, s := range p.SingleType[:min(len(p.SingleType), p.singleTypes)] {
		rows = append(rows, typeRow{group: p.Groups[s.Group].Label, node: s.Node, count: s.Count})
	}
	p.writeRows(rows, Column[typeRow]{Title: "OVER-FLEET", Cell: func(r *typeRow) string {
		return fmt.Sprintf("%+.1f%%", max(0, 100*(r.price()/p.USDPerHour-1)))
	}})
}

func (p *planPage) writeSpend() {
	if !p.spend {
		p.isCut = true
		return
	}
	const width = 50
	var bar string
	var legend []string
	drawn, sum := 0, 0.0
	for _, part := range spendParts(p.Spend) {
		sum += part.dollars
		end := max(drawn, int(math.Round(width*sum/p.USDPerHour)))
		bar, drawn = bar+strings.Repeat(part.block, end-drawn), end
		legend = append(legend, fmt.Sprintf("%s %s %.0f%%", part.block, part.name, 100*part.dollars/p.USDPerHour))
	}
	p.heading("Where the money goes", "%s", bar)
	fmt.Fprintln(p, strings.Join(legend, "   "))
}

type spendPart struct {
	block, name string
	dollars     float64
}

func spendParts(s plan.Spend) []spendPart {
	return []spendPart{
		{"█", "pods", s.Pods}, {"▓", "DaemonSets", s.DaemonSets}, {"▒", "reserved", s.Reserved}, {"░", "idle", s.Idle},
	}
}

func (p *planPage) writeRemarks() {
	p.WriteString("\n")
	remark := func(format string, operands ...any) {
		if p.format == Markdown {
			format = "- " + format
		}
		p.say(format, operands...)
	}
	if saving := 1 - p.ArmUSDPerHour/p.USDPerHour; p.ArmUSDPerHour > 0 && saving >= 0.005 {
		remark("Arm would save %.0f%%, %s a month. To allow it, name arm64 in the pods' node affinity.",
			100*saving, monthly(p.USDPerHour-p.ArmUSDPerHour))
	}
	if p.ArmUnasked {
		remark("The fleet has Arm nodes, so the images of their pods must be built for arm64.")
	}
	if slices.ContainsFunc(p.Nodes, func(n plan.Nodes) bool { return platform.LauncherOf(n.Node.Launcher()).Sealed }) {
		remark("The prices leave out Auto Mode's fee, which is said to be about 12%%.")
	}
	if p.SubnetAddresses > 0 && p.singleTypes > 0 {
		remark("The fleet holds %d subnet addresses, with those that the CNI keeps ready.", p.SubnetAddresses)
	}
	if p.Options.Headroom > 0 {
		remark("%.4g%% of each node is kept free.", 100*p.Options.Headroom)
	}
	p.remarkOnTrials(remark)
	for sentence := range strings.SplitSeq(describePrices(p.Prices, p.Spot, p.format), "\n") {
		remark("%s", sentence)
	}
	if p.isCut {
		remark("-o wide shows the whole page.")
	}
}

// remarkOnTrials says what the fleet was held to.
func (p *planPage) remarkOnTrials(remark func(format string, operands ...any)) {
	zones := map[string]bool{}
	for _, n := range p.Nodes {
		zones[n.Zone] = true
	}
	if !zones[""] {
		remark("The nodes are in %s: -o json says which is where.", Plural(len(zones), "zone"))
	}
	if p.Options.Survive != "" {
		remark("The fleet is sized for the loss of any one %s.", p.Options.Survive)
	}
	switch {
	case p.Trials == 0:
		remark("The pods fit if each one's node is chosen. The fleet was not tried against the default scheduler.")
	case p.PendingPods == 0:
		remark("A model of the default scheduler placed every pod in %d shuffled orders.", p.Trials)
	default:
		remark("A model of the default scheduler left %.2g%% of the pods Pending, as the mean of %d shuffled orders.",
			100*p.PendingPods/float64(p.Pods), p.Trials)
	}
}

func (p *planPage) writeFindings() {
	if len(p.Findings) == 0 {
		return
	}
	p.heading("Findings", "%d", len(p.Findings))
	_ = List[engine.Folded]{Rows: slices.Values(engine.Fold(p.Findings)), Table: []Column[engine.Folded]{
		{Title: "SEVERITY", Cell: func(f *engine.Folded) string { return f.Severity.String() }},
		{Title: "ID", Cell: func(f *engine.Folded) string { return string(f.ID) }},
		{Title: "WHERE", Cell: func(f *engine.Folded) string { return f.Where() }},
		{Title: "MESSAGE", Cell: func(f *engine.Folded) string { return f.Message() + also(*f) }},
	}}.Write(p, p.format) // a Builder cannot fail
}
