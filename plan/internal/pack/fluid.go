package pack

import (
	"math"
	"slices"
)

// valueAsFluid gives the first values and the first bound. It pretends that items can be poured into any bin,
// so that only each dimension's total matters, and finds what a unit of each dimension is then worth.
func (s *search) valueAsFluid() {
	demand := make([]float64, len(s.scratch.room))
	for _, share := range s.wanted {
		for d, size := range s.Items[share.Item].Size {
			demand[d] += float64(float64(size) * float64(share.Count))
		}
	}
	// covers is the share of each dimension's demand that a dollar of each bin holds.
	covers := make([][]float64, len(s.bins))
	for k, b := range s.bins {
		for d, room := range s.Bins[b].Room {
			share := 1.0
			if float64(room) < demand[d] {
				share = float64(room) / demand[d]
			}
			covers[k] = append(covers[k], share/s.cost(b, s.penalty))
		}
	}
	weights, least := lowestPeak(len(demand), 400, func(weights []float64) (float64, []float64) {
		s.steps += len(covers) / 2
		peak, at := 0.0, demand
		for _, cover := range covers {
			if height := dot(weights, cover); height > peak {
				peak, at = height, cover
			}
		}
		return peak, at
	})
	s.value = make([]float64, len(s.Items))
	for _, share := range s.wanted {
		for d, size := range s.Items[share.Item].Size {
			s.value[share.Item] += weights[d] * float64(size) / max(demand[d], 1) / least
		}
		s.value[share.Item] = max(s.value[share.Item], 0.05*s.alone[share.Item])
		s.fluid, s.bound = 1/least, max(0, 1/least-s.paid())
	}
}

// lowestPeak looks for the weights, which sum to 1, at which a function is lowest. The function also
// returns its slope in each dimension, and weight moves to where that is least.
func lowestPeak(dimensions, rounds int, peak func(weights []float64) (float64, []float64)) (best []float64, least float64) {
	weights := slices.Repeat([]float64{1 / float64(dimensions)}, dimensions)
	best, least = slices.Clone(weights), math.Inf(1)
	rate := 0.8
	for range rounds {
		height, slope := peak(weights)
		if height < least {
			least = height
			copy(best, weights)
		}
		mean, sum := dot(weights, slope), 0.0
		if mean == 0 {
			break
		}
		for d := range weights {
			weights[d] = float64(weights[d] * (1 + float64(rate*clamp(1-slope[d]/mean, -1, 1))))
			sum += weights[d]
		}
		for d := range weights {
			weights[d] /= sum
		}
		rate *= 1 - 4/float64(rounds)
	}
	return best, least
}

func dot(a, b []float64) float64 {
	sum := 0.0
	for d := range a {
		sum += float64(a[d] * b[d])
	}
	return sum
}
