package lint_test

import (
	"context"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/nodesize/nodesize/lint"
)

func ExampleRun() {
	repository := fstest.MapFS{"cluster.yaml": {Data: []byte(`
apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: shop, version: "1.34"}
nodeGroups:
  - {name: web, instanceType: m5.large, maxPodsPerNode: 110}
`)}}
	result, err := lint.Run(context.Background(), repository, lint.Options{})
	if err != nil {
		log.Fatal(err)
	}
	first := result.Findings[0]
	fmt.Println(first.File, first.Line, first.ID, first.Remedy)
	// Output: cluster.yaml 6 pods-exceed-addresses maxPodsPerNode: 29
}
