package pack

import "slices"

// scratch is memory that the inner loops reuse. Its counts are all zero between calls.
type scratch struct {
	room     []int64
	scarcity []float64
	// marks counts the items in the bin at hand that have each mark.
	marks []int
	// byItem holds a number for each item, such as its place in a list or its count in a load.
	byItem     []int
	candidates []Share
	picks      []Share
}

func newScratch(p *Problem) scratch {
	dimensions, marks := 0, 0
	for _, item := range p.Items {
		dimensions = len(item.Size)
		for _, mark := range slices.Concat(item.Marks, item.Shuns) {
			marks = max(marks, mark+1)
		}
	}
	return scratch{
		room: make([]int64, dimensions), scarcity: make([]float64, dimensions),
		marks: make([]int, marks), byItem: make([]int, len(p.Items)),
	}
}

// put adds count of the item to the bin at hand, or takes them out if it is negative.
func (c *scratch) put(item *Item, count int) {
	for d, size := range item.Size {
		c.room[d] -= size * int64(count)
	}
	for _, mark := range item.Marks {
		c.marks[mark] += count
	}
}

func (c *scratch) shunned(item *Item) bool {
	for _, mark := range item.Shuns {
		if c.marks[mark] > 0 {
			return true
		}
	}
	return false
}

// gather sums the shares of each item, in a new list.
func (c *scratch) gather(shares []Share) []Share {
	sums := make([]Share, 0, len(shares))
	for _, share := range shares {
		if c.byItem[share.Item] == 0 {
			sums = append(sums, Share{Item: share.Item})
			c.byItem[share.Item] = len(sums)
		}
		sums[c.byItem[share.Item]-1].Count += share.Count
	}
	for _, sum := range sums {
		c.byItem[sum.Item] = 0
	}
	return slices.DeleteFunc(sums, func(sum Share) bool { return sum.Count == 0 })
}

// window is the most items that one fill chooses among, which keeps its time the same however many there are.
const window = 96

// fill adds greedily to what a bin starts with, within the supply. Each step takes the item with the most value
// for its share of the room that is left, so a dimension counts for more as it runs out.
func (s *search) fill(b int, start, supply []Share, value []float64) []Share {
	c := &s.scratch
	copy(c.room, s.Bins[b].Room)
	c.picks = append(c.picks[:0], start...)
	for _, share := range start {
		c.put(&s.Items[share.Item], share.Count)
		c.byItem[share.Item] = share.Count
	}
	s.sample(b, supply)
	for _, share := range start {
		c.byItem[share.Item] = 0
	}

	// Ending early with one item, as often as it fits, can beat going on.
	var sum, bestSum float64
	var bestPicks int
	var bestEnd Share
	for {
		next, end := s.choose(value)
		if next < 0 {
			break
		}
		last := c.candidates[end]
		last.Count = s.Items[last.Item].fitting(c.room, last.Count)
		if ended := sum + float64(value[last.Item]*float64(last.Count)); ended > bestSum {
			bestSum, bestPicks, bestEnd = ended, len(c.picks), last
		}
		candidate := &c.candidates[next]
		item := &s.Items[candidate.Item]
		count := min(candidate.Count, max(1, item.fitting(c.room, 4*candidate.Count)/4))
		c.put(item, count)
		candidate.Count -= count
		c.picks = append(c.picks, Share{candidate.Item, count})
		sum += float64(value[candidate.Item] * float64(count))
	}
	for _, pick := range c.picks {
		c.put(&s.Items[pick.Item], -pick.Count)
	}
	if bestSum > sum*(1+samePrice) {
		c.picks = append(c.picks[:bestPicks], bestEnd)
	}
	return c.gather(c.picks)
}

// sample makes candidates of up to a window of the items that the bin has room for, less what it has of them already.
func (s *search) sample(b int, supply []Share) {
	c, bin, start := &s.scratch, &s.Bins[b], 0
	if len(supply) > window {
		start = s.random.IntN(len(supply))
	}
	c.candidates = c.candidates[:0]
	for _, stretch := range [][]Share{supply[start:], supply[:start]} {
		for _, share := range stretch {
			if len(c.candidates) == window {
				return
			}
			s.steps++
			share.Count -= c.byItem[share.Item]
			if item := &s.Items[share.Item]; share.Count > 0 && bin.Admits[item.Class] && within(item.Size, c.room) {
				c.candidates = append(c.candidates, share)
			}
		}
	}
}

func within(size, room []int64) bool {
	for d, amount := range size {
		if amount > room[d] {
			return false
		}
	}
	return true
}

// choose drops the candidates that no longer fit. Of the others it returns the one to take next,
// and the one that alone would add most; or -1.
func (s *search) choose(value []float64) (next, end int) {
	c := &s.scratch
	for d, room := range c.room {
		c.scarcity[d] = 1 / (float64(room) + 1e-9)
	}
	s.steps += len(c.candidates) + 8
	next, end = -1, -1
	bestDensity, bestEnding, kept := -1.0, -1.0, c.candidates[:0]
	for _, candidate := range c.candidates {
		item := &s.Items[candidate.Item]
		if candidate.Count == 0 || !within(item.Size, c.room) || c.shunned(item) {
			continue
		}
		var sum, largest float64
		for d, size := range item.Size {
			share := float64(float64(size) * c.scarcity[d])
			sum += share
			if share > largest {
				largest = share
			}
		}
		v := value[candidate.Item]
		if favoured := v * (1 + float64(s.bulkFirst*largest)); favoured > bestDensity*sum {
			bestDensity, next = favoured/sum, len(kept)
		}
		if v > bestEnding*largest {
			if ending := v * float64(min(candidate.Count, int(1/largest+1e-6))); ending > bestEnding {
				bestEnding, end = ending, len(kept)
			}
		}
		kept = append(kept, candidate)
	}
	c.candidates = kept
	return next, end
}

// cheapestHolding returns the cheapest available bin that holds the shares together, or -1.
func (s *search) cheapestHolding(shares []Share, spare []int64) int {
	c := &s.scratch
	copy(c.room, s.largest)
	placed := 0
	for _, share := range shares {
		item := &s.Items[share.Item]
		if c.shunned(item) || item.fitting(c.room, share.Count) < share.Count {
			break
		}
		c.put(item, share.Count)
		placed++
	}
	need := make([]int64, len(c.room))
	for d, room := range c.room {
		need[d] = s.largest[d] - room
	}
	for _, share := range shares[:placed] {
		c.put(&s.Items[share.Item], -share.Count)
	}
	s.steps += 2 * placed
	if placed < len(shares) {
		return -1
	}
	s.steps += len(s.bins) / 2
	for _, b := range s.bins {
		bin := &s.Bins[b]
		refused := func(share Share) bool { return !bin.Admits[s.Items[share.Item].Class] }
		if within(need, bin.Room) && bin.Available(spare, 1) > 0 && !slices.ContainsFunc(shares, refused) {
			return b
		}
	}
	return -1
}
