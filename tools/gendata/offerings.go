package main

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nodesize/nodesize/instanceinfo"
)

// encodeOfferings turns a table of each type's regions into the text that instanceinfo/offerings.go describes.
func encodeOfferings(catalog *instanceinfo.Catalog, path, date string) ([]byte, error) {
	if _, err := time.Parse(time.DateOnly, date); err != nil {
		return nil, errors.New("-offerings needs -offerings-date YYYY-MM-DD")
	}
	offeredIn := map[string][]string{}
	var regions []string
	err := readRows(path, []string{"instanceType", "regions"}, func(cells []string) error {
		info, err := catalog.Lookup(cells[0])
		if err != nil {
			return err
		}
		if _, repeated := offeredIn[info.InstanceType]; repeated {
			return fmt.Errorf("%s is listed twice", info.InstanceType)
		}
		offeredIn[info.InstanceType] = strings.Fields(cells[1])
		regions = append(regions, offeredIn[info.InstanceType]...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(regions)
	if regions = slices.Compact(regions); len(regions) > 64 {
		return nil, fmt.Errorf("%s has %d regions, and the format holds 64", path, len(regions))
	}

	var text bytes.Buffer
	fmt.Fprintln(&text, date, strings.Join(regions, " "))
	for _, name := range slices.Sorted(maps.Keys(offeredIn)) {
		var bits uint64
		for _, region := range offeredIn[name] {
			bits |= 1 << slices.Index(regions, region)
		}
		fmt.Fprintf(&text, "%s %x\n", name, bits)
	}
	return text.Bytes(), nil
}
