package bottlerocket

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/quantity"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// hugepages counts pages by size. The kernel's parameters come first, and what is set later replaces them.
type hugepages struct {
	*model.UserData
	counts      map[int64]int
	defaultSize int64
}

func readHugepages(u *model.UserData, settings document.Node) {
	h := hugepages{u, map[int64]int{}, 2 << 20}
	h.readParameters(settings.Get("boot", "kernel-parameters"))
	h.readParameters(settings.Get("boot", "kernel"))
	for _, name := range []string{"vm.nr_hugepages", "vm/nr_hugepages", "vm.nr_hugepages_mempolicy", "vm/nr_hugepages_mempolicy"} {
		h.set(h.defaultSize, settings.Get("kernel", "sysctl", name))
	}
	for _, size := range settings.Get("kernel", "hugepages", "static").Fields() {
		if size.Kind() != document.Bool { // a switch of the table itself
			h.set(h.size(size.Key(), size), size.Get("count"))
		}
	}
	if nested := settings.Get("kernel", "sysctl", "vm", "nr_hugepages"); nested.Present() {
		u.Add(finding.InvalidSetting.At(nested.Location(),
			"Without quotes, the dot in a sysctl's name makes a table, which Bottlerocket refuses").
			Advise(`Write "vm.nr_hugepages"`))
	}
	for _, size := range slices.Sorted(maps.Keys(h.counts)) {
		if count := h.counts[size]; count > 0 {
			u.Hugepages = append(u.Hugepages, nodesize.Hugepages{PageBytes: size, TotalBytes: size * int64(count)})
		}
	}
}

func (h *hugepages) readParameters(parameters document.Node) {
	if sizes := parameters.Get("default_hugepagesz").Items(); len(sizes) > 0 {
		h.defaultSize = h.size(sizes[0].Text(), sizes[0])
	}
	sizes, counts := parameters.Get("hugepagesz").Items(), h.List(parameters.Get("hugepages"))
	if len(sizes) > 1 || len(counts) > 1 {
		h.Add(finding.NotSized.At(parameters.Get("hugepages").Location(),
			"The figures leave out these hugepages: which size each count is for depends on the order of the kernel's parameters").
			Advise("Use settings.kernel.hugepages.static"))
		return
	}
	size := h.defaultSize
	for _, n := range sizes {
		size = h.size(n.Text(), n)
	}
	for _, n := range counts {
		h.set(size, n)
	}
}

// size reads a page size, whose unit is binary whether or not it ends in i. It returns 0 after a finding.
func (h *hugepages) size(text string, at document.Node) int64 {
	const largest = 16 << 30
	bytes, err := quantity.Whole(strings.TrimRight(strings.ToUpper(text), "IB") + "i")
	if err != nil || bytes > largest {
		h.Add(finding.NotSized.At(at.Location(),
			"The figures leave out these hugepages: %s is not a page size such as 2M or 1Gi", spelling.Quote(text)))
		return 0
	}
	return bytes
}

func (h *hugepages) set(size int64, count document.Node) {
	if size == 0 || !count.Present() {
		return
	}
	pages, err := pagesIn(count)
	switch {
	case count.Placeholder() != "":
		h.Unresolved(count.Location(), count.Placeholder())
	case err != nil || pages < 0:
		h.Add(finding.NotSized.At(count.Location(), "The figures leave out these hugepages, since %s is not a count",
			spelling.Quote(count.Text())))
	default:
		h.counts[size] = pages
	}
}

// pagesIn reads a count, or adds up one for each NUMA node, as in "0:128,1:256".
func pagesIn(count document.Node) (int, error) {
	if !strings.Contains(count.Text(), ":") {
		return model.ParseNumber(count)
	}
	total := uint64(0)
	for part := range strings.SplitSeq(count.Text(), ",") {
		_, text, _ := strings.Cut(part, ":")
		pages, err := strconv.ParseUint(strings.TrimSpace(text), 10, 31)
		if total += pages; err != nil || total > math.MaxInt32 {
			return 0, strconv.ErrSyntax
		}
	}
	return int(total), nil
}
