package plan

import (
	"slices"
)

// variety counts the values of labels among some types.
type variety map[string]map[string]bool

// add counts only the labels that have fewer values than they need, and reports whether any got another.
func (v variety) add(c *candidate, minValues map[string]int) (grew bool) {
	for key, least := range minValues {
		if value, has := c.label(key); has && len(v[key]) < least && !v[key][value] {
			if v[key] == nil {
				v[key] = map[string]bool{}
			}
			v[key][value], grew = true, true
		}
	}
	return grew
}

func (v variety) meets(minValues map[string]int) bool {
	for key, least := range minValues {
		if len(v[key]) < least {
			return false
		}
	}
	return true
}

// keepVariety lowers the room of a pool's largest types, since Karpenter fills a node only while
// enough other types would hold its pods.
func (g *Group) keepVariety(candidates []*candidate) {
	if len(g.MinValues) == 0 {
		return
	}
	rooms := make([][]int64, len(candidates))
	for i, c := range candidates {
		rooms[i] = slices.Clone(c.room)
		values, shares := variety{}, make([]float64, len(candidates))
		for j, other := range candidates {
			shares[j] = shareHeld(c.room, other.room)
			if shares[j] >= float64(len(c.room)) && values.add(other, g.MinValues) && values.meets(g.MinValues) {
				break
			}
		}
		for !values.meets(g.MinValues) && slices.Max(shares) >= 0 {
			next := slices.Index(shares, slices.Max(shares))
			shares[next] = -1
			if values.add(candidates[next], g.MinValues) {
				for d, room := range candidates[next].room {
					rooms[i][d] = min(rooms[i][d], room)
				}
			}
		}
	}
	for i, c := range candidates {
		c.room = rooms[i]
	}
}

// shareHeld sums, over the resources, the share of one room that another holds.
func shareHeld(room, other []int64) (sum float64) {
	for d, amount := range room {
		if other[d] >= amount {
			sum++
		} else {
			sum += max(0, float64(other[d])/float64(max(amount, 1)))
		}
	}
	return sum
}
