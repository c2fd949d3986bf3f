package nodeconfig

import (
	"strconv"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/maxpods"
)

// clusterCNI is a cluster's CNI settings. Windows nodes have a switch of their own for prefixes.
type clusterCNI struct {
	linux           maxpods.CNI
	windowsPrefixes bool
}

func (c clusterCNI) on(os nodesize.OS) maxpods.CNI {
	if os == nodesize.Windows {
		return maxpods.CNI{PrefixDelegation: c.windowsPrefixes, IPv6: c.linux.IPv6}
	}
	return c.linux
}

func vpcCNIKeys() keys {
	return keys{
		"env":  leaves("ENABLE_PREFIX_DELEGATION", "AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG", "ENABLE_POD_ENI", "MAX_ENI", "ENABLE_IPv6", "ENABLE_IPv4"),
		"init": {"env": leaves("ENABLE_IPv6", "ENABLE_IPv4")}, "enableWindowsPrefixDelegation": nil,
	}
}

// readCNI reads a ClusterConfig's IP family and its vpc-cni add-on, whose values are JSON or YAML inside a string.
func (s *scope) readCNI(cluster node, b *budget) (clusterCNI, error) {
	var cni clusterCNI
	cni.linux.IPv6 = strings.EqualFold(s.text(s.descend(cluster, "kubernetesNetworkConfig", "ipFamily")), "IPv6")
	for _, addon := range s.list(cluster.get("addons")) {
		values := addon.get("configurationValues")
		if addon.get("name").scalar() != "vpc-cni" || !values.present() {
			continue
		}
		if values.fields() != nil {
			s.invalid(values, "eksctl takes configurationValues only as a string. Write |- after the colon")
			cni.read(s, values)
			continue
		}
		documents, err := s.parseYAML(values.embedded(), b)
		if err != nil {
			return cni, err
		}
		for _, document := range documents {
			cni.read(s, s.mapping(document))
		}
	}
	return cni, nil
}

func (c *clusterCNI) read(s *scope, values node) {
	s.checkKeys(values, vpcCNIKeys())
	env := s.mapping(values.get("env"))
	c.linux.PrefixDelegation = s.boolean(env.get("ENABLE_PREFIX_DELEGATION"))
	c.linux.CustomNetworking = s.boolean(env.get("AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG"))
	c.linux.PodENI = s.boolean(env.get("ENABLE_POD_ENI"))
	c.linux.IPv6 = s.boolean(env.get("ENABLE_IPv6")) || c.linux.IPv6
	c.windowsPrefixes = s.boolean(values.get("enableWindowsPrefixDelegation"))

	at := env.get("MAX_ENI")
	if text := s.text(at); text != "" {
		limit, err := strconv.Atoi(text)
		if err != nil {
			limit = 0
			s.report(nodesize.FindingSettingIgnored, nodesize.Warning, at.location(), "The CNI ignores a MAX_ENI of %.40q, which is not a number", text)
		}
		c.linux.MaxENI = max(limit, 0)
	}
}
