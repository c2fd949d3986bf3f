package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"

	v1 "github.com/aws/karpenter-provider-aws/pkg/apis/v1"
	"github.com/aws/karpenter-provider-aws/pkg/cel"
	"github.com/aws/karpenter-provider-aws/pkg/providers/instancetype"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/expr"
	"github.com/nodesize/nodesize/instanceinfo"
	"github.com/nodesize/nodesize/maxpods"
)

// setup is an EC2NodeClass, and the one option of the controller's that changes a node.
type setup struct {
	class        *v1.EC2NodeClass
	reservedENIs int
}

func setups() []setup {
	specs := []string{
		`{}`,
		`{"instanceStorePolicy": "RAID0"}`,
		`{"kubelet": {"maxPods": 110}}`,
		`{"kubelet": {"podsPerCore": 10, "kubeReserved": {"cpu": "200m"}, "systemReserved": {"cpu": "100m", "memory": "100Mi"},
			"evictionHard": {"memory.available": "3.7%", "nodefs.available": "15%"}}}`,
		`{"kubelet": {"maxPods": "min(max_pods, vcpus * 8)", "systemReserved": {"cpu": "vcpus * 10"}}}`,
		`{"blockDeviceMappings": [{"deviceName": "/dev/xvda", "ebs": {"volumeSize": "70Gi"}},
			{"deviceName": "/dev/xvdb", "ebs": {"volumeSize": "200G"}}]}`,
		`{"blockDeviceMappings": [{"deviceName": "/dev/xvdc", "rootVolume": true, "ebs": {"volumeSize": "90Gi"}},
			{"deviceName": "/dev/xvda", "ebs": {"volumeSize": "70Gi"}}]}`,
	}
	var all []setup
	for _, family := range []string{v1.AMIFamilyAL2023, v1.AMIFamilyAL2, v1.AMIFamilyBottlerocket, v1.AMIFamilyWindows2022} {
		for _, spec := range specs {
			class := &v1.EC2NodeClass{Spec: v1.EC2NodeClassSpec{AMIFamily: &family}}
			check(json.Unmarshal([]byte(spec), &class.Spec))
			all = append(all, setup{class: class})
		}
		all = append(all, setup{all[len(all)-len(specs)].class, 1})
	}
	return all
}

func (s setup) settings() nodesize.Settings {
	settings := must(settingsOf(s.class))
	settings.ReservedENIs = s.reservedENIs
	return settings
}

// agreeOnNodes compares every allocatable resource, and every label that nodesize gives.
func agreeOnNodes(types []instanceinfo.InstanceInfo) error {
	for i, setup := range setups() {
		settings := setup.settings()
		sizer, err := nodesize.New(settings)
		if err != nil {
			return err
		}
		peer := newPeer(setup)
		for _, info := range types {
			node, err := sizer.Size(info)
			if err != nil {
				return err
			}
			theirType := peer.resolved(info).size(describe(info))
			ours, theirs := node.AllocatableList(), theirType.Allocatable()
			names := maps.Clone(ours)
			maps.Copy(names, theirs)
			// Karpenter takes a Windows node's addresses from a table of its own, and predicts none for the types that it lacks.
			if instancetype.Limits[info.InstanceType] == nil {
				delete(names, "vpc.amazonaws.com/PrivateIPv4Address")
			}
			for name := range names {
				if q := ours[name]; q.Cmp(theirs[name]) != 0 {
					return fmt.Errorf("setup %d (%s), %s, %s: nodesize %s, Karpenter %s", i, settings.OS, info.InstanceType, name, &q, new(theirs[name]))
				}
			}
			for key, value := range node.Labels() {
				if key == v1.LabelInstanceNetworkBandwidth {
					continue // see bandwidthDifferences
				}
				if requirement := theirType.Requirements.Get(key); node.Err() == nil && !requirement.Has(value) {
					return fmt.Errorf("%s: nodesize has the label %s=%s, Karpenter %s", info.InstanceType, key, value, requirement)
				}
			}
		}
	}
	return nil
}

// bandwidthDifferences lists the types on which two copies of Karpenter's bandwidth
// table differ: the one in the dataset, and the one in the release that is linked here.
func bandwidthDifferences(types []instanceinfo.InstanceInfo) []string {
	var names []string
	for _, info := range types {
		if int64(info.NetworkMbps) != instancetype.InstanceTypeBandwidthMegabits[info.InstanceType] {
			names = append(names, info.InstanceType)
		}
	}
	return names
}

func agreeOnExpressions(env *cel.CELEnvironment, types []instanceinfo.InstanceInfo) error {
	for _, source := range []string{timedExpression, "min(max_pods, vcpus * 7.5 > 0.0 ? 1 : 2)", "max(double(memory_mib) / 300.7, 9)", "max_pods * 11 + 255"} {
		ours := expr.Lenient(expr.Karpenter, source)
		for _, info := range types {
			pods, ourErr := ours.MaxPods(info, maxpods.Standard(info))
			theirs, theirErr := env.EvaluateExpression(source, variablesOf(info))
			if (ourErr == nil) != (theirErr == nil) || int64(pods) != theirs {
				return fmt.Errorf("%s on %s: nodesize %d (%v), Karpenter %d (%v)", source, info.InstanceType, pods, ourErr, theirs, theirErr)
			}
			if ourErr != nil {
				break
			}
			if err := agreeOnReservations(env, ours, info); err != nil {
				return err
			}
		}
	}
	return nil
}

func agreeOnReservations(env *cel.CELEnvironment, e *expr.Expression, info instanceinfo.InstanceInfo) error {
	sources := map[string]string{"cpu": e.String(), "memory": e.String(), "ephemeral-storage": e.String(), "pid": e.String()}
	theirs, err := env.ResolveResourceMap(context.Background(), sources, func() (cel.InstanceTypeVars, error) { return variablesOf(info), nil })
	if err != nil {
		return err
	}
	for name := range sources {
		q, scale := resource.MustParse(theirs[name]), resource.Scale(0)
		if name == "cpu" {
			scale = resource.Milli
		}
		if ours, err := e.Reservation(info, maxpods.Standard(info), name); err != nil || ours != q.ScaledValue(scale) {
			return fmt.Errorf("%s as %s on %s: nodesize %d (%v), Karpenter %s", e, name, info.InstanceType, ours, err, &q)
		}
	}
	return nil
}
