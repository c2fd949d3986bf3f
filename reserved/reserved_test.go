package reserved_test

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/testkit"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/reserved"
)

func TestCPU(t *testing.T) {
	for vcpus, want := range map[int]reserved.Millicores{0: 0, 1: 60, 2: 70, 3: 75, 4: 80} {
		assert.Equal(t, want, reserved.CPU(vcpus))
	}
	for vcpus := 5; vcpus <= 2048; vcpus++ {
		require.EqualValues(t, 80+5*(vcpus-4)/2, reserved.CPU(vcpus))
	}
	for vcpus, want := range map[int]reserved.Millicores{1: 60, 2: 100, 3: 120, 4: 140, 8: 180, 64: 740} {
		assert.Equal(t, want, reserved.AKSCPU(vcpus))
	}
}

// The figures are those of Google's cluster-autoscaler and of Azure's documentation.
func TestMemory(t *testing.T) {
	for mib, want := range map[int64]reserved.MiB{0: 0, 512: 255, 1000: 255, 1001: 250, 4096: 1019, 8192: 1819, 16384: 2623, 65536: 5572} {
		assert.Equal(t, want, reserved.GKEMemory(mib), mib)
	}
	for mib, want := range map[int64]reserved.MiB{8 << 10: 1843, 16 << 10: 2662, 64 << 10: 5611} {
		assert.Equal(t, want, reserved.OlderAKSMemory(mib), mib)
	}
	assert.EqualValues(t, 650, reserved.AKSMemory(8000, 30))
	assert.EqualValues(t, 1000, reserved.AKSMemory(4000, 70))
	assert.EqualValues(t, 8362, reserved.EKSMemory(737))
}

func TestSchedules(t *testing.T) {
	m5 := testkit.Type(t, "m5.large")
	assert.Equal(t, reserved.Resources{CPU: 470, Memory: 1819, EphemeralStorage: 1024}, reserved.GKE(m5, 111))
	assert.EqualValues(t, 70, reserved.GKE(m5, 110).CPU)
	assert.Equal(t, reserved.Resources{CPU: 100, Memory: 650, EphemeralStorage: 1024}, reserved.AKS(m5, 30))
	assert.Equal(t, reserved.Resources{CPU: 100, Memory: 1843, EphemeralStorage: 1024}, reserved.OlderAKS(m5, 30))
}

func TestAnUnknownFactIsNotAZeroReservation(t *testing.T) {
	limitsOnly := instanceinfo.InstanceInfo{InstanceType: "z9.large", DefaultMaxENIs: 3, IPv4AddressesPerInterface: 10}
	for _, schedule := range []reserved.Schedule{reserved.EKS, reserved.GKE, reserved.AKS, reserved.OlderAKS} {
		require.ErrorIs(t, schedule(limitsOnly, 29).Err, maxpods.ErrIncomplete)
	}
	want := map[string]string{"cpu": "unknown", "memory": "574Mi", "ephemeral-storage": "1Gi"}
	assert.Equal(t, want, reserved.EKS(limitsOnly, 29).Map())

	limitsOnly.VCPUs = 2
	require.NoError(t, reserved.EKS(limitsOnly, 29).Err, "EKS needs no memory")
	assert.Equal(t, "unknown", reserved.GKE(limitsOnly, 29).Map()["memory"])
}

func TestAScheduleComesBackFromItsName(t *testing.T) {
	m5 := testkit.Type(t, "m5.large")
	for _, schedule := range []reserved.Schedule{reserved.EKS, reserved.GKE, reserved.AKS, reserved.OlderAKS} {
		name, err := schedule.MarshalText()
		require.NoError(t, err)
		var again reserved.Schedule
		require.NoError(t, again.UnmarshalText(name))
		assert.Equal(t, schedule(m5, 30), again(m5, 30), "%s", name)
	}
	_, err := reserved.Schedule(func(instanceinfo.InstanceInfo, int) (r reserved.Resources) { return r }).MarshalText()
	require.ErrorContains(t, err, "of your own")
	require.ErrorContains(t, new(reserved.Schedule).UnmarshalText([]byte("oke")), `"oke"`)
}

func TestNewProgressionRejects(t *testing.T) {
	for want, brackets := range map[string][]reserved.Bracket{
		"at least one":            nil,
		"UpTo 0 must be above 0":  {{UpTo: 0, Rate: 1}},
		"UpTo 5 must be above 10": {{UpTo: 10, Rate: 1}, {UpTo: 5, Rate: 1}},
		"rate of -1":              {{UpTo: 10, Rate: -1}},
		"rate of 1010000":         {{UpTo: 10, Rate: 101 * reserved.Percent}},
	} {
		_, err := reserved.NewProgression(0, brackets...)
		require.ErrorContains(t, err, want)
	}
	_, err := reserved.NewProgression(-1, reserved.Bracket{UpTo: 1})
	require.ErrorContains(t, err, "negative")
}

// slowApply is the obvious version, in unbounded integers.
func slowApply(minimum int64, brackets []reserved.Bracket, amount int64) int64 {
	sum, edge := new(big.Int), int64(0)
	for _, b := range brackets {
		part := max(0, min(amount, b.UpTo)-edge)
		sum.Add(sum, new(big.Int).Mul(big.NewInt(part), big.NewInt(int64(b.Rate))))
		edge = b.UpTo
	}
	return max(minimum, sum.Quo(sum, big.NewInt(1_000_000)).Int64())
}

func TestProgressionIsMonotonicAndMatchesTheSlowReference(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		edges := rapid.SliceOfNDistinct(rapid.Int64Min(1), 1, 6, rapid.ID).Draw(t, "edges")
		slices.Sort(edges)
		var brackets []reserved.Bracket
		for _, edge := range edges {
			brackets = append(brackets, reserved.Bracket{UpTo: edge, Rate: reserved.Rate(rapid.Int64Range(0, 1_000_000).Draw(t, "rate"))})
		}
		minimum := rapid.Int64Range(0, 1000).Draw(t, "minimum")
		p, err := reserved.NewProgression(minimum, brackets...)
		require.NoError(t, err)

		amount := rapid.Int64Min(0).Draw(t, "amount")
		assert.Equal(t, slowApply(minimum, brackets, amount), p.Apply(amount))
		assert.LessOrEqual(t, p.Apply(amount), p.Apply(rapid.Int64Range(amount, math.MaxInt64).Draw(t, "larger")))
	})
}

func ExampleEKS() {
	info, _ := instanceinfo.Lookup("m5.large")
	fmt.Println(reserved.EKS(info, 29).Map())
	// Output: map[cpu:70m ephemeral-storage:1Gi memory:574Mi]
}

func ExampleNewProgression() {
	// A tenth of the first 8 GiB and 2.5% of the rest, but at least 512 MiB.
	memory, _ := reserved.NewProgression(512,
		reserved.Bracket{UpTo: 8 << 10, Rate: 10 * reserved.Percent},
		reserved.Bracket{UpTo: reserved.Rest, Rate: 25 * reserved.Percent / 10})
	fmt.Println(reserved.MiB(memory.Apply(2<<10)), reserved.MiB(memory.Apply(16<<10)))
	// Output: 512Mi 1Gi
}
