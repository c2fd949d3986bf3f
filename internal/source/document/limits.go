package document

import (
	"fmt"
	"slices"
	"strings"
)

// MaxBytes is the most that a document may hold, or a file that is read whole, with what it decompresses to.
const MaxBytes = 4 << 20

const (
	maxValues   = 200_000
	maxDepth    = 100
	maxKeys     = 5000
	maxWrappers = 3
	// maxTOMLBytes is eight times what EC2 allows for user data.
	maxTOMLBytes = 128 << 10

	// maxSeparators is checked before parsing, since two million values take longer than a refusal should.
	maxSeparators = 2 * maxValues
	// maxAnchoredValues bounds what is kept from one batch of a list for the next.
	maxAnchoredValues = 400_000
	// maxExpansion is how many times its own size aliases may make a long file.
	maxExpansion = 16
	// batchBytes is how much of a long list is parsed at once.
	batchBytes = 256 << 10
)

func separators(text string) int {
	return strings.Count(text, ",") + strings.Count(text, "\n") + strings.Count(text, "- ")
}

// LimitError is input past one of our own limits, which its real consumer may well take.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// ErrTooLarge is a file above [MaxBytes].
const ErrTooLarge = LimitError("larger than the limit of 4 MiB, counting what it decompresses to")

const (
	errLongDocument = LimitError("one document is larger than the limit of 4 MiB")
	errSeparators   = LimitError("above the limit of 400000 lines, commas and list items")
	errAnchors      = LimitError("a list's anchors hold more than the limit of 400000 values")
	errExpansion    = LimitError("aliases expand the file beyond the limit of 16 times its size")
)

// budget is what one file may still use, with all that is packed or aliased inside it.
type budget struct {
	bytes, values, textBytes int
	// keys is the most for each map.
	keys int
}

func newBudget() *budget {
	return &budget{bytes: MaxBytes, values: maxValues, textBytes: 4 * MaxBytes, keys: maxKeys}
}

// spend counts one value. An alias to its own ancestor runs into the depth limit.
func (b *budget) spend(textBytes, depth int) error {
	b.values, b.textBytes = b.values-1, b.textBytes-textBytes
	switch {
	case depth > maxDepth:
		return LimitError(fmt.Sprintf("nested beyond the limit of %d levels", maxDepth))
	case b.values < 0 || b.textBytes < 0:
		return LimitError(fmt.Sprintf("above the limit of %d values or %d MiB of text, counting each use of an alias",
			maxValues, 4*MaxBytes>>20))
	}
	return nil
}

// entries builds a map in which a repeated key replaces the earlier one.
type entries struct {
	values []Value
	limit  int
	// index is made only for a map that is too long to search.
	index map[string]int
}

// find returns the position of a key, or -1.
func (e *entries) find(key string) int {
	const longestSearch = 32
	if len(e.values) <= longestSearch {
		return slices.IndexFunc(e.values, func(v Value) bool { return v.Key == key })
	}
	if e.index == nil {
		e.index = map[string]int{}
	}
	for i := len(e.index); i < len(e.values); i++ {
		e.index[e.values[i].Key] = i
	}
	if i, found := e.index[key]; found {
		return i
	}
	return -1
}

func (e *entries) set(value Value) error {
	switch i := e.find(value.Key); {
	case i >= 0:
		value.replaces = e.values[i].Line
		e.values[i] = value
	case len(e.values) == e.limit:
		return LimitError(fmt.Sprintf("line %d: a map has more than the limit of %d keys", value.Line, e.limit))
	default:
		e.values = append(e.values, value)
	}
	return nil
}
