package app

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/engine"
)

// AddDaemons reads what DaemonSets take of each node, from text such as cpu=200m,memory=300Mi,pods=3.
func AddDaemons(w *nodesize.Workload, text string) error {
	pairs, err := engine.SplitPairs(text)
	for _, p := range pairs {
		switch p.Name {
		case "cpu":
			w.Daemons.CPUMilli, err = engine.ParseCPU(p.Value)
		case "memory":
			w.Daemons.MemoryBytes, err = engine.ParseWhole(p.Value)
		case "ephemeral-storage", "storage":
			w.Daemons.EphemeralStorageBytes, err = engine.ParseWhole(p.Value)
		case "gpus", string(w.GPUResource):
			w.Daemons.GPUs, err = engine.ParseWhole(p.Value)
		case "pods":
			if w.DaemonPods, err = strconv.Atoi(p.Value); err != nil || w.DaemonPods < 0 {
				err = errors.New("not a whole number of 0 or more")
			}
		default:
			err = errors.New("the names are cpu, memory, ephemeral-storage, gpus and pods")
		}
		if err != nil {
			return fmt.Errorf("%s: %w", p, err)
		}
	}
	return err
}

// reviewWorkload warns of the requests that nobody can mean.
func reviewWorkload(w nodesize.Workload) []finding.Finding {
	const leastBytes, mostMillicores = 1 << 20, 200_000
	var findings []finding.Finding
	review := func(whose string, r nodesize.Request) {
		tooFew := func(resource string, bytes int64) {
			if bytes > 0 && bytes < leastBytes {
				findings = append(findings, finding.UnusualSetting.
					At(finding.Location{}, "%s request of %s is %d bytes", whose, resource, bytes).
					Advise("Give a unit, as in 512Mi or 2Gi"))
			}
		}
		tooFew("memory", r.MemoryBytes)
		tooFew("storage", r.EphemeralStorageBytes)
		if r.CPUMilli >= mostMillicores {
			findings = append(findings, finding.UnusualSetting.
				At(finding.Location{}, "%s request of CPU is %d whole CPUs", whose, r.CPUMilli/1000).
				Advise("For millicores, write %dm", r.CPUMilli/1000))
		}
	}
	review("Each pod's", w.Pod)
	review("The DaemonSets'", w.Daemons)
	return findings
}
