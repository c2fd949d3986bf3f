package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"

	"github.com/aws/amazon-vpc-resource-controller-k8s/pkg/aws/vpc"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/memoryfit"
)

const limitsModule = "github.com/aws/amazon-vpc-resource-controller-k8s"

// retired are the types that only nodeadm's table still lists. Those without "metal" in their names ran on Xen.
var retired = []struct {
	name            string
	enis, addresses int
}{
	{"bmn-sf1.metal", 15, 50}, {"c5a.metal", 15, 50}, {"c5ad.metal", 15, 50},
	{"cr1.8xlarge", 8, 30}, {"hs1.8xlarge", 8, 30},
	{"u-6tb1.metal", 5, 30}, {"u-9tb1.metal", 5, 30}, {"u-12tb1.metal", 5, 30},
	{"u-18tb1.metal", 15, 50}, {"u-24tb1.metal", 15, 50},
}

// merge lays the sources over one another, weakest first. Only EC2 makes a type
// complete, so a complete type of the previous dataset outranks the limits table.
func merge(previous *instanceinfo.Catalog, described []instanceinfo.InstanceInfo, measured map[string]capacity) (*instanceinfo.Catalog, error) {
	types := map[string]instanceinfo.InstanceInfo{}
	for _, t := range retired {
		info := instanceinfo.InstanceInfo{InstanceType: t.name, DefaultMaxENIs: t.enis, IPv4AddressesPerInterface: t.addresses}
		if info.BareMetal = info.Size() == "metal"; !info.BareMetal {
			info.Hypervisor = instanceinfo.Xen
		}
		types[t.name] = info
	}
	for info := range previous.All() {
		types[info.InstanceType] = info
	}
	for name, limits := range vpc.Limits {
		if !types[name].Complete() {
			types[name] = fromLimits(name, limits)
		}
	}
	for _, info := range described {
		if old := types[info.InstanceType]; old.MemoryMiB == info.MemoryMiB {
			info.MeasuredMemoryKiB = old.MeasuredMemoryKiB
			info.LowestMeasuredMemoryKiB = old.LowestMeasuredMemoryKiB
		}
		types[info.InstanceType] = info
	}
	for name, info := range types {
		// The controller attaches trunks, and gives none to a type that its table lacks.
		if limits := vpc.Limits[name]; limits != nil && limits.IsTrunkingCompatible {
			info.BranchENIs = limits.BranchInterface
		}
		info.NoTrunk = info.BranchENIs == 0 && info.Hypervisor != instanceinfo.Xen
		types[name] = info
	}
	for old := range previous.All() {
		info := types[old.InstanceType]
		info.NetworkMbps, info.USDPerHour = old.NetworkMbps, old.USDPerHour
		types[old.InstanceType] = info
	}
	for name, c := range measured {
		info := types[name]
		if !info.Complete() {
			return nil, fmt.Errorf("%s was measured, but its advertised memory is unknown", name)
		}
		info.MeasuredMemoryKiB, info.LowestMeasuredMemoryKiB = c.typicalKiB, c.lowestKiB
		types[name] = info
	}
	return new(instanceinfo.Catalog).With(slices.Collect(maps.Values(types))...)
}

func fromLimits(name string, limits *vpc.VPCLimits) instanceinfo.InstanceInfo {
	info := instanceinfo.InstanceInfo{
		InstanceType: name, IPv4AddressesPerInterface: limits.IPv4PerInterface,
		Hypervisor: instanceinfo.Hypervisor(limits.Hypervisor),
		BareMetal:  limits.IsBareMetal, NetworkCards: len(limits.NetworkCards),
	}
	for _, card := range limits.NetworkCards {
		if int(card.NetworkCardIndex) == limits.DefaultNetworkCardIndex {
			info.DefaultMaxENIs = int(card.MaximumNetworkInterfaces)
		}
	}
	return info
}

// encode writes a catalog file whose unmeasured types carry their fitted estimates.
func encode(catalog *instanceinfo.Catalog, date string, prices instanceinfo.PriceSource) ([]byte, error) {
	var text bytes.Buffer
	provenance := instanceinfo.Provenance{Date: date, Prices: prices, Sources: []string{
		"EC2 DescribeInstanceTypes",
		limitsModule + " " + limitsVersion(),
		"network limits of ten retired types: github.com/awslabs/amazon-eks-ami",
		"memory measurements: github.com/vantage-sh/ec2instances.info, github.com/aws/karpenter-provider-aws pull request 4517, and public EKS nodes",
		"network bandwidth: github.com/aws/karpenter-provider-aws",
		"prices: AWS Price List API",
	}}
	if err := instanceinfo.Write(&text, provenance, nil); err != nil {
		return nil, err
	}
	model := memoryfit.New(samplesOf(catalog))
	encoder := json.NewEncoder(&text)
	for info := range catalog.All() {
		var estimate memoryfit.Estimate
		if info.MeasuredMemoryKiB == 0 {
			estimate = model.Estimate(machineOf(info))
		}
		err := encoder.Encode(struct {
			instanceinfo.InstanceInfo
			KiB      int64 `json:"estimatedMemoryKiB,omitempty"`
			FloorKiB int64 `json:"estimatedMemoryFloorKiB,omitempty"`
		}{info, estimate.KiB, estimate.FloorKiB})
		if err != nil {
			return nil, err
		}
	}
	return text.Bytes(), nil
}

func limitsVersion() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range build.Deps {
			if module.Path == limitsModule {
				return module.Version
			}
		}
	}
	return "(version unknown)"
}

func samplesOf(catalog *instanceinfo.Catalog) []memoryfit.Sample {
	var samples []memoryfit.Sample
	for info := range catalog.All() {
		if info.MeasuredMemoryKiB > 0 {
			samples = append(samples, memoryfit.Sample{
				Machine: machineOf(info), MedianKiB: info.MeasuredMemoryKiB, LowestKiB: info.LowestMeasuredMemoryKiB,
			})
		}
	}
	return samples
}

func machineOf(info instanceinfo.InstanceInfo) memoryfit.Machine {
	return memoryfit.Machine{
		Name: info.InstanceType, Hypervisor: string(info.Hypervisor), BareMetal: info.BareMetal,
		Maker: info.CPUManufacturer, MemoryMiB: info.MemoryMiB,
	}
}
