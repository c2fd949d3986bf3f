package finding_test

import (
	"fmt"

	"github.com/nodesize/nodesize/finding"
)

func ExampleKinds() {
	for _, kind := range finding.Kinds() {
		if kind.ID == finding.KubeletRefuses {
			fmt.Printf("%s (%s): %s\n", kind.ID, kind.Severity, kind.Title)
		}
	}
	// Output: kubelet-refuses (error): The kubelet will not start
}

func ExampleID_At() {
	f := finding.SettingIgnored.At(finding.Location{File: "node.yaml", Line: 7}, "%s has no effect", "podsPerCore").
		Advise("Use maxPods")
	fmt.Println(f.Where(), f)
	fmt.Println(f.Summary)
	// Output:
	// node.yaml:7 warning setting-ignored: podsPerCore has no effect. Use maxPods.
	// podsPerCore has no effect.
}

func ExampleSeverity() {
	fmt.Println(finding.Error >= finding.Warning, finding.Info >= finding.Warning)
	// Output: true false
}
