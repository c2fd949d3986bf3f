// Command bench checks that nodesize and Karpenter give the same answers, then
// times both. Start it with ./run. docs/speed.md explains the figures.
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"slices"

	ec2 "github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/karpenter-provider-aws/pkg/cel"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/expr"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/instanceinfo/ec2info"
)

const (
	timedExpression = "((default_enis - 1) * (ips_per_eni - 1)) + 2"
	timedType       = "m5.large"
)

// contest is the same work on both sides.
type contest struct {
	name         string
	theirs, ours func()
}

func main() {
	log.SetFlags(0)
	var types []instanceinfo.InstanceInfo
	for info := range instanceinfo.Embedded().All() {
		if info.Architecture == instanceinfo.X86 || info.Architecture == instanceinfo.Arm {
			types = append(types, info)
		}
	}
	env := must(cel.NewEnvironment())
	if err := cmp.Or(agreeOnNodes(types), agreeOnExpressions(env, types)); err != nil {
		log.Fatal("the two sides disagree: ", err)
	}
	fmt.Printf("both sides agree on %d types in %d setups, and on expressions\n", len(types), len(setups()))
	fmt.Println("the label of network bandwidth differs on", bandwidthDifferences(types))
	fmt.Println("Karpenter cannot skip its labels, so its work is the same in all catalog rows")

	var ratios []string
	for _, c := range slices.Concat(lookups(), []contest{expression(env)}, catalogs(types)) {
		theirs, ours := c.time()
		fmt.Printf("%-20s peer %12.0f ns %9d B   nodesize %10.1f ns %8d B\n",
			c.name, theirs.nanoseconds, theirs.bytes, ours.nanoseconds, ours.bytes)
		ratios = append(ratios, fmt.Sprintf("ratio %s %.2f", c.name, theirs.nanoseconds/ours.nanoseconds))
	}
	for _, line := range append(ratios, comparePlans()...) {
		fmt.Println(line)
	}
}

// sink keeps the compiler from dropping the work.
var sink int64

// lookups has two baselines, which both decode JSON lines until one matches, as nodeadm does. The
// first reads the same facts as Lookup returns; the second has only nodeadm's three keys to decode.
func lookups() []contest {
	type threeKeys struct {
		InstanceType string `json:"instanceType"`
		ENIs         int    `json:"defaultMaxENIs"`
		Addresses    int    `json:"ipv4AddressesPerInterface"`
	}
	whole := slices.Collect(instanceinfo.Embedded().All())
	var short []threeKeys
	for _, info := range whole {
		short = append(short, threeKeys{info.InstanceType, info.DefaultMaxENIs, info.IPv4AddressesPerInterface})
	}
	ours := func() {
		info, err := instanceinfo.Lookup(timedType)
		check(err)
		sink += int64(info.DefaultMaxENIs)
	}
	return []contest{
		{"lookup", scanner(whole, func(i *instanceinfo.InstanceInfo) string { return i.InstanceType }), ours},
		{"lookup-three-keys", scanner(short, func(k *threeKeys) string { return k.InstanceType }), ours},
	}
}

func scanner[T any](rows []T, nameOf func(*T) string) func() {
	var file []byte
	for _, row := range rows {
		file = append(append(file, must(json.Marshal(row))...), '\n')
	}
	return func() {
		for line := range bytes.Lines(file) {
			var row T
			if json.Unmarshal(line, &row) == nil && nameOf(&row) == timedType {
				return
			}
		}
		log.Fatal("the baseline did not find ", timedType)
	}
}

func expression(env *cel.CELEnvironment) contest {
	info := must(instanceinfo.Lookup(timedType))
	variables, compiled := variablesOf(info), must(expr.Compile(expr.Karpenter, timedExpression))
	return contest{
		"expression",
		func() { sink += must(env.EvaluateExpression(timedExpression, variables)) },
		func() { sink += int64(must(compiled.MaxPods(info, int(variables.MaxPods)))) },
	}
}

func catalogs(types []instanceinfo.InstanceInfo) []contest {
	settings, peer := setups()[0].settings(), newPeer(setups()[0])
	var described []ec2.InstanceTypeInfo
	for _, info := range types {
		described = append(described, describe(info))
	}
	theirs := func() {
		for _, t := range described {
			sink += int64(len(peer.size(t).Allocatable()))
		}
	}
	sizer := must(nodesize.New(settings))
	return []contest{
		{"catalog", theirs, func() {
			for i := range types {
				node, err := sizer.Size(types[i])
				check(err)
				sink += node.Allocatable.MemoryBytes
			}
		}},
		{"catalog-kubernetes", theirs, func() {
			for i := range types {
				node, err := sizer.Size(types[i])
				check(err)
				sink += int64(len(node.CapacityList()) + len(node.AllocatableList()) + len(node.Labels()))
			}
		}},
		{"catalog-from-sdk", theirs, func() {
			for i := range described {
				node, err := sizer.Size(instanceinfo.Embedded().Complete(ec2info.Convert(described[i])))
				check(err)
				sink += node.Allocatable.MemoryBytes
			}
		}},
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
