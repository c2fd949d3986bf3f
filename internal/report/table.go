package report

import (
	"cmp"
	"io"
	"iter"
	"slices"
	"strings"
	"text/tabwriter"
)

// pageRows is how many rows are aligned together. It is above the number of instance types.
const pageRows = 5000

const columnGap = 2

// pages cuts a grid into tables that each start with the titles, and lack the optional columns that they leave empty.
func (g grid) pages() iter.Seq[[][]string] {
	return func(yield func([][]string) bool) {
		var rows [][]string
		for cells := range g.rows {
			if rows = append(rows, cells); len(rows) == pageRows {
				if !yield(g.page(rows)) {
					return
				}
				rows = nil
			}
		}
		if len(rows) > 0 {
			yield(g.page(rows))
		}
	}
}

func (g grid) page(rows [][]string) [][]string { return g.lines(rows, g.usedColumns(rows)) }

func (g grid) usedColumns(rows [][]string) (used []int) {
	for column, optional := range g.optional {
		if !optional || slices.ContainsFunc(rows, func(cells []string) bool { return cells[column] != "" }) {
			used = append(used, column)
		}
	}
	return used
}

// lines returns the titles and then the rows, with only these columns.
func (g grid) lines(rows [][]string, used []int) [][]string {
	lines := append([][]string{slices.Clone(g.titles)}, rows...)
	for i, cells := range lines {
		for to, from := range used {
			cells[to] = cmp.Or(cells[from], "-")
		}
		lines[i] = cells[:len(used)]
	}
	return lines
}

// writePages puts an empty line between one page and the next.
func writePages(w io.Writer, g grid, write func(io.Writer, [][]string) error) error {
	gap := ""
	for lines := range g.pages() {
		if _, err := io.WriteString(w, gap); err != nil {
			return err
		}
		if err := write(w, lines); err != nil {
			return err
		}
		gap = "\n"
	}
	return nil
}

func writeWide(w io.Writer, l list) error {
	g := l.rounded()
	if !g.noHeaders {
		return writePages(w, g, writeAligned)
	}
	for lines := range g.pages() {
		if err := writeAligned(w, lines[1:]); err != nil {
			return err
		}
	}
	return nil
}

// writeAligned writes lines of cells, which must be [Printable], in columns.
func writeAligned(w io.Writer, lines [][]string) error {
	aligned := tabwriter.NewWriter(w, 0, 0, columnGap, ' ', 0)
	for _, cells := range lines {
		if _, err := io.WriteString(aligned, strings.Join(cells, "\t")+"\n"); err != nil {
			return err
		}
	}
	return aligned.Flush()
}
