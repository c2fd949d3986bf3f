package awsresource

import (
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/platform"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/userdata"
)

// LaunchTemplate translates a template's data, or a launch configuration. The caller adds its id, name and versions.
func LaunchTemplate(data document.Node) *model.LaunchTemplate {
	t := &model.LaunchTemplate{Kind: model.EC2Template, At: data.Location(), Image: Image(Field(data, "imageId"))}
	t.InstanceType = t.Text(Field(data, "instanceType"))
	enclave := Field(Block(data, "enclaveOptions"), "enabled")
	t.Enclave = quiet((*model.Scope).Bool, enclave)
	if enclave.Placeholder() != "" {
		t.Add(Assuming(enclave, "nothing is set aside for Nitro Enclaves"))
	}
	t.Spot = Field(Block(data, "instanceMarketOptions"), "marketType").Text() == "spot" || Field(data, "spotPrice").Text() != ""
	readCPUs(t, Block(data, "cpuOptions"))
	readVolumes(t, Field(data, "blockDeviceMappings"))
	for _, item := range t.List(Field(data, "networkInterfaces")) {
		i := model.Interface{Type: t.Text(Field(item, "interfaceType")).Value}
		if i.Type == "efa-only" { // the card of any other changes no size
			i.Card = t.Number(Field(item, "networkCardIndex")).Value
		}
		t.Interfaces = append(t.Interfaces, i)
	}
	if requirements := Block(data, "instanceRequirements"); requirements.Present() {
		t.Prepare = func(l *model.Launch) {
			if len(l.Types) == 0 && l.TypesAt == (finding.Location{}) {
				selectTypes(l, requirements)
			}
		}
	}
	report(TemplateFields, &t.Scope, data)
	userdata.ReadField(&t.UserData, Field(data, "userData", "userDataBase64"))
	return t
}

// eksParameter leaves out the images of ECS, whose paths name the same systems.
var eksParameter = document.Pattern(`/aws/service/(eks|bottlerocket|ami-windows-latest)/`)

// imagePath leaves out the name of a parameter or a variable that stands for an image, which proves nothing.
var imagePath = document.Pattern(`/[\w./${}-]+`)

// imageParameters holds a part of the path of each SSM parameter that names one of EKS's images.
var imageParameters = []struct {
	part string
	os   nodesize.OS
}{
	{"/amazon-linux-2023/", nodesize.AL2023}, {"/amazon-linux-2/", nodesize.AL2}, {"/amazon-linux-2-", nodesize.AL2},
	{"/bottlerocket/aws-k8s-", nodesize.Bottlerocket}, {"-EKS_Optimized-", nodesize.Windows},
}

// Image translates an image's id, or the path of an SSM parameter that holds one. One that is not known is still an image.
func Image(id document.Node) model.Image {
	if !id.Present() || id.IsScalar() && id.Text() == "" {
		return model.Image{}
	}
	image := model.Image{Origin: model.Named, At: id.Location()}
	image.Recognize(imagePath().FindString(id.Value().Text))
	for _, p := range imageParameters {
		if path := id.Value().Text; eksParameter().MatchString(path) && strings.Contains(path, p.part) {
			image.Origin = model.Stock
			image.OS = model.Given(p.os, image.At)
			image.Arm = strings.Contains(path, "arm64")
			break
		}
	}
	return image
}

func readCPUs(t *model.LaunchTemplate, options document.Node) {
	cores, threads := t.Number(Field(options, "coreCount")), t.Number(Field(options, "threadsPerCore"))
	switch {
	case cores.Value > 0 && threads.Value > 0:
		t.CPUs = model.Given(cores.Value*threads.Value, options.Location())
	case cores.Value > 0 || threads.Value > 0:
		t.Add(finding.NotSized.At(options.Location(),
			"The CPU options give only one of the core count and the threads, so the figures are for all the type's CPUs").
			Advise("Give both"))
	}
}

// readVolumes needs to know only the sizes of the devices that may hold pods.
func readVolumes(t *model.LaunchTemplate, mappings document.Node) {
	t.VolumesAt = mappings.Location()
	for _, item := range t.List(mappings) {
		ebs := Block(item, "ebs")
		v := model.Volume{Snapshot: quiet((*model.Scope).Text, Field(ebs, "snapshotId")), NotEBS: !ebs.Present()}
		if device := Field(item, "deviceName"); isImagesRoot(device) {
			v.Device, v.Root = platform.OSOf(nodesize.AL2023).RootDevice, true
		} else {
			v.Device = t.Text(device).Value
		}
		s := new(model.Scope)
		for _, name := range platform.OSNames() {
			if v.IsDevice(platform.OSNamed(name).PodDevice) {
				s = &t.Scope
			}
		}
		v.Bytes = s.GiB(s.Number(Field(ebs, "volumeSize")))
		t.Volumes = append(t.Volumes, v)
	}
}

// isImagesRoot is true of a device that Terraform takes from an aws_ami. Whatever its name, it is the root.
func isImagesRoot(device document.Node) bool {
	return device.Kind() == document.Unknown && strings.HasSuffix(device.Value().Text, ".root_device_name")
}

// templateRef translates a reference to a launch template, or returns nil if there is none.
func templateRef(n document.Node) *model.TemplateRef {
	if !n.Present() {
		return nil
	}
	version := Field(n, "version").Text()
	if version != "$Latest" && version != "$Default" { // which only look like placeholders
		version = Known(Field(n, "version"))
	}
	return &model.TemplateRef{
		Kind: model.EC2Template, At: n.Location(), Written: n, Version: version,
		ID: Known(Field(n, "launchTemplateId", "id")), Name: Known(Field(n, "launchTemplateName", "name")),
	}
}
