package ec2info_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/nodesize/nodesize/instanceinfo/ec2info"
)

// smallRegion stands for an *ec2.Client, in a region that offers one type.
type smallRegion struct{}

func (smallRegion) DescribeInstanceTypes(
	context.Context, *ec2.DescribeInstanceTypesInput, ...func(*ec2.Options),
) (*ec2.DescribeInstanceTypesOutput, error) {
	fmt.Println("EC2 is asked")
	return &ec2.DescribeInstanceTypesOutput{InstanceTypes: []types.InstanceTypeInfo{{
		InstanceType: "cr1.8xlarge",
		VCpuInfo:     &types.VCpuInfo{DefaultVCpus: aws.Int32(32)},
		MemoryInfo:   &types.MemoryInfo{SizeInMiB: aws.Int64(244 << 10)},
		NetworkInfo: &types.NetworkInfo{
			Ipv4AddressesPerInterface: aws.Int32(30),
			NetworkCards:              []types.NetworkCardInfo{{NetworkCardIndex: aws.Int32(0), MaximumNetworkInterfaces: aws.Int32(8)}},
		},
	}}}, nil
}

func ExampleNewResolver() {
	resolver := ec2info.NewResolver(nil, smallRegion{})
	// The catalog has all of the first type, and only the network limits of the second.
	for _, name := range []string{"m5.large", "cr1.8xlarge", "cr1.8xlarge"} {
		info, err := resolver.Lookup(context.Background(), name)
		fmt.Println(name, info.VCPUs, err)
	}
	// Output:
	// m5.large 2 <nil>
	// EC2 is asked
	// cr1.8xlarge 32 <nil>
	// cr1.8xlarge 32 <nil>
}

func ExampleResolver_LookupLimits() {
	info, err := ec2info.NewResolver(nil, smallRegion{}).LookupLimits(context.Background(), "cr1.8xlarge")
	fmt.Println(info.DefaultMaxENIs, info.IPv4AddressesPerInterface, err)
	// Output: 8 30 <nil>
}

func ExampleList() {
	infos, err := ec2info.List(context.Background(), smallRegion{}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(infos), infos[0].InstanceType)
	// Output:
	// EC2 is asked
	// 1 cr1.8xlarge
}

func ExampleClientFunc() {
	client := smallRegion{}
	info, err := ec2info.NewResolver(nil, ec2info.ClientFunc(client.DescribeInstanceTypes)).Lookup(context.Background(), "cr1.8xlarge")
	fmt.Println(info.VCPUs, err)
	// Output:
	// EC2 is asked
	// 32 <nil>
}

func ExampleReadSaved() {
	infos, err := ec2info.ReadSaved(strings.NewReader(`{"InstanceTypes": [{
	"InstanceType": "t3.medium",
	"VCpuInfo": {"DefaultVCpus": 2},
	"MemoryInfo": {"SizeInMiB": 4096},
	"NetworkInfo": {
		"Ipv4AddressesPerInterface": 6,
		"NetworkCards": [{"NetworkCardIndex": 0, "MaximumNetworkInterfaces": 3}]
	}
}]}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(infos[0].InstanceType, infos[0].DefaultMaxENIs)
	// Output: t3.medium 3
}
