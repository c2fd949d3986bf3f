package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/app"
)

// MonthlyCost is a whole group's at its desired size, in dollars. A side without the group is 0.
type MonthlyCost struct {
	Before float64 `json:"before"`
	After  float64 `json:"after"`
}

// monthlyCostOf returns nil unless both sides are known.
func monthlyCostOf(c *app.GroupChange) *MonthlyCost {
	if c.CostBefore == nil || c.CostAfter == nil {
		return nil
	}
	inCents := func(cost *app.Cost) float64 {
		return math.Round(100*hoursPerMonth*cost.USDPerHour*float64(cost.Desired)) / 100
	}
	return &MonthlyCost{inCents(c.CostBefore), inCents(c.CostAfter)}
}

// describeCost returns "" if the cost stays, or is not known.
func describeCost(c *app.GroupChange) string {
	before, after := c.CostBefore, c.CostAfter
	if before == nil || after == nil {
		return ""
	}
	rise := func(old, current int) float64 {
		return after.USDPerHour*float64(current) - before.USDPerHour*float64(old)
	}
	least := rise(before.Min, after.Min)
	desired := rise(before.Desired, after.Desired)
	most := rise(before.Max, after.Max)
	if max(math.Abs(least), math.Abs(desired), math.Abs(most)) < 1e-9 {
		return ""
	}
	text := fmt.Sprintf("%s → %s (%s) at the desired size; %s at the minimum, %s at the maximum",
		monthly(before.USDPerHour*float64(before.Desired)), monthly(after.USDPerHour*float64(after.Desired)),
		signedMonthly(desired), signedMonthly(least), signedMonthly(most))
	if first := cmp.Or(after.FirstOfSeveral, before.FirstOfSeveral); first != "" {
		text += "; priced as the first type, " + first
	}
	return text
}

// bill sums what the groups' changes cost.
type bill struct {
	usdPerMonth      float64
	priced, unpriced int
	spot             bool
	prices           []instanceinfo.PriceSource
}

func (b *bill) add(c *app.GroupChange) {
	cost := monthlyCostOf(c)
	if cost == nil {
		if len(c.Nodes) > 0 || c.PurchaseChanged || unknownSide(c) != "" {
			b.unpriced++
		}
		return
	}
	if describeCost(c) == "" && (!c.Spot || !c.PurchaseChanged) {
		return
	}
	b.usdPerMonth, b.priced, b.spot = b.usdPerMonth+cost.After-cost.Before, b.priced+1, b.spot || c.Spot
	for _, source := range slices.Concat(c.CostBefore.Prices, c.CostAfter.Prices) {
		if !slices.Contains(b.prices, source) {
			b.prices = append(b.prices, source)
		}
	}
}

// text returns "" if no change has a price.
func (b *bill) text(f Format) string {
	if b.priced == 0 {
		return ""
	}
	total := signedMonthly(b.usdPerMonth/hoursPerMonth) + " a month at the desired sizes"
	if b.unpriced > 0 {
		total += ", without " + Plural(b.unpriced, "change") + " of unknown size or price"
	}
	if f == Markdown {
		total = strings.ReplaceAll(total, "$", `\$`)
	}
	return "\nIn all: " + total + ".\n" + describePrices(b.prices, b.spot, f) + "\n"
}
