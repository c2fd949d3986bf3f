package terraform_test

import "testing"

func TestAGroupWithoutAnAMIType(t *testing.T) {
	const address = "aws_eks_node_group.g"
	arm := created(address, with(plainGroup, object{"instance_types": list{"m7g.large"}, "ami_type": unknown}))
	node := []string{"g m7g.large al2023 29"}
	check(t, map[string]planCase{
		"that sets none": {plan(resources(declared(address, object{})), arm), node, []string{"error ami-mismatch " + address + ".instance_types"}},
		"that may set one": {
			plan(resources(declared(address, object{"ami_type": refersTo("local.image")})), arm), node,
			[]string{"info not-verified " + address + ".ami_type", "warning ami-mismatch " + address + ".instance_types"},
		},
	})
}

func TestAnImageThatIsNotAmazonLinux(t *testing.T) {
	const template = "aws_launch_template.t"
	on := func(source string, image object, device string) string {
		return plan(resources(), kept(source, image), created("aws_autoscaling_group.g", selfManaged), created(template, object{
			"image_id": "ami-1", "instance_type": "m5.large", "user_data": encoded("#!/bin/bash\n/etc/eks/bootstrap.sh demo"),
			"block_device_mappings": list{object{"device_name": device, "ebs": list{object{"volume_size": 100}}}},
		}))
	}
	const unsized, spare = "warning not-sized " + template + ".image_id", "warning setting-ignored " + template + ".block_device_mappings"
	path := object{"name": "/aws/service/canonical/ubuntu/eks/24.04/1.33/stable/current/amd64/hvm/ebs-gp3/ami-id", "value": "ami-1"}
	check(t, map[string]planCase{
		"by its name": {on("data.aws_ami.i", object{"id": "ami-1", "name": "ubuntu-eks/k8s_1.33"}, "/dev/xvda"), nil, []string{unsized, spare}},
		"by its path": {on("data.aws_ssm_parameter.i", path, "/dev/sda1"), nil, []string{unsized}},
		"by its root": {on("data.aws_ami.i", object{"id": "ami-1", "root_device_name": "/dev/sda1"}, "/dev/xvda"), nil, []string{unsized, spare}},
		"with the usual root": {
			on("data.aws_ami.i", object{"id": "ami-1", "root_device_name": "/dev/xvda"}, "/dev/xvda"),
			[]string{"g m5.large al2 29"}, []string{"info not-verified " + template + ".image_id"},
		},
	})
}

func TestWindowsAddresses(t *testing.T) {
	group := created("aws_eks_node_group.g", with(plainGroup, object{"ami_type": "WINDOWS_CORE_2022_x86_64"}))
	addOn := created("aws_eks_addon.cni", object{"addon_name": "vpc-cni", "cluster_name": "shop"})
	configMap := created("kubernetes_config_map_v1_data.cni", object{"data": object{"enable-windows-ipam": "true"}})
	node := []string{"g m5.large windows 110"}
	check(t, map[string]planCase{
		"off by default":    {plan(resources(), group, addOn), node, []string{"warning pods-exceed-addresses aws_eks_node_group.g"}},
		"on in a ConfigMap": {plan(resources(), group, addOn, configMap), node, nil},
	})
}
