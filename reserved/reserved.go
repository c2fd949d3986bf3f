// Package reserved computes kubeReserved as EKS, GKE and AKS do, and offers the
// [Progression] from which callers build schedules of their own.
package reserved

import (
	"math"
	"strconv"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/maxpods"
)

// Millicores is an amount of CPU. It prints as the kubelet reads it: "70m".
type Millicores int64

func (m Millicores) String() string { return strconv.FormatInt(int64(m), 10) + "m" }

// MiB is an amount of memory or storage. It prints as the kubelet reads it: "574Mi", "1Gi".
type MiB int64

func (m MiB) String() string {
	if m != 0 && m%1024 == 0 {
		return strconv.FormatInt(int64(m/1024), 10) + "Gi"
	}
	return strconv.FormatInt(int64(m), 10) + "Mi"
}

// Storage is the ephemeral storage that every schedule here reserves. It is EKS's figure.
const Storage MiB = 1024

// Resources is one node's kubeReserved.
type Resources struct {
	CPU              Millicores
	Memory           MiB
	EphemeralStorage MiB
	// Err is [maxpods.ErrIncomplete] if the schedule lacked the type's vCPUs or memory. What rests on them is then zero.
	Err error
}

// Map returns the kubelet's kubeReserved setting, without the amounts that are zero.
// An amount that is not known is "unknown", which the kubelet refuses, so that no node runs without its reservation.
func (r Resources) Map() map[string]string {
	m := make(map[string]string, 3)
	if r.Err != nil {
		m["cpu"], m["memory"] = "unknown", "unknown"
	}
	if r.CPU != 0 {
		m["cpu"] = r.CPU.String()
	}
	if r.Memory != 0 {
		m["memory"] = r.Memory.String()
	}
	if r.EphemeralStorage != 0 {
		m["ephemeral-storage"] = r.EphemeralStorage.String()
	}
	return m
}

// Schedule decides the kubeReserved of a node that runs up to maxPods pods.
// [EKS], [GKE], [AKS] and [OlderAKS] are schedules.
type Schedule func(info instanceinfo.InstanceInfo, maxPods int) Resources

// EKS is the schedule of nodeadm, AL2's bootstrap script, Bottlerocket and Karpenter.
func EKS(info instanceinfo.InstanceInfo, maxPods int) Resources {
	return scheduled(CPU(info.VCPUs), EKSMemory(maxPods))
}

// GKE is GKE's classic schedule, which adds 400m to [CPU] above 110 pods.
func GKE(info instanceinfo.InstanceInfo, maxPods int) Resources {
	cpu := CPU(info.VCPUs)
	if maxPods > 110 && cpu > 0 {
		cpu += 400
	}
	return scheduled(cpu, GKEMemory(info.MemoryMiB))
}

// AKS is AKS's schedule from Kubernetes 1.29.
func AKS(info instanceinfo.InstanceInfo, maxPods int) Resources {
	return scheduled(AKSCPU(info.VCPUs), AKSMemory(info.MemoryMiB, maxPods))
}

// OlderAKS is AKS's schedule before Kubernetes 1.29.
func OlderAKS(info instanceinfo.InstanceInfo, _ int) Resources {
	return scheduled(AKSCPU(info.VCPUs), OlderAKSMemory(info.MemoryMiB))
}

// scheduled relies on every schedule here reserving something of a CPU or a memory that it knows.
func scheduled(cpu Millicores, memory MiB) Resources {
	r := Resources{CPU: cpu, Memory: memory, EphemeralStorage: Storage}
	if cpu == 0 || memory == 0 {
		r.Err = maxpods.ErrIncomplete
	}
	return r
}

var (
	cpuProgression = Progression{brackets: []Bracket{
		{1000, 6 * Percent}, {2000, Percent}, {4000, Percent / 2}, {Rest, Percent / 4},
	}}
	aksCPUProgression = Progression{brackets: []Bracket{
		{1000, 6 * Percent}, {2000, 4 * Percent}, {4000, 2 * Percent}, {Rest, Percent},
	}}
	// GKE's edges are multiples of 1000 MiB, although they are usually quoted in GiB.
	gkeMemoryProgression = memoryProgression(1000)
	aksMemoryProgression = memoryProgression(1024)
)

func memoryProgression(gib int64) Progression {
	return Progression{brackets: []Bracket{
		{4 * gib, 25 * Percent}, {8 * gib, 20 * Percent}, {16 * gib, 10 * Percent}, {128 * gib, 6 * Percent}, {Rest, 2 * Percent},
	}}
}

// CPU is the schedule that EKS and GKE share: 6% of the first core, 1% of the
// second, 0.5% of the next two and 0.25% of the rest, rounded down.
func CPU(vcpus int) Millicores { return Millicores(cpuProgression.Apply(1000 * bounded(vcpus))) }

// AKSCPU is 60m, 100m, 120m and 140m for one to four cores, and 10m for each further one.
func AKSCPU(vcpus int) Millicores { return Millicores(aksCPUProgression.Apply(1000 * bounded(vcpus))) }

// EKSMemory is 11 × maxPods + 255 MiB.
func EKSMemory(maxPods int) MiB { return MiB(11*bounded(maxPods) + 255) }

// GKEMemory is 25% of the first 4000 MiB, 20% up to 8000, 10% up to 16000, 6% up
// to 128000 and 2% of the rest, rounded down; and 255Mi on machines of up to 1000 MiB.
// As in Google's cluster-autoscaler, that is no minimum: 1001 MiB gives 250Mi.
func GKEMemory(memoryMiB int64) MiB {
	if memoryMiB > 0 && memoryMiB <= 1000 {
		return 255
	}
	return MiB(gkeMemoryProgression.Apply(memoryMiB))
}

// OlderAKSMemory takes GKE's rates at edges of 4, 8, 16 and 128 GiB, rounded down.
func OlderAKSMemory(memoryMiB int64) MiB { return MiB(aksMemoryProgression.Apply(memoryMiB)) }

// AKSMemory is the lesser of 20 × maxPods + 50 and a quarter of the memory.
// Not verified: Azure's documentation writes MB, which is read here as MiB, rounded down.
func AKSMemory(memoryMiB int64, maxPods int) MiB {
	return MiB(min(20*bounded(maxPods)+50, max(memoryMiB, 0)/4))
}

// bounded keeps a count within what the kubelet can hold, so that nothing overflows.
func bounded(count int) int64 { return int64(min(max(count, 0), math.MaxInt32)) }
