// Package spelling compares and quotes what users typed, for error messages.
package spelling

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const maxQuotedBytes = 80

// Quote quotes s, cut short so that a huge value cannot flood a message.
func Quote(s string) string {
	if len(s) > maxQuotedBytes {
		return strconv.Quote(s[:maxQuotedBytes]) + "..."
	}
	return strconv.Quote(s)
}

// Nearest returns the candidates within maxEdits of word, nearest first.
func Nearest(word string, candidates []string, maxEdits int) []string {
	type match struct {
		name  string
		edits int
	}
	var matches []match
	for _, name := range candidates {
		if max(len(name)-len(word), len(word)-len(name)) > maxEdits {
			continue
		}
		if edits := distance(word, name); edits <= maxEdits {
			matches = append(matches, match{name, edits})
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(a.edits, b.edits) })
	var names []string
	for _, m := range matches {
		names = append(names, m.name)
	}
	return names
}

// distance counts insertions, deletions, substitutions and swaps of neighbours.
// It is written here because the pure packages may import no library.
func distance(a, b string) int {
	older, previous, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := 1; i <= len(a); i++ {
		older, previous, row = previous, row, older
		row[0] = i
		for j := 1; j <= len(b); j++ {
			substitute := previous[j-1]
			if a[i-1] != b[j-1] {
				substitute++
			}
			row[j] = min(substitute, previous[j]+1, row[j-1]+1)
			if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				row[j] = min(row[j], older[j-2]+1)
			}
		}
	}
	return row[len(b)]
}

// FirstFew lists up to five names, and counts the rest.
func FirstFew(names []string) string { return First(names, 5) }

// First lists up to that many names, and counts the rest.
func First(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Capitalized makes a phrase, which must not be empty, the start of a sentence.
func Capitalized(s string) string { return strings.ToUpper(s[:1]) + s[1:] }
