package nodeconfig_test

import (
	"errors"
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/nodeconfig"
)

func ExampleRead() {
	file := nodeconfig.File{Name: "node.toml", Content: strings.NewReader("[settings.kubernetes]\nmax-pods = 20\n")}
	config, err := nodeconfig.Read(nil, file)
	if err != nil {
		log.Fatal(err)
	}
	groups, err := config.Size("m5.large")
	if err != nil {
		log.Fatal(err)
	}
	node := groups[0].Nodes[0]
	if err := node.Err(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(node.OS(), node.MaxPods, node.KubeReserved.MemoryBytes>>20)
	// Output: bottlerocket 20 475
}

func ExampleOptions_Read() {
	file := nodeconfig.File{Name: "node.toml", Content: strings.NewReader("[settings.kubernetes]\nmax-pods = 20\n")}
	options := nodeconfig.Options{Override: func(string) nodeconfig.Override {
		return nodeconfig.Override{Launcher: nodesize.Managed}
	}}
	config, err := options.Read(slices.Values([]nodeconfig.File{file}))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(config.Files, config.Groups[0].Settings.Launcher)
	// Output: 1 managed
}

// User data names no instance type, so without a pattern nothing is sized.
func ExampleConfig_Size() {
	file := nodeconfig.File{Name: "node.toml", Content: strings.NewReader("[settings.kubernetes]\nmax-pods = 20\n")}
	config, err := nodeconfig.Read(nil, file)
	if err != nil {
		log.Fatal(err)
	}
	groups, err := config.Size()
	fmt.Println(errors.Is(err, nodeconfig.ErrNothingSized))
	for _, f := range groups[0].Findings {
		if f.Severity >= finding.Warning {
			fmt.Println(f.ID)
		}
	}
	// Output:
	// true
	// nothing-checked
}

func ExampleConfig_CheckSubnets() {
	config, err := nodeconfig.Read(nil, nodeconfig.File{Name: "cluster.yaml", Content: strings.NewReader(`
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: shop, region: us-west-2}
vpc: {cidr: 10.0.0.0/24}
addons: [{name: vpc-cni}]
managedNodeGroups: [{name: web, instanceType: m5.large, desiredCapacity: 20}]
`)})
	if err != nil {
		log.Fatal(err)
	}
	for _, f := range config.CheckSubnets() {
		fmt.Println(f.ID)
	}
	// Output: subnet-too-small
}

func ExampleConfig_Check() {
	const file = "apiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\nspec: {kubelet: {config: {maxPods: 50}}}"
	config, _ := nodeconfig.Read(nil, nodeconfig.File{Name: "node.yaml", Content: strings.NewReader(file)})
	groups, _ := config.Check("m5.large")
	fmt.Println(groups[0].Nodes, groups[0].Findings[0].ID, groups[0].Findings[0].Remedy)
	// Output: 1 pods-exceed-addresses kubelet: {config: {maxPods: 29}}
}
