package engine

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/internal/spelling"
)

// Choose returns the choice that the text names, in any case.
func Choose(text string, choices []string) (string, error) {
	if text = strings.ToLower(text); !slices.Contains(choices, text) {
		return "", fmt.Errorf("must be one of %s", strings.Join(choices, ", "))
	}
	return text, nil
}

// ParseWhole reads a Kubernetes quantity of bytes or devices.
func ParseWhole(text string) (int64, error) { return quantity.Whole(strings.TrimSpace(text)) }

// ParseCPU reads a Kubernetes quantity as millicores.
func ParseCPU(text string) (int64, error) {
	return quantity.CPU(strings.TrimSpace(text), resource.Milli)
}

func parseInt32(text string) (int32, error) {
	n, err := strconv.ParseInt(text, 0, 32)
	if err != nil {
		return 0, errors.New("must be a whole number below 2147483648")
	}
	return int32(n), nil
}

func parseNumber(text string) (float64, error) {
	n, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return 0, errors.New("must be a number")
	}
	return n, nil
}

// Pair is a name=value.
type Pair struct{ Name, Value string }

func (p Pair) String() string { return spelling.Quote(p.Name + "=" + p.Value) }

// SplitPairs reads text of the form a=1,b=2. A comma inside an expression's brackets does not split.
func SplitPairs(text string) ([]Pair, error) {
	depth := 0
	parts := strings.FieldsFunc(text, func(r rune) bool {
		switch r {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
		return r == ',' && depth <= 0
	})
	var pairs []Pair
	for _, part := range parts {
		name, value, ok := strings.Cut(part, "=")
		if !ok {
			return nil, fmt.Errorf("%s: expected pairs of the form name=value", spelling.Quote(part))
		}
		pairs = append(pairs, Pair{strings.TrimSpace(name), strings.TrimSpace(value)})
	}
	return pairs, nil
}
