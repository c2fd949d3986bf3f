package reserved

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Rate is a share in parts per million. Write 6% as 6 * Percent and 0.25% as Percent / 4.
type Rate int64

const (
	// Percent is one hundredth.
	Percent Rate = 10_000
	// Rest is the UpTo of a last bracket that has no upper edge.
	Rest = math.MaxInt64

	whole = int64(100 * Percent)
)

// Bracket takes Rate of the part of an amount between the previous bracket's edge and UpTo.
type Bracket struct {
	UpTo int64
	Rate Rate
}

// Progression takes a share of each bracket of an amount, as an income tax does.
// It has no unit: edges, minimum, amount and result share whichever the caller
// chooses. It is immutable, and its zero value reserves nothing.
type Progression struct {
	minimum  int64
	brackets []Bracket
}

// NewProgression validates brackets, whose edges must rise and whose rates must
// be 0 to 100%. Nothing is taken of the part above the last edge.
func NewProgression(minimum int64, brackets ...Bracket) (Progression, error) {
	if minimum < 0 {
		return Progression{}, fmt.Errorf("the minimum %d is negative", minimum)
	}
	if len(brackets) == 0 {
		return Progression{}, errors.New("a progression needs at least one bracket")
	}
	var edge int64
	for i, b := range brackets {
		if b.UpTo <= edge {
			return Progression{}, fmt.Errorf("bracket %d: UpTo %d must be above %d", i, b.UpTo, edge)
		}
		if b.Rate < 0 || b.Rate > 100*Percent {
			return Progression{}, fmt.Errorf("bracket %d: the rate of %d parts per million must be 0 to %d", i, b.Rate, whole)
		}
		edge = b.UpTo
	}
	return Progression{minimum, slices.Clone(brackets)}, nil
}

// Apply returns the exact sum over the brackets, rounded down once, or the minimum if that is more.
func (p Progression) Apply(amount int64) int64 {
	var sum, millionths, edge int64
	for _, b := range p.brackets {
		if amount <= edge {
			break
		}
		// Split, so that no product overflows.
		part := min(amount, b.UpTo) - edge
		sum += part / whole * int64(b.Rate)
		millionths += part % whole * int64(b.Rate)
		edge = b.UpTo
	}
	return max(sum+millionths/whole, p.minimum)
}
