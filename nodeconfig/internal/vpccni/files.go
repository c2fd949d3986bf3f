package vpccni

import (
	"slices"
	"strings"

	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

const (
	chartName = "aws-vpc-cni"
	// variables are those that no other program has.
	variables   = `ENABLE_PREFIX_DELEGATION|ENABLE_POD_ENI|AWS_VPC_K8S_CNI_\w+|WARM_(?:ENI|IP|PREFIX)_TARGET|MINIMUM_IP_TARGET|MAX_ENI`
	windowsKeys = `enable-windows-(?:ipam|prefix-delegation)|enableWindows(?:Ipam|PrefixDelegation)`
)

var (
	ownVariable = document.Pattern(`^(?:` + variables + `)$`)
	windowsKey  = document.Pattern(`^(?:` + windowsKeys + `)$`)
	// A script or a Makefile that only names a variable does not match.
	setting = document.Pattern(`(?m)(?:^|[\s{"])(?:(?:` + variables + `|` + windowsKeys + `)"?:\s|name"?: *["']?(?:` + variables + `)\b)`)
	hints   = []string{"_ENI", "_PREFIX_", "_IP_TARGET", "AWS_VPC_K8S_CNI_", "enable-windows-", "enableWindows"}
)

// Reader reads a chart's values and the CNI's manifests, as what they say of a cluster that is defined elsewhere.
func Reader() model.Reader {
	return model.Reader{ReadDocument: readDocument, Shares: true, Words: append([]string{"ipam", "Ipam", "eni:", `"eni"`}, hints...), Mentions: func(text string) bool {
		hinted := slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(text, hint) })
		return hinted && setting().MatchString(text) || mentionsCilium(text)
	}}
}

func readDocument(reading *model.Reading, d document.Node) (bool, error) {
	r := reader{cni: model.Given(model.CNI{}, d.Location())}
	if isObject(d, "ConfigMap", "amazon-vpc-cni") {
		return r.readConfigMap(reading, d), nil
	}
	// A file's DaemonSet and its patches describe one network.
	isDaemonSet := isObject(d, "DaemonSet", "aws-node")
	earlier := len(reading.Clusters) - 1
	continues := isDaemonSet && earlier >= 0 && isUnnamedNetwork(reading.Clusters[earlier])
	if continues {
		r.cni = reading.Clusters[earlier].CNI
	}
	if isDaemonSet && !r.readDaemonSet(d) ||
		!isDaemonSet && !slices.ContainsFunc(model.ChartValues(d, chartName, "cilium"), r.readChart) {
		return false, nil
	}
	if !continues {
		reading.Clusters = append(reading.Clusters, &model.Cluster{At: d.Location(), Partial: true})
	}
	cluster := reading.Clusters[len(reading.Clusters)-1]
	r.finish(cluster)
	if chart := d.Get("spec", "chart", "spec"); chart.Get("chart").Text() == chartName {
		TakeChartVersion(cluster, chart.Get("version").Text())
	}
	for _, source := range append(d.Get("spec", "sources").Items(), d.Get("spec", "source")) {
		if source.Get("chart").Text() == chartName {
			TakeChartVersion(cluster, source.Get("targetRevision").Text())
		}
	}
	return true, nil
}

func isObject(d document.Node, kind, name string) bool {
	return d.Get("kind").Text() == kind && d.Get("metadata", "name").Text() == name
}

func isUnnamedNetwork(c *model.Cluster) bool { return c.Partial && !c.WindowsOnly && c.Name == "" }

// readConfigMap is false of one that says nothing of Windows nodes.
func (r *reader) readConfigMap(reading *model.Reading, d document.Node) bool {
	data := d.Get("data")
	r.cni.Value.WindowsPrefixes = r.isOn(data.Get("enable-windows-prefix-delegation"))
	if on := data.Get("enable-windows-ipam"); on.Present() {
		r.readWindowsSwitch(on)
	} else if !r.cni.Value.WindowsPrefixes {
		return false
	}
	// Each target has two spellings.
	key := func(name string) document.Node {
		if short := data.Get(name); short.Present() {
			return short
		}
		return data.Get("windows-" + name)
	}
	if r.cni.Value.WindowsPrefixes || r.cni.Value.WindowsAddresses.Value {
		r.cni.Value.WindowsTargets = windowsTargets(&r.Scope, key("warm-prefix-target"), key("warm-ip-target"), key("minimum-ip-target"))
	}
	cluster := &model.Cluster{At: d.Location(), Partial: true, WindowsOnly: true}
	r.finish(cluster)
	reading.Clusters = append(reading.Clusters, cluster)
	return true
}

// readDaemonSet is false of one that says nothing of addresses, such as a patch of the tolerations.
func (r *reader) readDaemonSet(d document.Node) bool {
	isOwn := func(variable document.Node) bool { return ownVariable().MatchString(variable.Get("name").Text()) }
	for _, container := range d.Get("spec", "template", "spec", "containers").Items() {
		if env := container.Get("env"); container.Get("name").Text() == "aws-node" && slices.ContainsFunc(env.Items(), isOwn) {
			r.readVariables(env)
			r.readImage(container.Get("image").Text())
			return true
		}
	}
	return false
}

// readChart is false unless the values show unmistakably whose they are.
func (r *reader) readChart(values document.Node) bool {
	r.cni.At = values.Location()
	isOwn := func(n document.Node) bool {
		return ownVariable().MatchString(n.Key()) || windowsKey().MatchString(n.Key())
	}
	hasSwitch := values.Get("enableWindowsIpam").Present() || values.Get("enableWindowsPrefixDelegation").Present()
	if !hasSwitch && !slices.ContainsFunc(values.Get("env").Fields(), isOwn) || values.Get("jobs").Present() { // a CI workflow has env too
		return r.readCilium(values)
	}
	Fields.CheckLeniently(&r.Scope, values)
	r.readValues(values)
	return true
}
