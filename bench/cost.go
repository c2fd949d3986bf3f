package main

import (
	"runtime"
	"syscall"
	"time"
)

const (
	rounds   = 9
	perRound = 250 * time.Millisecond
)

// cost is the CPU time of one piece of work, with its share of garbage collection, and the memory that it allocates.
type cost struct {
	nanoseconds float64
	bytes       uint64
}

// time alternates between the sides and returns the least cost of each, since other load on the machine only adds to it.
func (c contest) time() (theirs, ours cost) {
	// On a second processor the collector would add its idle time to the cost.
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var least [2]cost
	for round := range rounds {
		for side, work := range []func(){c.theirs, c.ours} {
			if now := costOf(work); round == 0 || now.nanoseconds < least[side].nanoseconds {
				least[side] = now
			}
		}
	}
	return least[0], least[1]
}

func costOf(work func()) cost {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	start, runs := cpuTime(), uint64(0)
	for cpuTime()-start < perRound {
		// Batches grow, so that reading the clock costs next to nothing.
		for range runs/4 + 1 {
			work()
			runs++
		}
	}
	spent := cpuTime() - start
	runtime.ReadMemStats(&after)
	return cost{float64(spent) / float64(runs), (after.TotalAlloc - before.TotalAlloc) / runs}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	check(syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
