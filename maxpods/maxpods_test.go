package maxpods_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/internal/testkit"
	"github.com/nodesize/nodesize/maxpods"
)

type (
	cni     = maxpods.CNI
	options = maxpods.Options
)

type doubled struct{}

func (doubled) MaxPods(_ instanceinfo.InstanceInfo, pods int) (int, error) { return 2 * pods, nil }

// The figures are max-pods-calculator.sh's and those of the CNI's and the VPC controller's documentation.
func TestCompute(t *testing.T) {
	prefix := cni{PrefixDelegation: true}
	for _, c := range []struct {
		name    string
		options options
		want    int
	}{
		{"m5.large", options{}, 29},
		{"m5.large", options{CNI: cni{CustomNetworking: true}}, 20},
		{"m5.large", options{CNI: prefix}, 434},
		{"m5.large", options{CNI: cni{PrefixDelegation: true, CustomNetworking: true}}, 290},
		{"m5.large", options{CNI: cni{PrefixDelegation: true, MaxENI: 1}}, 146},
		{"m5.large", options{CNI: cni{PrefixDelegation: true, Version: maxpods.CNIVersion{Major: 1, Minor: 8}}}, 29},
		{"m5.large", options{CNI: cni{MaxENI: 2}}, 20},
		{"m5.large", options{CNI: cni{MaxENI: 9}}, 29},
		{"m5.large", options{CNI: cni{PodENI: true}}, 20},
		{"m5.large", options{CNI: cni{PodENI: true, CustomNetworking: true}}, 11},
		{"m5.large", options{CNI: cni{PodENI: true, MaxENI: 1}}, 11},
		{"t3.medium", options{CNI: cni{PodENI: true}}, 17},
		{"m5.large", options{CNI: cni{IPv6: true}}, 434},
		{"m5.large", options{CNI: cni{HostNetworkPods: new(0)}}, 27},
		{"m5.large", options{ReservedENIs: 1}, 20},
		{"t3.medium", options{CNI: cni{PodENI: true, Version: maxpods.CNIVersion{Major: 1, Minor: 20, Patch: 3}}}, 2*5 + 2},
		{"t3.medium", options{CNI: cni{PodENI: true, Version: maxpods.CNIVersion{Major: 1, Minor: 20, Patch: 4}}}, 3*5 + 2},
		{"m5.large", options{Windows: true}, 9},
		{"m5.large", options{Windows: true, CNI: prefix}, 144},
		{"m5.8xlarge", options{Windows: true, CNI: prefix, Ceiling: true}, 110},
		{"m5.large", options{Expression: doubled{}}, 58},
		{"m4.large", options{CNI: prefix}, 20},
		{"m5.4xlarge", options{Ceiling: true}, 110},
		{"m5.8xlarge", options{Ceiling: true}, 234},
		{"m5.8xlarge", options{CNI: prefix, Ceiling: true}, 250},
		{"m5.metal", options{CNI: prefix}, 15*49*16 + 2},
		{"m5.metal", options{CNI: cni{PrefixDelegation: true, Version: maxpods.CNIVersion{Major: 1, Minor: 10}}}, 737},
	} {
		result, err := maxpods.Compute(testkit.Type(t, c.name), c.options)
		require.NoError(t, err)
		assert.Equal(t, c.want, result.Pods, "%s %+v", c.name, c.options)
	}
	assert.Equal(t, []int{110, 250}, []int{maxpods.Ceiling(30), maxpods.Ceiling(31)})
}

func TestNoENILeftIsAnError(t *testing.T) {
	for name, o := range map[string]options{
		"m5.large":        {ReservedENIs: 7},
		"hpc6id.32xlarge": {CNI: cni{CustomNetworking: true}},
	} {
		result, err := maxpods.Compute(testkit.Type(t, name), o)
		require.ErrorIs(t, err, maxpods.ErrNoENILeft, name)
		assert.Equal(t, 2, result.Pods, "the script's figure")
	}
}

func TestComputeNeverGuesses(t *testing.T) {
	limitsOnly := instanceinfo.InstanceInfo{InstanceType: "z9.large", DefaultMaxENIs: 8, IPv4AddressesPerInterface: 30}
	for _, o := range []options{{Ceiling: true}, {CNI: cni{PrefixDelegation: true}}} {
		_, err := maxpods.Compute(limitsOnly, o)
		require.ErrorIs(t, err, maxpods.ErrIncomplete)
	}
	_, err := maxpods.Compute(testkit.Type(t, "m4.large"), options{CNI: cni{IPv6: true}})
	require.ErrorIs(t, err, maxpods.ErrIPv6Unsupported)
	_, err = maxpods.Compute(instanceinfo.InstanceInfo{InstanceType: "z9.large"}, options{})
	require.ErrorContains(t, err, "defaultMaxENIs")

	for _, o := range []options{
		{ReservedENIs: -1}, {CNI: cni{MaxENI: -1}}, {CNI: cni{HostNetworkPods: new(-1)}},
		{CNI: cni{IPv6: true, CustomNetworking: true}}, {CNI: cni{IPv6: true}, Windows: true},
	} {
		require.Error(t, o.Validate(), "%+v", o)
	}
}

func TestParseCNIVersion(t *testing.T) {
	for text, minor := range map[string]int{"1.18.0": 18, "v1.9.0-eksbuild.1": 9, "1.10": 10} {
		version, err := maxpods.ParseCNIVersion(text)
		require.NoError(t, err)
		assert.Equal(t, []int{1, minor}, []int{version.Major, version.Minor})
	}
	for _, text := range []string{"", "latest", "1", "1.x", "-1.9", "0.0"} {
		_, err := maxpods.ParseCNIVersion(text)
		require.Error(t, err, text)
	}
}

func ExampleStandard() {
	info, _ := instanceinfo.Lookup("m5.large")
	fmt.Println(maxpods.Standard(info))
	// Output: 29
}

func ExampleCompute() {
	info, _ := instanceinfo.Lookup("m5.large")
	result, _ := maxpods.Compute(info, maxpods.Options{CNI: maxpods.CNI{PrefixDelegation: true}, Ceiling: true})
	fmt.Println(result.Pods, "pods, from", result.Addresses, "addresses")
	// Output: 110 pods, from 432 addresses
}
