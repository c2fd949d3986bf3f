package warmpool_test

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/testkit"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/warmpool"
)

// The table is what the VPC CNI's own ipamd held, on a simulated EC2.
func TestConformanceWarmPool(t *testing.T) {
	for _, row := range testkit.Table(t, "../testdata/warm-pool.csv") {
		number := func(title string) int {
			n, err := strconv.Atoi(row[title])
			require.NoError(t, err)
			return n
		}
		got, err := warmpool.Compute(testkit.Type(t, row["instanceType"]), warmpool.Options{
			MaxPods: number("maxPods"),
			CNI: maxpods.CNI{
				PrefixDelegation: row["prefixDelegation"] == "true", CustomNetworking: row["customNetworking"] == "true",
				PodENI: row["podENI"] == "true", MaxENI: number("maxENI"),
			},
			Targets: warmpool.Targets{
				WarmENIs: new(number("warmENITarget")), WarmPrefixes: new(number("warmPrefixTarget")),
				WarmIPs: number("warmIPTarget"), MinimumIPs: number("minimumIPTarget"),
			},
		}, number("pods"))
		require.NoError(t, err, row)

		want := warmpool.Result{
			ENIs: number("enis"), PoolENIs: number("poolENIs"), SubnetAddresses: number("subnetAddresses"),
			Prefixes: number("prefixes"), PoolAddresses: number("secondaryIPs") + 16*number("prefixes"),
		}
		switch row["outcome"] {
		case "refused":
			want.PodsWithoutAddress = 1
		case "init-fails":
			want.FailsToStart, want.PodsWithoutAddress = true, number("pods")
		case "random": // the highest of five runs, which the bound exceeds by the spoiled prefixes at most
			assert.GreaterOrEqual(t, got.SubnetAddresses, want.SubnetAddresses, row)
			assert.Less(t, got.Prefixes, want.Prefixes+number("warmPrefixTarget"), row)
			assert.Zero(t, got.PodsWithoutAddress, row)
			continue
		}
		assert.Equal(t, want, got, row)
	}
}

// An m5.large has 3 ENIs of 10 addresses.
func TestModesOutsideTheTable(t *testing.T) {
	type options = warmpool.Options
	prefixes := maxpods.CNI{PrefixDelegation: true}
	for name, c := range map[string]struct {
		options
		pods, enis, addresses, without int
	}{
		"defaults":             {options{}, 5, 2, 20, 0},
		"default prefixes":     {options{CNI: prefixes}, 17, 1, 49, 0},
		"a minimum alone":      {options{Targets: warmpool.Targets{MinimumIPs: 10}}, 27, 2, 12, 17},
		"IPv6":                 {options{CNI: maxpods.CNI{IPv6: true}}, 100, 1, 1, 0},
		"IPv6 with a trunk":    {options{CNI: maxpods.CNI{IPv6: true, PodENI: true}}, 100, 2, 2, 0},
		"overlay":              {options{Kind: warmpool.Overlay}, 100, 1, 1, 0},
		"Cilium":               {options{Kind: warmpool.CiliumENI}, 5, 2, 17, 0},
		"Cilium, full":         {options{Kind: warmpool.CiliumENI}, 27, 3, 30, 2},
		"Cilium with prefixes": {options{Kind: warmpool.CiliumENI, CNI: prefixes}, 7, 1, 33, 0},
		"Windows":              {options{Windows: true}, 2, 1, 6, 0},
		"Windows, full":        {options{Windows: true}, 12, 1, 10, 3},
		"Windows prefixes":     {options{Windows: true, CNI: prefixes}, 15, 1, 17, 0},
	} {
		got, err := warmpool.Compute(testkit.Type(t, "m5.large"), c.options, c.pods)
		require.NoError(t, err, name)
		assert.Equal(t, []int{c.enis, c.addresses, c.without}, []int{got.ENIs, got.SubnetAddresses, got.PodsWithoutAddress}, name)
	}
}

func TestBadOptions(t *testing.T) {
	for want, o := range map[string]warmpool.Options{
		"WarmIPs is -1":                {Targets: warmpool.Targets{WarmIPs: -1}},
		"WarmENIs is -1":               {Targets: warmpool.Targets{WarmENIs: new(-1)}},
		`CNI "other" are not known`:    {Kind: "other"},
		"IPv6 needs prefix delegation": {CNI: maxpods.CNI{IPv6: true}},
	} {
		_, err := warmpool.Compute(testkit.Type(t, "m4.large"), o, 1)
		require.ErrorContains(t, err, want)
	}
}

func TestAPoolFitsItsTypeAndNeverShrinksAsPodsCome(t *testing.T) {
	testkit.Check(t, func(t *rapid.T) {
		small := func(name string) int { return rapid.IntRange(0, 300).Draw(t, name) }
		info := testkit.InstanceInfos().Draw(t, "type")
		info.Hypervisor = instanceinfo.Nitro
		o := warmpool.Options{
			Kind:    rapid.SampledFrom([]warmpool.Kind{warmpool.VPC, warmpool.CiliumENI}).Draw(t, "kind"),
			CNI:     maxpods.CNI{PrefixDelegation: small("prefixes")%2 == 0, CustomNetworking: small("custom")%2 == 0, PodENI: true},
			Targets: warmpool.Targets{WarmENIs: new(small("enis")), WarmPrefixes: new(small("q")), WarmIPs: small("ips"), MinimumIPs: small("m")},
			MaxPods: small("maxPods"), Windows: small("windows") == 1,
		}
		pods := small("pods")
		before, err := warmpool.Compute(info, o, pods)
		require.NoError(t, err)
		after, err := warmpool.Compute(info, o, pods+1)
		require.NoError(t, err)
		assert.LessOrEqual(t, before.SubnetAddresses, after.SubnetAddresses)
		assert.LessOrEqual(t, after.ENIs, info.DefaultMaxENIs)
	})
}

func ExampleCompute() {
	info, _ := instanceinfo.Lookup("m5.4xlarge")
	for _, targets := range []warmpool.Targets{{}, {WarmIPs: 2}, {MinimumIPs: 20}} {
		held, _ := warmpool.Compute(info, warmpool.Options{Targets: targets, MaxPods: 110}, 30)
		fmt.Println(held.ENIs, "ENIs,", held.SubnetAddresses, "addresses,", held.PodsWithoutAddress, "pods without one")
	}
	// Output:
	// 3 ENIs, 90 addresses, 0 pods without one
	// 2 ENIs, 34 addresses, 0 pods without one
	// 1 ENIs, 21 addresses, 10 pods without one
}
