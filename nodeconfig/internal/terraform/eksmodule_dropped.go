package terraform

import (
	"cmp"
	"slices"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// This file reports the sizing arguments that terraform-aws-modules/eks takes and does not use.

const (
	extraArgs   = "bootstrap_extra_args"
	preScript   = "pre_bootstrap_user_data"
	postScript  = "post_bootstrap_user_data"
	preNodeadm  = "cloudinit_pre_nodeadm"
	postNodeadm = "cloudinit_post_nodeadm"
)

// userDataArguments holds those that the module's user data for each OS takes: always, or only if it boots the node.
var userDataArguments = map[nodesize.OS]struct {
	always, ifItBoots []string
	advice            string
}{
	nodesize.AL2023: {
		[]string{preNodeadm}, []string{postNodeadm},
		"Put it into cloudinit_pre_nodeadm, with the kubelet's settings as a NodeConfig",
	},
	nodesize.AL2: {
		[]string{preScript}, []string{extraArgs, postScript},
		"Use bootstrap_extra_args, which in a managed group needs enable_bootstrap_user_data and ami_id, or move to AL2023 and a NodeConfig",
	},
	nodesize.Windows: {
		[]string{preScript}, []string{extraArgs, postScript},
		"Use bootstrap_extra_args, which in a managed group needs enable_bootstrap_user_data and ami_id",
	},
	nodesize.Bottlerocket: {[]string{extraArgs}, nil, "Put the settings into bootstrap_extra_args, as TOML"},
}

func reportDroppedArguments(g *model.Group, r *resource, isManagedWithTemplate bool) {
	m := r.module
	if !m.isEKSGroup() {
		return
	}
	if isManagedWithTemplate && m.isGiven("disk_size") {
		g.Add(finding.SettingIgnored.At(m.placeOf("disk_size", r.get("disk_size").Location()),
			"The module drops disk_size, because the group has a launch template").
			Advise("Give the size in block_device_mappings"))
	}
	alsoPrepare(g, func(l *model.Launch) {
		for _, name := range []string{extraArgs, preScript, postScript, preNodeadm, postNodeadm} {
			if !m.isGiven(name) {
				continue
			}
			if why, advice := m.whyDropped(name, l.Settings.OS); why != "" {
				l.Add(finding.SettingIgnored.At(m.placeOf(name, g.At), "The module drops %s %s", name, why).Advise("%s", advice))
			}
		}
	})
}

// placeOf returns where source sets an argument. A plan does not say.
func (m *module) placeOf(name string, otherwise finding.Location) finding.Location {
	if e := m.call.arguments()[name]; e != nil && e.at.File != "" {
		otherwise.File, otherwise.Line = e.at.File, e.at.Line
	}
	return otherwise
}

// whyDropped returns "" for an argument that reaches the user data, or may.
func (m *module) whyDropped(name string, nodeOS nodesize.OS) (why, advice string) {
	os := m.writesFor()
	if m.config == nil || m.userDataSwitch() != byPlatform { // otherwise the node's OS is no clue
		os = cmp.Or(os, nodeOS)
	}
	takes, isKnownOS := userDataArguments[os]
	bootstraps, known := m.bootstraps()
	isPart := name == preNodeadm || name == postNodeadm
	switch {
	case len(m.byType[templateType]) == 0:
		return "because it makes no launch template for the group", "Let it make one, or put this into the user data of your own"
	case !isKnownOS, slices.Contains(takes.always, name), !isPart && m.isGiven("user_data_template_path"):
		return "", ""
	case os != nodeOS && m.userDataSwitch() == byPlatform &&
		slices.Contains(userDataArguments[nodeOS].always, name) && !bootstraps:
		return "because before version 20.9 it goes by platform, and so writes user data for " + model.Title(os),
			"Set platform to " + string(nodeOS)
	case slices.Contains(takes.ifItBoots, name):
		if bootstraps || !known {
			return "", ""
		}
		return "on " + model.Title(os) + " without enable_bootstrap_user_data", takes.advice
	case os != nodeOS && !m.isGiven("ami_type"):
		return "because without ami_type it writes user data for " + model.Title(os), "Set ami_type"
	}
	return "on " + model.Title(os), takes.advice
}
