package instanceinfo_test

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/testkit"
)

func overlay(t *testing.T, lines string) *instanceinfo.Catalog {
	t.Helper()
	c, err := instanceinfo.Embedded().Overlay(strings.NewReader(lines))
	require.NoError(t, err)
	return c
}

func lookup(t *testing.T, c *instanceinfo.Catalog, name string) instanceinfo.InstanceInfo {
	t.Helper()
	info, err := c.Lookup(name)
	require.NoError(t, err)
	return info
}

// The strict reader also works every estimate out again, so this shows that the generator's are reproducible.
func TestEmbeddedDatasetIsWhatTheStrictReaderReads(t *testing.T) {
	file, err := os.Open("dataset.jsonl")
	require.NoError(t, err)
	defer file.Close()
	strict, err := instanceinfo.Read(file)
	require.NoError(t, err)

	embedded := instanceinfo.Embedded()
	assert.Equal(t, slices.Collect(strict.All()), slices.Collect(embedded.All()))
	assert.GreaterOrEqual(t, embedded.Len(), 1440)
	assert.Regexp(t, `^20\d\d-\d\d-\d\d$`, embedded.Provenance().Date)
	assert.Contains(t, embedded.Provenance().Sources, "EC2 DescribeInstanceTypes")
}

func TestEmbeddedFacts(t *testing.T) {
	p5 := testkit.Type(t, "p5.48xlarge")
	assert.Equal(t, 2, p5.DefaultMaxENIs, "the default card's, not the 64 of all cards")
	assert.Equal(t, []int{8, 32, 120}, []int{p5.GPUs, p5.EFAInterfaces, p5.BranchENIs})
	assert.Equal(t, 15, testkit.Type(t, "i7ie.48xlarge").DefaultMaxENIs, "EC2 wins over the limits table's 8")
	assert.Equal(t, 32, testkit.Type(t, "trn1.32xlarge").NeuronCores)
	assert.True(t, testkit.Type(t, "m5.metal").BareMetal)
	assert.Equal(t, instanceinfo.Xen, testkit.Type(t, "m4.large").Hypervisor)
	assert.False(t, testkit.Type(t, "cr1.8xlarge").Complete())
	assert.Zero(t, testkit.Type(t, "cr1.8xlarge").MemoryCapacity())
}

func TestLookup(t *testing.T) {
	assert.Equal(t, "m5.large", testkit.Type(t, " M5.Large ").InstanceType)
	assert.Zero(t, testing.AllocsPerRun(10, func() { _, _ = instanceinfo.Lookup("m5.large") }))

	for typed, meant := range map[string]string{"m5.lrage": "m5.large", "m5large": "m5.large", "c6g.xlarg": "c6g.xlarge"} {
		_, err := instanceinfo.Lookup(typed)
		var unknown *instanceinfo.UnknownTypeError
		require.ErrorAs(t, err, &unknown)
		assert.Equal(t, meant, unknown.Suggestions[0])
	}
	_, err := instanceinfo.Lookup(strings.Repeat("x", 1<<20))
	assert.Less(t, len(err.Error()), 200)
}

func TestGlob(t *testing.T) {
	matches, err := instanceinfo.Embedded().Glob("T3.*M*")
	require.NoError(t, err)
	var names []string
	for _, info := range matches {
		names = append(names, info.InstanceType)
	}
	assert.Equal(t, []string{"t3.medium", "t3.micro", "t3.small"}, names)

	_, err = instanceinfo.Embedded().Glob("zz*")
	require.ErrorAs(t, err, new(*instanceinfo.UnknownTypeError))
	_, err = instanceinfo.Embedded().Glob("m5.[")
	require.ErrorContains(t, err, "syntax error")
}

func TestOverlayMergesKeyByKey(t *testing.T) {
	c := overlay(t, "\uFEFF"+`{"instanceType":"M5.large","defaultMaxENIs":4,"branchENIs":0,"vcpus":null,"colour":"red"}`+"\r\n\r\n")
	want := testkit.Type(t, "m5.large")
	require.Equal(t, 9, want.BranchENIs, "the embedded catalog must not change")
	want.DefaultMaxENIs, want.BranchENIs, want.NoTrunk = 4, 0, true
	assert.Equal(t, want, lookup(t, c, "m5.large"))
	assert.Equal(t, instanceinfo.Embedded().Len(), c.Len())
}

func TestOverlayMemory(t *testing.T) {
	c := overlay(t, `{"instanceType":"m8g.large","measuredMemoryKiB":7000000}
{"instanceType":"m5.large","memoryMiB":16384}
{"instanceType":"m12g.large","defaultMaxENIs":3,"ipv4AddressesPerInterface":10,"vcpus":2,"memoryMiB":8192,"hypervisor":"nitro","cpuManufacturer":"AWS"}`)

	assert.Equal(t, instanceinfo.MemoryCapacity{Bytes: 7_000_000 << 10, FloorBytes: (6_930_000 - 12<<10) << 10, Measured: true},
		lookup(t, c, "m8g.large").MemoryCapacity())

	resized := lookup(t, c, "m5.large").MemoryCapacity()
	assert.False(t, resized.Measured, "the measurement was of another size")
	assert.InEpsilon(t, 0.95*(16<<30), resized.Bytes, 0.015)

	// A real m7g.large reports 7954364Ki.
	assert.InEpsilon(t, 7954364<<10, lookup(t, c, "m12g.large").MemoryCapacity().Bytes, 0.002)
}

func TestEstimateFollowsAValueChangedByHand(t *testing.T) {
	info := testkit.Type(t, "m8g.large")
	info.MemoryMiB *= 2
	assert.InEpsilon(t, testkit.Type(t, "m7g.xlarge").MemoryCapacity().Bytes, info.MemoryCapacity().Bytes, 0.002)
}

func TestBadLines(t *testing.T) {
	const good = `{"instanceType":"m5.large"}` + "\n"
	for line, want := range map[string]string{
		`{"instanceType":"m5.xlarge"`: "one JSON object",
		`[1]`:                         "one JSON object",
		`{"defaultMaxENIs":3}`:        "instanceType is missing",
		`{"instanceType":"x9.large"}`: "defaultMaxENIs is missing",
		`{"instanceType":"m5.xlarge","defaultMaxENIs":-1}`:           "defaultMaxENIs is -1",
		`{"instanceType":"m5.xlarge","vcpus":"4"}`:                   "vcpus must be of type int",
		`{"instanceType":"m5.xlarge","architecture":"amd64"}`:        `architecture "amd64"`,
		`{"instanceType":"m5.xlarge","measuredMemoryKiB":999999999}`: "measuredMemoryKiB",
		`{"instanceType":"=cmd\u001b"}`:                              "lower-case letters",
		`{"instanceType":"m5.large"}`:                                "also on line 1",
		`{"formatVersion":1}`:                                        "only the first line",
	} {
		_, err := instanceinfo.Embedded().Overlay(strings.NewReader(good + "\n" + line))
		require.ErrorContains(t, err, "line 3: ", line)
		require.ErrorContains(t, err, want)
	}
	_, err := instanceinfo.Read(strings.NewReader(`{"formatVersion":2}`))
	require.ErrorContains(t, err, "formatVersion 2 is not supported")
	_, err = instanceinfo.Read(testkit.Endless(" "))
	require.ErrorContains(t, err, "limit of 32 MiB")
}

// Users have stored files like this one. It must open, whole, in every release.
func TestFormatVersion1StillOpens(t *testing.T) {
	file, err := os.Open("../testdata/catalog-v1.jsonl")
	require.NoError(t, err)
	defer file.Close()
	c, err := instanceinfo.Read(file)
	require.NoError(t, err)
	assert.Equal(t, instanceinfo.Provenance{Sources: []string{"a test"}, Date: "2026-01-31"}, c.Provenance())
	assert.Equal(t, instanceinfo.InstanceInfo{
		InstanceType: "x1test.metal", DefaultMaxENIs: 1, IPv4AddressesPerInterface: 2, VCPUs: 3, MemoryMiB: 4096,
		Architecture: instanceinfo.Arm, CPUManufacturer: "AWS", Hypervisor: instanceinfo.Nitro, BareMetal: true, InstanceStorageGB: 5,
		GPUs: 6, GPUManufacturer: "NVIDIA", NeuronDevices: 7, NeuronCores: 8, OtherAccelerators: 9, AcceleratorName: "T4",
		EFAInterfaces: 10, BranchENIs: 11, MeasuredMemoryKiB: 4000000, LowestMeasuredMemoryKiB: 3900000,
	}, lookup(t, c, "x1test.metal"))
}

func TestComplete(t *testing.T) {
	completed := instanceinfo.Embedded().Complete(instanceinfo.InstanceInfo{InstanceType: "m5.large", DefaultMaxENIs: 5})
	assert.Equal(t, []int{5, 10, 9}, []int{completed.DefaultMaxENIs, completed.IPv4AddressesPerInterface, completed.BranchENIs})
}

func TestCatalogsSurviveARoundTrip(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		infos := rapid.SliceOfN(testkit.InstanceInfos(), 0, 5).Draw(t, "infos")
		c, err := new(instanceinfo.Catalog).With(infos...)
		require.NoError(t, err)
		var file bytes.Buffer
		require.NoError(t, instanceinfo.Write(&file, instanceinfo.Provenance{}, slices.Collect(c.All())))
		read, err := instanceinfo.Read(&file)
		require.NoError(t, err)
		assert.Equal(t, slices.Collect(c.All()), slices.Collect(read.All()))
	})
}

func FuzzOverlay(f *testing.F) {
	f.Add(`{"formatVersion":1,"date":"2026-01-01"}` + "\n" + `{"instanceType":"m5.large","memoryMiB":1,"measuredMemoryKiB":0}`)
	f.Add(`{"instanceType":"a.b","defaultMaxENIs":1,"ipv4AddressesPerInterface":1,"vcpus":1,"memoryMiB":1073741824,"bareMetal":true}`)
	base, err := new(instanceinfo.Catalog).With(testkit.Type(f, "m5.large"))
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, text string) {
		c, err := base.Overlay(strings.NewReader(text))
		if err != nil {
			return
		}
		for info := range c.All() {
			require.NoError(t, info.Validate())
			memory := info.MemoryCapacity()
			require.LessOrEqual(t, memory.FloorBytes, memory.Bytes)
			require.GreaterOrEqual(t, memory.FloorBytes, int64(0))
		}
	})
}

func BenchmarkLookup(b *testing.B) {
	for b.Loop() {
		_, _ = instanceinfo.Lookup("m5.large")
	}
}

func ExampleLookup() {
	info, _ := instanceinfo.Lookup("m5.large")
	fmt.Println(info.VCPUs, info.MemoryMiB, info.DefaultMaxENIs, info.IPv4AddressesPerInterface)
	_, err := instanceinfo.Lookup("m5.2xlrage")
	fmt.Println(err.(*instanceinfo.UnknownTypeError).Suggestions[0]) //nolint:errorlint // Lookup does not wrap.
	// Output:
	// 2 8192 3 10
	// m5.2xlarge
}

func ExampleCatalog_Overlay() {
	catalog, _ := instanceinfo.Embedded().Overlay(strings.NewReader(`{"instanceType":"m5.large","measuredMemoryKiB":7934440}`))
	info, _ := catalog.Lookup("m5.large")
	fmt.Println(info.VCPUs, info.MemoryCapacity().Bytes>>10)
	// Output: 2 7934440
}
