package syntax

import (
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/platform"
)

// Form is a way in which a file holds settings.
type Form int

// The forms. Those that start with New add something that the file does not have yet.
const (
	InNodeConfig Form = iota
	InNodeConfigFlags
	InScriptFlags
	InBottlerocket
	InBottlerocketTables
	InKubeletFile
	InNodeClass
	InEksctlPods
	InEksctlKubelet
	InEksctlBottlerocket
	InInstanceGroup
	NewEksctlNodeConfig
	NewNodeConfigPart
	NewUserData
)

// Usual returns the form of an OS's own configuration.
func Usual(os *platform.OS) Form {
	return [...]Form{
		platform.NodeConfig: InNodeConfig, platform.Flags: InScriptFlags,
		platform.BottlerocketTOML: InBottlerocket, platform.KubeletFile: InKubeletFile,
	}[os.Syntax]
}

// IsFlags is true of the forms that are the kubelet's command line.
func (f Form) IsFlags() bool { return f == InNodeConfigFlags || f == InScriptFlags }

// IsLaunchers is true of the forms that a launcher passes on in its own way.
func (f Form) IsLaunchers() bool { return f == InNodeClass || f == InEksctlPods }

// IsNodeConfig is true of the forms that take a maxPodsExpression.
func (f Form) IsNodeConfig() bool {
	return f == InNodeConfig || f == NewEksctlNodeConfig || f == NewNodeConfigPart || f == NewUserData
}

// Slot is a place in a user's file that takes settings.
type Slot struct {
	Form Form
	HCL  HCL
	// At is the object that a fragment is merged into. It is empty where there is no file.
	At finding.Location
	// Holds lists the places of the settings that it has.
	Holds []finding.Location
	// InPool says that the form InNodeClass goes into a pool, as in Karpenter's API v1beta1.
	InPool bool
}

// Write returns the fragment that gives the slot these settings.
func (s *Slot) Write(settings Settings) string {
	if _, fragment := s.inHCL(settings); fragment != "" {
		return fragment
	}
	switch s.Form {
	case InNodeConfig:
		return settings.NodeConfigSpec().Line()
	case InNodeConfigFlags, InScriptFlags:
		return strings.Join(settings.Kubelet.Flags(), " ")
	case InBottlerocket:
		return strings.Join(Under(settings.Bottlerocket(), "settings").dotted(""), "\n")
	case InBottlerocketTables:
		return strings.TrimSpace(Under(settings.Bottlerocket(), "settings").TOML())
	case InNodeClass:
		return Under(settings.NodeClass(), "kubelet").Line()
	case InEksctlPods:
		return Under(Number(*settings.Kubelet.MaxPods), "maxPodsPerNode").Line()
	case InEksctlKubelet:
		return Under(settings.KubeletFile(), "kubeletExtraConfig").Line()
	case InEksctlBottlerocket:
		return Under(settings.Bottlerocket(), "bottlerocket", "settings").Line()
	case InInstanceGroup:
		return Under(settings.Kops(), "kubelet").Line()
	case NewEksctlNodeConfig:
		return Under(Embedded(NodeConfig(settings.NodeConfigSpec())), "overrideBootstrapCommand").Line()
	case NewNodeConfigPart:
		return NodeConfig(settings.NodeConfigSpec()).YAML()
	case NewUserData:
		return mimeStart + NodeConfig(settings.NodeConfigSpec()).YAML() + mimeEnd
	case InKubeletFile:
	}
	return settings.KubeletFile().Line()
}

const (
	mimeStart = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=\"BOUNDARY\"\n\n" +
		"--BOUNDARY\nContent-Type: application/node.eks.aws\n\n"
	mimeEnd = "\n--BOUNDARY--\n"
)

// Lead returns the words that come before a fragment, and say where it goes.
func (s *Slot) Lead() string {
	if s.At == (finding.Location{}) {
		return "set"
	}
	if lead, _ := s.inHCL(Settings{}); lead != "" {
		return lead
	}
	switch s.Form {
	case InNodeConfig:
		return "set this in the NodeConfig's spec:"
	case InNodeConfigFlags:
		return "put this among the NodeConfig's flags, in place of any of that name:"
	case InScriptFlags:
		return "put this among the script's arguments for the kubelet, in place of any of that name:"
	case InNodeClass:
		if s.InPool {
			return "set this in the NodePool's spec.template.spec:"
		}
		return "set this in the EC2NodeClass's spec:"
	case InEksctlPods, InEksctlKubelet, InEksctlBottlerocket, NewEksctlNodeConfig:
		return "set this in the group:"
	case InInstanceGroup:
		return "set this in the InstanceGroup's spec:"
	case NewNodeConfigPart:
		return "add a MIME part of type application/node.eks.aws to the user data"
	case NewUserData:
		return "give the nodes a launch template, with any disk size that the group has, and with user data"
	case InBottlerocketTables:
		return "merge this into the user data's tables:"
	case InBottlerocket, InKubeletFile:
	}
	return "set this in the user data:"
}

// IsOneLine is true of a fragment that can stand within a sentence.
func IsOneLine(fragment string) bool { return fragment != "" && !strings.Contains(fragment, "\n") }
