package report

import (
	"cmp"
	"io"
	"iter"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/app"
)

// ChangeRow is one object of `diff -o json`. Scripts depend on its keys.
type ChangeRow struct {
	Group string `json:"group"`
	// InstanceType is empty, and both sides are null, where something changed whose nodes are not known,
	// or where only the group's capacity type or limits changed.
	InstanceType string `json:"instanceType"`
	// File is the file that was not read, if that is why.
	File   string   `json:"file,omitempty"`
	Before *NodeRow `json:"before"`
	After  *NodeRow `json:"after"`
	// Unknown is "before" or "after" if that side is null only because it cannot be sized.
	Unknown string `json:"unknown,omitempty"`
	// Settings are the group's sizing settings that differ.
	Settings []SettingRow `json:"settings,omitempty"`
	// GroupUSDPerMonth is the same in each of a group's rows.
	GroupUSDPerMonth *MonthlyCost `json:"groupUsdPerMonth,omitempty"`
}

// SettingRow is a setting that differs. A side on which it is not set is left out.
type SettingRow struct {
	Name   string `json:"name"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
	finding.Location
}

// WriteChanges writes the answer of `diff` in one of the formats of [ForPages]. A table keeps to the lines that are left.
func WriteChanges(w io.Writer, f Format, changes iter.Seq[app.GroupChange], linesLeft int) error {
	write := formats()[f].section
	if write == nil {
		return List[ChangeRow]{Rows: changeRows(changes)}.Write(w, f)
	}
	var forScreen []section
	groups, total := 0, bill{}
	for change := range changes {
		total.add(&change)
		s := sectionOf(&change, f)
		groups++
		if f == Table {
			forScreen = append(forScreen, s)
			continue
		}
		if _, err := io.WriteString(w, strings.Repeat("\n", min(groups-1, 1))); err != nil {
			return err
		}
		if err := write(w, s); err != nil {
			return err
		}
	}
	last := total.text(f)
	switch {
	case groups == 0:
		last = "No node changes.\n"
	case f == Table:
		last = onScreen(forScreen, last, linesLeft)
	}
	_, err := io.WriteString(w, last)
	return err
}

func unknownSide(c *app.GroupChange) string {
	switch {
	case c.UnknownAfter:
		return "after"
	case c.UnknownBefore:
		return "before"
	}
	return ""
}

func changeRows(changes iter.Seq[app.GroupChange]) iter.Seq[ChangeRow] {
	rowOrNull := func(n *app.Node) *NodeRow {
		if n == nil {
			return nil
		}
		return nodeRow(n, false)
	}
	return func(yield func(ChangeRow) bool) {
		for change := range changes {
			var settings []SettingRow
			for _, s := range change.Settings {
				settings = append(settings, SettingRow{Name: s.Name, Before: s.Before, After: s.After, Location: s.Location})
			}
			row := ChangeRow{
				Group: change.Name, File: change.File, Unknown: unknownSide(&change), Settings: settings,
				GroupUSDPerMonth: monthlyCostOf(&change),
			}
			if len(change.Nodes) == 0 && change.Unseen {
				row.Unknown = cmp.Or(row.Unknown, "after")
			}
			if len(change.Nodes) == 0 && (row.Unknown != "" || change.PurchaseChanged) && !yield(row) {
				return
			}
			for _, n := range change.Nodes {
				row.InstanceType = n.Either().Instance.InstanceType
				row.Before = rowOrNull(n.Before)
				row.After = rowOrNull(n.After)
				if !yield(row) {
					return
				}
			}
		}
	}
}
