package syntax

import "strings"

// HCL says how a slot stands in Terraform's source. The zero value is for one in a text, or in any other file.
type HCL int

// The ways in which HCL holds a slot.
const (
	// InObject is a manifest or a NodeConfig that is written as an object.
	InObject HCL = iota + 1
	// InLaunchTemplate is an aws_launch_template without user data.
	InLaunchTemplate
	// InEKSModule is a group of terraform-aws-modules/eks, which makes the user data of its arguments.
	InEKSModule
)

var hclEscapes = strings.NewReplacer("${", "$${", "%{", "%%{")

func hcl(value Value) string {
	var parts []string
	switch v := value.(type) {
	case Map:
		for _, e := range v {
			parts = append(parts, key(e.Key, "")+" = "+hcl(e.Value))
		}
		return "{ " + strings.Join(parts, ", ") + " }"
	case Word:
		return Text(v).Flow()
	}
	return hclEscapes.Replace(value.Flow())
}

// inHCL returns the words that lead to a fragment, and the fragment, or "" for a slot that is not in HCL.
func (s *Slot) inHCL(settings Settings) (lead, fragment string) {
	if s.HCL == 0 {
		return "", ""
	}
	arguments := func(m Map) string { return strings.TrimSuffix(strings.TrimPrefix(hcl(m), "{ "), " }") }
	part := `{ content_type = "application/node.eks.aws", content = yamlencode(` + hcl(NodeConfig(settings.NodeConfigSpec())) + ") }"
	plain := Slot{Form: s.Form, At: s.At}
	switch {
	case s.HCL == InObject && s.Form == InNodeConfig:
		return plain.Lead(), arguments(settings.NodeConfigSpec())
	case s.HCL == InObject && s.Form == InNodeClass:
		return plain.Lead(), arguments(Under(settings.NodeClass(), "kubelet"))
	case s.HCL == InEKSModule && s.Form == NewUserData:
		return "set this in the group:", "cloudinit_pre_nodeadm = [" + part + "]"
	case s.HCL == InEKSModule && s.Form == NewNodeConfigPart:
		return "add this to the group's cloudinit_pre_nodeadm:", part
	case s.HCL == InEKSModule && s.Form == InBottlerocket:
		return "set this in the group:", "bootstrap_extra_args = " + hcl(Text(plain.Write(settings)))
	case s.HCL == InLaunchTemplate && (s.Form == NewUserData || s.Form == InBottlerocket):
		return "set this in the launch template:", "user_data = base64encode(<<EOT\n" + strings.TrimSuffix(plain.Write(settings), "\n") + "\nEOT\n)\n"
	}
	return "", ""
}
