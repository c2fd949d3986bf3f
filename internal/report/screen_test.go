package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestATableKeepsToTheScreen(t *testing.T) {
	column := func(title string, width, spare int) Column[string] {
		return Column[string]{Title: title, Spare: spare, Cell: func(*string) string { return strings.Repeat("9", width) }}
	}
	name := Column[string]{Title: "NAME", Elides: true, Cell: func(s *string) string { return *s }}
	written := func(l List[string], f Format) string {
		var out strings.Builder
		require.NoError(t, l.Write(&out, f))
		return out.String()
	}

	l := List[string]{Rows: slices.Values([]string{"a", "b", "c"}), MaxRows: 2}
	l.Table = []Column[string]{name, column("FIRST", 40, 2), column("SECOND", 40, 1), column("KEPT", 40, 0)}
	assert.Regexp(t, `^NAME +SECOND +KEPT\na .*\nb .*\n-o wide shows 1 more row and 1 more column.\n$`, written(l, Table))
	assert.Regexp(t, `^NAME +FIRST +SECOND +KEPT\na .*\nb .*\nc .*\n$`, written(l, Wide))
	l.NoHeaders = true
	assert.Regexp(t, `^a .*\nb .*\nc .*\n$`, written(l, Wide))

	l = List[string]{Rows: slices.Values([]string{"head" + strings.Repeat("-", 100) + "tail"}), Table: []Column[string]{name, column("KEPT", 78, 0)}}
	assert.Contains(t, written(l, Table), "\nhead-----…------tail  "+strings.Repeat("9", 78)+"\n-o wide shows the names in full.\n")
}

func TestWrap(t *testing.T) {
	assert.Equal(t, "  one two\n    three\n    `a b c d`.\n    é é é", Wrap("  one two three `a b c d`. é é é", 9, "    "))
	assert.Equal(t, "one two", Wrap("one two", 0, ""))
}
