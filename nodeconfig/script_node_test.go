package nodeconfig_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/nodeconfig"
)

func writesTwenty(file string) string {
	return fmt.Sprintf("cat > %s <<EOF\n%skubelet: {config: {maxPods: 20}}\nEOF\n", file, nodeConfig)
}

// mimeOf takes each part's type and then its text.
func mimeOf(parts ...string) string {
	text := "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=B\n\n"
	for i := 0; i < len(parts); i += 2 {
		text += "--B\nContent-Type: " + parts[i] + "\n\n" + parts[i+1] + "\n"
	}
	return text + "--B--\n"
}

const (
	shellPart  = "text/x-shellscript"
	configPart = "application/node.eks.aws"
	dropIn     = "/etc/eks/nodeadm.d/pods.yaml"
)

func TestScriptsAndNodeadm(t *testing.T) {
	const fifteen = nodeConfig + "kubelet: {config: {maxPods: 15}}"
	const writeFiles = "#cloud-config\nwrite_files:\n- path: " + dropIn + "\n  content: |\n" +
		"    apiVersion: node.eks.aws/v1alpha1\n    kind: NodeConfig\n    spec: {kubelet: {config: {maxPods: 20}}}"
	for text, want := range map[string]string{
		bash + writesTwenty("/tmp/a.yaml") + "nodeadm init -c file:///tmp/a.yaml": "20",
		bash + writesTwenty("/tmp/a.yaml") + "mv /tmp/a.yaml /etc/eks/nodeadm.d":  "20",
		bash + writesTwenty("/tmp/a.yaml"):                                        "reported",
		bash + "nodeadm init -c file:///opt/a.yaml":                               "reported",
		bash + writesTwenty(dropIn+".tpl"):                                        "29 ignored",
		bash + writesTwenty(dropIn) + "rm -f /etc/eks/nodeadm.d/*":                "29",
		bash + writesTwenty(dropIn) + "sed -i s/20/$N/ " + dropIn:                 "reported",
		bash + "if [ -f /a ]; then\n" + writesTwenty(dropIn) + "fi":               "reported",
		writeFiles: "20",
		mimeOf(shellPart, writesTwenty(dropIn), configPart, fifteen):                                     "20",
		mimeOf(configPart, fifteen, shellPart, twenty):                                                   "15 ignored",
		mimeOf(configPart, fifteen, shellPart, writesTwenty("/a.yaml")+"nodeadm init -c file:///a.yaml"): "20 ignored",
	} {
		assert.Equal(t, want, scriptOutcome(t, text), text)
	}
}

func TestAFileInNodeadmsFolderBeatsKarpenterAndIsNoFlag(t *testing.T) {
	class := al2023 + "kubelet: {maxPods: 10}\n  " + userData(bash+writesTwenty(dropIn))
	nodes, findings := size(t, class)
	require.Len(t, nodes, 1)
	assert.Equal(t, 20, nodes[0].MaxPods)
	assert.Contains(t, severitiesAndIDs(findings), "karpenter-mispredicts")
	assert.NotContains(t, fmt.Sprint(nodes[0].Explain(), findings), "flag")
}

func TestScriptsUnderKarpenterOnAL2(t *testing.T) {
	const class = nodeClass + "amiSelectorTerms: [{alias: al2@latest}]\n  "
	assert.Equal(t, "29 ignored", scriptOutcome(t, class+userData(bash+profiled)))
	assert.Equal(t, "reported", scriptOutcome(t, class+userData(bash+twenty)))
}

func TestPartsRunInCloudInitsOrder(t *testing.T) {
	const edit = `sed -i '/^KUBELET_EXTRA_ARGS=/a KUBELET_EXTRA_ARGS+=" --max-pods=20"' /etc/eks/bootstrap.sh`
	const keepsPods = boot + "--use-max-pods false"
	for text, want := range map[string]string{
		mimeOf(shellPart, keepsPods, "text/cloud-boothook", editJSON):                         "20",
		mimeOf(shellPart, keepsPods, shellPart, editJSON+"systemctl restart kubelet"):         "20",
		mimeOf(shellPart, boot, shellPart, edit):                                              "29 ignored",
		mimeOf(shellPart, boot, "text/cloud-boothook", edit):                                  "reported",
		mimeOf("text/cloud-config", "#cloud-config\nruncmd:\n- |\n  "+edit, shellPart, boot):  "reported",
		mimeOf("text/cloud-config", "#cloud-config\nruncmd: [yum update]", shellPart, twenty): "20",
		strings.Replace(mimeOf(shellPart, bash+twenty), shellPart+"\n\n", shellPart+"\n", 1):  "20",
		strings.Replace(mimeOf(shellPart, bash+twenty), "=B\n\n", "=B\n", 1):                  "20",
		strings.Replace(mimeOf(shellPart, bash+twenty), "--B--", `--B--\`, 1):                 "20",
		"Content-Transfer-Encoding: 7bit\n" + mimeOf(shellPart, bash+twenty):                  "20",
		"Content-Type: " + shellPart + "\nMIME-Version: 1.0\n\n" + bash + twenty:              "20",
	} {
		assert.Equal(t, want, scriptOutcome(t, text), text)
	}
}

func TestHugepagesFromScripts(t *testing.T) {
	plain, _ := size(t, bash+boot)
	for script, want := range map[string]struct {
		gib     int64
		outcome string
	}{
		"sysctl -w vm.nr_hugepages=512\n" + boot:                                               {1, "29"},
		"echo 2 | sudo tee /sys/kernel/mm/hugepages/hugepages-1048576kB/nr_hugepages\n" + boot: {2, "29"},
		"echo vm.nr_hugepages=512 >> /etc/sysctl.conf; sysctl -p\n" + boot:                     {1, "29"},
		"sysctl -w vm.nr_hugepages=512; echo vm.nr_hugepages=512 >> /etc/sysctl.conf\n" + boot: {1, "29"},
		boot + "\necho 512 > /proc/sys/vm/nr_hugepages":                                        {0, "29 ignored"},
		boot + "\necho 512 > /proc/sys/vm/nr_hugepages; systemctl restart kubelet":             {1, "29"},
		"sysctl -w vm.nr_hugepages=$(nproc)\n" + boot:                                          {0, "reported"},
	} {
		nodes, _ := size(t, bash+script)
		assert.Equal(t, want.gib<<30, plain[0].Allocatable.MemoryBytes-nodes[0].Allocatable.MemoryBytes, script)
		assert.Equal(t, want.outcome, scriptOutcome(t, bash+script), script)
	}
}

func TestLocalDisksFromScripts(t *testing.T) {
	for script, want := range map[string]bool{
		boot + "--local-disks raid0":                         true,
		"/bin/setup-local-disks raid0\n" + boot:              true,
		"export LOCAL_DISKS=raid0\n" + boot:                  true,
		boot + "--local-disks mount":                         false,
		"setup-local-disks --no-bind-kubelet raid0\n" + boot: false,
	} {
		config, err := read(bash + script)
		require.NoError(t, err)
		assert.Equal(t, want, config.Groups[0].Settings.RAID0, script)
	}
}

func TestTheKubeletsDefaultPointsAtTheCallThatLeavesIt(t *testing.T) {
	_, findings := size(t, bash+"yum update\n"+boot+"--use-max-pods false")
	require.NotEmpty(t, findings)
	assert.Equal(t, finding.PodsExceedAddresses, findings[0].ID)
	assert.Equal(t, 3, findings[0].Line)
}

func TestAFolderYieldsOnlyTheScriptsThatBootANode(t *testing.T) {
	nodes, findings := repository{
		"node.sh":     bash + twenty,
		"deploy.sh":   bash + "curl https://example.com/a.sh | bash",
		"generate.sh": bash + "echo '" + boot + "' > user-data.txt",
	}.lint(t, nodeconfig.Options{})
	assert.Equal(t, "m5.large 20 574Mi 20Gi", nodes)
	assert.Empty(t, findings)
}

func TestAFolderYieldsAScriptThatDoesNotParseIfItBootsANode(t *testing.T) {
	const broken = bash + "if true; then\n"
	for script, want := range map[string]int{
		writesTwenty("/opt/node.yaml") + "nodeadm init -c file:///opt/node.yaml": 1,
		writes("/etc/motd", "hello") + twenty:                                    1,
		writes("user-data.txt", "nodeadm init\n"+twenty):                         0,
		"echo nodeadm init": 0,
	} {
		_, findings := repository{"node.sh": broken + script, "other.sh": bash + twenty}.lint(t, nodeconfig.Options{})
		assert.Len(t, findings, want, script)
	}
}
