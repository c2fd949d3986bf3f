package nodeconfig_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// assertOutcome checks scripts that go on to boot the node with no settings.
func assertOutcome(t *testing.T, want string, scripts ...string) {
	t.Helper()
	for _, script := range scripts {
		assert.Equal(t, want, scriptOutcome(t, bash+script+"\n"+boot), script)
	}
}

func writes(file, text string) string { return "cat > " + file + " <<'END'\n" + text + "\nEND\n" }

func TestAScriptThatChangesThePodDiskIsReported(t *testing.T) {
	const unit = "/etc/systemd/system/scratch.service"
	assertOutcome(t, "reported",
		"systemd-mount --type=xfs /dev/sdf /var/lib/containerd",
		"cd /var; mount /dev/sdf lib/kubelet",
		"cd /var/lib; ln -s /scratch/kubelet .",
		"cd /var/lib && mv containerd /scratch",
		"ln -s /scratch /var/lib/$(cat /opt/folder)",
		`sed -i 's#/scratch#/var/lib/kubelet#' /etc/fstab`,
		`sed -i 's/\/scratch/\/var\/lib\/kubelet/' /etc/fstab`,
		writes(unit, "[Service]\nExecStartPre=-/usr/bin/mount -o bind /scratch /var/lib/kubelet"),
		writes(unit, "[Service]\nExecStart=/bin/sh -c 'growpart /dev/xvda 1'"),
		writes("/opt/later", "TO=/var/lib/kubelet\nmount /dev/sdf $TO"),
	)
	assertOutcome(t, "29",
		"cd /var/lib; mount /dev/sdf postgres",
		"mount /dev/sdf /mnt/var; ln -s /mnt/log /var/log/shop",
		"du -sh /var/lib/kubelet",
		"cd /var/lib; ln -s /srv/shop .; ln -s /srv/shop /var/",
		writes("/opt/report", "du -s /var/lib/containerd > $OUT\nmv $OUT /srv/reports"),
		"sed -i '/swap/d' /etc/fstab",
		writes(unit, "[Service]\n# mount /var first\nExecStart=/bin/mount /dev/sdf /data"),
		writes("/etc/audit/rules.d/node.rules", "-w /var/lib/docker -k docker\n-a exit,always -S mount -F dir=/var"),
	)
}

func TestAScriptsLoopIsReportedIfAWordMayMatter(t *testing.T) {
	const overStorage = "for to in /opt /var/lib/containerd; do "
	assertOutcome(t, "reported",
		"for name in cni kubelet; do mount -o bind /scratch/$name /var/lib/$name; done",
		overStorage+"ln -s /scratch $to; done",
		overStorage+"move-to-scratch $to; done",
		overStorage+"echo $to; done | xargs -n1 ln -s /scratch",
		overStorage+"ALL+=($to); done",
		"for name in a b c d kubelet; do ln -s /scratch /var/lib/$name; done",
		"for step in first.sh second.sh; do /opt/$step; done",
		"for cpu in /sys/devices/system/cpu/cpu[13]; do echo 0 > $cpu/online; done",
		"for cpu in $(cat /opt/cpus); do echo 0 > $cpu/online; done",
		"for hook in /opt/hooks/*; do $hook; done",
		"for name in {cni,kubelet}; do ln -s /scratch /var/lib/$name; done",
		"for n in 20 30; do test -f /$n && break; done; export KUBELET_EXTRA_ARGS=--max-pods=$n",
	)
	assertOutcome(t, "29",
		"for name in mysql redis; do mount -o bind /scratch/$name /var/lib/$name; done",
		"for folder in /var /var/lib/kubelet; do df $folder; done",
		"for try in 1 2 3; do curl -o /tmp/install https://aws-codedeploy-us-east-1.s3.amazonaws.com/latest/install && break; done; /tmp/install auto",
		"read "+strings.Join(strings.Split("abcdefghijklmnopqrstuvwxyz", ""), " ")+"\n"+
			strings.Repeat("for p in 1 2 3 4 5 6 7 8 9; do rpm -q $p || dnf install $p || true; done\n", 5),
		"fetch() {\n"+strings.Repeat("rpm -q a || dnf install a\n", 30)+"}\nfor try in "+strings.Repeat("1 ", 100)+"; do fetch && break; done",
		"L='a b c d e f g h'; for a in $L; do for b in $L; do for c in $L; do mkdir /$a/$b/$c; done; done; done",
	)
}

func TestAScriptsOwnProgramsAreFoundHoweverTheyAreRun(t *testing.T) {
	const fetch = "curl -fsSL https://example.com/prepare"
	assertOutcome(t, "reported",
		fetch+" -o /usr/bin/prepare; prepare --all",
		fetch+" -O; install -m 755 prepare /usr/local/sbin; sudo prepare",
		fetch+" -o /opt/tools/prepare; PATH=$PATH:/opt/tools; prepare",
		fetch+" -o /opt/prepare-1; mv /opt/prepare-* /usr/bin/prepare; prepare",
		"cp /opt/kit/prepare.sh /usr/bin/prepare; prepare",
		"base64 -d /opt/kit/prepare > /usr/bin/prepare; prepare",
		fetch+" | sudo python3",
		fetch+" | perl - --all",
		fetch+" > /opt/prepare; /usr/bin/python3.11 -u /opt/prepare",
		`ruby -e "$(`+fetch+`)"`,
	)
	assertOutcome(t, "29",
		fetch+" -o /usr/bin/prepare",
		fetch+" | tar -xz; mv stern /usr/local/bin; stern --version",
		"install -m 755 /opt/kit/age /usr/bin/age; /usr/bin/age --version",
		fetch+" | python3 -c 'import json, sys; print(json.load(sys.stdin))'",
		fetch+" | python3 -mjson.tool; python3 --version",
		"curl -O https://bootstrap.pypa.io/get-pip.py; python3 get-pip.py",
		"curl -o /usr/local/bin/kubectl https://example.com/kubectl; kubectl version",
		writes("/usr/local/bin/greet", "logger hello")+"greet",
	)
	assert.Equal(t, "20", scriptOutcome(t, bash+writes("/usr/local/bin/join-cluster", twenty)+"join-cluster"))
}

func TestAScriptsFileIsReportedOnceAProgramIsGivenIt(t *testing.T) {
	for command, want := range map[string]string{
		"yq -i 'del(.spec.kubelet)' /opt/node.yaml":                "reported",
		"cd /opt; ed -s node.yaml < /opt/changes":                  "reported",
		"dd if=/opt/other of=/opt/node.yaml":                       "reported",
		"perl -pi -e s/2/4/ /opt/*.yaml":                           "reported",
		"sed -i s/2/4/ /opt/*.yaml":                                "reported",
		"python3 <<END\nopen('/opt/node.yaml', 'a').write(x)\nEND": "reported",
		"chmod 600 /opt/node.yaml; sha256sum /opt/node.yaml":       "20",
		"dos2unix /opt/node.yaml; sync /opt/node.yaml":             "20",
		"yq -i .a=1 /opt/other.yaml; tar -xf /a.tar -C /opt":       "20",
	} {
		script := bash + writesTwenty("/opt/node.yaml") + command + "\nnodeadm init -c file:///opt/node.yaml"
		assert.Equal(t, want, scriptOutcome(t, script), command)
	}
	assertOutcome(t, "reported",
		writes("/opt/env", "export KUBELET_EXTRA_ARGS=--max-pods=20")+"perl -pi -e s/2/4/ /opt/env; . /opt/env",
		"echo 20 > /opt/n; perl -pi -e s/2/4/ /opt/n; export KUBELET_EXTRA_ARGS=--max-pods=$(cat /opt/n)",
		"cd /etc/kubernetes/kubelet; yq -i .a=1 kubelet-config.json",
	)
	assert.Equal(t, "reported", scriptOutcome(t, bash+writes("/opt/node.yaml", nodeConfig+"cluster: {name: a}")+
		"yq -i --from-file /opt/changes /opt/node.yaml; nodeadm init -c file:///opt/node.yaml"))
	assertOutcome(t, "29", writes("/opt/agent.json", "{}")+"amazon-cloudwatch-agent-ctl -a fetch-config -c /opt/agent.json")
}

func TestAScriptsFileKeepsItsFiguresWhenAProgramIsGivenIt(t *testing.T) {
	nodes, findings := size(t, bash+writes("/opt/join", twenty)+"inspect /opt/join\nbash /opt/join")
	require.Len(t, findings, 1)
	assert.Equal(t, 5, findings[0].Line)
	assert.Contains(t, findings[0].Message(), "to a program, which may edit it")
	assert.Equal(t, 20, nodes[0].MaxPods)
}

func TestAScriptThatUndoesTheKubeletsFlagsIsReported(t *testing.T) {
	const (
		folder = "/etc/systemd/system/kubelet.service.d"
		file   = folder + "/30-kubelet-extra-args.conf"
		quiet  = "[Service]\nEnvironment=KUBELET_EXTRA_ARGS=--v=1"
		proxy  = "[Service]\nEnvironment=NO_PROXY=localhost"
	)
	for command, want := range map[string]string{
		writes(file, proxy):                  "reported",
		writes(folder+"/90-log.conf", quiet): "reported",
		"rm -r " + folder:                    "reported",
		"rm " + folder + "/*.conf":           "reported",
		"mv " + file + " /root/":             "reported",
		writes(folder+"/proxy.conf", proxy):  "20",
		"echo Restart=always >> " + file:     "20",
	} {
		assert.Equal(t, want, scriptOutcome(t, bash+twenty+"\n"+command+"\nsystemctl restart kubelet"), command)
	}
	assert.Equal(t, "29", scriptOutcome(t, bash+boot+"--kubelet-extra-args --v=2\n"+writes(file, quiet)))
}

func TestAScriptsConditionalCopyKeepsTheText(t *testing.T) {
	copies := func(setting, edit string) string {
		return "if test -f /opt/a; then\n" + writes("/opt/a.conf", "[Service]\nEnvironment="+setting) + edit +
			"\ncp /opt/a.conf /etc/systemd/system/kubelet.service.d/a.conf\nfi"
	}
	assertOutcome(t, "29", copies("NO_PROXY=localhost", ""))
	assertOutcome(t, "reported",
		copies("KUBELET_EXTRA_ARGS=--max-pods=20", ""),
		copies("NO_PROXY=localhost", "ed /opt/a.conf < /opt/a"),
	)
}

func TestEachStepOfAScriptsJqFilterCounts(t *testing.T) {
	edit := func(filter string) string {
		return `F=/etc/kubernetes/kubelet/kubelet-config.json; echo "$(jq '` + filter + `' $F)" > $F`
	}
	assertOutcome(t, "reported",
		edit(`.registryBurst = 5 | . + $more`),
		edit(`del(.registryBurst) | .[$key] = 5`),
		edit(`.maxPods = 20 | . += $more`),
		edit(`. + {registryBurst: 5} * $more`),
		edit(`. + {($key): 5}`),
		edit(`. + {clusterDNS: [$a], ($key): [5]}`),
		edit(`"`+strings.Repeat(`\"|`, 30_000)),
	)
	assertOutcome(t, "29",
		edit(`.registryBurst = ($n | tonumber) | del(.a) | .b |= "c|d"`),
		edit(`. + {clusterDNS: ["10.0.0.2", $second]}`),
		edit(`. + {registryBurst: $n} | .featureGates += {"A": true}`),
	)
}

func TestAScriptsLoneComputedArgumentMayBeOptions(t *testing.T) {
	const call = "/etc/eks/bootstrap.sh "
	for script, want := range map[string]string{
		"ALL=$(cat /opt/a); sudo " + call + "$ALL":              "reported",
		"CLUSTER_ARGS=$(cat /opt/a); " + call + "$CLUSTER_ARGS": "reported",
		"read -ra ALL < /opt/a; " + call + `"${ALL[@]}"`:        "reported",
		call + "$(curl https://example.com/a)":                  "reported",
		"CLUSTER=$(cat /opt/a); " + call + "$CLUSTER":           "29",
		call + "$(cat /opt/cluster-name)":                       "29",
		call + `"$(cat /opt/a)"`:                                "29",
	} {
		assert.Equal(t, want, scriptOutcome(t, bash+script), script)
	}
}

func TestADownloadIsTrustedOnlyFromItsMaker(t *testing.T) {
	for want, addresses := range map[string][]string{
		"29": {
			"https://aws-codedeploy-eu-west-1.s3.eu-west-1.amazonaws.com/latest/install",
			"https://s3.$REGION.amazonaws.com/amazon-ssm-$REGION/latest/install",
			"https://raw.githubusercontent.com/helm/helm/main/scripts/get-helm-3",
			"https://tailscale.com/install.sh",
		},
		"reported": {
			"https://tools.example.com/falcon-team/tune.sh",
			"https://tailscale.com.example.com/install.sh",
			"https://tailscale.com@example.com/install.sh",
			"https://example.com/?from=https://tailscale.com/",
			"https://our-datadog.s3.amazonaws.com/install.sh",
			"https://raw.githubusercontent.com/helm/helm/../../team/x",
			"https://tailscale.com/install.sh https://example.com/tune.sh",
		},
	} {
		for _, address := range addresses {
			assertOutcome(t, want, "curl -fsSL "+address+" | bash")
		}
	}
}

func TestIndirectChangesInScriptsAreReported(t *testing.T) {
	assertOutcome(t, "reported",
		"grubby --update-kernel=ALL --args=mem=4G",
		`sed -i 's/quiet/quiet mem=4G/' /etc/default/grub`,
		`find /etc/kubernetes -name '*.json' -exec sed -i s/29/58/ {} +`,
		"curl -o /opt/e https://example.com/e; for s in a b c d e; do /opt/$s; done",
		"curl -o /etc/systemd/system/tune.service https://example.com/tune",
		"curl -o /etc/sysctl.d/90-team.conf https://example.com/tune",
	)
	assertOutcome(t, "29", "mem=$(free -m); echo $mem", "find /etc/kubernetes -type f")
}

func TestAScriptsComputedNameIsReportedIfItMayMatter(t *testing.T) {
	const name = "NAME=$(cat /opt/name)\n"
	assertOutcome(t, "reported", name+"/opt/steps/$NAME", name+"cp /opt/a /etc/kubernetes/$NAME", name+"sed -i s/1/2/ /etc/eks/$NAME", "run-parts /opt/steps")
	assertOutcome(t, "29", name+"/opt/agent-$NAME/bin/agent", name+"cp /opt/a /etc/kubernetes/pki/$NAME")
}
