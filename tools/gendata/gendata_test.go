package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/instanceinfo"
)

// The bounds are those of a nearest-neighbour estimate by hypervisor, maker and size.
func TestEstimateBeatsNearestNeighbourWithFamiliesLeftOut(t *testing.T) {
	s := leaveOut(samplesOf(instanceinfo.Embedded()), familyOf)
	assert.Less(t, percentile(s.errors, 50), 0.17)
	assert.Less(t, percentile(s.errors, 95), 1.41)
	assert.LessOrEqual(t, len(s.floorTooHigh), 2*len(s.errors)/1000, s.floorTooHigh)
}

func TestTheDocsShowTheCurrentAccuracy(t *testing.T) {
	page, err := os.ReadFile("../../docs/accuracy.md")
	require.NoError(t, err)
	assert.Contains(t, string(page), accuracyReport(samplesOf(instanceinfo.Embedded())))
}

func TestRefreshKeepsRetiredTypesAndMeasurements(t *testing.T) {
	before, err := instanceinfo.Lookup("m5.large")
	require.NoError(t, err)
	fromEC2 := instanceinfo.InstanceInfo{InstanceType: "m5.large", DefaultMaxENIs: 4, IPv4AddressesPerInterface: 10, VCPUs: 2, MemoryMiB: 8192}
	catalog, err := merge(instanceinfo.Embedded(), []instanceinfo.InstanceInfo{fromEC2}, nil)
	require.NoError(t, err)

	after, err := catalog.Lookup("m5.large")
	require.NoError(t, err)
	assert.Equal(t, []int{4, 9}, []int{after.DefaultMaxENIs, after.BranchENIs})
	assert.Equal(t, before.MeasuredMemoryKiB, after.MeasuredMemoryKiB)
	assert.EqualValues(t, 750, after.NetworkMbps)
	assert.InDelta(t, before.USDPerHour, after.USDPerHour, 0)
	assert.GreaterOrEqual(t, catalog.Len(), instanceinfo.Embedded().Len())
}

func TestBadRowsAreRejected(t *testing.T) {
	_, err := readEarly(table(t, "instanceType,firstRunMiB,secondRunMiB\nm5.large,,lots\n"))
	require.ErrorContains(t, err, "line 2")
	_, err = readRuns(table(t, "instanceType,memTotalMiB,date\nm5.large,7811,yesterday\n"))
	require.ErrorContains(t, err, "line 2")
	_, err = readNodes(table(t, `{"instanceType":"m5.large"}`))
	require.ErrorContains(t, err, "line 1")
	_, err = encodeOfferings(nil, table(t, "instanceType,regions\nz9.large,us-east-1\n"), "2026-08-01")
	require.ErrorContains(t, err, "line 2: unknown instance type")
	for _, m := range []map[string]capacity{{"z9.large": {1, 1}}, {"m5.large": {9 << 20, 9 << 20}}} {
		_, err := merge(instanceinfo.Embedded(), nil, m)
		require.Error(t, err)
	}
}

func table(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "table.csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestPricesAreReplacedWholeAndAnOddMetalOneIsLeftOut(t *testing.T) {
	catalog, err := withPrices(instanceinfo.Embedded(), table(t,
		"instanceType,usdPerHour\nm5.24xlarge,4\nm5.metal,4.4\nr5.24xlarge,6\nr5.metal,12\nz9.large,1\n"))
	require.NoError(t, err)
	prices := map[string]float64{}
	for info := range catalog.All() {
		if info.USDPerHour > 0 {
			prices[info.InstanceType] = info.USDPerHour
		}
	}
	assert.Equal(t, map[string]float64{"m5.24xlarge": 4, "m5.metal": 4.4, "r5.24xlarge": 6}, prices)

	for rows, want := range map[string]string{"m5.large,0": "line 2", "m5.large,$1": "line 2", "m5.large,1\nm5.large,2": "twice"} {
		_, err := withPrices(catalog, table(t, "instanceType,usdPerHour\n"+rows))
		require.ErrorContains(t, err, want)
	}
}

func TestEarlyMeasurementsLowerOnlyTheFloorOfATypeThatHasRecentOnes(t *testing.T) {
	m := measurements{
		early: []measurement{{"a", 90, ""}, {"a", 90, ""}, {"b", 50, ""}},
		runs:  []measurement{{"a", 100, "2026-01-01"}},
	}
	assert.Equal(t, map[string]capacity{"a": {100, 90}, "b": {50, 50}}, m.capacities())
}
