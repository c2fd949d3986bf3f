package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/quantity"
)

// Catalog lists some of a catalog's types.
func Catalog(catalog *instanceinfo.Catalog, infos []instanceinfo.InstanceInfo) List[instanceinfo.InstanceInfo] {
	type row = instanceinfo.InstanceInfo
	r := List[row]{Rows: slices.Values(infos), MaxRows: 20}
	// The last of these is the first to leave the screen.
	spare := []string{"ACCELERATORS", "MEASURED", "STORE-GB", "HOST", "EBS-LIMIT", "BRANCH-ENIS", "EFA", "MAKER"}
	add := func(title, key string, cell func(*row) string) {
		r.Table = append(r.Table, Column[row]{Title: title, Cell: cell, Optional: true, Spare: slices.Index(spare, title) + 1})
		r.CSV = append(r.CSV, Column[row]{Title: key, Cell: cell})
	}
	add("TYPE", "instanceType", func(i *row) string { return i.InstanceType })
	add("ENIS", "defaultMaxENIs", func(i *row) string { return countOrNone(i.DefaultMaxENIs) })
	add("IPS-PER-ENI", "ipv4AddressesPerInterface", func(i *row) string { return countOrNone(i.IPv4AddressesPerInterface) })
	add("VCPUS", "vcpus", func(i *row) string { return countOrNone(i.VCPUs) })
	add("MEMORY-MIB", "memoryMiB", func(i *row) string { return countOrNone(i.MemoryMiB) })
	add("ARCH", "architecture", func(i *row) string { return string(i.Architecture) })
	add("MAKER", "cpuManufacturer", func(i *row) string { return i.CPUManufacturer })
	add("HOST", "host", func(i *row) string {
		if i.BareMetal {
			return "metal"
		}
		return string(i.Hypervisor)
	})
	add("STORE-GB", "instanceStorageGB", func(i *row) string { return countOrNone(i.InstanceStorageGB) })
	add("ACCELERATORS", "accelerators", func(i *row) string {
		return strings.TrimSpace(countOrNone(i.GPUs+i.NeuronDevices+i.OtherAccelerators) + " " + i.AcceleratorName)
	})
	add("EFA", "efaInterfaces", func(i *row) string { return countOrNone(i.EFAInterfaces) })
	add("BRANCH-ENIS", "branchENIs", func(i *row) string { return countOrNone(i.BranchENIs) })
	add("EBS-LIMIT", "ebsAttachments", func(i *row) string { return countOrNone(i.EBSAttachments) })
	add("MEASURED", "measuredMemory", func(i *row) string {
		if i.MeasuredMemoryKiB == 0 {
			return ""
		}
		return quantity.Bytes(i.MeasuredMemoryKiB << 10)
	})
	add("USD/HOUR", "usdPerHour", func(i *row) string {
		if i.USDPerHour == 0 {
			return ""
		}
		return strconv.FormatFloat(i.USDPerHour, 'f', -1, 64)
	})
	sourceOf := func(i *row) string {
		if sources := catalog.PriceSources(*i); len(sources) > 0 {
			return sources[0].String()
		}
		return ""
	}
	r.CSV = append(r.CSV, Column[row]{Title: "prices", Cell: sourceOf})
	// A single source is said once, under the table.
	if len(catalog.PriceSources(infos...)) > 1 {
		r.Table = append(r.Table, Column[row]{Title: "PRICE-FROM", Elides: true, Cell: sourceOf})
	}
	return r
}
