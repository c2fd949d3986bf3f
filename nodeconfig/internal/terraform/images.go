package terraform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/awsresource"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// imageNames holds how the names of EKS's images start.
var imageNames = []struct {
	prefix string
	os     nodesize.OS
}{
	{"amazon-eks-node-al2023-", nodesize.AL2023}, {"amazon-eks-node-1.", nodesize.AL2}, {"amazon-eks-gpu-node-1.", nodesize.AL2},
	{"amazon-eks-arm64-node-1.", nodesize.AL2}, {"bottlerocket-aws-k8s-", nodesize.Bottlerocket},
}

// stockImage is one of EKS's images. Its os is "" for any other.
type stockImage struct {
	os  nodesize.OS
	arm bool
}

// imageOf returns the image that an SSM parameter or an aws_ami stands for.
func imageOf(source *resource) stockImage {
	if source.kind == parameterType {
		image := awsresource.Image(source.get("name"))
		return stockImage{image.OS.Value, image.Arm}
	}
	for _, image := range imageNames {
		if name := source.text("name"); strings.HasPrefix(name, image.prefix) {
			return stockImage{image.os, document.Mentions(name, "arm64", "aarch64")}
		}
	}
	return stockImage{}
}

func imageID(source *resource) string {
	if source.kind == parameterType {
		return cmp.Or(source.text("value"), source.text("insecure_value"))
	}
	return source.text("id")
}

// imageKey is an image's id, and the address without keys of a source that gives it, or "" for any source.
type imageKey struct{ id, source string }

func (t *translation) indexImages() {
	t.images, t.imageSources = map[imageKey]stockImage{}, map[string]*resource{}
	for _, r := range slices.Concat(t.byType[parameterType], t.byType[imageType]) {
		id, image := imageID(r), imageOf(r)
		if id != "" && (t.imageSources[id] == nil || r.kind == imageType) {
			t.imageSources[id] = r
		}
		if id == "" || image.os == "" {
			continue
		}
		for _, key := range []imageKey{{id, ""}, {id, r.module.prefix() + r.declared()}} {
			if other, seen := t.images[key]; seen && other != image {
				t.images[key] = stockImage{}
			} else {
				t.images[key] = image
			}
		}
	}
}

// identifyImage recognises a stock image by the data source that looked it up.
func (t *translation) identifyImage(template *model.LaunchTemplate, r *resource) {
	if template.Image.Origin != model.Named {
		return
	}
	id, e := r.text("image_id"), r.arguments()["image_id"]
	sources := slices.Concat(r.scope().follow(e, parameterType), r.scope().follow(e, imageType))
	if r.module.isEKSGroup() && id != "" {
		sources = append(sources, r.module.byType[parameterType]...)
	}
	var image stockImage
	for _, source := range sources {
		if imageID(source) == id { // an id that is unknown matches a source that is
			if image.os != "" && image != imageOf(source) {
				return
			}
			image = imageOf(source)
		}
	}
	for _, source := range r.dependencies {
		image = cmp.Or(image, t.images[imageKey{id, source}])
	}
	// An id that merely is the same makes no machine a node.
	if same, shown := t.images[imageKey{id, ""}], template.UserData.OS; shown == same.os || shown == "" && e.refersTo("local") {
		image = cmp.Or(image, same)
	}
	if at := template.Image.At; image.os != "" {
		template.Image = model.Image{Origin: model.Stock, OS: model.Given(image.os, at), At: at, Arm: image.arm}
		return
	}
	sources = slices.DeleteFunc(sources, func(source *resource) bool { return imageID(source) != id })
	if source := cmp.Or(only(sources), t.imageSources[id]); source != nil {
		template.Image.Recognize(source.text("name"))
		template.Image.RootDevice = cmp.Or(source.text("root_device_name"), template.Image.RootDevice)
	}
}

// guessImage takes an image that the module is given for one of the OS that it looks up, unless the user data shows another.
func guessImage(template *model.LaunchTemplate, r *resource) {
	image, source := &template.Image, only(r.module.byType[parameterType])
	if image.Origin == model.Named && !image.Ubuntu && template.UserData.OS == "" && source != nil && r.module.isEKSGroup() {
		if os := imageOf(source).os; os != "" {
			image.OS = model.Given(os, image.At)
		}
	}
}
