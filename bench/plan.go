package main

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/plan"
)

const gpu = "nvidia.com/gpu"

// comparePlans plans the same pods on both sides. The folder NODESIZE_REFERENCE_DATA adds those that cannot be shipped.
func comparePlans() (ratios []string) {
	const own = "../plan/testdata"
	ratios = slices.Concat(
		comparePlan("services", readWorkloads(own, "services", 1)),
		comparePlan("batch", readWorkloads(own, "batch", 1)),
		comparePlan("services-x20", readWorkloads(own, "services", 20)),
		comparePlan("batch-x26", readWorkloads(own, "batch", 26)))
	if dir := os.Getenv("NODESIZE_REFERENCE_DATA"); dir != "" {
		for _, name := range []string{"boutique", "openb-cpu", "openb"} {
			ratios = append(ratios, comparePlan(name, readWorkloads(filepath.Join(dir, "plans"), name, 1))...)
		}
	}
	return ratios
}

func readWorkloads(dir, name string, copies int) []plan.Workload {
	file := must(os.Open(filepath.Join(dir, name+".csv")))
	defer file.Close()
	var workloads []plan.Workload
	for i, row := range must(csv.NewReader(file).ReadAll())[1:] {
		requests := corev1.ResourceList{"cpu": resource.MustParse(row[0] + "m"), "memory": resource.MustParse(row[1] + "Mi")}
		if row[2] != "0" {
			requests[gpu] = resource.MustParse(row[2])
		}
		spec := corev1.PodSpec{Containers: []corev1.Container{{Resources: corev1.ResourceRequirements{Requests: requests}}}}
		workloads = append(workloads, plan.Workload{
			Name: fmt.Sprintf("w%04d", i), Replicas: copies * must(strconv.Atoi(row[3])),
			Template: &corev1.PodTemplateSpec{Spec: spec},
		})
	}
	return workloads
}

// typesFor returns the virtual types of some common families.
// Karpenter would put any pod on a GPU, so it gets them only if needed.
func typesFor(workloads []plan.Workload) []instanceinfo.InstanceInfo {
	families := []string{"c5", "c6a", "c6i", "c7i", "m5", "m6a", "m6i", "m7i", "r5", "r6a", "r6i", "r7i"}
	needsGPU := func(w plan.Workload) bool {
		_, asks := w.Template.Spec.Containers[0].Resources.Requests[gpu]
		return asks
	}
	if slices.ContainsFunc(workloads, needsGPU) {
		families = append(families, "g4dn", "g5", "g6", "p4d", "p5")
	}
	return slices.DeleteFunc(slices.Collect(instanceinfo.Embedded().All()), func(info instanceinfo.InstanceInfo) bool {
		return !slices.Contains(families, info.Family()) || info.BareMetal || info.USDPerHour == 0
	})
}

func comparePlan(name string, workloads []plan.Workload) []string {
	types := typesFor(workloads)
	var group plan.Group
	sizer := must(nodesize.New(setups()[0].settings()))
	for _, info := range types {
		group.Nodes = append(group.Nodes, must(sizer.Size(info)))
	}
	provision := newProvisioner(types, workloads)

	var theirPrice float64
	var ours *plan.Plan
	var theirTimes, ourTimes []spent
	const planRounds = 3
	for range planRounds {
		theirTimes = append(theirTimes, measure(func() { theirPrice = provision() }))
		ourTimes = append(ourTimes, measure(func() {
			ours = must(plan.Fleet(workloads, []plan.Group{group}, plan.Options{NoDefaultDaemons: true}))
		}))
	}
	if len(ours.Unplaced) > 0 || ours.LowerBoundUSDPerHour > theirPrice {
		log.Fatalf("%s: pods are unplaced, or Karpenter's %v is below the bound: %+v", name, theirPrice, ours)
	}
	theirTime, ourTime := median(theirTimes), median(ourTimes)
	fmt.Printf("plan-%-15s peer $%9.3f %v   nodesize $%9.3f %v, tight $%.3f, bound $%.3f, %d types\n",
		name, theirPrice, theirTime, ours.USDPerHour, ourTime, ours.TightUSDPerHour, ours.LowerBoundUSDPerHour, len(types))
	return []string{
		fmt.Sprintf("ratio plan-%s-price %.2f", name, theirPrice/ours.USDPerHour),
		fmt.Sprintf("ratio plan-%s-time %.2f", name, theirTime.cpu.Seconds()/ourTime.cpu.Seconds()),
	}
}

// spent has both times, because Karpenter's scheduler uses every core and the plan uses one.
type spent struct{ cpu, clock time.Duration }

func (s spent) String() string {
	return fmt.Sprintf("in %5.2f s of CPU (%5.2f s by the clock)", s.cpu.Seconds(), s.clock.Seconds())
}

func measure(work func()) spent {
	runtime.GC()
	before, start := cpuTime(), time.Now()
	work()
	return spent{cpuTime() - before, time.Since(start)}
}

func median(times []spent) spent {
	slices.SortFunc(times, func(a, b spent) int { return cmp.Compare(a.cpu, b.cpu) })
	return times[len(times)/2]
}
