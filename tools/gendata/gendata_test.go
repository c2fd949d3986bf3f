package main

import (
	"os"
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
	assert.GreaterOrEqual(t, catalog.Len(), instanceinfo.Embedded().Len())
}

func TestBadRowsAreRejected(t *testing.T) {
	require.ErrorContains(t, measurements{}.addRuns([]byte("instanceType,advertisedMiB,firstRunMiB\nm5.large,8192,lots\n")), "line 2")
	require.ErrorContains(t, measurements{}.addNodes([]byte(`{"instanceType":"m5.large"}`)), "line 1")
	for _, m := range []measurements{{"z9.large": {1}}, {"m5.large": {9 << 20}}} {
		_, err := merge(instanceinfo.Embedded(), nil, m)
		require.Error(t, err)
	}
}
