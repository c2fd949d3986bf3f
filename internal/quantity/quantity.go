// Package quantity parses Kubernetes quantities within limits, and prints them.
// resource.ParseQuantity alone can take minutes over "1e-999999999", and
// silently caps what does not fit.
package quantity

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

const (
	// MaxWhole is the largest amount, 1Ei, so that a few can be added without overflow.
	MaxWhole = 1 << 60
	// MaxCPUs is the largest number of CPUs, which fits an int64 even as nanocores.
	MaxCPUs     = 1 << 30
	maxLength   = 64
	maxExponent = 30
)

// Parse returns a quantity from 0 to 1Ei. Its errors leave it to the caller to name the field and the value.
func Parse(text string) (resource.Quantity, error) {
	if len(text) > maxLength {
		return resource.Quantity{}, fmt.Errorf("longer than the limit of %d characters", maxLength)
	}
	if e := strings.LastIndexAny(text, "eE"); e >= 0 {
		// Atoi gives 0 for the suffixes E and Ei, and the nearest int for what overflows.
		if exponent, _ := strconv.Atoi(text[e+1:]); exponent > maxExponent || exponent < -maxExponent {
			return resource.Quantity{}, fmt.Errorf("the exponent is beyond the limit of ±%d", maxExponent)
		}
	}
	q, err := resource.ParseQuantity(text)
	switch {
	case err != nil:
		return resource.Quantity{}, errors.New("not a quantity; write it like 250m, 500Mi or 1G, with no B and no space")
	case q.Sign() < 0:
		return resource.Quantity{}, errors.New("must not be negative")
	}
	if compared := q.DeepCopy(); compared.CmpInt64(MaxWhole) > 0 {
		return resource.Quantity{}, errors.New("above the limit of 1Ei")
	}
	return q, nil
}

// Whole parses a number of bytes or devices, rounding a fraction up.
func Whole(text string) (int64, error) {
	q, err := Parse(text)
	return q.Value(), err
}

// CPU parses a number of CPUs into units of the given scale, rounding a fraction up.
func CPU(text string, scale resource.Scale) (int64, error) {
	q, err := Parse(text)
	if err == nil && q.Value() > MaxCPUs {
		return 0, fmt.Errorf("above the limit of %d CPUs", MaxCPUs)
	}
	return q.ScaledValue(scale), err
}

// OfBytes returns the quantity of n bytes.
func OfBytes(n int64) resource.Quantity { return *resource.NewQuantity(n, resource.BinarySI) }

// OfMillicores returns the quantity of n millicores.
func OfMillicores(n int64) resource.Quantity {
	return *resource.NewMilliQuantity(n, resource.DecimalSI)
}

// OfCount returns the quantity of n pods or devices.
func OfCount[N int | int64](n N) resource.Quantity {
	return *resource.NewQuantity(int64(n), resource.DecimalSI)
}

// Bytes prints an exact quantity such as 574Mi.
func Bytes(n int64) string { return new(OfBytes(n)).String() }

// Millicores prints an exact quantity such as 1930m.
func Millicores(n int64) string { return new(OfMillicores(n)).String() }

// Rounded prints bytes for people: 574Mi, 6.84Gi.
func Rounded(n int64) string {
	if magnitude := max(n, -n); magnitude >= 1<<30 {
		return strconv.FormatFloat(float64(n)/(1<<30), 'f', 2, 64) + "Gi"
	} else if magnitude >= 1<<20 {
		return strconv.FormatFloat(float64(n)/(1<<20), 'f', 0, 64) + "Mi"
	}
	return Bytes(n)
}
