package terraform_test

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/internal/source"
	"github.com/nodesize/nodesize/lint"
	"github.com/nodesize/nodesize/nodeconfig"
)

// repository holds files by name. A content that starts with "-> " is a link.
type repository map[string]string

func (r repository) files() fstest.MapFS {
	files := fstest.MapFS{"repo/.git/HEAD": {}}
	for name, content := range r {
		file := &fstest.MapFile{Data: []byte(content)}
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			file = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
		files[strings.Replace("repo/"+name, "repo/../", "", 1)] = file
	}
	return files
}

func (r repository) nodes(t *testing.T, inputs ...nodeconfig.Inputs) []string {
	t.Helper()
	listing, err := (&source.Tree{FS: r.files()}).List(t.Context(), []string{"repo"})
	require.NoError(t, err)
	options := nodeconfig.Options{Inputs: func(string) nodeconfig.Inputs { return append(inputs, nodeconfig.Inputs{})[0] }}
	config, err := options.Read(listing.Files(t.Context()))
	require.NoError(t, err)
	return sized(t, config).nodes
}

func (r repository) lint(t *testing.T) []lint.Finding {
	t.Helper()
	result, err := lint.Run(t.Context(), r.files(), lint.Options{WorkingFolder: "repo"})
	require.NoError(t, err)
	return result.Findings
}

// warnings has each finding above info as "file:line id".
func (r repository) warnings(t *testing.T) (all []string) {
	t.Helper()
	for _, f := range r.lint(t) {
		if f.Severity.String() != "info" {
			all = append(all, fmt.Sprintf("%s:%d %s", f.File, f.Line, f.ID))
		}
	}
	return all
}

func groupOf(instanceType string, more ...string) string {
	return "resource \"aws_eks_node_group\" \"g\" {\n  cluster_name = \"c\"\n  instance_types = [" + instanceType + "]\n" + strings.Join(more, "\n") + "\n}\n"
}

// rocketWith is a Bottlerocket group whose user data goes on in line 5.
func rocketWith(settings string) string {
	return "resource \"aws_launch_template\" \"t\" {\n  user_data = base64encode(<<EOT\n[settings.kubernetes]\ncluster-name = \"c\"\n" + settings + "\nEOT\n  )\n}\n" +
		groupOf(`"m5.large"`, `  ami_type = "BOTTLEROCKET_x86_64"`, `  launch_template { id = aws_launch_template.t.id }`)
}

func eksModuleOf(version, arguments string) string {
	return "module \"eks\" {\n  source = \"terraform-aws-modules/eks/aws\"\n  version = \"" + version + "\"\n" + arguments + "\n}\n"
}

const typeVariable = "variable \"type\" {}\n"

func TestVariablesComeInTerraformsOrder(t *testing.T) {
	r := repository{"main.tf": `variable "type" { default = "t3.small" }` + "\n" + groupOf("var.type")}
	assert.Equal(t, []string{"g t3.small al2023 11"}, r.nodes(t))
	r["terraform.tfvars"] = `type = "t3.medium"`
	assert.Equal(t, []string{"g t3.medium al2023 17"}, r.nodes(t))
	r["a.auto.tfvars.json"] = `{"type": "t3.large"}`
	assert.Equal(t, []string{"g t3.large al2023 35"}, r.nodes(t))
	assert.Equal(t, []string{"g m5.large al2023 29"}, r.nodes(t, nodeconfig.Inputs{Variables: []nodeconfig.Variable{{Name: "type", Value: "m5.large"}}}))
}

func TestEachFileOfVariablesAndEachWorkspaceIsAnEnvironment(t *testing.T) {
	r := repository{"eks/main.tf": typeVariable + groupOf("var.type"), "env/dev.tfvars": `type = "t3.small"`, "env/prod.tfvars": `type = "m5.large"`, "env/dns.tfvars": `zone = "a"`}
	assert.Equal(t, []string{"dev/g t3.small al2023 11", "prod/g m5.large al2023 29"}, r.nodes(t))
	assert.Equal(t, []string{"g m5.large al2023 29"}, r.nodes(t, nodeconfig.Inputs{Variables: []nodeconfig.Variable{{File: "repo/env/prod.tfvars"}}}))
	assert.Equal(t, []string{"g m5.large al2023 29"}, r.nodes(t, nodeconfig.Inputs{Workspace: "prod"}))
	delete(r, "env/dev.tfvars")
	assert.Equal(t, []string{"g t3.large al2023 35"}, r.nodes(t, nodeconfig.Inputs{Workspace: "dev", Variables: []nodeconfig.Variable{{Name: "type", Value: "t3.large"}}}))

	r = repository{"eks/main.tf": groupOf("var.type"), "env/variables.tf": typeVariable, "env/dev.tfvars": "type = \"t3.small\"\nzone = 1\nbucket = 2"}
	assert.Equal(t, []string{"dev/g t3.small al2023 11"}, r.nodes(t), "Terragrunt adds the declarations")

	r = repository{"main.tf": groupOf(`{ dev = "t3.small", prod = "m5.large" }[terraform.workspace]`)}
	assert.Equal(t, []string{"dev/g t3.small al2023 11", "prod/g m5.large al2023 29"}, r.nodes(t))
	assert.Equal(t, []string{"g t3.small al2023 11"}, r.nodes(t, nodeconfig.Inputs{Workspace: "dev"}))
}

func TestAModuleIsSizedOnlyWithItsCallersValues(t *testing.T) {
	r := repository{
		"lib/main.tf":  `variable "type" { default = "t3.small" }` + "\n" + groupOf("var.type"),
		"live/main.tf": "module \"pool\" {\n source = \"../lib\"\n for_each = { a = \"m5.large\", b = \"m5.xlarge\" }\n type = each.value\n}\n",
	}
	assert.Equal(t, []string{"pool/a/g m5.large al2023 29", "pool/b/g m5.xlarge al2023 58"}, r.nodes(t))
	r["live/broken.tf"] = "{"
	assert.Empty(t, r.nodes(t))
}

func TestAnInstalledModuleIsReadWhileItsCallAgrees(t *testing.T) {
	r := repository{
		".terraform/modules/eks/main.tf":  groupOf(`"m5.xlarge"`),
		".terraform/modules/modules.json": `{"Modules": [{"Key": "eks", "Source": "registry.terraform.io/terraform-aws-modules/eks/aws", "Version": "20.1.0", "Dir": ".terraform/modules/eks"}]}`,
		"main.tf":                         eksModuleOf("~> 20.0", "eks_managed_node_groups = { a = {} }"),
	}
	assert.Equal(t, []string{"eks/g m5.xlarge al2023 58"}, r.nodes(t))
	r["main.tf"] = eksModuleOf("~> 21.0", "eks_managed_node_groups = { a = {} }")
	assert.Equal(t, []string{"eks/a t3.medium al2023 17"}, r.nodes(t))
	r["main.tf"] = eksModuleOf("17.24.0", "node_groups = { a = { instance_types = [\"m5.large\"] } }")
	assert.Contains(t, r.warnings(t), "main.tf:1 not-read")
}

// The nodes are those of each version's real plan, or of its source as it is installed.
func TestTheEKSModuleWithoutItsSource(t *testing.T) {
	const (
		managed    = `eks_managed_node_groups = { a = { instance_types = ["m5.large"], %s } }`
		nodeConfig = `cloudinit_pre_nodeadm = [{ content_type = "application/node.eks.aws", content = yamlencode({
			apiVersion = "node.eks.aws/v1alpha1", kind = "NodeConfig", spec = { kubelet = { config = { maxPods = 21 } } } }) }]`
		rocket = `ami_type = "BOTTLEROCKET_x86_64", bootstrap_extra_args = "[settings.kubernetes]\nmax-pods = 22"`
		flags  = `ami_type = "AL2_x86_64", bootstrap_extra_args = "--use-max-pods false --kubelet-extra-args '--max-pods=23'"`
	)
	for _, c := range []struct{ version, arguments, want string }{
		{"~> 21.0", fmt.Sprintf(managed, nodeConfig), "m5.large al2023 21"},
		{"~> 20.0", fmt.Sprintf(managed, nodeConfig), "m5.large al2023 29"},
		{"~> 20.0", fmt.Sprintf(managed, `ami_type = "AL2023_x86_64_STANDARD", `+nodeConfig), "m5.large al2023 21"},
		{"20.9.0", fmt.Sprintf(managed, rocket), "m5.large bottlerocket 22"},
		{"20.8.5", fmt.Sprintf(managed, rocket), "m5.large bottlerocket 29"},
		{"18.31.2", fmt.Sprintf(managed, `platform = "bottlerocket", `+rocket), "m5.large bottlerocket 22"},
		{"19.21.0", fmt.Sprintf(managed, flags), "m5.large al2 29"},
		{"19.21.0", fmt.Sprintf(managed, `ami_id = "ami-1", enable_bootstrap_user_data = true, `+flags), "m5.large al2 23"},
		{"~> 20.0", "self_managed_node_groups = { a = {} }", "m6i.large al2 29"},
		{"~> 21.0", "self_managed_node_groups = { a = {} }", "m6i.large al2023 29"},
		{"~> 19.0", "eks_managed_node_group_defaults = { instance_types = [\"c5.xlarge\"] }\neks_managed_node_groups = { a = {} }", "c5.xlarge al2023 58"},
		{"~> 19.0", "eks_managed_node_group_defaults = { instance_types = [\"c5.xlarge\"] }\neks_managed_node_groups = { a = { instance_types = null } }", "t3.medium al2023 17"},
	} {
		assert.Equal(t, []string{"eks/a " + c.want}, repository{"main.tf": eksModuleOf(c.version, c.arguments)}.nodes(t), "%s %s", c.version, c.arguments)
	}
}

func TestAnUnknownMattersOnlyIfItDecidesASize(t *testing.T) {
	const variable = "variable \"x\" {}\n"
	harmless := repository{"main.tf": rocketWith("api-server = \"${var.x}\"\ncluster-dns-ip = [${var.x}]\nmax-pods = 20") + variable}
	assert.Equal(t, []string{"g m5.large bottlerocket 20"}, harmless.nodes(t))
	assert.Empty(t, harmless.warnings(t))

	deciding := repository{"main.tf": rocketWith("max-pods = ${try(var.x, 20)}") + variable, "other/main.tf": groupOf(`"t3.small"`)}
	assert.Equal(t, []string{"other/g t3.small al2023 11"}, deciding.nodes(t))
	assert.Contains(t, deciding.lint(t)[0].Advice, "var.x is not known here")
}

func TestAPoolInYAMLFindsItsClassInHCL(t *testing.T) {
	r := repository{"tf/main.tf": `resource "kubectl_manifest" "class" {
  yaml_body = <<-EOT
    apiVersion: karpenter.k8s.aws/v1
    kind: EC2NodeClass
    metadata: {name: c}
    spec:
      role: ${aws_iam_role.node.name}
      amiSelectorTerms: [{alias: al2023@latest}]
      kubelet: {maxPods: ${4 * 6}}
  EOT
}`, "k8s/pool.yaml": `{apiVersion: karpenter.sh/v1, kind: NodePool, metadata: {name: p}, spec: {template: {spec: {
  nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: c},
  requirements: [{key: node.kubernetes.io/instance-type, operator: In, values: [m5.large]}]}}}}`}
	assert.Equal(t, []string{"p m5.large al2023 24"}, r.nodes(t))
}

func TestJSONIsReadAsHCLIs(t *testing.T) {
	r := repository{"main.tf.json": `{
"variable": {"pods": {"type": "map(number)", "default": {"a": "24"}}},
"locals": {"//": "${a comment", "data": "[settings.kubernetes]\nmax-pods = ${var.pods.a}\n"},
"resource": [{"aws_launch_template": {"t": {"user_data": "${base64encode(local.data)}"}}},
  {"aws_eks_node_group": {"g": {"count": 1, "ami_type": "BOTTLEROCKET_x86_64", "instance_types": ["t3.small"], "depends_on": ["aws_launch_template.t"],
    "dynamic": {"launch_template": {"for_each": [1], "content": {"id": "${aws_launch_template.t.id}"}}}}}}]}`}
	assert.Equal(t, []string{"g[0] t3.small bottlerocket 24"}, r.nodes(t))
	assert.Contains(t, r.warnings(t), "main.tf.json:2 pods-exceed-addresses")

	r = repository{"main.tf": groupOf(`"t3.small"`), "override.tf.json": `{"resource": {"aws_eks_node_group": {"g": {"instance_types": ["m5.large"]}}}}`}
	assert.Equal(t, []string{"g m5.large al2023 29"}, r.nodes(t))
	r["override.tf.json"] = "{\n\"locals\": {\"a\": \"${\"}}"
	assert.Contains(t, r.warnings(t), "override.tf.json:2 not-read")
}

func TestAFindingIsWhereItsValueWasSet(t *testing.T) {
	r := repository{"main.tf": rocketWith("max-pods = ${var.pods}") + "variable \"pods\" {}\n", "prod.tfvars": "\npods = 110\n"}
	assert.Equal(t, []string{"prod.tfvars:2 pods-exceed-addresses"}, r.warnings(t))
	r["prod.tfvars"] = "\npods = 110 // nodesize:ignore pods-exceed-addresses\n"
	assert.Empty(t, r.warnings(t))
}

func TestACommentAboveABlockCoversThatBlock(t *testing.T) {
	other := strings.NewReplacer(`"t"`, `"u"`, ".t.", ".u.", `"g"`, `"h"`).Replace(rocketWith("max-pods = 100"))
	r := repository{"main.tf": "# nodesize:ignore pods-exceed-addresses\n" + rocketWith("max-pods = 110") + other}
	assert.Equal(t, []string{"main.tf:20 pods-exceed-addresses"}, r.warnings(t))
}

func TestARemedyInHCLMendsItsFinding(t *testing.T) {
	const prefixes = `addons = { vpc-cni = { before_compute = true, configuration_values = jsonencode({ env = { ENABLE_PREFIX_DELEGATION = "true" } }) } }`
	withGroup := func(arguments string) repository {
		return repository{"main.tf": eksModuleOf("~> 21.0", prefixes+"\neks_managed_node_groups = { a = {\ninstance_types = [\"m5.large\"]\n"+arguments+"\n} }")}
	}
	require.Equal(t, []string{"main.tf:6 reserved-memory-lags"}, withGroup("").warnings(t))
	for _, f := range withGroup("").lint(t) {
		if f.ID == "reserved-memory-lags" {
			assert.Empty(t, withGroup(f.Remedy).warnings(t), f.Remedy)
		}
	}
}

func TestAGroupIsInItsProvidersRegion(t *testing.T) {
	const providers = "provider \"aws\" { region = \"eu-west-1\" }\nprovider \"aws\" {\n alias = \"spain\"\n region = \"eu-${\"south\"}-2\"\n}\n"
	for call, want := range map[string][]string{"": nil, "providers = { aws = aws.spain }": {"lib/main.tf:3 type-not-offered"}} {
		r := repository{"lib/main.tf": groupOf(`"c5n.large"`), "main.tf": providers + "module \"m\" {\n source = \"./lib\"\n" + call + "\n}\n"}
		assert.Subset(t, r.warnings(t), want)
		assert.Equal(t, want == nil, len(r.warnings(t)) == 0)
	}
}

func TestValuesThatComeFromElsewhereAreReported(t *testing.T) {
	r := repository{
		"eks/main.tf": "variable \"name\" {}\nvariable \"big\" { default = false }\nvariable \"big_instance_type\" { default = \"m5.large\" }\n" +
			groupOf("var.big_instance_type", "count = var.big ? 1 : 0"),
		"workspaces/main.tf": "module \"prod\" {\n source = \"a/variables/tfe\"\n values = {\n  big_instance_type = \"m5.xlarge\"\n }\n}\n",
	}
	assert.Subset(t, r.warnings(t), []string{"eks/main.tf:4 not-sized", "workspaces/main.tf:0 not-read"})
}

func TestWhatEnvironmentsShareIsReportedOnce(t *testing.T) {
	r := repository{"a.tfvars": `type = "m5.large"`, "b.tfvars": `type = "m5.large"`,
		"main.tf": "resource \"kubernetes_env\" \"e\" {\n env { name = \"ENABLE_PREFIX_DELEGATION\" }\n}\n" + typeVariable + groupOf("var.type")}
	assert.Equal(t, []string{"main.tf:1 not-sized"}, r.warnings(t))
}

func TestNoSecretIsPrinted(t *testing.T) {
	outside := repository{"../secret": "hunter2", "../lib/main.tf": groupOf(`"hunter2"`), ".git/config": "hunter2", "link": "-> ../secret", "up": "-> .."}
	for _, text := range []string{
		groupOf(`file("../secret")`), groupOf(`file("/secret")`), groupOf(`file("link")`), groupOf(`file("up/secret")`), groupOf(`file(".git/config")`),
		groupOf(`templatefile("${path.cwd}/../secret", {})`), groupOf(`one(fileset("..", "lib/*"))`),
		"module \"eks\" {\n source = \"../lib\"\n node_groups = [1]\n}\n", "-> ../lib/main.tf",
		"variable \"s\" {\n sensitive = true\n default = \"hunter2\"\n}\n" + groupOf("lower(var.s)"),
		"variable \"s\" {\n ephemeral = true\n default = \"hunter2\"\n}\n" + groupOf(`"m5.large"`, `for_each = toset([var.s])`),
	} {
		outside["main.tf"] = text
		findings := fmt.Sprintf("%#v", outside.lint(t))
		assert.NotContains(t, findings, "hunter2", text)
		assert.NotContains(t, findings, "unknown-instance-type", text)
		assert.Regexp(t, "not-sized|not-read", findings, text)
	}

	r := repository{"main.tf": typeVariable + groupOf("var.type"), ".nodesize.yaml": "settings: {var-file: ../a.tfvars}", "../a.tfvars": `type = "hunter2"`}
	_, err := lint.Run(t.Context(), r.files(), lint.Options{WorkingFolder: "repo"})
	require.ErrorIs(t, err, source.ErrOutside)
}

func TestTooManyEnvironmentsAreRefused(t *testing.T) {
	r := repository{"main.tf": groupOf(`{ for i in range(999) : "w${i}" => "m5.large" }[terraform.workspace]`)}
	assert.Contains(t, r.lint(t)[0].Summary, "more than the limit of 200 environments")
}

func FuzzSource(f *testing.F) {
	f.Add(rocketWith("max-pods = ${var.type}")+typeVariable, "type = 5", `{"locals": {"a": "${var.type}"}}`)
	f.Add(eksModuleOf("~> 20.0", "self_managed_node_groups = var.type")+typeVariable, `type = { a = { ami_type = "AL2_x86_64", min_size = 1 } }`, "{}")
	f.Add("module \"m\" {\n source = \"./\"\n count = 1\n}\n"+groupOf(`file("a.tfvars")`), "", `{"resource": {"kubernetes_manifest": {"m": {"manifest": {"kind": "NodePool"}}}}}`)
	f.Add(groupOf("each.value", `for_each = merge([for v in flatten([var.type ? [1] : []]) : { "a${v}" = "m5.large" }]...)`)+typeVariable, "", "{}")
	f.Fuzz(func(t *testing.T, hcl, variables, json string) {
		const secret = "variable \"secret\" {\n sensitive = true\n default = \"hun${\"ter\"}2\"\n}\n"
		r := repository{"main.tf": hcl, "a.tfvars": variables, "b.tf.json": json, "z_override.tf": secret}
		result, err := lint.Run(t.Context(), r.files(), lint.Options{WorkingFolder: "repo"})
		if err == nil && !strings.Contains(hcl+variables+json, "hun") {
			assert.NotContains(t, fmt.Sprintf("%#v", result.Findings), "hunter2")
		}
	})
}

func TestAGroupIsSizedWhereOnlyItsNumberIsUnknown(t *testing.T) {
	const subnets = "variable \"subnets\" {}\n"
	perSubnet := func(arguments string) string {
		return eksModuleOf("~> 21.0", `eks_managed_node_groups = { for i, id in var.subnets : "z${i}" => { subnet_ids = [id], `+arguments+` } }`)
	}
	withTemplates := strings.NewReplacer("user_data =", "for_each = toset(var.subnets)\nuser_data =", "ami_type =", "for_each = toset(var.subnets)\nami_type =",
		".t.id", ".t[each.key].id").Replace(rocketWith("max-pods = 20"))
	for text, want := range map[string]string{
		perSubnet(`instance_types = ["m5.large"]`):             "eks/z${var_subnets} m5.large al2023 29",
		groupOf(`"m5.large"`, `for_each = toset(var.subnets)`): "g m5.large al2023 29",
		withTemplates: "g m5.large bottlerocket 20",
	} {
		r := repository{"main.tf": text + subnets}
		assert.Equal(t, []string{want}, r.nodes(t), text)
		assert.Empty(t, r.warnings(t), text)
		assert.Contains(t, fmt.Sprint(r.lint(t)), "decides how many such groups there are", text)
	}

	for _, text := range []string{perSubnet(`instance_types = [id]`), eksModuleOf("~> 21.0", "eks_managed_node_groups = var.subnets")} {
		r := repository{"main.tf": text + subnets, "other/main.tf": strings.Replace(groupOf(`"t3.small"`), `"g"`, `"h"`, 1)}
		assert.Equal(t, []string{"h t3.small al2023 11"}, r.nodes(t), text)
		assert.Len(t, r.warnings(t), 1, text)
	}
}

func TestAnAddOnThatMayNotExistIsReported(t *testing.T) {
	const addOns = `addons = var.x ? { vpc-cni = { configuration_values = jsonencode({ env = { MAX_ENI = "3" } }) } } : {}`
	r := repository{"main.tf": eksModuleOf("~> 21.0", addOns+"\neks_managed_node_groups = { a = {} }") + "variable \"x\" {}\n"}
	assert.Equal(t, []string{"main.tf:4 not-sized"}, r.warnings(t))
}

func TestATemplateIsFoundThroughADataSourceAndByItsName(t *testing.T) {
	template, _, _ := strings.Cut(rocketWith("max-pods = 20"), `resource "aws_eks_node_group"`)
	r := repository{"main.tf": template + "data \"aws_launch_template\" \"d\" { id = aws_launch_template.t.id }\n" + eksModuleOf("18.31.2",
		`eks_managed_node_groups = { a = { instance_types = ["m5.large"], ami_type = "BOTTLEROCKET_x86_64",
			create_launch_template = false, launch_template_name = data.aws_launch_template.d.name } }`)}
	assert.Equal(t, []string{"eks/a m5.large bottlerocket 20"}, r.nodes(t))
}

func TestAnotherRootsVariablesAreNoEnvironment(t *testing.T) {
	r := repository{
		"eks/main.tf": typeVariable + groupOf("var.type"), "eks/a.auto.tfvars": `type = "m5.large"`,
		"new/main.tf": typeVariable + `data "aws_region" "r" {}`, "new/a.auto.tfvars": `type = "t3.small"`,
	}
	assert.Equal(t, []string{"g m5.large al2023 29"}, r.nodes(t))
}

func TestARemoteModuleThatMakesNodesIsReported(t *testing.T) {
	for source, arguments := range map[string]string{
		"git::https://example.com/platform.git//our_eks": `nodegroups = var.groups`,
		"example/eks/aws":                 `machines = { a = "m5.large" }`,
		"spotinst/ocean-aws-k8s/spotinst": "",
	} {
		r := repository{"main.tf": "module \"m\" {\n source = \"" + source + "\"\n" + arguments + "\n}\n"}
		assert.Contains(t, r.warnings(t), "main.tf:1 not-read", source)
	}
}

// The provider sends a new autoscaling group's desired capacity only if it is above 0.
func TestADesiredCapacityOfZeroIsNotSent(t *testing.T) {
	sizes := func(desired string) repository {
		return repository{"main.tf": eksModuleOf("~> 21.0", "self_managed_node_groups = { a = { min_size = 2, max_size = 3, desired_size = "+desired+" } }")}
	}
	assert.Empty(t, sizes("0").warnings(t))
	assert.Equal(t, []string{"main.tf:4 scaling-range"}, sizes("1").warnings(t))
}

func TestFilesAroundTheSourceAreTakenForWhatTheyAre(t *testing.T) {
	const pool = "POOL = f\"\"\"\napiVersion: karpenter.sh/v1\nkind: NodePool\nspec:\n  weight: {weight}\n\"\"\"\n"
	r := repository{
		"main.tf":         groupOf(`"m5.large"`),
		"Dockerfile":      "ARG TAG=1\nFROM desktop:${TAG}\nRUN install gnome-settings\n",
		"ci.tfvars.tmpl":  "# Our settings\nzones = [{{.zones}}]\n",
		"rocket.toml.tpl": "[settings.kubernetes]\n%{ if x }\nmax-pods = 5\n%{ endif }\n",
		"parts.tpl":       "MIME-Version: 1.0\n%{ if x }\n\napiVersion: node.eks.aws/v1alpha1\nkind: NodeConfig\n",
		"pools.py":        pool, "test_pools.py": pool,
	}
	assert.ElementsMatch(t, []string{"parts.tpl:2 unresolved-value", "rocket.toml.tpl:2 unresolved-value", "pools.py:0 not-read"}, r.warnings(t))
}

func TestGroupsThatAnEmptyDefaultHidesAreReported(t *testing.T) {
	const groups = "variable \"groups\" { default = {} }\n"
	r := repository{
		"eks/main.tf":         "variable \"name\" {}\n" + groups + groupOf("each.value", "for_each = var.groups"),
		"live/terragrunt.hcl": "inputs = {\n  nodegroups = { a = \"m5.large\" }\n}\n",
	}
	assert.Subset(t, r.warnings(t), []string{"eks/main.tf:3 not-sized", "live/terragrunt.hcl:0 not-read"})
	r["eks/terraform.tfvars"] = `name = "a"`
	assert.NotContains(t, r.warnings(t), "eks/main.tf:3 not-sized", "nothing shows that values come from elsewhere")
}

func TestAModulesMissingFolderIsNamed(t *testing.T) {
	r := repository{"main.tf": "module \"eks\" {\n source = \"./gone\"\n instance_type = \"m5.large\"\n}\n"}
	assert.Contains(t, fmt.Sprint(r.lint(t)), `its folder "./gone" does not exist`)
}
