package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/internal/report"
)

// changed gives each row of a diff as "group type pods→pods".
func changed(t *testing.T, line string) []string {
	t.Helper()
	pods := func(n *nodeRow) string {
		if n == nil {
			return "null"
		}
		return fmt.Sprint(*n.MaxPods)
	}
	rows := []string{}
	for _, r := range decoded[[]report.ChangeRow](t, cli("diff -o json "+line)) {
		rows = append(rows, fmt.Sprintf("%s %s %s→%s", r.Group, r.InstanceType, pods(r.Before), pods(r.After)))
	}
	return rows
}

func TestDiffOfTwoFiles(t *testing.T) {
	inFolderOf(t, map[string]string{
		"old.yaml": clusterOf(plainGroup, "name: same", "name: gone", "name: grown, instanceType: c5.large"),
		"new.yaml": clusterOf("name: same", crowdedGroup, "name: grown, instanceType: c5.xlarge", "name: added"),
	})
	assert.Equal(t, []string{
		"web m5.large 29→110", "grown c5.xlarge null→58", "grown c5.large 29→null", "added m5.large null→29", "gone m5.large 29→null",
	}, changed(t, "old.yaml new.yaml"))
	row := decoded[[]report.ChangeRow](t, cli("diff old.yaml new.yaml -o json"))[0]
	assert.Equal(t, sized(t, "new.yaml")[1], *row.After)

	forward, back := cli("diff old.yaml new.yaml --strict"), cli("diff new.yaml old.yaml --strict")
	for _, want := range []string{"maxPods: not set → 110 (new.yaml:6)", "+ warning pods-exceed-addresses", "type: c5.large → c5.xlarge"} {
		assert.Contains(t, forward.stdout, want)
	}
	assert.Contains(t, back.stdout, "- warning pods-exceed-addresses")
	assert.Equal(t, []int{1, 0}, []int{forward.status, back.status})

	assert.Equal(t, outcome{"No node changes.\n", "Groups: 0 of 4 changed. New: no findings.\n", 0}, cli("diff new.yaml new.yaml --strict"))
	assert.Equal(t, forward.stdout, piped(contentOf(t, "old.yaml"), "diff", "-", "new.yaml").stdout)
}

func TestASideThatCannotBeSizedIsNotARemoval(t *testing.T) {
	inFolderOf(t, map[string]string{
		"known.yaml":    clusterOf(crowdedGroup),
		"unsized.yaml":  clusterOf(plainGroup + ", maxPodsPerNode: $PODS"),
		"invalid.yaml":  clusterOf(plainGroup + ", kubeletExtraConfig: {kubeReserved: {memory: lots}}"),
		"template.yaml": "{{- if .Values.on }}\n" + clusterOf(crowdedGroup) + "\n{{- end }}\n",
	})
	for _, name := range []string{"unsized.yaml", "invalid.yaml", "template.yaml"} {
		for side, files := range map[string]string{"after": "known.yaml " + name, "before": name + " known.yaml"} {
			text := cli("diff " + files).stdout
			assert.Contains(t, text, "web (not known "+side+" the change)")
			assert.Regexp(t, `110 → \?|\? → 110`, text)
			assert.NotRegexp(t, `\(gone\)|\(new\)|types that|not set|- warning pods-exceed`, text)

			var rows []report.ChangeRow
			require.NoError(t, json.Unmarshal([]byte(cli("diff -o json "+files).stdout), &rows))
			require.Len(t, rows, 1)
			assert.Equal(t, side, rows[0].Unknown)
			assert.Empty(t, rows[0].Settings)
		}
	}
}

func TestDiffPairsGroupsByTheirFiles(t *testing.T) {
	limited := func(pods int) string { return clusterOf(fmt.Sprintf("%s, maxPodsPerNode: %d", plainGroup, pods)) }
	inFolderOf(t, map[string]string{
		"old/prod.yaml": limited(20), "old/staging.yaml": limited(10), "old/moved.yaml": clusterOf("name: moved"),
		"new/dev.yaml": limited(5), "new/prod.yaml": limited(20), "new/staging.yaml": limited(12), "new/to/moved.yaml": clusterOf("name: moved"),
		"empty/app.yaml": "kind: Deployment",
	})
	assert.Equal(t, []string{"web m5.large null→5", "web m5.large 10→12"}, changed(t, "old new"))
	assert.Len(t, changed(t, "empty old"), 3)
	for _, line := range []string{"empty empty", "old", "old/prod.yaml", "old new empty", ""} {
		assert.Equal(t, 2, cli("diff "+line).status, line)
	}
}

func TestAnOldFileTakesTheRulesOfTheNewOne(t *testing.T) {
	inFolderOf(t, map[string]string{
		".nodesize.yaml": "paths: [{path: prod, settings: {max-pods: 7}}]",
		"prod/a.yaml":    clusterOf(plainGroup), "saved.yaml": clusterOf(plainGroup),
	})
	assert.Empty(t, changed(t, "saved.yaml prod/a.yaml"))
}

func TestDiffOfAWidePoolFitsAScreen(t *testing.T) {
	pool := "---\n" + poolOf(1, "")
	inFolderOf(t, map[string]string{"old.yaml": defaultClass + pool, "new.yaml": defaultClass + "  kubelet: {maxPods: 110}\n" + pool})
	require.Greater(t, len(changed(t, "old.yaml new.yaml")), 800)
	for _, format := range []string{"table", "markdown"} {
		assert.Less(t, strings.Count(cli("diff old.yaml new.yaml -o", format).stdout, "\n"), 25, format)
	}
}

func TestDiffQuotesNothingOfUserDataButItsSettings(t *testing.T) {
	withSecret := func(secret string, pods int) string {
		return fmt.Sprintf("[settings.kubernetes]\nbootstrap-token = %q\nmax-pods = %d\n", secret, pods)
	}
	inFolderOf(t, map[string]string{"old.toml": withSecret("hunter1", 20), "new.toml": withSecret("hunter2", 25)})
	for _, format := range []string{"table", "json", "yaml", "markdown"} {
		o := cli("diff old.toml new.toml m5.large -o", format)
		assert.Contains(t, o.stdout, "maxPods", format)
		assert.NotContains(t, o.stdout+o.stderr, "hunter", format)
	}
}

func TestDiffOfATerraformPlan(t *testing.T) {
	values := func(instanceType string) string {
		return fmt.Sprintf(`{"root_module": {"resources": [{"address": "aws_eks_node_group.web", "mode": "managed",
			"type": "aws_eks_node_group", "name": "web", "values": {"cluster_name": "shop", "node_group_name": "web",
			"ami_type": "AL2023_x86_64_STANDARD", "instance_types": [%q]}}]}}`, instanceType)
	}
	const start = `{"format_version": "1.2", "terraform_version": "1.9.0", "planned_values": `
	update := start + values("m5.xlarge") + `, "prior_state": {"values": ` + values("m5.large") + "}}"
	inFolderOf(t, map[string]string{"update.json": update, "first.json": start + values("m5.large") + "}"})
	assert.Equal(t, []string{"web m5.xlarge null→58", "web m5.large 29→null"}, changed(t, "update.json"))
	assert.Equal(t, []string{"web m5.large null→29"}, changed(t, "first.json"))
	assert.Equal(t, cli("diff update.json"), piped(update, "diff", "-"))
}

func TestAChangeThatCouldNotBeSeenIsNeverNoChange(t *testing.T) {
	const (
		jsonnet = "local n = import 'sizes.libsonnet'; { apiVersion: 'eksctl.io/v1alpha5', kind: 'ClusterConfig', nodeGroups: n }"
		script  = "#!/bin/bash\n/etc/eks/bootstrap.sh shop --kubelet-extra-args \"--max-pods=$(count %d)\"\n"
	)
	types := func(name string) string {
		return poolOf(0, "{key: node.kubernetes.io/instance-type, operator: In, values: ["+name+"]}")
	}
	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"a pool whose class is elsewhere": {map[string]string{"old/a": types("m5.large"), "new/a": types("m5.xlarge")}, "In m5.large → In m5.xlarge"},
		"a file that is not read":         {map[string]string{"old/a.jsonnet": jsonnet, "new/a.jsonnet": jsonnet + " + {}"}, "the change to a.jsonnet"},
		"one that is added":               {map[string]string{"new/a.jsonnet": jsonnet}, "the change to a.jsonnet"},
		"one that is removed":             {map[string]string{"old/a.jsonnet": jsonnet}, "the change to a.jsonnet"},
		"one that feeds it": {map[string]string{
			"old/a.jsonnet": jsonnet, "new/a.jsonnet": jsonnet, "old/lib/sizes.libsonnet": "[]", "new/lib/sizes.libsonnet": "[{}]",
		}, "the change to lib/sizes.libsonnet"},
		"data that it imports": {map[string]string{
			"old/a.jsonnet": jsonnet + " + import 'prod.json'", "new/a.jsonnet": jsonnet + " + import 'prod.json'", "old/prod.json": "{}", "new/prod.json": `{"a": 1}`,
		}, "the change to prod.json"},
		"user data with no type":           {map[string]string{"old/a": nodeConfig, "new/a": strings.Replace(nodeConfig, "20", "30", 1)}, "20 → 30"},
		"what a script is not known to do": {map[string]string{"old/a.sh": fmt.Sprintf(script, 1), "new/a.sh": fmt.Sprintf(script, 2)}, "a.sh has changed"},
	} {
		t.Run(name, func(t *testing.T) {
			c.files["old/same.yaml"], c.files["new/same.yaml"] = clusterOf(plainGroup), clusterOf(plainGroup)
			inFolderOf(t, c.files)
			o := cli("diff old new")
			assert.Contains(t, o.stdout, c.want)
			assert.Contains(t, o.stdout, "not known")
			assert.Contains(t, cli("diff old new -o json").stdout, `"unknown"`)
			assert.Equal(t, "No node changes.\n", cli("diff new new").stdout)
		})
	}
}

func TestDiffSeesAVolumeThatTakesAnAttachment(t *testing.T) {
	inFolderOf(t, map[string]string{
		"old.yaml": clusterOf(plainGroup),
		"new.yaml": clusterOf(plainGroup + ", additionalVolumes: [{volumeName: /dev/sdf, volumeSize: 10}]"),
	})
	assert.Contains(t, cli("diff old.yaml new.yaml").stdout, "extra volumes")
}

func TestAQuotaLeavesNothingUnknown(t *testing.T) {
	cluster := "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: shop}\nmanagedNodeGroups:\n"
	for i := range 31 {
		cluster += fmt.Sprintf("- {name: group-%d}\n", i)
	}
	inFolderOf(t, map[string]string{"old/c.yaml": cluster, "new/c.yaml": cluster + "# a comment\n"})
	assert.Contains(t, cli("lint old").stdout, "limit-exceeded")
	assert.Contains(t, cli("diff old new").stdout, "No node changes.")
}
