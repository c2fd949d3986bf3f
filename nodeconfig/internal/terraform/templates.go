package terraform

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/awsresource"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// template is the latest version of a launch template, which is all that its resource holds.
type template struct {
	*model.LaunchTemplate
	// latest and byDefault are the numbers of versions, or 0 if the file does not show them.
	latest, byDefault int
	// earlier is the version before the plan's change, once a group has asked for it.
	earlier *model.LaunchTemplate
}

type templateName struct{ kind, name string }

func (t *translation) readTemplates() {
	t.indexImages()
	t.templates, t.templatesByName = map[*resource]*template{}, map[templateName][]*resource{}
	// A data source counts only for a template that the file does not make.
	resources := slices.Concat(t.managed(templateType, configurationType), t.byType[templateType])
	for _, r := range resources {
		if t.templates[r] != nil || r.isData && (r.isDeferred() || t.templatesByName[templateName{r.kind, r.text("id")}] != nil) {
			continue
		}
		template := newTemplate(r, t.translateTemplate(r))
		for _, name := range []string{r.text("id"), r.text("name")} {
			if key := (templateName{r.kind, name}); name != "" {
				t.templatesByName[key] = append(t.templatesByName[key], r)
			}
		}
		t.templates[r], t.Templates = template, append(t.Templates, template.LaunchTemplate)
	}
}

func newTemplate(r *resource, content *model.LaunchTemplate) *template {
	numberOf := func(r *resource, name string) int {
		number, _ := strconv.Atoi(r.text(name))
		return number
	}
	t := &template{LaunchTemplate: content, latest: numberOf(r, "latest_version")}
	switch {
	case t.latest > 0:
	case r.isCreated():
		t.latest = 1
	case r.isUpdated():
		t.latest = numberOf(r.before(), "latest_version") + 1
	}
	t.byDefault = cmp.Or(numberOf(r, "default_version"), t.latest)
	t.Versions = []string{strconv.Itoa(t.latest), "$Latest"}
	if t.byDefault == t.latest {
		t.Versions = append(t.Versions, "$Default")
	}
	// A template that no group uses is sized under its name, which must not change with the apply.
	t.ID, t.Name = r.text("id"), r.text("name")
	if t.Name == "" || r.text("name_prefix") != "" {
		t.Name = r.shortName()
	}
	return t
}

func (t *translation) translateTemplate(r *resource) *model.LaunchTemplate {
	userData := takeUnknownUserData(r)
	interfaces := r.get("network_interfaces").Value()
	hasEFA := r.module.isEKSGroup() && interfaces.Kind == document.Unknown && interfaces.Text == networkCards
	if hasEFA {
		r.remove("network_interfaces")
	}
	template := awsresource.LaunchTemplate(r.node())
	if hasEFA && template.Prepare == nil {
		template.Prepare = attachEFA
	}
	if r.kind == configurationType {
		template.Kind = model.LaunchConfiguration
		readBlockDevices(template, r)
	}
	if r.isAssumed("volume_size") {
		f := r.assumption("volume_size", "the image's own size for that volume")
		f.Location = template.VolumesAt
		template.Add(f)
	}
	t.identifyImage(template, r)
	if userData.Present() {
		recoverUserData(template, r, userData)
	}
	guessImage(template, r)
	t.spellInHCL(template, r)
	return template
}

// readBlockDevices reads a launch configuration's volumes.
func readBlockDevices(t *model.LaunchTemplate, r *resource) {
	for _, name := range []string{"ebs_block_device", "root_block_device"} {
		for _, n := range t.List(r.get(name)) {
			t.VolumesAt = n.Location()
			t.Volumes = append(t.Volumes, model.Volume{
				Device: cmp.Or(n.Get("device_name").Text(), "/dev/xvda"),
				Root:   name == "root_block_device", Bytes: t.GiB(t.Number(n.Get("volume_size"))),
			})
		}
	}
}
