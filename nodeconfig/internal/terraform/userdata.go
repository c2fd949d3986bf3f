package terraform

import (
	"cmp"
	"slices"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/userdata"
)

const nodeConfigMediaType = "application/node.eks.aws"

// sha1Sum is all that the provider keeps of a launch configuration's user_data.
var sha1Sum = document.Pattern(`^[0-9a-f]{40}$`)

func (r *resource) userDataExpression() *expression {
	return cmp.Or(r.arguments()["user_data"], r.arguments()["user_data_base64"])
}

// takeUnknownUserData removes user data that the resource does not show, and returns it as an unknown value.
func takeUnknownUserData(r *resource) document.Node {
	for _, name := range []string{"user_data", "user_data_base64"} {
		n := r.get(name)
		if r.kind == configurationType && sha1Sum().MatchString(n.Text()) {
			n = n.With(unknownValue(name, "Terraform keeps only a hash of it, so write it as user_data_base64"))
		}
		if n.Kind() == document.Unknown {
			r.remove(name)
			return n
		}
	}
	return document.Node{}
}

// recoverUserData reads what is known of user data that is unknown as a whole, as one unknown endpoint makes it.
func recoverUserData(t *model.LaunchTemplate, r *resource, whole document.Node) {
	u, e := &t.UserData, r.userDataExpression()
	u.At = whole.Location()
	source := only(r.scope().follow(e, cloudInitType))
	if helper := r.module.userDataModule(); source == nil && helper != nil && r.declaration == nil {
		source = only(helper.byType[cloudInitType])
	}
	switch constant, isLiteral := e.literal(); {
	case isLiteral:
		userdata.Read(u, document.NewSource(constant, u.At))
	case source != nil:
		readParts(t, r, source)
	case r.declaration != nil || !rebuildUserData(t, r):
		u.Text(whole) // reports it
	}
}

func readParts(t *model.LaunchTemplate, r, source *resource) {
	u := &t.UserData
	parts := u.List(source.get("part"))
	var unknown []document.Node
	for _, part := range parts {
		content, contentType := part.Get("content"), part.Get("content_type").Text()
		if content.Kind() != document.Unknown {
			slots := u.Slots
			userdata.ReadPart(u, content.Embedded(), contentType)
			if r.declaration != nil && part.Value().Origin == nil && !r.module.isGiven("user_data_template_path") {
				u.Slots = slots // a remedy cannot go into the module's own part
			}
			continue
		}
		unknown = append(unknown, part)
		if contentType == nodeConfigMediaType {
			u.OS = nodesize.AL2023
		}
	}
	isNodeConfig := func(part document.Node) bool { return part.Get("content_type").Text() == nodeConfigMediaType }
	if len(unknown) == 1 && r.declaration == nil &&
		slices.ContainsFunc(unknown, isNodeConfig) && isModulesOwnPart(t, r, unknown[0]) {
		return
	}
	for _, part := range unknown {
		content := part.Get("content")
		if len(unknown) == len(parts) {
			u.Text(content) // reports it
			return
		}
		u.Add(finding.NotSized.At(part.Location(), "This part of the user data %s, and the figures leave it out", r.notKnown(content)).
			Advise("%s", content.Value().RevealedBy))
	}
}
