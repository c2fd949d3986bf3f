// Package vpccni reads the settings of the Amazon VPC CNI, and of Cilium in its place.
package vpccni

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
	"github.com/nodesize/nodesize/maxpods"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/schema"
)

// AddOn is the name of EKS's add-on.
const AddOn = "vpc-cni"

// Fields is the table of the add-on's configuration values, which are those of its Helm chart.
var Fields = &schema.Table{Title: "The VPC CNI's values", Sections: []schema.Section{{Fields: []schema.Field{
	{Path: "enableWindowsIpam", Effect: "Without it, no Windows pod gets an address"},
	{Path: "image.tag image.override", Effect: "Give the CNI's version, as the add-on's version and the DaemonSet's image do"},
	{Path: "env.ENABLE_PREFIX_DELEGATION enableWindowsPrefixDelegation", Effect: "Each address slot holds 16 addresses"},
	{Path: "env.AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG", Effect: "The primary ENI carries no pods"},
	{Path: "env.ENABLE_POD_ENI", Effect: "One ENI becomes the trunk"},
	{Path: "env.MAX_ENI", Effect: "Limits the ENIs"},
	{Path: "env.ENABLE_IPv6", Effect: "Addresses are no limit"},
	{Path: "env.WARM_ENI_TARGET env.WARM_PREFIX_TARGET", Effect: "How many spare ENIs or prefixes a node holds"},
	{Path: "env.WARM_IP_TARGET env.MINIMUM_IP_TARGET", Effect: "How many addresses it holds instead. A minimum alone caps the pool"},
	{
		Path:   "warmWindowsPrefixTarget warmWindowsIPTarget minimumWindowsIPTarget",
		Effect: "The same for Windows nodes. The amazon-vpc-cni ConfigMap's keys are read likewise",
	},
	{Path: "extraEnv", Effect: "The same variables as a list, which beats env. The aws-node DaemonSet's list is read likewise"},
	{Path: "env.ENABLE_MULTI_NIC", Effect: "With ENABLE_MULTI_NIC, nodes also hold addresses on their other network cards", Reported: finding.Info},
	{Path: "env.ENABLE_IMDS_ONLY_MODE", Effect: "With ENABLE_IMDS_ONLY_MODE, pods have only the addresses that a node was launched with", Reported: finding.Warning},
}, Others: "env.ENABLE_IPv4 init.env.ENABLE_IPv6 init.env.ENABLE_IPv4 nodeAgent.enableIpv6"}}}

// ReadAddOn gives a cluster the add-on's configuration values, which are JSON or YAML inside a string.
func ReadAddOn(cluster *model.Cluster, values document.Node) {
	r := reader{cni: model.Given(model.CNI{}, values.Location())}
	r.readWindowsSwitch(values.Without())
	for _, d := range r.documents(values) {
		Fields.Check(&r.Scope, d) // EKS holds the values against the add-on's schema
		r.readValues(d)
	}
	r.finish(cluster)
}

// ReadChart gives a cluster the values of a chart that is known to be the VPC CNI's.
func ReadChart(cluster *model.Cluster, values document.Node) {
	r := reader{cni: model.Given(model.CNI{}, values.Location())}
	Fields.CheckLeniently(&r.Scope, values)
	r.readValues(values)
	r.finish(cluster)
}

// ReadVariables gives a cluster the VPC CNI, with a list of its environment variables.
func ReadVariables(cluster *model.Cluster, env document.Node) {
	r := reader{cni: model.Given(model.CNI{}, env.Location())}
	r.readVariables(env)
	r.finish(cluster)
}

// ReadCilium gives a cluster the values of Cilium's chart, if they show that Cilium gives pods their addresses.
func ReadCilium(cluster *model.Cluster, values document.Node) {
	if r := (reader{cni: model.Given(model.CNI{}, values.Location())}); r.readCilium(values) {
		r.finish(cluster)
	}
}

// reader collects what one place says of the CNI.
type reader struct {
	model.Scope
	cni model.Value[model.CNI]
}

func (r *reader) finish(cluster *model.Cluster) {
	cluster.CNI = r.cni
	if r.Unsized {
		cluster.CNI.State = model.Unknown
	}
	cluster.Include(r.Scope)
}

// documents returns values that are a map, or the maps inside a string.
func (r *reader) documents(values document.Node) []document.Node {
	if values.Kind() == document.Map {
		return []document.Node{values}
	}
	if !values.IsScalar() {
		r.Text(values) // reports it
		return nil
	}
	documents, err := document.Parse(values.Embedded())
	if err != nil {
		r.Unreadable(values.Embedded(), err)
	}
	for i, d := range documents {
		documents[i] = r.Map(d)
	}
	return documents
}

func (r *reader) readValues(values document.Node) {
	for _, variable := range r.Map(values, "env").Fields() {
		r.readVariable(variable.Key(), variable)
	}
	r.readVariables(values.Get("extraEnv"))
	r.readImage(cmp.Or(values.Get("image", "override").Text(), values.Get("image", "tag").Text()))
	r.readWindowsSwitch(values.Get("enableWindowsIpam"))
	r.cni.Value.WindowsPrefixes = r.isOn(values.Get("enableWindowsPrefixDelegation"))
	r.cni.Value.WindowsTargets = windowsTargets(&r.Scope,
		values.Get("warmWindowsPrefixTarget"), values.Get("warmWindowsIPTarget"), values.Get("minimumWindowsIPTarget"))
}

// readImage takes the version from an image's name, or its tag alone. Any other tag leaves it as it was.
func (r *reader) readImage(image string) {
	image, _, _ = strings.Cut(image, "@")
	if version, err := maxpods.ParseCNIVersion(image[strings.LastIndex(image, ":")+1:]); err == nil {
		r.cni.Value.Linux.Version = version
	}
}

// readWindowsSwitch stops nothing if the value is not known, since it decides no size.
func (r *reader) readWindowsSwitch(n document.Node) {
	on := new(model.Scope).Bool(n).Or(false)
	if on.State == model.Defaulted {
		on.At = r.cni.At
	}
	r.cni.Value.WindowsAddresses = on
}

// TakeChartVersion gives a cluster's CNI the version of its chart, unless its values name an image. The two agree from 1.13.
func TakeChartVersion(cluster *model.Cluster, chartVersion string) {
	const firstAligned = 13
	linux := &cluster.CNI.Value.Linux
	if version, err := maxpods.ParseCNIVersion(chartVersion); err == nil && version.Minor >= firstAligned && cluster.CNI.Value.Kind == "" {
		linux.Version = cmp.Or(linux.Version, version)
	}
}

// readVariables reads a container's list of names and values.
func (r *reader) readVariables(list document.Node) {
	for _, item := range r.List(list) {
		name, value := item.Get("name").Text(), item.Get("value").Value()
		if item.Get("valueFrom").Present() {
			value = document.Value{
				Kind: document.Unknown, Line: value.Line,
				RevealedBy: "Give the value itself, or the setting in .nodesize.yaml",
			}
		}
		value.Key = name
		variable := item.Get("value").With(value)
		env := document.Value{Kind: document.Map, Key: "env", Children: []document.Value{value}}
		Fields.CheckLeniently(&r.Scope, item.With(document.Value{Kind: document.Map, Children: []document.Value{env}}))
		r.readVariable(name, variable)
	}
}

func (r *reader) readVariable(name string, value document.Node) {
	switch linux := &r.cni.Value.Linux; name {
	case "ENABLE_PREFIX_DELEGATION":
		linux.PrefixDelegation = r.isOn(value)
	case "AWS_VPC_K8S_CNI_CUSTOM_NETWORK_CFG":
		linux.CustomNetworking = r.isOn(value)
	case "ENABLE_POD_ENI":
		linux.PodENI = r.isOn(value)
	case "ENABLE_IPv6":
		linux.IPv6 = r.isOn(value)
	case "MAX_ENI":
		linux.MaxENI = max(r.count(value), 0)
	default:
		readTarget(&r.Scope, &r.cni.Value.Targets, name, value)
	}
}

// isOn reads a switch as the CNI does, which logs a value that is no boolean and takes it for false.
func (r *reader) isOn(n document.Node) bool {
	if r.Text(n).State != model.Set {
		return false
	}
	on := new(model.Scope).Bool(n)
	if on.State != model.Set {
		r.Add(finding.SettingIgnored.At(on.At, "%s is %s, which the CNI takes for false", n.Key(), spelling.Quote(n.Text())).
			Advise("Write true or false"))
	}
	return on.Value
}

func (r *reader) count(n document.Node) int {
	text := r.Text(n)
	number, err := strconv.Atoi(text.Value)
	if err != nil && text.State == model.Set {
		r.Add(finding.SettingIgnored.At(text.At, "The CNI ignores a %s of %.40q, which is not a number", n.Key(), text.Value))
		return 0
	}
	return number
}
