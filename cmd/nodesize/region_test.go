package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/internal/testkit"
)

// EC2 offered c5n.large and c6a.large in eu-west-1. In eu-south-2 it offered c5.large, and neither of those.
const lackingRegion = "eu-south-2"

func TestARegionWarnsOfANamedTypeAndNarrowsAGlob(t *testing.T) {
	for _, command := range []string{"size", "lint", "fit --cpu 1", "plan -w " + testdata + "manifests"} {
		o := cli(command + " c5.large c5n.large --region " + lackingRegion)
		assert.Less(t, o.status, 2, o.stderr)
		assert.Contains(t, o.stdout+o.stderr, "type-not-offered: eu-south-2 did not offer c5n.large on ", command)

		o = cli(command + " c5*.large --region " + lackingRegion)
		assert.NotContains(t, o.stdout+o.stderr, "c5n.large", command)
	}
	assert.Contains(t, cli("size c5*.large --region eu-west-1").stdout, "c5n.large")
	assert.Contains(t, cli("lint c5n.* --region "+lackingRegion).stdout, "offered none of the matching types")
}

func TestWhatIsNotRecordedIsNotGuessed(t *testing.T) {
	o := cli("size m5.large --region eu-west-11")
	assert.Equal(t, 2, o.status)
	assert.Contains(t, o.stderr, "no record")

	o = cli("size p3.2x* f1.2xlarge --region " + lackingRegion)
	assert.Contains(t, o.stdout, "p3.2xlarge")
	assert.NotContains(t, o.stderr, "type-not-offered")

	o = piped(eksctlIn("cn-north-1", "instanceType: c5n.large"), "lint", "--strict", "-f", "-")
	assert.Zero(t, o.status)
	assert.Contains(t, o.stdout, "not-verified")
}

func eksctlIn(region, types string) string {
	return "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: c, region: " + region + "}\n" +
		"managedNodeGroups:\n- {name: g, " + types + "}\n"
}

func terraformPlan(values, provider string) string {
	return fmt.Sprintf(`{"format_version":"1.2","variables":{"where":{"value":"eu-south-2"},"env":{"value":"prod"}},
"resource_changes":[{"address":"aws_eks_node_group.g","type":"aws_eks_node_group","change":{"actions":["create"],
"after":{%s"node_group_name":"g","cluster_name":"c","instance_types":["c5n.large"]}}}],
"configuration":{"provider_config":{"aws":{"expressions":{"region":{"constant_value":"eu-west-1"}}},"aws.nodes":{"expressions":{"region":%s}}},
"root_module":{"resources":[{"address":"aws_eks_node_group.g","provider_config_key":"aws.nodes"}]}}}`, values, provider)
}

func poolIn(zones string) string {
	return `{"apiVersion":"karpenter.sh/v1","kind":"NodePool","metadata":{"name":"p"},"spec":{"template":{"spec":{
"nodeClassRef":{"group":"karpenter.k8s.aws","kind":"EC2NodeClass","name":"c"},"requirements":[
{"key":"node.kubernetes.io/instance-type","operator":"In","values":["c5n.large"]},
{"key":"topology.kubernetes.io/zone","operator":"In","values":[` + zones + `]}]}}}}
{"apiVersion":"karpenter.k8s.aws/v1","kind":"EC2NodeClass","metadata":{"name":"c"},"spec":{"amiSelectorTerms":[{"alias":"al2023@latest"}]}}`
}

func TestAFilesOwnRegionIsTheDefault(t *testing.T) {
	const arn = `"arn:aws:eks:eu-south-2:111122223333:nodegroup/c/g/1"`
	for file, warns := range map[string]bool{
		eksctlIn(lackingRegion, "instanceType: c5n.large"):                                                               true,
		eksctlIn("eu-west-1", "instanceType: c5n.large"):                                                                 false,
		terraformPlan("", `{"constant_value":"eu-south-2"}`):                                                             true,
		terraformPlan("", `{"references":["var.where"]}`):                                                                true,
		terraformPlan("", `{"references":["var.env"]}`):                                                                  false,
		terraformPlan("", `{"references":["var.where","local.other"]}`):                                                  false,
		terraformPlan(`"arn":`+arn+`,`, `{}`):                                                                            true,
		terraformPlan(`"region":"eu-west-1",`, `{"constant_value":"eu-south-2"}`):                                        false,
		poolIn(`"eu-south-2a","eu-south-2b"`):                                                                            true,
		poolIn(`"eu-south-2a","eu-west-1a"`):                                                                             false,
		`{"nodegroup":{"nodegroupName":"g","clusterName":"c","instanceTypes":["c5n.large"],"nodegroupArn":` + arn + `}}`: true,
	} {
		o := piped(file, "size", "-f", "-")
		require.Contains(t, o.stdout, "c5n.large", o.stderr)
		assert.Equal(t, warns, strings.Contains(o.stderr, "type-not-offered"), file)
		assert.NotContains(t, piped(file, "size", "-f", "-", "--region", "eu-west-1").stderr, "type-not-offered")
	}
}

func TestASelectorMatchesOnlyWhatItsRegionOffers(t *testing.T) {
	const selector = "instanceSelector: {vCPUs: 2, memory: 4GiB}"
	assert.Contains(t, piped(eksctlIn("eu-west-1", selector), "size", "-f", "-", "-o", "wide").stdout, "c6a.large")
	o := piped(eksctlIn(lackingRegion, selector), "size", "-f", "-", "-o", "wide")
	assert.Contains(t, o.stdout, "c5.large")
	assert.NotContains(t, o.stdout+o.stderr, "c6a.large")
}

func TestTheProjectFileGivesARegion(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile(".nodesize.yaml", []byte("settings: {region: "+lackingRegion+"}\n"), 0o600))
	require.NoError(t, os.WriteFile("c.yaml", []byte(eksctlIn("eu-west-1", "instanceType: c5n.large")), 0o600))
	assert.Contains(t, cli("lint c.yaml").stdout, "type-not-offered")
}

func TestRefreshRecordsWhatARegionHasGained(t *testing.T) {
	loopback(t, "AWS_ENDPOINT_URL_EC2", func(w http.ResponseWriter, _ *http.Request) { testkit.WriteEC2Page(w, "", "c5n.large") })
	name := filepath.Join(t.TempDir(), "catalog.jsonl")
	for _, region := range []string{lackingRegion, "eu-west-1"} {
		require.Zero(t, cli("catalog refresh --region "+region+" --out", name).status)
	}
	o := cli("lint c5n.large --strict --region "+lackingRegion+" --catalog", name)
	assert.Zero(t, o.status, o.stdout)
}
