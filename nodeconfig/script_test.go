package nodeconfig_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/nodeconfig"
)

const (
	bash     = "#!/bin/bash\n"
	boot     = "/etc/eks/bootstrap.sh demo "
	twenty   = boot + "--kubelet-extra-args --max-pods=20"
	profiled = `echo 'export KUBELET_EXTRA_ARGS=--max-pods=20' > /etc/profile.d/a.sh; sed -i '/^set -o errexit/a . /etc/profile.d/a.sh' /etc/eks/bootstrap.sh`
	editJSON = `F=/etc/kubernetes/kubelet/kubelet-config.json; echo "$(jq '.maxPods=20' $F)" > $F` + "\n"
)

func managedAL2(command string) string {
	return strings.Replace(cluster, "demo", `demo, version: "1.31"`, 1) +
		fmt.Sprintf("managedNodeGroups:\n- {name: a, amiFamily: AmazonLinux2, preBootstrapCommands: [%q]}", command)
}

// scriptOutcome returns "reported" for script-may-override. Otherwise it is an m5.large's max pods,
// with "ignored" for setting-ignored and the id of each error.
func scriptOutcome(t *testing.T, text string) string {
	t.Helper()
	nodes, findings := size(t, text)
	var outcome []string
	for _, n := range nodes {
		outcome = append(outcome, fmt.Sprint(n.MaxPods))
	}
	for _, f := range findings {
		switch {
		case f.ID == finding.ScriptMayOverride:
			return "reported"
		case f.Severity == finding.Error:
			outcome = append(outcome, string(f.ID))
		case f.ID == finding.SettingIgnored:
			outcome = append(outcome, "ignored")
		}
	}
	return strings.Join(outcome, " ")
}

type recordedScript struct{ name, outcome, text string }

func recordedScripts(t testing.TB) []recordedScript {
	t.Helper()
	all, err := os.ReadFile("../testdata/scripts.txt")
	require.NoError(t, err)
	var scripts []recordedScript
	for _, entry := range strings.Split(string(all), "\n=== ")[1:] {
		header, text, _ := strings.Cut(entry, "\n")
		name, outcome, _ := strings.Cut(header, ": ")
		scripts = append(scripts, recordedScript{name, outcome, bash + text})
	}
	require.NotEmpty(t, scripts)
	return scripts
}

func TestAScriptIsReadAsBashRunsItOrIsReported(t *testing.T) {
	for _, s := range recordedScripts(t) {
		assert.Equal(t, s.outcome, scriptOutcome(t, s.text), s.name)
		assert.Equal(t, s.outcome, scriptOutcome(t, strings.ReplaceAll(s.text, "\n", "\r\n")), "%s, with CRLF", s.name)
	}
}

func TestScripts(t *testing.T) {
	const (
		file    = "F=/etc/kubernetes/kubelet/kubelet-config.json\n"
		restart = "\nsystemctl restart kubelet"
		helper  = "source /var/lib/cloud/scripts/eksctl/bootstrap.helper.sh\n"
		windows = "<powershell>\n& $Script -EKSClusterName a -KubeletExtraArgs "
	)
	for _, c := range [][2]string{
		{bash + "KUBELET_EXTRA_ARGS=--max-pods=20\n" + boot, "29 ignored"},
		{bash + boot + "--max-pods=20", "29 ignored"},
		{bash + twenty + " --kubelet-extra-args --max-pods=15", "15 ignored"},
		{bash + twenty + " --kubelet-extra-args '--v=2 --max-pods=20'", "20"},
		{bash + boot + "--kubelet-extra-args --v=2 --kubelet-extra-args --max-pods=20", "20"},
		{bash + boot + "--kubelet-extra-args '--max-pods 20' --kubelet-extra-args --max-pods=20", "20"},
		{bash + boot + "--kubelet-extra-args '--max-pods 25' --kubelet-extra-args '--max-pods 15'", "15 ignored"},
		{bash + boot + "--kubelet-extra-args --node-labels=max-pods=few --kubelet-extra-args --v=2", "29"},
		{bash + boot + "${Extra}", "reported"},
		{bash + "[ -f /a ] && " + twenty, "reported"},
		{bash + "mount /dev/sdb /var/lib/kubelet", "reported"},
		{bash + "/opt/aws/bin/cfn-init --stack a", "reported"},
		{bash + "export http_proxy=$PROXY\nyum install -y amazon-ssm-agent", "29"},
		{bash + "curl https://inspector-agent.amazonaws.com/linux/latest/install | bash", "29"},
		{bash + "sed -i s/cgroupfs/systemd/ /etc/eks/bootstrap.sh\n" + boot, "29"},
		{bash + editJSON + boot, "29 ignored"},
		{bash + boot + "\n" + editJSON, "29 ignored"},
		{bash + boot + "\n" + editJSON + restart, "20"},
		{bash + file + boot + "\njq '. + {maxPods: 20}' $F > $F.tmp && mv $F.tmp $F" + restart, "20"},
		{bash + file + boot + "\njq .maxPods=20 $F > $F" + restart, "reported"},
		{bash + file + "if [ -f $F ]; then jq .registryBurst=$N $F > $F.tmp; mv $F.tmp $F; fi\n" + boot, "29"},
		{bash + helper + boot + "\njq .maxPods=20 $KUBELET_CONFIG | sponge $KUBELET_CONFIG" + restart, "20"},
		{managedAL2(profiled), "29 ignored"},
		{managedAL2(`sed -i 's/ARGS=$2/ARGS="$2 --max-pods=20"/' /etc/eks/bootstrap.sh`), "20"},
		{"#cloud-config\nruncmd:\n- " + twenty, "20"},
		{windows + "'--max-pods=5'\n</powershell>", "5"},
		{windows + "--max-pods=5\n</powershell>", "5"},
	} {
		assert.Equal(t, c[1], scriptOutcome(t, c[0]), c[0])
	}
}

func TestAWarningNamesThePlaceholderThatMayHoldArguments(t *testing.T) {
	_, findings := size(t, bash+"/etc/eks/bootstrap.sh ${bootstrap_extra_args} '${cluster_name}'")
	require.Len(t, findings, 1)
	assert.Contains(t, findings[0].Message(), "${bootstrap_extra_args}")
}

func TestAnEmptyFileIsNoScript(t *testing.T) {
	_, err := nodeconfig.Read(nil, nodeconfig.File{Name: "node.sh", Content: strings.NewReader("\n")})
	assert.ErrorIs(t, err, nodeconfig.ErrNothingToRead)
}

func TestAScriptPastALimitIsNotFollowed(t *testing.T) {
	for _, text := range []string{
		strings.Repeat("(", 130_000),
		strings.Repeat("if ", 40_000),
		strings.Repeat("( ')'; ", 18_000),
		strings.Repeat("true\n", 30_000),
		"f() { f; f; }; f",
		"A=a\n" + strings.Repeat("A=$A$A\n", 60),
	} {
		_, findings := size(t, bash+text)
		require.Len(t, findings, 1, "%.20s", text)
		assert.Contains(t, findings[0].Message(), "too deeply nested", "%.20s", text)
	}
}

func TestNothingQuotesAScriptsSecret(t *testing.T) {
	for _, text := range []string{
		boot + `--b64-cluster-ca $T --kubelet-extra-args "--node-labels=a=$T --max-pods=200"`,
		boot + `--kubelet-extra-args "--max-pods --token=$T"`,
		boot + `--kubelet-extra-args "--max-pods=20--token=$T more"`,
		boot + `--kubelet-extra-args "--max-pods=20 $T"`,
		"curl https://a:$T@example.com | bash; source /$T",
		`echo "hunter2`,
		`echo "kind: [$T" > ` + dropIn,
	} {
		nodes, findings := size(t, bash+"T=hunter2\n"+text)
		require.NotEmpty(t, findings, text)
		assert.NotContains(t, fmt.Sprint(findings), "hunter2")
		for _, n := range nodes {
			assert.NotContains(t, fmt.Sprint(n.Explain()), "hunter2")
		}
	}
}

func FuzzScripts(f *testing.F) {
	for _, s := range recordedScripts(f) {
		f.Add(s.text)
	}
	f.Add(editJSON + writesTwenty(dropIn) + "nodeadm init -c file://" + dropIn + "\nsysctl -w vm.nr_hugepages=1")
	f.Fuzz(func(t *testing.T, text string) {
		config, err := read(bash + "TOKEN=hunter2\n" + text)
		if err == nil && !strings.Contains(text, "TOKEN") && !strings.Contains(text, "hunter2") {
			for _, g := range config.Groups {
				assert.NotContains(t, fmt.Sprint(g.Findings), "hunter2")
			}
		}
	})
}
