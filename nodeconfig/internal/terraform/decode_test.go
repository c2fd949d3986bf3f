package terraform_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/nodesize/nodesize/nodeconfig"
)

// realPlan returns one that the end-to-end test has made.
func realPlan(t testing.TB) string {
	t.Helper()
	content, err := os.ReadFile("../../../testdata/terraform/plan.json")
	require.NoError(t, err)
	return strings.TrimSpace(string(content))
}

func TestAPlanAsPeopleSaveIt(t *testing.T) {
	small := realPlan(t)
	large := strings.Replace(small, `"root_module":`, `"padding":"`+strings.Repeat("x ", 3<<20)+`","root_module":`, 1)
	for _, text := range []string{small, large} {
		var indented bytes.Buffer
		require.NoError(t, json.Indent(&indented, []byte(text), "", "  "))
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text + "\r\n")
		require.NoError(t, err)
		for name, saved := range map[string]string{
			"as it is":        text,
			"indented":        strings.ReplaceAll(indented.String(), "\n", "\r\n"),
			"PowerShell":      utf16,
			"setup-terraform": "[command]/tmp/terraform-bin show -json plan\n" + text + "\n::debug::Terraform exited with code 0.\n::debug::stdout: " + text + "%0A\n",
			"Terragrunt":      "10:00:00.000 INFO   Downloading\n10:00:01.000 STDOUT tofu: " + text + "\n",
		} {
			assert.Equal(t, outcome{nodes: []string{"web m5.large al2023 110"}}, sized(t, read(t, saved)), name)
		}
	}
}

func TestStates(t *testing.T) {
	const address = `module.m["x"].aws_eks_node_group.g["y"]`
	shown := object{"root_module": object{"child_modules": list{resources(object{"address": address, "type": "aws_eks_node_group", "values": plainGroup})}}}
	for _, state := range []object{
		{"format_version": "1.0", "values": shown},
		{"format_version": "1.2", "planned_values": shown},
		{"version": 4, "lineage": "1", "resources": list{object{
			"module": `module.m["x"]`, "mode": "managed", "type": "aws_eks_node_group", "name": "g",
			"instances": list{object{"index_key": "y", "attributes": plainGroup}, object{"index_key": "z", "deposed": "1", "attributes": plainGroup}},
		}}},
	} {
		config := read(t, toJSON(state))
		assert.Equal(t, outcome{nodes: []string{"m/x/g/y m5.large al2023 29"}}, sized(t, config))
		assert.Equal(t, address, config.Groups[0].Location.Path)
	}
}

func TestTheWrongInputSaysWhatToDoAndQuotesNothing(t *testing.T) {
	whole := realPlan(t)
	for text, want := range map[string]string{
		"# canary\nresource \"aws_vpc\" \"canary\" {\n}\n":                                               "terraform plan -out plan && terraform show -json plan",
		"PK\x03\x04\x14\x00tfplan canary":                                                                "binary Terraform plan",
		`{"@level":"info","@message":"canary","@module":"terraform.ui"}` + "\n":                          "the log that terraform plan -json prints",
		"Terraform will perform the following actions:\n  + canary":                                      "as it is printed for people",
		`{"version":3,"terraform_version":"0.11.0","modules":["canary"]}`:                                "not a state file of version 4",
		`{"serial":1,"lineage":"1","meta":{},"encrypted_data":"canary"}`:                                 "encrypted",
		`{"format_version":"2.0","canary":1}`:                                                            "above 1.x",
		`{"format_version":"1.2","variables":{"password":canary}}`:                                       "not valid JSON at byte 49",
		`{"format_version":"1.2","resource_changes":[{"address":["canary"]}]}`:                           "not of the type that Terraform writes",
		`{"format_version":"1.2","resource_changes":[{"type":"aws_eks_cluster","change":{"after":{}}}]}`: "no valid address",
		`{"variables":{},"format_version":"1.2",}`:                                                       "not valid JSON at byte 40",
		whole[:len(whole)/2]: "cut short",
		whole + "\n" + whole: "more than one plan",
	} {
		_, err := readWith(nodeconfig.Options{}, text)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "canary")
	}
}

func TestAPlanWithoutNodesIsNoErrorAndInAFolderNothing(t *testing.T) {
	empty := plan(nil, created("aws_s3_bucket.b", object{"bucket": "karpenter"}))
	assert.Equal(t, outcome{findings: []string{"info not-sized"}}, sized(t, read(t, empty)))
	assert.Equal(t, outcome{findings: []string{"warning not-sized"}}, sized(t, read(t, `{"format_version":"1.2","errored":true}`)))

	var files []nodeconfig.File
	for name, text := range map[string]string{"empty.json": empty, "main.tf": `resource "aws_s3_bucket" "b" {}`, "plan": "PK\x03\x04tfplan", "plan.json": realPlan(t)} {
		files = append(files, nodeconfig.File{Name: name, Content: strings.NewReader(text), Found: true})
	}
	config, err := nodeconfig.Read(nil, files...)
	require.NoError(t, err)
	assert.Equal(t, 1, config.Files)
	assert.Empty(t, config.Findings)
}

type spaces struct{}

func (spaces) Read(p []byte) (int, error) { return copy(p, bytes.Repeat([]byte(" "), len(p))), nil }

func TestAPlanWithoutAnEndIsRefused(t *testing.T) {
	_, err := nodeconfig.Read(nil, nodeconfig.File{Name: "-", Content: io.MultiReader(strings.NewReader(`{"format_version":"1.2",`), spaces{})})
	assert.ErrorContains(t, err, "limit of 200 MiB")
}

// grown repeats a real plan's changes of some types in ever more instances of a module, until it has about the size.
func grown(b *testing.B, size int, kinds ...string) string {
	b.Helper()
	var parts struct {
		Changes       []object `json:"resource_changes"`
		Configuration struct {
			Root object `json:"root_module"`
		} `json:"configuration"`
	}
	require.NoError(b, json.Unmarshal([]byte(realPlan(b)), &parts))
	changes := parts.Changes
	for i, total := 0, 0; total < size; i++ {
		for _, c := range parts.Changes {
			if slices.Contains(kinds, c["type"].(string)) {
				c = with(c, object{"address": fmt.Sprintf("module.m[%d].%s", i, c["address"])})
				changes, total = append(changes, c), total+len(toJSON(c))
			}
		}
	}
	return plan(with(parts.Configuration.Root, object{"module_calls": object{"m": object{"module": parts.Configuration.Root}}}), changes...)
}

func BenchmarkPlan(b *testing.B) {
	for _, shape := range [][]string{{"aws_vpc"}, {"aws_eks_node_group", "aws_launch_template", "aws_vpc"}} {
		for _, megabytes := range []int{5, 50} {
			b.Run(fmt.Sprintf("%s/%dMB", shape[0], megabytes), func(b *testing.B) {
				text := grown(b, megabytes*1e6, shape...)
				b.SetBytes(int64(len(text)))
				b.ReportAllocs()
				for b.Loop() {
					config, err := readWith(nodeconfig.Options{}, text)
					require.NoError(b, err)
					b.ReportMetric(float64(len(config.Groups)), "groups")
				}
			})
		}
	}
}

func FuzzPlan(f *testing.F) {
	const m = `module.eks.module.self_managed_node_group["a"].`
	f.Add(realPlan(f))
	f.Add(plan(eksModule(21, "self_managed_node_group", constant(object{"a": object{"bootstrap_extra_args": "max-pods = 1"}})),
		created(m+"aws_launch_template.this[0]", object{"image_id": unknown, "user_data": unknown}), created(m+"aws_autoscaling_group.this[0]", selfManaged),
		changed("read", m+"module.user_data.data.cloudinit_config.c[0]", nil, object{"part": list{object{"content": unknown}}})))
	f.Add(plan(resources(declared("aws_eks_node_group.g", templateID("var.a", "each.value", "module.m.id"))), created("aws_eks_node_group.g", rocketGroup),
		created("aws_eks_addon.a", object{"addon_name": "vpc-cni", "configuration_values": prefixes}), created("kubectl_manifest.k", object{"yaml_body": "kind: NodePool"}),
		created("helm_release.h", object{"chart": "cilium", "values": list{"eni: {}"}, "set": list{object{"name": "a.b", "value": unknown}}})))
	f.Add(`{"version":4,"lineage":"","resources":[{"module":"module.a[0]","type":"aws_autoscaling_group","name":"g","instances":[{"index_key":"k","attributes":{"launch_configuration":"c"}}]}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, before := range []bool{false, true} {
			if config, err := readWith(nodeconfig.Options{Before: before}, text); err == nil {
				_, err = config.Size()
				if !errors.Is(err, nodeconfig.ErrNothingSized) {
					require.NoError(t, err)
				}
			}
		}
	})
}
