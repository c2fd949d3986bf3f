package instanceinfo_test

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/testkit"
)

func TestFactsForPlanning(t *testing.T) {
	assert.InDelta(t, 0.096, testkit.Type(t, "m5.large").USDPerHour, 0)
	assert.Equal(t, 32, testkit.Type(t, "p5.48xlarge").NetworkCards)
	assert.True(t, testkit.Type(t, "t3.medium").Burstable)
	assert.True(t, testkit.Type(t, "m3.large").PreviousGeneration)
	assert.True(t, testkit.Type(t, "d2.xlarge").NonNVMeStorage)
	modern := testkit.Type(t, "m7gd.large")
	assert.False(t, modern.Burstable || modern.PreviousGeneration || modern.NonNVMeStorage)
}

func TestEachPriceKeepsItsSource(t *testing.T) {
	ours := instanceinfo.Embedded().Provenance().Prices
	require.NotEmpty(t, ours.Region)
	ourHeader, err := json.Marshal(map[string]any{"formatVersion": 1, "prices": ours})
	require.NoError(t, err)
	const spot = `{"formatVersion":1,"prices":{"kind":"spot","region":"eu-west-1","date":"2026-09-01"}}` + "\n"
	const priced = `{"instanceType":"m5.large","usdPerHour":0.04}`
	for file, want := range map[string]string{
		priced:                            "your own prices",
		string(ourHeader) + "\n" + priced: "your own prices",
		spot + priced:                     "spot prices in eu-west-1 on 2026-09-01",
		spot + `{"instanceType":"m5.large","usdPerHour":0.04,"prices":{"kind":"reserved"}}`: "reserved prices",
		spot + `{"instanceType":"m5.large","vcpus":2}`:                                      ours.String(),
	} {
		c := overlay(t, file)
		assert.Equal(t, "["+want+"]", fmt.Sprint(c.PriceSources(lookup(t, c, "m5.large"))), file)
		assert.Equal(t, []instanceinfo.PriceSource{ours}, c.PriceSources(lookup(t, c, "c5.large"), lookup(t, c, "cr1.8xlarge")))
		assert.Equal(t, want == ours.String(), c.Provenance().Prices == ours, file)
	}

	changed := testkit.Type(t, "m5.large")
	changed.USDPerHour /= 2
	c, err := instanceinfo.Embedded().With(changed)
	require.NoError(t, err)
	for _, catalog := range []*instanceinfo.Catalog{c, nil} {
		assert.Equal(t, []instanceinfo.PriceSource{{}}, catalog.PriceSources(changed))
	}
}

func TestCompleteInheritsAndOverridesEveryField(t *testing.T) {
	filled := func(number int64, text string) instanceinfo.InstanceInfo {
		var info instanceinfo.InstanceInfo
		for _, field := range reflect.ValueOf(&info).Elem().Fields() {
			switch {
			case !field.CanSet():
			case field.Kind() == reflect.Bool:
				field.SetBool(true)
			case field.Kind() == reflect.String:
				field.SetString(text)
			default:
				field.Set(reflect.ValueOf(number).Convert(field.Type()))
			}
		}
		info.NoTrunk = false // it has branch ENIs
		info.InstanceType, info.Architecture, info.Hypervisor = "z9.large", instanceinfo.Arm, instanceinfo.Xen
		return info
	}
	c, err := new(instanceinfo.Catalog).With(filled(1, "a"))
	require.NoError(t, err)
	assert.Equal(t, filled(1, "a"), c.Complete(instanceinfo.InstanceInfo{InstanceType: "Z9.large"}))
	assert.Equal(t, filled(2, "b"), c.Complete(filled(2, "b")))
}

func TestAChangedSizeDropsTheOldMeasurement(t *testing.T) {
	calibrated := overlay(t, `{"instanceType":"m8g.large","measuredMemoryKiB":7900000}`)
	for _, info := range []instanceinfo.InstanceInfo{testkit.Type(t, "m5.large"), lookup(t, calibrated, "m8g.large")} {
		require.True(t, info.MemoryCapacity().Measured)
		for _, mib := range []int64{4096, 16384} {
			info.MemoryMiB = mib
			require.NoError(t, info.Validate())
			c, err := instanceinfo.Embedded().With(info)
			require.NoError(t, err)
			for _, resized := range []instanceinfo.InstanceInfo{info, lookup(t, c, info.InstanceType), instanceinfo.Embedded().Complete(info)} {
				assert.False(t, resized.MemoryCapacity().Measured)
				assert.InDelta(t, 0.93, float64(resized.MemoryCapacity().Bytes)/float64(mib<<20), 0.05)
			}
		}
		info.MeasuredMemoryKiB = 16_000_000
		assert.Equal(t, instanceinfo.MemoryCapacity{Bytes: 16_000_000 << 10, FloorBytes: (15_840_000 - 12<<10) << 10, Measured: true},
			info.MemoryCapacity(), "a new measurement counts, without the old lowest one")
	}
}

func TestInvalidDataIsATypedError(t *testing.T) {
	for line, key := range map[string]string{
		`{"instanceType":"m5.large","usdPerHour":-1}`:                          "usdPerHour",
		`{"instanceType":"m5.large","networkMbps":-1}`:                         "networkMbps",
		`{"instanceType":"m5 large"}`:                                          "instanceType",
		`{"instanceType":"box","vcpus":4}`:                                     "defaultMaxENIs",
		`{"instanceType":"box","vcpus":4,"memoryMiB":8192,"defaultMaxENIs":2}`: "ipv4AddressesPerInterface",
	} {
		_, err := instanceinfo.Embedded().Overlay(strings.NewReader(line))
		var invalid *instanceinfo.InvalidError
		require.ErrorAs(t, err, &invalid, line)
		assert.Equal(t, key, invalid.Key)
	}
	info := testkit.Type(t, "m5.large")
	info.USDPerHour = math.NaN()
	require.ErrorContains(t, info.Validate(), "usdPerHour is NaN")
	_, err := instanceinfo.Embedded().Overlay(strings.NewReader(`{"instanceType":"m5.large","encryptionInTransit":"yes"}`))
	require.ErrorContains(t, err, "encryptionInTransit must be of type bool")
}

func TestAMachineWithoutENIsLoadsButIsNoEC2Type(t *testing.T) {
	box := lookup(t, overlay(t, `{"instanceType":"box","vcpus":4,"memoryMiB":8192}`), "box")
	require.NoError(t, box.ValidateWithoutENIs())
	require.ErrorContains(t, box.Validate(), "box: defaultMaxENIs is missing")

	sizer, err := nodesize.New(nodesize.Settings{OS: nodesize.Generic, CNIKind: nodesize.Overlay})
	require.NoError(t, err)
	node, err := sizer.Size(box)
	require.NoError(t, err)
	assert.Equal(t, 110, node.MaxPods)
}

func TestACatalogThatFailedHoldsNothing(t *testing.T) {
	read, readErr := instanceinfo.Read(strings.NewReader("{"))
	laid, overlayErr := instanceinfo.Embedded().Overlay(nil)
	with, withErr := instanceinfo.Embedded().With(instanceinfo.InstanceInfo{})
	for catalog, err := range map[*instanceinfo.Catalog]error{read: readErr, laid: overlayErr, with: withErr} {
		require.Error(t, err)
		assert.Zero(t, catalog.Len())
	}
}

func TestWriteRefusesNamesThatReadWould(t *testing.T) {
	for _, infos := range [][]instanceinfo.InstanceInfo{{{}}, {{InstanceType: "m5.large"}, {InstanceType: "M5.large"}}} {
		var text strings.Builder
		require.ErrorContains(t, instanceinfo.Write(&text, instanceinfo.Provenance{}, infos), "invalid or repeated")
		assert.Empty(t, text.String())
	}
}

func TestATrunkIsUnknownUnlessASourceSays(t *testing.T) {
	const limits = `"defaultMaxENIs":3,"ipv4AddressesPerInterface":10`
	c := overlay(t, `{"instanceType":"z9.large",`+limits+`,"hypervisor":"nitro"}
		{"instanceType":"z8.large",`+limits+`,"branchENIs":0}
		{"instanceType":"t3.large","branchENIs":4}
		{"instanceType":"t3.small","vcpus":2}
		{"instanceType":"c5.large","branchENIs":0}`)
	yes, no := instanceinfo.Supported, instanceinfo.Unsupported
	for name, want := range map[string]instanceinfo.Support{
		"z9.large": 0, "z8.large": no, "t3.large": yes, "t3.small": no, "c5.large": no, "m5.large": yes, "m4.large": no,
	} {
		assert.Equal(t, want, lookup(t, c, name).Trunk(), name)
		assert.Equal(t, want, c.Complete(instanceinfo.InstanceInfo{InstanceType: name}).Trunk(), name)
	}
}

func TestConformanceOfferings(t *testing.T) {
	regions, _ := instanceinfo.Regions()
	require.Len(t, regions, 30)
	for _, row := range testkit.ReferenceTable(t, "offerings.csv", "") {
		offeredIn := slices.DeleteFunc(slices.Clone(regions), func(region string) bool {
			return instanceinfo.Embedded().Offered(row["instanceType"], region) == instanceinfo.Unsupported
		})
		assert.ElementsMatch(t, strings.Fields(row["regions"]), offeredIn, row["instanceType"])
	}
}

func TestOfferingsAreNotGuessed(t *testing.T) {
	c := overlay(t, `{"instanceType":"a1.large","regions":["eu-west-3","cn-north-1"]}`)
	yes, no := instanceinfo.Supported, instanceinfo.Unsupported
	for pair, want := range map[[2]string]instanceinfo.Support{
		{"A1.large", "us-east-1"}: yes, {"a1.large", "eu-west-3"}: yes, {"a1.large", "cn-north-1"}: yes, {"a1.large", "eu-west-2"}: no,
		{"m5.large", "cn-north-1"}: 0, {"m5.large", ""}: 0, {"cr1.8xlarge", "us-east-1"}: 0,
	} {
		assert.Equal(t, want, c.Offered(pair[0], pair[1]), pair)
	}
}

func ExampleCatalog_Offered() {
	for _, region := range []string{"eu-west-1", "eu-west-3"} {
		fmt.Println(region, instanceinfo.Embedded().Offered("a1.large", region) == instanceinfo.Supported)
	}
	// Output:
	// eu-west-1 true
	// eu-west-3 false
}

func ExampleRegions() {
	regions, date := instanceinfo.Regions()
	fmt.Println(len(regions), regions[0], date)
	// Output: 30 af-south-1 2026-08-01
}

func ExampleInstanceInfo_Trunk() {
	info, _ := instanceinfo.Lookup("t3.large")
	fmt.Println(info.Trunk() == instanceinfo.Unsupported)
	// Output: true
}

func ExampleCatalog_PriceSources() {
	catalog, _ := instanceinfo.Embedded().Overlay(strings.NewReader(
		`{"formatVersion":1,"prices":{"kind":"spot","region":"eu-west-1","date":"2026-09-01"}}
		{"instanceType":"m5.large","usdPerHour":0.041}`))
	info, _ := catalog.Lookup("m5.large")
	fmt.Println(info.USDPerHour, catalog.PriceSources(info))
	// Output: 0.041 [spot prices in eu-west-1 on 2026-09-01]
}
