package maxpods

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize/internal/spelling"
)

// CNIVersion is a release of the VPC CNI. The zero value is a current one.
type CNIVersion struct {
	Major, Minor int
}

// ParseCNIVersion reads a version such as "1.18.0" or "v1.19.2-eksbuild.1".
func ParseCNIVersion(text string) (CNIVersion, error) {
	majorText, rest, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(text), "v"), ".")
	minorText, _, _ := strings.Cut(rest, ".")
	major, majorErr := strconv.ParseUint(majorText, 10, 16)
	minor, minorErr := strconv.ParseUint(minorText, 10, 16)
	if majorErr != nil || minorErr != nil || major+minor == 0 {
		return CNIVersion{}, fmt.Errorf("%s is not a CNI version such as 1.18.0", spelling.Quote(text))
	}
	return CNIVersion{int(major), int(minor)}, nil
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
	return v == CNIVersion{} || v.Major > 1 || v.Major == 1 && v.Minor >= first
}
