package terraform_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/nodeconfig"
)

type planCase struct {
	plan            string
	nodes, findings []string
}

func check(t *testing.T, cases map[string]planCase) {
	t.Helper()
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, outcome{c.nodes, c.findings}, sized(t, read(t, c.plan)))
		})
	}
}

func templateID(references ...string) object {
	return object{"launch_template": list{object{"id": refersTo(references...), "version": refersTo(references...)}}}
}

func TestAGroupFindsItsTemplateOnAFirstPlan(t *testing.T) {
	a, b := created(`aws_launch_template.t["a"]`, rocketTemplate(11)), created(`aws_launch_template.t["b"]`, rocketTemplate(12))
	groupB := created(`aws_eks_node_group.g["b"]`, rocketGroup)
	by := func(references ...string) object {
		return resources(declared("aws_eks_node_group.g", templateID(references...)))
	}
	notLinked := []string{`warning not-sized aws_eks_node_group.g["b"].launch_template[0]`}
	check(t, map[string]planCase{
		"by a key":                {plan(by(`aws_launch_template.t["a"].id`, `aws_launch_template.t["a"]`, "aws_launch_template.t"), a, b, groupB), []string{"g/b m5.large bottlerocket 11"}, nil},
		"by its own key":          {plan(by("aws_launch_template.t", "each.key"), a, b, groupB), []string{"g/b m5.large bottlerocket 12"}, nil},
		"not by any other":        {plan(by("aws_launch_template.t", "each.value.name", "each.value"), a, b, groupB), nil, notLinked},
		"as the only one":         {plan(by("local.id"), a, groupB), []string{"g/b m5.large bottlerocket 11"}, nil},
		"not as one of two":       {plan(by("local.id"), a, b, groupB), nil, notLinked},
		"not against a reference": {plan(by("terraform_data.id.output"), a, groupB), nil, notLinked},
		"through for_each": {
			plan(resources(with(declared("aws_eks_node_group.g", templateID("each.value.id", "each.value")), object{"for_each_expression": refersTo("aws_launch_template.t")})), a, b, groupB),
			[]string{"g/b m5.large bottlerocket 12"}, nil,
		},
		"through an output and a variable": {
			plan(object{"module_calls": object{
				"lt": object{"module": object{"outputs": object{"id": object{"expression": refersTo("aws_launch_template.this.id", "aws_launch_template.this")}}}},
				"ng": object{"expressions": object{"id": refersTo("module.lt", "each.key")}, "module": resources(declared("aws_eks_node_group.this", templateID("var.id")))},
			}},
				created(`module.lt["a"].aws_launch_template.this`, rocketTemplate(11)), created(`module.lt["b.\"]"].aws_launch_template.this`, rocketTemplate(12)),
				created(`module.ng["b.\"]"].aws_eks_node_group.this[0]`, rocketGroup)),
			[]string{`ng/b."] m5.large bottlerocket 12`}, nil,
		},
	})
}

func TestAGroupGetsTheVersionThatItNames(t *testing.T) {
	third := with(rocketTemplate(13), object{"id": "lt-1", "latest_version": 3, "default_version": 2})
	update := changed("update", "aws_launch_template.t", third, with(with(third, rocketTemplate(14)), object{"latest_version": unknown}))
	group := func(version string) object {
		return created("aws_eks_node_group.g", with(rocketGroup, object{"launch_template": list{object{"id": "lt-1", "version": version}}}))
	}
	missing := []string{"warning not-sized aws_eks_node_group.g.launch_template[0]"}
	check(t, map[string]planCase{
		"the latest":     {plan(nil, kept("aws_launch_template.t", third), group("3")), []string{"g m5.large bottlerocket 13"}, nil},
		"an older one":   {plan(nil, kept("aws_launch_template.t", third), group("2")), nil, missing},
		"a late default": {plan(nil, kept("aws_launch_template.t", third), group("$Default")), nil, missing},
		"the new one":    {plan(nil, update, group(unknown)), []string{"g m5.large bottlerocket 14"}, nil},
		"$Latest":        {plan(nil, update, group("$Latest")), []string{"g m5.large bottlerocket 14"}, nil},
		"the one before the change": {
			plan(nil, update, group("3")), []string{"g m5.large bottlerocket 13"}, []string{"warning not-sized aws_eks_node_group.g.launch_template[0].version"},
		},
	})
}

func TestUnknownOftenMeansUnset(t *testing.T) {
	group := created("aws_eks_node_group.g", object{"cluster_name": "shop", "instance_types": unknown, "ami_type": unknown, "disk_size": unknown})
	from := func(reference string) object {
		return resources(declared("aws_eks_node_group.g", object{"instance_types": refersTo(reference)}))
	}
	byDefault := []string{"g t3.medium al2023 17"}
	check(t, map[string]planCase{
		"left out":        {plan(resources(declared("aws_eks_node_group.g", nil)), group), byDefault, nil},
		"a null variable": {plan(from("var.types"), group), byDefault, nil},
		"a local":         {plan(from("local.types"), group), byDefault, []string{"info not-verified aws_eks_node_group.g.instance_types"}},
		"a resource":      {plan(from("random_shuffle.types.result"), group), nil, []string{"warning not-sized aws_eks_node_group.g.instance_types"}},
		"a release that is left over": {
			plan(resources(declared("aws_eks_node_group.g", nil)), changed("update", "aws_eks_node_group.g",
				with(plainGroup, object{"version": "1.33", "release_version": "1.33.5-20260107"}), with(plainGroup, object{"version": "1.34", "release_version": "1.33.5-20260107"}))),
			[]string{"g m5.large al2023 29"}, nil,
		},
		"a volume's size": {
			plan(resources(declared("aws_launch_template.t", object{"block_device_mappings": list{object{"ebs": list{object{}}}}})),
				created("aws_launch_template.t", object{"block_device_mappings": list{object{"device_name": "/dev/xvdb", "ebs": list{object{"volume_size": unknown}}}}}),
				created("aws_eks_node_group.g", rocketGroup)),
			[]string{"g m5.large bottlerocket 29"}, nil,
		},
	})
}

func TestEachClusterHasItsOwnAddOn(t *testing.T) {
	var changes []object
	for name, values := range map[string]any{"with": prefixes, "without": nil} {
		module := `module.eks["` + name + `"].`
		changes = append(changes,
			created(module+"aws_eks_cluster.this[0]", object{"name": name}),
			created(module+`aws_eks_addon.this["vpc-cni"]`, object{"addon_name": "vpc-cni", "cluster_name": unknown, "configuration_values": values}),
			created(module+`module.eks_managed_node_group["web"].aws_eks_node_group.this[0]`, with(plainGroup, object{"cluster_name": unknown})))
	}
	nodes := []string{"eks/with/web m5.large al2023 110", "eks/without/web m5.large al2023 29"}
	late := object{"module_calls": object{"eks": object{"module": resources(object{"address": "aws_eks_addon.this", "depends_on": list{"module.eks_managed_node_group"}})}}}
	addOn := object{"addon_name": "vpc-cni", "cluster_name": "shop"}
	check(t, map[string]planCase{
		"in time":         {plan(nil, changes...), nodes, nil},
		"after the group": {plan(late, changes...), nodes, []string{`warning setting-ignored module.eks["with"].aws_eks_addon.this["vpc-cni"]`}},
		"on a group that exists": {
			plan(nil, kept("aws_eks_node_group.g", plainGroup), changed("update", "aws_eks_addon.cni", addOn, with(addOn, object{"configuration_values": prefixes}))),
			[]string{"g m5.large al2023 110"}, []string{"warning setting-ignored aws_eks_addon.cni"},
		},
	})
}

// eksModule is the outline of a call of terraform-aws-modules/eks, with groups of one kind.
func eksModule(version int, kind string, groups object) object {
	arguments, ofUserData := object{}, object{"enable_bootstrap_user_data": constant(true)}
	for name := range strings.FieldsSeq("ami_type platform bootstrap_extra_args pre_bootstrap_user_data cloudinit_pre_nodeadm " +
		"cloudinit_post_nodeadm enable_bootstrap_user_data user_data_template_path") {
		arguments[name] = refersTo("each.value."+name, "each.value")
	}
	if version >= 20 {
		ofUserData["ami_type"] = refersTo("var.ami_type")
	}
	if version <= 20 {
		ofUserData["platform"] = refersTo("var.platform")
	}
	return object{"module_calls": object{"eks": object{
		"expressions": object{kind + "s": groups},
		"module": object{"module_calls": object{kind: object{
			"expressions": arguments, "for_each_expression": refersTo("var." + kind + "s"),
			"module": object{"module_calls": object{"user_data": object{"expressions": ofUserData}}},
		}}},
	}}}
}

func TestTheModulesManagedGroups(t *testing.T) {
	const m = `module.eks.module.eks_managed_node_group["a"].`
	moduleWith := func(version int, arguments, template object) string {
		group := with(plainGroup, object{"launch_template": newTemplate})
		if template["image_id"] == nil {
			group["ami_type"] = arguments["ami_type"]
		}
		return plan(eksModule(version, "eks_managed_node_group", constant(object{"a": arguments})),
			created(m+"aws_launch_template.this[0]", template), created(m+"aws_eks_node_group.this[0]", group))
	}
	parts := list{object{"content": twentyPods}}
	stock, dropped := []string{"eks/a m5.large al2023 29"}, []string{"warning setting-ignored " + m + "aws_eks_node_group.this[0]"}
	boots := func(amiType, extra string) object {
		return object{"ami_type": amiType, "enable_bootstrap_user_data": true, "bootstrap_extra_args": extra}
	}
	ownImage := object{"image_id": "ami-1", "user_data": unknown}
	const userData = m + "aws_launch_template.this[0].user_data"
	const rebuilt = "info not-sized " + userData
	onOwnImage := []string{rebuilt, "info not-verified " + m + "aws_launch_template.this[0].image_id"}
	check(t, map[string]planCase{
		"parts without ami_type in 20":    {moduleWith(20, object{"cloudinit_pre_nodeadm": parts}, object{}), stock, dropped},
		"parts without ami_type in 21":    {moduleWith(21, object{"cloudinit_pre_nodeadm": parts}, object{}), stock, nil},
		"a script without ami_type in 20": {moduleWith(20, object{"pre_bootstrap_user_data": "echo"}, object{}), stock, nil},
		"a script without ami_type in 21": {moduleWith(21, object{"pre_bootstrap_user_data": "echo"}, object{}), stock, dropped},
		"a script for AL2023 in 19": {
			moduleWith(19, object{"ami_type": "AL2023_x86_64_STANDARD", "pre_bootstrap_user_data": "echo"}, object{}), stock, nil,
		},
		"Bottlerocket without platform in 19": {
			moduleWith(19, object{"ami_type": "BOTTLEROCKET_x86_64", "bootstrap_extra_args": "max-pods = 21"}, object{}),
			[]string{"eks/a m5.large bottlerocket 29"}, dropped,
		},
		"Bottlerocket with platform in 19": {
			moduleWith(19, object{"ami_type": "BOTTLEROCKET_x86_64", "platform": "bottlerocket", "bootstrap_extra_args": "#"}, object{}),
			[]string{"eks/a m5.large bottlerocket 29"}, nil,
		},
		"later parts":    {moduleWith(21, object{"cloudinit_post_nodeadm": parts}, object{}), stock, dropped},
		"no later parts": {moduleWith(21, object{"cloudinit_post_nodeadm": list{}}, object{}), stock, nil},
		"its own AL2 image": {
			moduleWith(21, boots("AL2_x86_64", "--kubelet-extra-args --max-pods=22"), ownImage), []string{"eks/a m5.large al2 22"}, onOwnImage,
		},
		"its own Bottlerocket image": {
			moduleWith(21, boots("BOTTLEROCKET_x86_64", "max-pods = 21"), ownImage), []string{"eks/a m5.large bottlerocket 21"}, onOwnImage,
		},
		"its own Windows image": {
			moduleWith(21, boots("WINDOWS_CORE_2022_x86_64", "-KubeletExtraArgs '--max-pods=7'"), ownImage), []string{"eks/a m5.large windows 7"}, onOwnImage,
		},
		"a script that boots EKS's image": {
			moduleWith(21, boots("AL2_x86_64", ""), object{"user_data": unknown}),
			[]string{"eks/a m5.large al2 29"}, []string{rebuilt, "error invalid-setting " + userData, "warning script-may-override " + userData},
		},
	})
}

func TestUserDataThatIsUnknownAsAWhole(t *testing.T) {
	const m = `module.eks.module.self_managed_node_group["a"].`
	const parts = m + "module.user_data.data.cloudinit_config.c[0]"
	moduleWith := func(image string, groups object, more ...object) string {
		return plan(eksModule(21, "self_managed_node_group", groups), append(more,
			kept(m+"data.aws_ssm_parameter.ami[0]", object{"name": "/aws/service/" + image + "/image_id", "value": "ami-1"}),
			created(m+"aws_launch_template.this[0]", object{"image_id": "ami-1", "instance_type": "m5.large", "user_data": unknown}),
			created(m+"aws_autoscaling_group.this[0]", selfManaged))...)
	}
	cloudInit := func(contents ...string) object {
		var items list
		for _, content := range contents {
			items = append(items, object{"content": content, "content_type": "application/node.eks.aws"})
		}
		return changed("read", parts, nil, object{"part": items})
	}
	const al2023, rocket = "eks/optimized-ami/1.34/amazon-linux-2023/x86_64", "bottlerocket/aws-k8s-1.34/x86_64"
	literal := func(arguments object) object { return constant(object{"a": arguments}) }
	twenty := []string{"eks/a m5.large al2023 20"}
	check(t, map[string]planCase{
		"the module's own part": {moduleWith(al2023, literal(nil), cloudInit(twentyPods, unknown)), twenty, nil},
		"most likely its own":   {moduleWith(al2023, refersTo("local.groups"), cloudInit(twentyPods, unknown)), twenty, []string{"info not-verified " + parts + ".part[1]"}},
		"a template of the user's": {
			moduleWith(al2023, literal(object{"user_data_template_path": "own.tpl"}), cloudInit(twentyPods, unknown)),
			twenty, []string{"warning not-sized " + parts + ".part[1]"},
		},
		"no known part": {moduleWith(al2023, literal(nil), cloudInit(unknown, unknown)), nil, []string{"warning not-sized " + parts + ".part[0].content"}},
		"a literal argument": {
			moduleWith(rocket, literal(object{"ami_type": "BOTTLEROCKET_x86_64", "bootstrap_extra_args": "max-pods = 21"})),
			[]string{"eks/a m5.large bottlerocket 21"}, []string{"info not-sized " + m + "aws_launch_template.this[0].user_data"},
		},
		"a hidden argument": {moduleWith(rocket, refersTo("local.groups")), nil, []string{"warning not-sized " + m + "aws_launch_template.this[0].user_data"}},
		"a dropped argument": {
			moduleWith(al2023, literal(object{"bootstrap_extra_args": "--kubelet-extra-args --max-pods=20"}), cloudInit(unknown)),
			[]string{"eks/a m5.large al2023 29"}, []string{"warning setting-ignored " + m + "aws_autoscaling_group.this[0]"},
		},
	})
}

func TestAutoScalingGroups(t *testing.T) {
	image := kept("data.aws_ami.eks", object{"id": "ami-1", "name": "amazon-eks-node-al2023-x86_64-standard-1.34-v20251103"})
	machine := object{"image_id": "ami-1", "instance_type": "m5.large"}
	stock := func(kind string) object {
		return resources(declared(kind+".t", object{"image_id": refersTo("data.aws_ami.eks.id", "data.aws_ami.eks")}))
	}
	configured := func(values object) string {
		return plan(stock("aws_launch_configuration"), image, created("aws_launch_configuration.t", with(machine, values)),
			created("aws_autoscaling_group.g", object{"min_size": 0, "max_size": 1, "launch_configuration": unknown}))
	}
	amongThree := func(expressions object) string {
		return plan(resources(declared("aws_autoscaling_group.g", expressions)), created("aws_autoscaling_group.g", selfManaged),
			created("aws_launch_template.nodes", rocketTemplate(20)),
			created("aws_launch_template.web[0]", machine), created("aws_launch_template.web[1]", machine))
	}
	notLinked := []string{"warning not-sized aws_autoscaling_group.g.launch_template[0]"}
	check(t, map[string]planCase{
		"with a hidden link":              {amongThree(nil), nil, notLinked},
		"with a choice that has nodes":    {amongThree(templateID("aws_launch_template.web", "aws_launch_template.nodes")), nil, notLinked},
		"with a choice of other machines": {amongThree(templateID("aws_launch_template.web", "var.which")), nil, []string{"info not-sized aws_autoscaling_group.g"}},
		"with EKS's image": {
			plan(stock("aws_launch_template"), image, created("aws_launch_template.t", machine), created("aws_autoscaling_group.g", selfManaged)),
			[]string{"g m5.large al2023 29"}, nil,
		},
		"of other machines":           {plan(nil, created("aws_launch_template.t", machine), created("aws_autoscaling_group.g", selfManaged)), nil, []string{"info not-sized"}},
		"with a launch configuration": {configured(object{"user_data_base64": encoded(twentyPods)}), []string{"g m5.large al2023 20"}, nil},
		"with only a hash of user data": {
			configured(object{"user_data": "da39a3ee5e6b4b0d3255bfef95601890afd80709"}), nil, []string{"warning not-sized aws_launch_configuration.t.user_data"},
		},
	})
	assert.EqualValues(t, 55<<30, settingsOf(t, configured(object{"root_block_device": list{object{"volume_size": 55}}})).VolumeBytes)
}

func TestManifests(t *testing.T) {
	class := func(maxPods any) object {
		return object{"apiVersion": "karpenter.k8s.aws/v1", "kind": "EC2NodeClass", "metadata": object{"name": "default"}, "spec": object{
			"role": unknown, "amiSelectorTerms": list{object{"alias": "al2023@latest"}}, "kubelet": object{"maxPods": maxPods},
		}}
	}
	pool := object{"yaml_body": `
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: general}
spec:
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      requirements: [{key: node.kubernetes.io/instance-type, operator: In, values: [m5.large]}]`}
	check(t, map[string]planCase{
		"of one name in two modules": {
			plan(nil, created("module.a.kubectl_manifest.pool", pool), created("module.a.kubernetes_manifest.class", object{"manifest": class(21)}),
				created("module.b.kubectl_manifest.pool", pool), kept("module.b.kubernetes_manifest.class", object{"manifest": object{"type": list{"object"}, "value": class(22)}})),
			[]string{"a/pool m5.large al2023 21", "b/pool m5.large al2023 22"}, nil,
		},
		"with an unknown setting": {
			plan(nil, created("kubectl_manifest.pool", pool), created("kubernetes_manifest.class", object{"manifest": class(unknown)})),
			nil, []string{"warning not-sized kubernetes_manifest.class.manifest.spec.kubelet.maxPods"},
		},
		"unknown as a whole": {
			plan(nil, created("kubectl_manifest.node_pool", object{"yaml_body": unknown}), created("kubectl_manifest.other", object{"yaml_body": unknown})),
			nil, []string{"warning not-sized kubectl_manifest.node_pool.yaml_body", "info not-sized kubectl_manifest.other.yaml_body"},
		},
	})
}

func TestWhatElseChangesSizesIsAppliedOrReported(t *testing.T) {
	group := created("aws_eks_node_group.g", plainGroup)
	release := func(chart string, values any, set ...any) string {
		return plan(nil, group, created("helm_release.r", object{"chart": chart, "values": list{values}, "set": set}))
	}
	plain, reported := []string{"g m5.large al2023 29"}, []string{"warning not-sized helm_release.r"}
	check(t, map[string]planCase{
		"the CNI's values": {release("aws-vpc-cni", prefixes), []string{"g m5.large al2023 110"}, nil},
		"set beats values": {release("./aws-vpc-cni-1.20.4.tgz", prefixes, object{"name": "env.ENABLE_PREFIX_DELEGATION", "value": "false"}), plain, nil},
		"unknown values":   {release("aws-vpc-cni", unknown), nil, []string{"warning not-sized helm_release.r.values[0]"}},
		"Cilium, chained":  {release("cilium", "cni: {chainingMode: aws-cni}"), plain, nil},
		"Cilium, unclear":  {release("cilium", "hubble: {enabled: true}"), plain, reported},
		"a class's chart":  {release("./nodes", "amiSelectorTerms: []"), plain, reported},
		"any other chart":  {release("nginx", unknown), plain, nil},
		"a provisioner": {
			plan(resources(object{"address": "null_resource.n", "provisioners": list{constant("kubectl set env ds aws-node ENABLE_PREFIX_DELEGATION=true")}}),
				group, created("null_resource.n", object{})),
			plain, []string{"warning not-sized null_resource.n"},
		},
	})
	assert.Equal(t, nodesize.CiliumENI, settingsOf(t, release("cilium", "eni: {enabled: true}")).CNIKind)
}

func TestBothSidesOfAPlan(t *testing.T) {
	named := with(plainGroup, object{"node_group_name": "web-2026"})
	text := plan(nil,
		changed("delete create", "aws_eks_node_group.web", named, with(plainGroup, object{"node_group_name": unknown, "instance_types": list{"m5.xlarge"}})),
		changed("delete", "aws_eks_node_group.old", plainGroup, nil), created("aws_eks_node_group.new", plainGroup),
		with(changed("delete", "aws_eks_node_group.new", plainGroup, nil), object{"deposed": "00000001"}))
	assert.Equal(t, []string{"new m5.large al2023 29", "web m5.xlarge al2023 58"}, sized(t, read(t, text)).nodes)

	before, err := readWith(nodeconfig.Options{Before: true}, text)
	require.NoError(t, err)
	assert.Equal(t, []string{"old m5.large al2023 29", "web m5.large al2023 29"}, sized(t, before).nodes)
	assert.Equal(t, "web-2026", before.Groups[1].NameOnNodes)

	before, err = readWith(nodeconfig.Options{Before: true}, plan(nil, created("aws_eks_node_group.new", plainGroup)))
	require.NoError(t, err)
	assert.Equal(t, outcome{}, sized(t, before))

	_, err = readWith(nodeconfig.Options{Before: true}, `{"format_version": "1.0"}`)
	assert.ErrorContains(t, err, "a state and not a plan")
}

func TestGroupsWhoseShortNamesAreTheSameGoByAddress(t *testing.T) {
	text := plan(nil, created("aws_eks_node_group.web", plainGroup), created("module.web.aws_eks_node_group.this[0]", plainGroup), created("aws_eks_node_group.zone[1]", plainGroup))
	assert.Equal(t, []string{
		"aws_eks_node_group.web m5.large al2023 29", "zone[1] m5.large al2023 29", "module.web.aws_eks_node_group.this[0] m5.large al2023 29",
	}, sized(t, read(t, text)).nodes)
}
