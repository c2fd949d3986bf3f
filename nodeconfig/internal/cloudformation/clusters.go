package cloudformation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/awsresource"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/vpccni"
)

func (s *stack) readClusters() {
	for _, r := range s.ofType("AWS::EKS::Cluster", "Custom::AWSCDK-EKS-Cluster", "AWSQS::EKS::Cluster") {
		settings := r.properties
		if config := settings.Get("Config"); config.Kind() == document.Map { // CDK's older construct
			settings = config
		}
		c := awsresource.Cluster(settings)
		if family := awsresource.Field(awsresource.Field(settings, "kubernetesNetworkConfig"), "ipFamily"); family.Kind() == document.Unknown {
			c.Add(awsresource.Assuming(family, "the cluster uses IPv4"))
		}
		if auto := awsresource.Block(settings, "computeConfig", "enabled"); auto.Kind() == document.Unknown {
			c.Add(awsresource.Assuming(auto, "the cluster has none of Auto Mode's pools").As(finding.Info))
		}
		s.Clusters = append(s.Clusters, c)
		s.clusters[s.attribute(r.id, "").Tag], s.clusters[s.attribute(r.id, "Name").Tag] = c, c
		if name := s.text(awsresource.Field(settings, "name").Value()); name != "" {
			s.clusters[name] = c
		}
	}
	for _, r := range s.ofType(addOnType) {
		if addOn := awsresource.AddOn(r.properties); addOn != nil {
			s.addCNI(r, addOn)
		}
		awsresource.ReportOpenAddOn(&s.reading.Scope, r.properties)
		s.AddOns = append(s.AddOns, awsresource.AddOnPods(r.properties))
	}
	for _, r := range s.ofType("AWS::EKS::FargateProfile") {
		s.Fargate = append(s.Fargate, awsresource.FargateProfile(r.properties)...)
	}
	for _, r := range s.ofType("Custom::AWSCDK-EKS-HelmChart") {
		if r.properties.Get("Chart").Text() == "aws-vpc-cni" {
			chart := &model.Cluster{At: r.properties.Location(), Partial: true}
			if values := r.properties.Get("Values"); values.Present() {
				vpccni.ReadAddOn(chart, values)
				vpccni.TakeChartVersion(chart, r.properties.Get("Version").Text())
			}
			s.addCNI(r, chart)
		}
	}
	for _, r := range s.ofType("AWS::EC2::Subnet") {
		subnet := awsresource.Subnet(r.properties)
		subnet.ID, s.subnets[r.id] = r.id, subnet
		s.Subnets = append(s.Subnets, subnet)
	}
}

// addCNI gives a cluster of this template its CNI, or else keeps the CNI for a cluster that is defined elsewhere.
func (s *stack) addCNI(r resource, cni *model.Cluster) {
	if r.openCondition.Kind == document.Unknown && cni.CNI.Value != (model.CNI{}) {
		cni.Add(r.assuming("the add-on exists"))
	}
	name := s.text(r.properties.Get("ClusterName").Value())
	if c := s.clusters[name]; c != nil {
		c.CNI = cni.CNI
		c.Include(cni.Scope)
		return
	}
	s.Clusters = append(s.Clusters, cni)
	if cni.Name == "" {
		s.clusters[name] = cni
	}
}

// joinCluster links a group to the cluster of a name, which may be an unknown.
func (s *stack) joinCluster(g *model.Group, name string) {
	_, isUnknown := s.firstUnknown(text(name))
	if g.Cluster = s.clusters[name]; g.Cluster != nil || !isUnknown || len(s.clusters) == 0 {
		return
	}
	// The template tells this cluster from its others, so nearness must not lend it their CNI.
	g.Cluster = &model.Cluster{At: g.At, Partial: true, CNI: model.Given(model.CNI{}, g.At)}
	s.clusters[name] = g.Cluster
	s.Clusters = append(s.Clusters, g.Cluster)
}

// clusterOf returns what stands for the name of an autoscaling group's cluster, in its tags or else in its user data.
func (s *stack) clusterOf(g *model.Group, properties document.Node) string {
	var name string
	for _, tag := range properties.Get("Tags").Items() {
		if suffix, ok := strings.CutPrefix(tag.Get("Key").Text(), awsresource.ClusterTag); ok {
			name = suffix
		}
	}
	userData := s.userData[g.Template]
	if name != "" || len(s.clusters) == 0 || !s.spend(0, len(userData)) {
		return name
	}
	unknowns := placeholderPattern().FindAllString(userData, -1)
	if i := slices.IndexFunc(unknowns, func(spelling string) bool { return s.clusters[spelling] != nil }); i >= 0 {
		return unknowns[i]
	}
	return ""
}

var (
	nodeManifestSigns = []string{"karpenter.sh/", "karpenter.k8s.aws/", "eks.amazonaws.com/v"}
	cniSettings       = []string{"ENABLE_PREFIX_DELEGATION", "CUSTOM_NETWORK_CFG", "ENABLE_POD_ENI", "MAX_ENI"}
)

// readManifests offers the Kubernetes objects in custom resources to the other readers.
func (s *stack) readManifests() error {
	r := s.reading
	for _, custom := range s.ofType(
		"Custom::AWSCDK-EKS-KubernetesResource", "Custom::AWSCDK-EKS-KubernetesPatch", "AWSQS::Kubernetes::Resource", "Custom::KubeManifest",
	) {
		manifest := awsresource.Field(custom.properties, "Manifest", "ApplyPatchJson")
		if mentions(manifest.Value(), cniSettings) {
			r.Add(finding.NotSized.At(manifest.Location(), "This changes the VPC CNI's settings, which the figures leave out").
				Advise("Give them with the --cni flags, or move them to the vpc-cni add-on"))
		}
		if !mentions(manifest.Value(), nodeManifestSigns) {
			continue
		}
		first := len(r.Groups)
		for _, object := range objectsIn(&r.Scope, manifest) {
			if _, err := r.ReadDocument(object); err != nil {
				return err
			}
		}
		for _, g := range r.Groups[first:] {
			g.Cluster = cmp.Or(g.Cluster, s.clusters[s.text(custom.properties.Get("ClusterName").Value())])
		}
	}
	return nil
}

// objectsIn reads a list of objects, or one object, which may be written as text.
func objectsIn(s *model.Scope, manifest document.Node) []document.Node {
	documents := []document.Node{manifest}
	if manifest.IsScalar() {
		var err error
		if documents, err = document.Parse(manifest.Embedded()); err != nil {
			s.Unreadable(manifest.Embedded(), err)
		}
	}
	var objects []document.Node
	for _, d := range documents {
		objects = append(append(objects, d), d.Items()...)
	}
	return slices.DeleteFunc(objects, func(object document.Node) bool {
		return object.Get("kind").Text() == ""
	})
}

// mentions looks for any of the words in every key and text beneath a value.
func mentions(v value, words []string) bool {
	return document.Mentions(v.Key, words...) || document.Mentions(v.Text, words...) ||
		slices.ContainsFunc(v.Children, func(child value) bool { return mentions(child, words) })
}
