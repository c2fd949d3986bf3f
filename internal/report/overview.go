package report

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"slices"
)

// overview shows rows that are one type of one group each. If they do not fit the screen, it sums up each group.
type overview[T any] struct {
	List[T]
	// group returns a number that is the same for all of a group's rows, which are neighbours, and the group's label.
	group        func(*T) (int, string)
	instanceType func(*T) string
	// problem, if set, says why a row's figures do not count.
	problem func(*T) string
	figures []figure[T]
}

// figure is something of which a group has a range.
type figure[T any] struct {
	// title is that of its column in the table of ranges. Without one it has none.
	title string
	spare int
	value func(*T) int64
	text  func(int64) string
	// least and most, where set, say why the types at that end of the range stand out.
	least, most string
}

// tie is the types that share a figure or a problem.
type tie struct {
	value int64
	first string
	count int
}

func (t *tie) add(instanceType string) {
	if t.count++; t.count == 1 {
		t.first = instanceType
	}
}

// challenge lets a type join the tie, or replace it if it is beyond it.
func (t *tie) challenge(instanceType string, value int64, isBeyond bool) {
	if t.count == 0 || isBeyond {
		*t = tie{value: value}
	}
	if value == t.value {
		t.add(instanceType)
	}
}

func (t *tie) names() string {
	if t.count == 1 {
		return t.first
	}
	return fmt.Sprintf("%s and %d more", t.first, t.count-1)
}

// groupRanges is what is kept of a group's rows.
type groupRanges struct {
	number int
	label  string
	all    tie
	// least and most are by figure.
	least, most []tie
	problems    []standout
}

// standout is some types of a group that deserve a look.
type standout struct {
	group, reason, figure string
	types                 tie
}

// fewTypes is as many as a group can have without any standing out.
const fewTypes = 4

// write takes all the rows, and then asks for the tables that follow them in the formats for people.
func (o overview[T]) write(w io.Writer, v View, following func() []list) error {
	if v.Format == Table && v.Order.Top == 0 {
		return o.writeScreen(w, v, following)
	}
	o.NoHeaders = v.NoHeaders
	if err := o.Write(w, v.Format); err != nil || !v.Format.ForPeople() || v.NoHeaders {
		return err
	}
	others := following()
	if slices.ContainsFunc(others, func(l list) bool { return countRows(l) > 0 }) {
		fmt.Fprintln(w)
	}
	return writeTables(w, v.Format, 0, others)
}

func (o overview[T]) writeScreen(w io.Writer, v View, following func() []list) error {
	const leastRoom, closingLines = 10, 2
	first, groups, rows := o.gather()
	lines, others := max(v.Room(), leastRoom), following()
	hasWideGroup := slices.ContainsFunc(groups, func(g *groupRanges) bool { return g.all.count > fewTypes })
	if v.Order.Sort != "" || !hasWideGroup || rows+tableFrame <= lines-keptFor(others, lines) {
		o.Rows, o.rowsBeyond = slices.Values(first), rows-len(first)
		return writeTables(w, Table, lines, append([]list{o.List}, others...))
	}
	tables := []list{o.ranges(groups)}
	if len(groups) <= lines/2 { // otherwise the groups need the room
		tables = append(tables, o.standouts(groups))
	}
	if err := writeTables(w, Table, lines-closingLines, append(tables, others...)); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "\n-o wide lists all %d rows. A glob, or a filter such as --vcpus 4, narrows them.\n", rows)
	return err
}

// gather keeps a screen of rows, and the ranges of all.
func (o overview[T]) gather() (first []T, groups []*groupRanges, rows int) {
	for row := range o.Rows {
		if rows++; rows <= ScreenLines {
			first = append(first, row)
		}
		if number, label := o.group(&row); groups == nil || groups[len(groups)-1].number != number {
			groups = append(groups, &groupRanges{
				number: number, label: label, least: make([]tie, len(o.figures)), most: make([]tie, len(o.figures)),
			})
		}
		o.count(groups[len(groups)-1], &row)
	}
	return first, groups, rows
}

func (o overview[T]) count(g *groupRanges, row *T) {
	name := o.instanceType(row)
	g.all.add(name)
	if o.problem != nil {
		if problem := o.problem(row); problem != "" {
			at := slices.IndexFunc(g.problems, func(s standout) bool { return s.reason == problem })
			if at < 0 {
				at, g.problems = len(g.problems), append(g.problems, standout{group: g.label, reason: problem})
			}
			g.problems[at].types.add(name)
			return
		}
	}
	for i, f := range o.figures {
		value := f.value(row)
		g.least[i].challenge(name, value, value < g.least[i].value)
		g.most[i].challenge(name, value, value > g.most[i].value)
	}
}

func (o overview[T]) ranges(groups []*groupRanges) list {
	type group = *groupRanges
	columns := []Column[group]{
		{Title: "GROUP", Optional: true, Elides: true, Cell: func(g *group) string { return (*g).label }},
		{Title: "TYPES", Cell: func(g *group) string {
			if all := (*g).all; all.count > 1 {
				return Plural(all.count, "type")
			}
			return (*g).all.first
		}},
	}
	for i, f := range o.figures {
		if f.title == "" {
			continue
		}
		columns = append(columns, Column[group]{Title: f.title, Spare: f.spare, Optional: true, Cell: func(g *group) string {
			if (*g).least[i].count == 0 {
				return ""
			}
			return span(f.text((*g).least[i].value), f.text((*g).most[i].value))
		}})
	}
	return List[group]{Rows: slices.Values(groups), isSummary: true, Table: columns}
}

func span(from, to string) string {
	if from == to {
		return from
	}
	return cmp.Or(from, "0") + "–" + to
}

func (o overview[T]) standouts(groups []*groupRanges) list {
	return List[standout]{Rows: o.standoutRows(groups), isSummary: true, Table: []Column[standout]{
		{Title: "GROUP", Optional: true, Elides: true, Cell: func(s *standout) string { return s.group }},
		{Title: "STANDS-OUT", Cell: func(s *standout) string { return s.reason }},
		{Title: "FIGURE", Optional: true, Cell: func(s *standout) string { return s.figure }},
		{Title: "TYPES", Cell: func(s *standout) string { return s.types.names() }},
	}}
}

// standoutRows starts with the problems of all groups, since the screen may end before the rest.
func (o overview[T]) standoutRows(groups []*groupRanges) iter.Seq[standout] {
	var problems, extremes []standout
	for _, g := range groups {
		problems = append(problems, g.problems...)
		for i, f := range o.figures {
			if g.all.count <= fewTypes || g.least[i].value == g.most[i].value {
				continue
			}
			if f.least != "" {
				extremes = append(extremes, standout{
					group: g.label, reason: f.least, figure: f.text(g.least[i].value), types: g.least[i],
				})
			}
			if f.most != "" {
				extremes = append(extremes, standout{
					group: g.label, reason: f.most, figure: f.text(g.most[i].value), types: g.most[i],
				})
			}
		}
	}
	return slices.Values(append(problems, extremes...))
}
