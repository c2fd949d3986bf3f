// Command gendata writes the embedded dataset, and measures the error of its
// memory estimates. docs/data.md says how to run it.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/natefinch/atomic"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/instanceinfo/ec2info"
)

type options struct {
	described, date             string
	earlyCSV, runsCSV           string
	nodes                       string
	offeringsCSV, offeringsDate string
	bandwidthCSV                string
	pricesCSV                   string
	prices                      instanceinfo.PriceSource
	output                      string
	fresh, onlyReport           bool
}

func main() {
	o := options{prices: instanceinfo.PriceSource{Kind: "on-demand Linux"}}
	flag.StringVar(&o.described, "ec2", "", "saved output of `aws ec2 describe-instance-types`")
	flag.StringVar(&o.date, "date", "", "the day on which that output was saved, as YYYY-MM-DD")
	flag.StringVar(&o.runsCSV, "memory-runs", "", "CSV of measurements, with the columns instanceType, memTotalMiB and date")
	flag.StringVar(&o.earlyCSV, "memory", "", "CSV of older measurements, with the columns instanceType, firstRunMiB and secondRunMiB")
	flag.StringVar(&o.nodes, "nodes", "", "JSON lines of real nodes, each with instanceType and capacity.memory")
	flag.StringVar(&o.bandwidthCSV, "bandwidth", "", "CSV of Karpenter's labels, with the columns instanceType and "+bandwidthColumn)
	flag.StringVar(&o.pricesCSV, "prices", "", "CSV of on-demand Linux prices, with the columns instanceType and "+priceColumn)
	flag.StringVar(&o.prices.Region, "prices-region", "", "the region of those prices")
	flag.StringVar(&o.prices.Date, "prices-date", "", "the day of those prices, as YYYY-MM-DD")
	flag.StringVar(&o.offeringsCSV, "offerings", "", "CSV with the columns instanceType and regions, the latter separated by spaces")
	flag.StringVar(&o.offeringsDate, "offerings-date", "", "the day of those offerings, as YYYY-MM-DD")
	flag.StringVar(&o.output, "out", "../../instanceinfo", "the folder of dataset.jsonl and offerings.txt")
	flag.BoolVar(&o.fresh, "fresh", false, "do not keep the current dataset's retired types, measurements, bandwidths and prices")
	flag.BoolVar(&o.onlyReport, "accuracy", false, "write nothing; print the error of the memory figures, also on the measurements given")
	flag.Parse()
	if err := run(o); err != nil {
		fmt.Fprintln(os.Stderr, "gendata:", err)
		os.Exit(1)
	}
}

func run(o options) error {
	measured, err := readMeasurements(&o)
	if err != nil {
		return err
	}
	if o.onlyReport {
		return printAccuracy(measured)
	}
	if _, err := time.Parse(time.DateOnly, o.date); err != nil || o.described == "" {
		return errors.New("-ec2 FILE and -date YYYY-MM-DD are required")
	}
	saved, err := os.ReadFile(o.described)
	if err != nil {
		return err
	}
	described, err := ec2info.ReadSaved(bytes.NewReader(saved))
	if err != nil {
		return fmt.Errorf("%s: %w", o.described, err)
	}
	previous := instanceinfo.Embedded()
	if o.fresh {
		previous = new(instanceinfo.Catalog)
	}
	catalog, err := merge(previous, described, measured.capacities())
	if err != nil {
		return err
	}
	if catalog, err = withBandwidths(catalog, o.bandwidthCSV); err != nil {
		return err
	}
	prices := previous.Provenance().Prices
	if o.pricesCSV != "" {
		if _, err := time.Parse(time.DateOnly, o.prices.Date); err != nil || o.prices.Region == "" {
			return errors.New("-prices needs -prices-region REGION and -prices-date YYYY-MM-DD")
		}
		if catalog, err = withPrices(catalog, o.pricesCSV); err != nil {
			return err
		}
		prices = o.prices
	}
	text, err := encode(catalog, o.date, prices)
	if err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "%d types, %d of them measured\n", catalog.Len(), len(samplesOf(catalog)))
	if o.offeringsCSV != "" {
		offerings, err := encodeOfferings(catalog, o.offeringsCSV, o.offeringsDate)
		if err != nil {
			return err
		}
		if err := atomic.WriteFile(filepath.Join(o.output, "offerings.txt"), bytes.NewReader(offerings)); err != nil {
			return err
		}
	}
	return atomic.WriteFile(filepath.Join(o.output, "dataset.jsonl"), bytes.NewReader(text))
}

func printAccuracy(measured measurements) error {
	fmt.Print(accuracyReport(samplesOf(instanceinfo.Embedded())))
	if len(measured.runs) == 0 || len(measured.nodes) == 0 {
		return nil
	}
	report, err := holdoutReport(measured)
	fmt.Print("\n", report)
	return err
}
