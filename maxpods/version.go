package maxpods

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize/internal/spelling"
)

// CNIVersion is a release of the VPC CNI. The zero value is a current one.
type CNIVersion struct {
	Major, Minor, Patch int
}

// ParseCNIVersion reads a version such as "1.18.0" or "v1.19.2-eksbuild.1".
func ParseCNIVersion(text string) (CNIVersion, error) {
	majorText, rest, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(text), "v"), ".")
	minorText, rest, _ := strings.Cut(rest, ".")
	patchText, _, _ := strings.Cut(rest, "-")
	patch, _ := strconv.ParseUint(patchText, 10, 16) // one that is left out, or is an x, counts as the first
	major, majorErr := strconv.ParseUint(majorText, 10, 16)
	minor, minorErr := strconv.ParseUint(minorText, 10, 16)
	if majorErr != nil || minorErr != nil || major+minor == 0 {
		return CNIVersion{}, fmt.Errorf("%s is not a CNI version such as 1.18.0", spelling.Quote(text))
	}
	return CNIVersion{int(major), int(minor), int(patch)}, nil
}

// hasPrefixes is true from 1.9, with IPv6 from 1.10, and on bare metal from 1.11.
func (v CNIVersion) hasPrefixes(ipv6, bareMetal bool) bool {
	first := 9
	if ipv6 {
		first = 10
	}
	if bareMetal {
		first = 11
	}
	return !v.isBefore(first, 0)
}

// KeepsIdleTrunk is true before 1.20.4, when security groups for pods cost an ENI even on a type that can have no trunk.
func (v CNIVersion) KeepsIdleTrunk() bool { return v.isBefore(20, 4) }

func (v CNIVersion) isBefore(minor, patch int) bool {
	return v != CNIVersion{} && slices.Compare([]int{v.Major, v.Minor, v.Patch}, []int{1, minor, patch}) < 0
}
