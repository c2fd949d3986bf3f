package bottlerocket

import (
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// hardwareParameters are the kernel's parameters that hide CPUs or memory.
var hardwareParameters = []string{"nosmt", "maxcpus", "nr_cpus", "mem", "crashkernel"}

func reportKernelParameters(u *model.UserData, boot document.Node) {
	for _, parameter := range append(boot.Get("kernel-parameters").Fields(), boot.Get("kernel").Fields()...) {
		name := parameter.Key()
		if slices.ContainsFunc(parameter.Items(), func(value document.Node) bool { return strings.HasSuffix(value.Text(), ",nosmt") }) {
			name = "nosmt" // as in mitigations=auto,nosmt
		}
		switch {
		case slices.Contains(hardwareParameters, name):
			u.Add(finding.NotSized.At(parameter.Location(), "The figures leave out the CPUs or memory that the kernel's %s takes away", name).
				Advise("Give what remains with --cpus or --memory-capacity"))
		case name == "hugepages" && !u.Bool(boot.Get("reboot-to-reconcile")).Value:
			u.Add(finding.SettingIgnored.At(parameter.Location(),
				"The figures count these hugepages, but the node has them only after a reboot").
				Advise("Set settings.boot.reboot-to-reconcile = true"))
		}
	}
}

// readBootstrapCommands looks for "apiclient ephemeral-storage init", and a "bind" that moves the kubelet's directory there.
func readBootstrapCommands(u *model.UserData, entries document.Node) {
	var initialized, bound bool
	for _, entry := range entries.Fields() {
		if entry.Get("mode").Text() == "off" {
			continue
		}
		for _, command := range entry.Get("commands").Items() {
			var words []string
			for _, word := range command.Items() {
				words = append(words, word.Text())
			}
			has := func(prefix string) bool {
				return slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, prefix) })
			}
			switch {
			case has("set") && (has("kubernetes.") || has("settings.kubernetes.") || has("{")), has("apply"):
				u.Add(finding.ScriptMayOverride.At(command.Location(),
					"This bootstrap command changes settings, which the figures leave out"))
			case !has("ephemeral-storage"):
			case has("init") && (has("--disks") || has("--ebs-volumes") || has("--prefer")):
				u.Add(finding.ScriptMayOverride.At(command.Location(),
					"This bootstrap command chooses the disks for ephemeral-storage. The disk figures leave out what it does"))
			case has("init"):
				initialized = true
			case has("bind"):
				bound = bound || !has("--dirs") || has("/var/lib/kubelet") || has("--dirs=/var/lib/kubelet")
			}
		}
	}
	u.RAID0 = u.RAID0 || initialized && bound
}
