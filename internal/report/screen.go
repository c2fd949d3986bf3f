package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nodesize/nodesize/internal/app"
)

// The screen that the format [Table] keeps to.
const (
	ScreenLines   = 30
	ScreenColumns = 100
)

// View is how a user asked to see rows.
type View struct {
	Format Format
	// NoHeaders asks for the rows alone.
	NoHeaders bool
	// Order is as the user gave it.
	Order app.Order
	// Room returns how many lines the format [Table] may take. It is called once all rows have been taken.
	Room func() int
}

// tableFrame is the most that a table takes beside its rows: a gap, the titles, and a line on the rest.
const tableFrame = 3

// writeTables writes lists, whose rows can be taken twice, one under another.
// The format [Table] keeps to that many lines, unless that is 0.
func writeTables(w io.Writer, f Format, lines int, lists []list) error {
	lists = slices.DeleteFunc(lists, func(l list) bool { return countRows(l) == 0 })
	isLimited := f == Table && lines != 0
	for i, l := range lists {
		if isLimited && lines <= tableFrame+min(1, len(lists)-i-1) {
			_, err := fmt.Fprintf(w, "-o wide shows %s.\n", Plural(len(lists)-i, "more table"))
			return err
		}
		var text strings.Builder
		if i > 0 {
			text.WriteString("\n")
		}
		if g := l.rounded(); isLimited {
			g.maxRows = max(1, lines-tableFrame-keptFor(lists[i+1:], lines))
			_ = g.writeFitted(&text) // a Builder never fails
		} else {
			_ = formats()[f].list(&text, l)
		}
		lines -= strings.Count(text.String(), "\n")
		if _, err := io.WriteString(w, text.String()); err != nil {
			return err
		}
	}
	return nil
}

func countRows(l list) (count int) {
	for range l.rounded().rows {
		count++
	}
	return count
}

// keptFor is how many of the lines stay free for the tables that follow: what they need, up to a third.
func keptFor(following []list, lines int) (kept int) {
	for _, l := range following {
		if rows := countRows(l); rows > 0 {
			kept += rows + tableFrame
		}
	}
	return min(kept, lines/3)
}

func writeTable(w io.Writer, l list) error { return l.rounded().writeFitted(w) }

// writeFitted writes what fits the screen, and a line on what does not.
func (g grid) writeFitted(w io.Writer) error {
	var rows [][]string
	moreRows := g.rowsBeyond
	for cells := range g.rows {
		if g.maxRows == 0 || len(rows) < g.maxRows {
			rows = append(rows, cells)
		} else {
			moreRows++
		}
	}
	if len(rows) == 0 {
		return nil
	}
	used := g.usedColumns(rows)
	shown, widths := g.fit(rows, slices.Clone(used))
	var rest []string
	if moreRows > 0 {
		rest = append(rest, Plural(moreRows, "more row"))
	}
	if len(shown) < len(used) {
		rest = append(rest, Plural(len(used)-len(shown), "more column"))
	}
	for _, cells := range rows {
		for _, i := range shown {
			whole := cells[i]
			if cells[i] = elided(whole, widths[i]); cells[i] != whole && rest == nil {
				rest = append(rest, "the names in full")
			}
		}
	}
	err := writeAligned(w, g.lines(rows, shown))
	switch {
	case err != nil:
	case g.isSummary && moreRows > 0:
		_, err = fmt.Fprintf(w, "... and %d more\n", moreRows)
	case !g.isSummary && rest != nil:
		_, err = fmt.Fprintf(w, "-o wide shows %s.\n", strings.Join(rest, " and "))
	}
	return err
}

// fit chooses columns and their widths. It shortens names that are longer than most, then drops spare columns,
// and then shortens names further.
func (g grid) fit(rows [][]string, columns []int) (shown, widths []int) {
	const longName, shortName = 32, 16
	widths = make([]int, len(g.titles))
	for _, cells := range append([][]string{g.titles}, rows...) {
		for i, cell := range cells {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for {
		excess, sparest, longest := -columnGap-ScreenColumns, columns[0], -1
		for _, i := range columns {
			excess += widths[i] + columnGap
			if g.spare[i] >= g.spare[sparest] {
				sparest = i
			}
			if g.elides[i] && (longest < 0 || widths[i] > widths[longest]) {
				longest = i
			}
		}
		switch {
		case excess <= 0:
			return columns, widths
		case longest >= 0 && widths[longest] > longName:
			widths[longest] = max(longName, widths[longest]-excess)
		case g.spare[sparest] > 0:
			columns = slices.DeleteFunc(columns, func(i int) bool { return i == sparest })
		case longest >= 0 && widths[longest] > shortName:
			widths[longest]--
		default:
			return columns, widths
		}
	}
}
