package report

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize/internal/app"
	"github.com/nodesize/nodesize/internal/engine"
	"github.com/nodesize/nodesize/internal/spelling"
)

// section is what a change does to one group, cut down to what people will read.
type section struct {
	// state is "", "added" or "removed", or says which side is not known.
	title, state string
	causes       []cause
	// table starts with its titles, and is nil if no node changes. remark says what it leaves out.
	table  [][]string
	remark string
	// plainTable is the same without percentages, and totals counts the rows at its end that are the whole group's.
	plainTable [][]string
	totals     int
	// cost is the change a month, or "". The last of the causes then has it at length.
	cost         string
	appear, gone []engine.Folded
}

type cause struct{ name, change, where string }

// maxShownTypes lets a pool of hundreds fit on one screen. It is two for each of the measures.
const maxShownTypes = 8

func sectionOf(c *app.GroupChange, f Format) section {
	s := section{title: cmp.Or(c.Label, "Findings on no group"), appear: engine.Fold(c.Appear), gone: engine.Fold(c.Go)}
	nodes := c.Nodes
	switch {
	case c.Added:
		s.state = "added"
	case c.Removed:
		s.state, s.gone = "removed", nil
	case c.UnknownBefore && c.UnknownAfter:
		s.state = "not known before or after the change"
	case unknownSide(c) != "":
		s.state = "not known " + unknownSide(c) + " the change"
	case c.Unseen:
		s.state = "known only in part"
		fallthrough
	default:
		s.causes, nodes = compareTypes(c)
	}
	for _, setting := range c.Settings {
		change := cmp.Or(setting.Before, "not set") + " → " + cmp.Or(setting.After, "not set")
		at := setting.Location
		if at.Line > 0 { // which is shorter, and enough
			at.Path = ""
		}
		s.causes = append(s.causes, cause{setting.Name, change, at.Where()})
	}
	if cost := describeCost(c); cost != "" {
		s.causes = append(s.causes, cause{name: "cost a month", change: cost})
		atDesired := func(c *app.Cost) float64 { return c.USDPerHour * float64(c.Desired) }
		s.cost = signedMonthly(atDesired(c.CostAfter)-atDesired(c.CostBefore)) + " a month"
	}
	if len(nodes) > maxShownTypes && f != Wide {
		s.remark = describeRest(nodes)
		nodes = mostImportant(nodes)
	}
	if len(nodes) > 0 && c.Unchanged > 0 {
		s.remark = strings.TrimSpace(s.remark + " Types that do not change: " + strconv.Itoa(c.Unchanged) + ".")
	}
	if s.table = changeTable(nodes, c, true); f == Table && s.table != nil {
		s.plainTable, s.totals = changeTable(nodes, c, false), len(s.table)-1-len(nodes)
	}
	return s
}

// compareTypes names the types that come and go. It puts a group's only type beside the one that replaces it.
func compareTypes(c *app.GroupChange) ([]cause, []app.NodeChange) {
	came, went := cameAndWent(c.Nodes)
	added, removed := typeNames(came), typeNames(went)
	if len(added) == 1 && len(removed) == 1 && len(c.Nodes)+c.Unchanged == 2 {
		replaced := app.NodeChange{Before: c.Nodes[1].Before, After: c.Nodes[0].After}
		return []cause{{name: "type", change: removed[0] + " → " + added[0]}}, []app.NodeChange{replaced}
	}
	var causes []cause
	if added != nil {
		causes = append(causes, cause{name: "types that come", change: spelling.FirstFew(added)})
	}
	if removed != nil {
		causes = append(causes, cause{name: "types that go", change: spelling.FirstFew(removed)})
	}
	return causes, c.Nodes
}
