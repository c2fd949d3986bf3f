package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize/instanceinfo"
)

const hoursPerMonth = 730

// usd prints about four digits, and at least the cents.
func usd(dollars float64) string {
	return "$" + strconv.FormatFloat(dollars, 'f', min(4, max(2, 3-int(math.Floor(math.Log10(dollars+1e-9))))), 64)
}

func monthly(dollarsPerHour float64) string {
	return fmt.Sprintf("$%.0f", dollarsPerHour*hoursPerMonth)
}

func signedMonthly(dollarsPerHour float64) string {
	if dollarsPerHour < 0 {
		return "-" + monthly(-dollarsPerHour)
	}
	return "+" + monthly(dollarsPerHour)
}

// dollars prints nothing for an unknown price, and never rounds a known one to 0.
func dollars(amount float64, decimals int) string {
	if amount == 0 {
		return ""
	}
	if decimals >= 0 && amount < math.Pow10(-decimals) {
		return fmt.Sprintf("%.1e", amount)
	}
	return strconv.FormatFloat(amount, 'f', decimals, 64)
}

// describePrices says where a page's figures are from, and how they treat any spot nodes.
func describePrices(prices []instanceinfo.PriceSource, hasSpot bool, f Format) string {
	sources := strings.Join(priceSources(prices), " and ")
	if f == Markdown {
		sources = markdownText(sources)
	}
	text := fmt.Sprintf("Figures are %s, at %d hours a month.", Printable(sources), hoursPerMonth)
	isOnDemand := func(s instanceinfo.PriceSource) bool { return strings.Contains(s.Kind, "on-demand") }
	switch {
	case hasSpot && slices.ContainsFunc(prices, isOnDemand):
		text += "\nSpot is priced as on-demand."
	case hasSpot:
		text += "\nSpot and on-demand are priced alike."
	}
	return text
}

func priceSources(prices []instanceinfo.PriceSource) []string {
	sources := []string{}
	for _, source := range prices {
		sources = append(sources, source.String())
	}
	return sources
}
