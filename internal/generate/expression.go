package generate

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/internal/syntax"
	"github.com/nodesize/nodesize/maxpods"
)

// limits are all that nodeadm's expression can see of a type.
type limits struct{ enis, addresses int }

func limitsOf(c *choice) limits { return limits{c.DefaultMaxENIs, c.IPv4AddressesPerInterface} }

// levelAlike gives types with the same limits the fewest pods among them, since nodeadm cannot tell them apart.
func (d *draft) levelAlike() {
	least := map[limits]choice{}
	for _, c := range d.choices {
		if other, seen := least[limitsOf(&c)]; !seen || c.pods < other.pods {
			least[limitsOf(&c)] = c
		}
	}
	var lowered []string
	for i := range d.choices {
		c := &d.choices[i]
		if pods := least[limitsOf(c)].pods; pods < c.pods {
			c.pods, c.short, lowered = pods, false, append(lowered, c.InstanceType)
		}
	}
	if len(lowered) > 0 {
		d.comments = append(d.comments, "The expression sees only ENI limits, which "+spelling.FirstFew(lowered)+" share with a smaller type.",
			"To get more from them, write a file for each size.")
	}
}

// expression returns CEL that gives each type its pods: the formula that fits most, after the types that depart from it.
func (d *draft) expression(karpenter bool) string {
	var formulas []syntax.Formula
	for _, c := range d.choices {
		f := syntax.Formula{Karpenter: karpenter, MaxENIs: d.Settings.CNI.MaxENI, Cap: maxpods.Ceiling(c.VCPUs)}
		if c.addresses != nil {
			f.Allow(c.InstanceInfo, *c.addresses)
		}
		if !slices.Contains(formulas, f) {
			formulas = append(formulas, f)
		}
	}
	best, fewest := "", len(d.choices)+1
	consider := func(text string, formula func(*choice) int) {
		if chain, count := d.exceptions(karpenter, formula); count < fewest {
			best, fewest = chain+text, count
		}
	}
	for _, f := range formulas {
		consider(f.String(), func(c *choice) int { return valueOf(f, c) })
		if karpenter {
			consider(f.Under("vcpus > 30 ? 250 : 110"), func(c *choice) int {
				f.Cap = maxpods.Ceiling(c.VCPUs)
				return valueOf(f, c)
			})
		}
	}
	return best
}

func valueOf(f syntax.Formula, c *choice) int {
	pods, _ := f.MaxPods(c.InstanceInfo, 0) // it has no errors
	return pods
}

// exceptions returns a chain of conditions, one for each count of pods that the formula does not give, and counts their types.
func (d *draft) exceptions(byName bool, formula func(*choice) int) (text string, types int) {
	var counts []int
	conditions := map[int][]string{}
	for i := range d.choices {
		c := &d.choices[i]
		if formula(c) == c.pods {
			continue
		}
		types++
		condition := fmt.Sprintf("default_enis == %d && ips_per_eni == %d", c.DefaultMaxENIs, c.IPv4AddressesPerInterface)
		if byName {
			condition = "'" + c.InstanceType + "'"
		}
		if conditions[c.pods] == nil {
			counts = append(counts, c.pods)
		}
		if !slices.Contains(conditions[c.pods], condition) {
			conditions[c.pods] = append(conditions[c.pods], condition)
		}
	}
	var chain strings.Builder
	for _, pods := range counts {
		condition := strings.Join(conditions[pods], " || ")
		if byName {
			condition = "instance_type in [" + strings.Join(conditions[pods], ", ") + "]"
		}
		fmt.Fprintf(&chain, "%s ? %d : ", condition, pods)
	}
	return chain.String(), types
}
