package model

import (
	"errors"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
)

// Reader translates one kind of file. It has Claims and ReadText, or ReadDocument.
type Reader struct {
	// Mentions is true of a text that is surely meant for the reader, so that it matters if it does not parse.
	Mentions func(text string) bool
	// Words holds those of which any other text that the reader takes has one. A file in a folder that has none is not parsed.
	Words []string

	// Claims tests a file's text, before any parsing.
	Claims   func(document.Source) bool
	ReadText func(*Reading, document.Source) error
	// Streams says that ReadText also takes a file that is too large to hold, and so has a Rest.
	Streams bool

	// ReadDocument is offered each document of a file in YAML or JSON, and says whether it was the reader's.
	ReadDocument func(*Reading, document.Node) (bool, error)
	// Shares says that the reader takes only a part of a document, such as one chart's values, so that the others see it too.
	Shares bool
}

// Reading is one file being read.
type Reading struct {
	Contents
	// Parameters overrides the defaults of a template's parameters.
	Parameters map[string]string
	// Declared holds the parameters that the file has.
	Declared []string
	// Found says that the file was met in a folder, and not asked for.
	Found bool
	// Placeholders is nil unless the file's own tool fills in those in its texts.
	Placeholders *Placeholders
	// MetOldAPI says that an object of a retired API has been reported.
	MetOldAPI bool
	// Before asks a plan for the state before its changes.
	Before bool
	// ReadDocument offers a document to all readers, as when one format holds another's manifests.
	ReadDocument func(document.Node) (bool, error)
}

// AddUserData adds user data that stands alone, as a group with no name and no type.
func (r *Reading) AddUserData(u UserData) {
	u.Given = true
	r.Groups = append(r.Groups, &Group{At: u.At, Launcher: nodesize.SelfManaged, Template: &LaunchTemplate{At: u.At, UserData: u}})
}

// ObjectKind is a kind of Kubernetes object, with the group of its API.
type ObjectKind struct{ Group, Kind string }

// WordsOf returns [Reader.Words] for objects of these kinds, in which [Scope.Is] allows a slip in the kind or in the group.
func WordsOf(kinds ...ObjectKind) (words []string) {
	for _, k := range kinds {
		words = append(words, k.Kind, k.Group+"/")
	}
	return words
}

// MentionedIn is true of a text that gives the kind's group as an apiVersion.
func (k ObjectKind) MentionedIn(text string) bool {
	const reach = len(`"apiVersion"   :   "`)
	for {
		before, after, found := strings.Cut(text, k.Group)
		if !found {
			return false
		}
		if strings.Contains(before[max(0, len(before)-reach):], "apiVersion") &&
			strings.HasPrefix(strings.TrimPrefix(after, `\`), "/") {
			return true
		}
		text = after
	}
}

// APIVersion returns the two parts of an object's apiVersion.
func APIVersion(object document.Node) (group, version string) {
	group, version, _ = strings.Cut(object.Get("apiVersion").Text(), "/")
	return group, version
}

// Is reports whether an object is of a kind, and sees through a slip in its apiVersion or kind.
func (s *Scope) Is(object document.Node, want ObjectKind) bool {
	group, _ := APIVersion(object)
	kind := object.Get("kind").Text()
	switch {
	case kind == want.Kind && group == want.Group:
	case kind == want.Kind && len(spelling.Nearest(group, []string{want.Group, ""}, 2)) > 0:
		s.Invalid(object.Get("apiVersion"), "The apiVersion of a %s must start with %s/", kind, want.Group)
	case group == want.Group && (kind == "" || spelling.SlipFor(kind, []string{want.Kind}) != ""):
		s.Invalid(object.Get("kind"), "The kind is %s, but must be %s", spelling.Quote(kind), want.Kind)
	default:
		return false
	}
	return true
}

// ErrUnrelated is wrapped by the error of a reader that claimed a file, and then found nothing about nodes in it.
var ErrUnrelated = errors.New("it is not about nodes")
