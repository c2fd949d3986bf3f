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
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/plan"
)

const hoursPerMonth = 730

// planPage is a fleet for people, as a terminal's screen or as Markdown.
type planPage struct {
	*app.Fleet
	strings.Builder
	format Format
}

func writePlanPage(w io.Writer, format Format, f *app.Fleet) error {
	p := &planPage{Fleet: f, format: format}
	placed := f.Pods
	for _, u := range f.Unplaced {
		placed -= u.Count
	}
	if f.Incomplete {
		p.WriteString("Not all manifests were read, so the plan may be too small. Of those that were, it holds ")
	} else {
		p.WriteString("The plan holds ")
	}
	if placed < f.Pods {
		fmt.Fprintf(p, "%d of ", placed)
	}
	fmt.Fprintf(p, "the %s of %s, beside their DaemonSets.\n", Plural(f.Pods, "pod"), Plural(f.Workloads, "workload"))
	if len(f.Nodes) > 0 {
		p.writeMix()
		p.writeSingleTypes()
		p.writeSpend()
		p.writeRemarks()
	}
	if format == Markdown {
		p.writeFindings()
	}
	_, err := io.WriteString(w, p.String())
	return err
}

// usd prints about four digits, and at least the cents.
func usd(dollars float64) string {
	return "$" + strconv.FormatFloat(dollars, 'f', min(4, max(2, 3-int(math.Floor(math.Log10(dollars+1e-9))))), 64)
}

func monthly(dollarsPerHour float64) string {
	return fmt.Sprintf("$%.0f", dollarsPerHour*hoursPerMonth)
}

// heading starts a part. In Markdown a dollar sign could start a formula.
func (p *planPage) heading(title, format string, operands ...any) {
	text := fmt.Sprintf(format, operands...)
	if p.format == Markdown {
		fmt.Fprintf(p, "\n**%s:** %s\n\n", title, strings.ReplaceAll(text, "$", `\$`))
	} else {
		fmt.Fprintf(p, "\n%s: %s\n", title, text)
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
		{Title: "GROUP", Optional: true, Cell: func(r *typeRow) string { return r.group }},
		{Title: "TYPE", Cell: func(r *typeRow) string { return r.node.Instance.InstanceType }},
		{Title: "NODES", Cell: func(r *typeRow) string { return strconv.Itoa(r.count) }},
		{Title: "USD/HOUR", Cell: func(r *typeRow) string { return usd(r.price())[1:] }},
		{Title: "USD/MONTH", Cell: func(r *typeRow) string { return monthly(r.price())[1:] }},
	}
	_ = List[typeRow]{Rows: slices.Values(rows), Table: append(columns, more...)}.Write(p, p.format) // a Builder cannot fail
}

func (p *planPage) writeMix() {
	var rows []typeRow
	nodes := 0
	for _, n := range p.Nodes {
		at := slices.IndexFunc(rows, func(r typeRow) bool { return r.node == n.Node })
		if at < 0 {
			at, rows = len(rows), append(rows, typeRow{group: p.Groups[n.Group].Label, node: n.Node, workloads: map[string]int{}})
		}
		rows[at].count, nodes = rows[at].count+n.Count, nodes+n.Count
		for name, each := range n.Pods {
			rows[at].pods += each * n.Count
			rows[at].workloads[name] += each * n.Count
		}
	}
	slices.SortStableFunc(rows, func(a, b typeRow) int { return cmp.Compare(b.price(), a.price()) })
	bound := "No fleet is cheaper."
	if gain := math.Ceil(1000*(1-p.LowerBoundUSDPerHour/p.USDPerHour)-0.1) / 10; gain > 0 {
		bound = fmt.Sprintf("No fleet is below %s (%.1f%% less).", usd(p.LowerBoundUSDPerHour), gain)
	}
	if p.TightUSDPerHour < p.USDPerHour {
		bound = fmt.Sprintf("Packed tightly, %s. %s", usd(p.TightUSDPerHour), bound)
	}
	p.heading("Cheapest mix", "%s for %s an hour, %s a month. %s",
		Plural(nodes, "node"), usd(p.USDPerHour), monthly(p.USDPerHour), bound)

	const screenRows = 10
	shown := rows
	if p.format == Table && len(rows) > screenRows {
		shown = rows[:screenRows-1]
	}
	p.writeRows(shown,
		Column[typeRow]{Title: "PODS", Cell: func(r *typeRow) string { return strconv.Itoa(r.pods) }},
		Column[typeRow]{Title: "WORKLOADS", Cell: (*typeRow).mostly})
	if rest := rows[len(shown):]; len(rest) > 0 {
		price := 0.0
		for _, r := range rest {
			price += r.price()
		}
		fmt.Fprintf(p, "... and %d more types for %s an hour: -o markdown lists them, and --max-types allows fewer.\n",
			len(rest), usd(price))
	}
}

func (p *planPage) writeSingleTypes() {
	if len(p.SingleType) == 0 {
		p.heading("Cheapest single types", "none was found that makes a whole fleet by itself.")
		return
	}
	p.heading("Cheapest single types", "for one node group.")
	var rows []typeRow
	for _, s := range p.SingleType[:min(len(p.SingleType), 3)] {
		rows = append(rows, typeRow{group: p.Groups[s.Group].Label, node: s.Node, count: s.Count})
	}
	p.writeRows(rows, Column[typeRow]{Title: "OVER-MIX", Cell: func(r *typeRow) string {
		return fmt.Sprintf("%+.1f%%", max(0, 100*(r.price()/p.USDPerHour-1)))
	}})
}

func (p *planPage) writeSpend() {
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
	p.heading("Where the mix's money goes", "%s", bar)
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
		text := fmt.Sprintf(format, operands...)
		if p.format == Markdown {
			text = "- " + strings.ReplaceAll(text, "$", `\$`)
		}
		fmt.Fprintln(p, text)
	}
	if saving := 1 - p.ArmUSDPerHour/p.USDPerHour; p.ArmUSDPerHour > 0 && saving >= 0.005 {
		remark("Arm would save %.0f%%, %s a month. To allow it, name arm64 in the pods' node affinity.",
			100*saving, monthly(p.USDPerHour-p.ArmUSDPerHour))
	}
	if p.ArmUnasked {
		remark("The mix has Arm nodes, so the images of their pods must be built for arm64.")
	}
	if slices.ContainsFunc(p.Nodes, func(n plan.Nodes) bool { return platform.LauncherOf(n.Node.Launcher()).Sealed }) {
		remark("The prices leave out Auto Mode's fee, which is said to be about 12%%.")
	}
	if p.SubnetAddresses > 0 {
		remark("The mix holds %d subnet addresses, with those that the CNI keeps ready.", p.SubnetAddresses)
	}
	if p.Options.Headroom > 0 {
		remark("%.4g%% of each node is kept free.", 100*p.Options.Headroom)
	}
	p.remarkOnTrials(remark)
	remark("%s", describePrices(p.Prices, false, p.format))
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
		remark("The mix is sized for the loss of any one %s.", p.Options.Survive)
	}
	switch {
	case p.Trials == 0:
		remark("The pods fit if each one's node is chosen. The mix was not tried against the default scheduler.")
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
	_ = List[app.Folded]{Rows: slices.Values(app.Fold(p.Findings)), Table: []Column[app.Folded]{
		{Title: "SEVERITY", Cell: func(f *app.Folded) string { return f.Severity.String() }},
		{Title: "ID", Cell: func(f *app.Folded) string { return string(f.ID) }},
		{Title: "WHERE", Cell: func(f *app.Folded) string { return f.Where() }},
		{Title: "MESSAGE", Cell: func(f *app.Folded) string { return f.Message() + also(*f) }},
	}}.Write(p, p.format) // a Builder cannot fail
}
