package report

import (
	"io"
	"iter"
)

// List is a command's results. Rows are written as they come, so they need not all be in memory.
type List[T any] struct {
	Rows iter.Seq[T]
	// Table has the columns for people, and CSV the exact ones.
	Table, CSV []Column[T]
	// Record returns a row's JSON object. If it is nil, the row itself is encoded.
	Record func(*T) any
	// MaxRows, unless 0, is how many rows the format [Table] shows. A line under them counts the rest.
	MaxRows int
	// NoHeaders leaves the titles out of [Wide] and [CSV].
	NoHeaders bool

	// rowsBeyond counts rows that are not among Rows, and that [Wide] would show.
	rowsBeyond int
	// isSummary says that [Wide] has no such table, but the rows that it sums up.
	isSummary bool
}

// Column is one column of a table or a CSV file.
type Column[T any] struct {
	Title string
	Cell  func(*T) string
	// Optional columns are left out of a table in which they would be empty.
	Optional bool
	// Spare, unless 0, lets the format [Table] leave the column out to fit the screen. The highest goes first.
	Spare int
	// Elides lets the format [Table] shorten the cells, which must be names and not figures.
	Elides bool
}

// Write writes the list in a format.
func (l List[T]) Write(w io.Writer, f Format) error {
	write := formats()[f].list
	if write == nil {
		return f.cannot()
	}
	return write(w, l)
}

// list is a [List] as the formats see it.
type list interface {
	records() iter.Seq[any]
	rounded() grid
	exact() grid
}

// grid is a list's cells, already [Printable].
type grid struct {
	titles               []string
	optional, elides     []bool
	spare                []int
	rows                 iter.Seq[[]string]
	maxRows, rowsBeyond  int
	noHeaders, isSummary bool
}

func (l List[T]) records() iter.Seq[any] {
	return func(yield func(any) bool) {
		for row := range l.Rows {
			var record any = &row
			if l.Record != nil {
				record = l.Record(&row)
			}
			if !yield(record) {
				return
			}
		}
	}
}

func (l List[T]) rounded() grid { return l.grid(l.Table) }

func (l List[T]) exact() grid { return l.grid(l.CSV) }

func (l List[T]) grid(columns []Column[T]) grid {
	g := grid{maxRows: l.MaxRows, rowsBeyond: l.rowsBeyond, noHeaders: l.NoHeaders, isSummary: l.isSummary}
	g.rows = func(yield func([]string) bool) {
		for row := range l.Rows {
			cells := make([]string, len(columns))
			for i, c := range columns {
				cells[i] = Printable(c.Cell(&row))
			}
			if !yield(cells) {
				return
			}
		}
	}
	for _, c := range columns {
		g.titles, g.optional = append(g.titles, c.Title), append(g.optional, c.Optional)
		g.spare, g.elides = append(g.spare, c.Spare), append(g.elides, c.Elides)
	}
	return g
}
