package main

import (
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/text"
)

const (
	bandwidthColumn = "instance-network-bandwidth"
	priceColumn     = "usdPerHour"
	// Bare metal is listed at up to 1.1 times its virtual twin, and another size's price gives 2 or more.
	maxMetalPremium = 1.5
)

// withBandwidths replaces the bandwidth of the types for which a table has one.
func withBandwidths(catalog *instanceinfo.Catalog, path string) (*instanceinfo.Catalog, error) {
	if path == "" {
		return catalog, nil
	}
	mbps, err := readColumn(path, bandwidthColumn)
	if err != nil {
		return nil, err
	}
	infos := slices.Collect(catalog.All())
	for i, info := range infos {
		if value, ok := mbps[info.InstanceType]; ok {
			infos[i].NetworkMbps = int32(value)
		}
	}
	return catalog.With(infos...)
}

// withPrices replaces every price, so that all are of one region and day.
func withPrices(catalog *instanceinfo.Catalog, path string) (*instanceinfo.Catalog, error) {
	prices, err := readColumn(path, priceColumn)
	if err != nil {
		return nil, err
	}
	infos := slices.Collect(catalog.All())
	for i, info := range infos {
		infos[i].USDPerHour = prices[info.InstanceType]
	}
	for i, info := range infos {
		if twin := virtualTwin(info, infos); twin.USDPerHour > 0 && info.USDPerHour > maxMetalPremium*twin.USDPerHour {
			fmt.Fprintf(os.Stderr, "%s is left without a price: %v is %.2f times that of %s\n",
				info.InstanceType, info.USDPerHour, info.USDPerHour/twin.USDPerHour, twin.InstanceType)
			infos[i].USDPerHour = 0
		}
	}
	return catalog.With(infos...)
}

// virtualTwin returns the virtual type of a metal one's family and vCPUs, or the zero value.
func virtualTwin(metal instanceinfo.InstanceInfo, infos []instanceinfo.InstanceInfo) instanceinfo.InstanceInfo {
	if metal.BareMetal && metal.Complete() {
		for _, info := range infos {
			if !info.BareMetal && info.VCPUs == metal.VCPUs && info.Family() == metal.Family() {
				return info
			}
		}
	}
	return instanceinfo.InstanceInfo{}
}

// readColumn returns a CSV file's positive numbers by instance type. An empty cell gives none.
func readColumn(path, title string) (map[string]float64, error) {
	values := map[string]float64{}
	return values, readRows(path, []string{"instanceType", title}, func(cells []string) (err error) {
		name, cell := cells[0], cells[1]
		if cell == "" {
			return nil
		}
		if _, repeated := values[name]; repeated {
			return fmt.Errorf("%s is listed twice", name)
		}
		if values[name], err = strconv.ParseFloat(cell, 64); err != nil || values[name] <= 0 {
			return fmt.Errorf("%s %q is not a positive number", title, cell)
		}
		return nil
	})
}

// readRows passes each row of a CSV file to add, as the cells under the titles.
func readRows(path string, titles []string, add func(cells []string) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	rows, err := csv.NewReader(text.NewReader(file)).ReadAll()
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if len(rows) < 2 || slices.ContainsFunc(titles, func(title string) bool { return !slices.Contains(rows[0], title) }) {
		return fmt.Errorf("%s: expected comma-separated rows under a header with %s", path, strings.Join(titles, ", "))
	}
	for i, row := range rows[1:] {
		var cells []string
		for _, title := range titles {
			cells = append(cells, row[slices.Index(rows[0], title)])
		}
		if err := add(cells); err != nil {
			return fmt.Errorf("%s: line %d: %w", path, i+2, err)
		}
	}
	return nil
}
