package document

import "fmt"

// MaxBytes is the most that a file may hold, with what it decompresses to.
const MaxBytes = 4 << 20

const (
	maxValues   = 200_000
	maxDepth    = 100
	maxKeys     = 5000
	maxWrappers = 3
	// maxTOMLBytes is eight times what EC2 allows for user data.
	maxTOMLBytes = 128 << 10
)

// LimitError is input past one of our own limits, which its real consumer may well take.
type LimitError string

func (e LimitError) Error() string { return string(e) }

// ErrTooLarge is a file above [MaxBytes].
const ErrTooLarge = LimitError("larger than the limit of 4 MiB, counting what it decompresses to")

// budget is what one file may still use, with all that is packed or aliased inside it.
type budget struct {
	bytes, values, textBytes int
}

func newBudget() *budget {
	return &budget{bytes: MaxBytes, values: maxValues, textBytes: 4 * MaxBytes}
}

// spend counts one value. An alias to its own ancestor runs into the depth limit.
func (b *budget) spend(textBytes, depth int) error {
	b.values, b.textBytes = b.values-1, b.textBytes-textBytes
	switch {
	case depth > maxDepth:
		return LimitError(fmt.Sprintf("nested beyond the limit of %d levels", maxDepth))
	case b.values < 0 || b.textBytes < 0:
		return LimitError(fmt.Sprintf("above the limit of %d values or %d MiB of text, counting each use of an alias", maxValues, 4*MaxBytes>>20))
	}
	return nil
}

// entries builds a map in which a repeated key replaces the earlier one.
type entries struct {
	values []Value
	index  map[string]int
}

func (e *entries) set(value Value) error {
	if i, repeated := e.index[value.Key]; repeated {
		value.replaces = e.values[i].Line
		e.values[i] = value
		return nil
	}
	if len(e.values) == maxKeys {
		return LimitError(fmt.Sprintf("line %d: a map has more than the limit of %d keys", value.Line, maxKeys))
	}
	if e.index == nil {
		e.index = map[string]int{}
	}
	e.index[value.Key], e.values = len(e.values), append(e.values, value)
	return nil
}
