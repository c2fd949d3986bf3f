package terraform

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/awsresource"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/userdata"
)

// This file holds what is known of terraform-aws-modules/eks, versions 18 to 21.

// userDataModule returns the module that renders a group's user data, if it made any resource that matters.
func (m *module) userDataModule() *module {
	return only(m.children["user_data"].pick("", "", false))
}

// isEKSGroup is true of the module's eks-managed-node-group and self-managed-node-group, wherever they were copied to.
func (m *module) isEKSGroup() bool {
	if m.config == nil {
		return m.name == "self_managed_node_group" || m.name == "eks_managed_node_group"
	}
	return m.config.Calls["user_data"].arguments()["enable_bootstrap_user_data"] != nil
}

// literal returns a constant as text. A null is "".
func (e *expression) literal() (text string, ok bool) {
	if e == nil || e.constant == nil {
		return "", false
	}
	return scalarText(e.constant), true
}

func scalarText(raw json.RawMessage) string { return toValue("", parse(raw), nil).Text }

// argument returns what a group's module is given as text, or "" for nothing.
// It is known only if the whole map of groups is a literal.
func (m *module) argument(name string) (text string, known bool) {
	raw, known := m.rawArgument(name)
	return scalarText(raw), known
}

// isGiven is true of an argument that is known, and is not empty.
func (m *module) isGiven(name string) bool {
	raw, _ := m.rawArgument(name)
	v := toValue("", parse(raw), nil)
	return v.Text != "" || len(v.Children) > 0
}

func (m *module) rawArgument(name string) (raw json.RawMessage, known bool) {
	e := m.call.arguments()[name]
	if e == nil {
		return nil, m.call != nil
	}
	if e.constant != nil {
		return e.constant, true
	}
	// The root module passes try(each.value.NAME, var.DEFAULTS.NAME, ...), over var.eks_managed_node_groups or its like.
	if !e.refersTo("each", "value") || !m.call.ForEach.refersTo("var", m.name+"s") {
		return nil, false
	}
	groups, defaults := m.parent.call.arguments()[m.name+"s"], m.parent.call.arguments()[m.name+"_defaults"]
	if groups == nil || groups.constant == nil {
		return nil, false
	}
	if groups.entries == nil {
		groups.entries = map[string]map[string]json.RawMessage{}
		_ = json.Unmarshal(groups.constant, &groups.entries) // Terraform has checked its type
	}
	if own, ok := groups.entries[keyText(m.key)][name]; ok || defaults == nil {
		return own, true
	}
	var shared map[string]json.RawMessage
	err := json.Unmarshal(defaults.constant, &shared)
	return shared[name], err == nil
}

// bootstraps says whether the module's user data boots the node, as it always does in a self-managed group.
func (m *module) bootstraps() (does, known bool) {
	if len(m.byType[autoScalingType]) > 0 {
		return true, true
	}
	enabled, known := m.argument("enable_bootstrap_user_data")
	return enabled == "true", known
}

// userDataSwitch is what chooses the OS that the module writes user data for.
type userDataSwitch int

const (
	byPlatform          userDataSwitch = iota // before version 20.9
	byAMITypeOrPlatform                       // the rest of version 20
	byAMIType                                 // from version 21
)

var platforms = map[string]nodesize.OS{
	"": nodesize.AL2, "linux": nodesize.AL2, "al2023": nodesize.AL2023,
	"bottlerocket": nodesize.Bottlerocket, "windows": nodesize.Windows,
}

// choose returns the OS for a group's arguments, which need not be the image's, or "" if that is not known.
func (s userDataSwitch) choose(argument func(name string) (text string, known bool)) nodesize.OS {
	amiType, known := argument("ami_type")
	switch os := awsresource.OSOfAMIType(amiType); {
	case s != byPlatform && (os != "" || !known):
		return os
	case s == byAMIType:
		return nodesize.AL2023
	}
	if platform, known := argument("platform"); known {
		return platforms[platform]
	}
	return ""
}

// userDataSwitch tells the module's version by the arguments that it passes on. It needs the configuration.
func (m *module) userDataSwitch() userDataSwitch {
	switch passed := m.config.Calls["user_data"].arguments(); {
	case passed["platform"] == nil:
		return byAMIType
	case passed["ami_type"] == nil:
		return byPlatform
	}
	return byAMITypeOrPlatform
}

// writesFor returns the OS that the module writes user data for, or "" if that is not known.
func (m *module) writesFor() nodesize.OS {
	if m.config == nil {
		return ""
	}
	return m.userDataSwitch().choose(m.argument)
}

// networkCards is what the module asks EC2 with enable_efa_support.
const networkCards = "data.aws_ec2_instance_type.this.maximum_network_cards"

// attachEFA gives each network card of the group's first type an interface, as the module does.
func attachEFA(l *model.Launch) {
	if len(l.Types) > 0 {
		info, _ := l.Catalog.Lookup(l.Types[0].Value) // sizing reports a type that is not known
		l.Settings.EFAInterfaces = max(1, info.NetworkCards)
	}
}

// isModulesOwnPart is true of the NodeConfig that the module adds beside an image, which holds only the cluster's details.
func isModulesOwnPart(t *model.LaunchTemplate, r *resource, part document.Node) bool {
	m := r.module
	if !m.isEKSGroup() || t.Image.Origin == model.ByLauncher {
		return false
	}
	path, pathIsKnown := m.argument("user_data_template_path")
	enabled, enabledIsKnown := m.bootstraps()
	if path != "" || enabledIsKnown && !enabled {
		return false
	}
	if !pathIsKnown || !enabledIsKnown {
		t.UserData.Add(finding.NotVerified.At(part.Location(),
			"This part is not known until apply, and is taken for the module's own, which names the cluster and sets no size").
			As(finding.Info).Advise("If it is yours, or comes from user_data_template_path, give the state after apply"))
	}
	return true
}

// rebuildUserData reads the literal arguments that the module writes into user data that boots the node.
// On AL2023 it has parts instead.
func rebuildUserData(t *model.LaunchTemplate, r *resource) bool {
	m, allKnown := r.module, true
	argument := func(name string) string {
		text, known := m.argument(name)
		allKnown = allKnown && known
		return text
	}
	around := func(call string) string {
		return argument(preScript) + "\n" + call + " " + strings.TrimSpace(argument(extraArgs)) +
			"\n" + argument(postScript)
	}
	var text string
	switch cmp.Or(m.writesFor(), t.Image.OS.Value) {
	case nodesize.Bottlerocket:
		text = "[settings.kubernetes]\n" + argument(extraArgs)
	case nodesize.AL2:
		text = "#!/bin/bash\n" + around("/etc/eks/bootstrap.sh cluster")
	case nodesize.Windows:
		text = "<powershell>\n" + around("& Start-EKSBootstrap.ps1 -EKSClusterName cluster") + "\n</powershell>"
	default:
		return false
	}
	if bootstraps, _ := m.bootstraps(); argument("user_data_template_path") != "" || !allKnown || !m.isEKSGroup() || !bootstraps {
		return false
	}
	u := &t.UserData
	userdata.Read(u, document.NewSource(text, u.At))
	u.Add(finding.NotSized.At(u.At,
		"The user data is not known until apply, so the figures are from the module's arguments").As(finding.Info).
		Advise(afterApply))
	return true
}
