package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/internal/spelling"
)

// choice is a flag with a fixed set of values.
type choice[T ~string] struct {
	value   *T
	allowed []string
}

func (c choice[T]) String() string { return string(*c.value) }

func (c choice[T]) Type() string { return strings.Join(c.allowed, "|") }

func (c choice[T]) Set(text string) error {
	if text = strings.ToLower(text); !slices.Contains(c.allowed, text) {
		return fmt.Errorf("must be one of %s", strings.Join(c.allowed, ", "))
	}
	*c.value = T(text)
	return nil
}

func addChoice[T ~string](cmd *cobra.Command, value *T, name, shorthand, usage string, allowed ...string) {
	cmd.Flags().VarP(choice[T]{value, allowed}, name, shorthand, usage)
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(allowed, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

// amount is a flag that takes a Kubernetes quantity.
type amount struct {
	value    *int64
	parse    func(string) (int64, error)
	positive bool
}

func bytesFlag(value *int64) amount { return amount{value: value, parse: quantity.Whole} }

// sizeFlag refuses 0, which the library would read as "not given".
func sizeFlag(value *int64) amount { return amount{value, quantity.Whole, true} }

func cpuFlag(value *int64) amount {
	return amount{value: value, parse: func(text string) (int64, error) { return quantity.CPU(text, resource.Milli) }}
}

func (a amount) String() string { return "" }

func (a amount) Type() string { return "quantity" }

func (a amount) Set(text string) (err error) {
	if *a.value, err = a.parse(strings.TrimSpace(text)); err == nil && a.positive && *a.value == 0 {
		return fmt.Errorf("must be above 0")
	}
	return err
}

type pair struct{ name, value string }

// splitPairs reads the values of a flag of the form a=1,b=2. A comma inside an expression's brackets does not split.
func splitPairs(flag string, values []string) ([]pair, error) {
	var pairs []pair
	for _, value := range values {
		depth := 0
		parts := strings.FieldsFunc(value, func(r rune) bool {
			switch r {
			case '(', '[', '{':
				depth++
			case ')', ']', '}':
				depth--
			}
			return r == ',' && depth <= 0
		})
		for _, part := range parts {
			name, text, ok := strings.Cut(part, "=")
			if !ok {
				return nil, fmt.Errorf("--%s %s: expected pairs of the form name=value", flag, spelling.Quote(part))
			}
			pairs = append(pairs, pair{strings.TrimSpace(name), strings.TrimSpace(text)})
		}
	}
	return pairs, nil
}
