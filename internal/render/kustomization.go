package render

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/internal/spelling"
)

var (
	kustomizationFiles = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}
	// resourceKeys list the objects, and changeKeys what is done to them.
	resourceKeys = []string{"resources", "bases", "components"}
	changeKeys   = []string{
		"patches", "patchesStrategicMerge", "patchesJson6902", "replacements", "vars", "transformers", "generators", "validators",
		"crds", "configurations", "openapi", "configMapGenerator", "secretGenerator", "helmCharts",
	}
	// broadKeys can change an object without naming its kind.
	broadKeys = []string{"namePrefix", "nameSuffix", "replacements", "transformers"}
	// indirectKeys can make kustomize read a file that the kustomization does not plainly name.
	indirectKeys = []string{"transformers", "generators", "validators", "configMapGenerator", "secretGenerator", "helmCharts"}
)

// kustomization is what one refers to by itself, without what its bases do.
type kustomization struct {
	isComponent bool
	bases       []string
	// resources hold objects, and changes the patches and the like.
	resources, changes []string
	// borrowed are those of the resources that lie outside its folder. They are no base, and may be applied as they stand too.
	borrowed []string
	// isRemote says that it refers to something that is not on the disk.
	isRemote bool
	// alters says that it may change the subject, and names that it shows it in a patch.
	alters, names bool
	// reachesOut says that it names a file outside its folder, and isIndirect that the files that it names may name others.
	reachesOut, isIndirect bool
}

// expandKustomizations builds those that no other builds on.
func (e *expansion) expandKustomizations(names []string) {
	all := map[string]*kustomization{}
	isBase := map[string]bool{}
	for _, name := range names {
		for _, reached := range e.reach(name, all)[1:] {
			isBase[e.tree.Path(reached)] = true
		}
	}
	for _, name := range names {
		if path := e.tree.Path(name); !isBase[path] && !all[path].isComponent {
			e.expandKustomization(e.reach(name, all), all)
		}
	}
}

// reach returns a kustomization and then all that it builds on, each once.
func (e *expansion) reach(name string, all map[string]*kustomization) []string {
	reached, seen := []string{name}, map[string]bool{e.tree.Path(name): true}
	for i := 0; i < len(reached); i++ {
		path := e.tree.Path(reached[i])
		if all[path] == nil {
			all[path] = e.readKustomization(reached[i])
		}
		for _, base := range all[path].bases {
			if !seen[e.tree.Path(base)] {
				reached, seen[e.tree.Path(base)] = append(reached, base), true
			}
		}
	}
	return reached
}

func (e *expansion) expandKustomization(reached []string, all map[string]*kustomization) {
	root, whole := reached[0], kustomization{}
	for _, name := range reached {
		k := all[e.tree.Path(name)]
		whole.resources = append(whole.resources, k.resources...)
		whole.changes = append(whole.changes, k.changes...)
		whole.isRemote = whole.isRemote || k.isRemote
		whole.alters = whole.alters || k.alters
		whole.names = whole.names || k.names
		whole.borrowed = append(whole.borrowed, k.borrowed...)
		whole.reachesOut, whole.isIndirect = whole.reachesOut || k.reachesOut, whole.isIndirect || k.isIndirect
	}
	showing := slices.DeleteFunc(slices.Clone(whole.resources), func(name string) bool { return !e.shows(name) })
	isAboutSubject := len(showing) > 0 || whole.isRemote && (whole.names || e.Subject.isWidespread())
	if !isAboutSubject || !whole.alters {
		// Its files are read as they stand, so that findings have their lines.
		for _, name := range showing {
			e.entry(name)
		}
		if len(showing) > 0 || e.Subject.isWidespread() {
			for _, name := range reached {
				e.consume(name, len(showing) > 0)
			}
		}
		return
	}

	folder, inputs := filepath.Dir(root), slices.Concat(reached, whole.resources, whole.changes)
	var output []byte
	err := errRemote
	if !whole.isRemote {
		unrestricted := whole.reachesOut && !whole.isIndirect && e.areInRepository(root, inputs)
		output, err = e.render(Request{Tool: Kustomize, Folder: folder, Unrestricted: unrestricted})
	}
	if err != nil {
		for _, name := range slices.Concat(reached, whole.changes) {
			e.consume(name, false)
		}
		e.entry(root).Settled = new(e.notRead(folder, inputs,
			finding.NotRead.At(finding.Location{},
				"This kustomization was not built, so what it does to the %s is not known: %v", e.Subject.name, err).
				Advise("Give the output of: kustomize build %s", spelling.ShellWord(folder))))
		return
	}
	for _, name := range inputs[1:] {
		if !slices.Contains(whole.borrowed, name) {
			e.consume(name, slices.Contains(showing, name))
		}
	}
	e.entry(root).Rendered = append([]byte{}, output...)
}

// areInRepository is true if none of the names leads out of the repository around root.
func (e *expansion) areInRepository(root string, names []string) bool {
	repository := e.tree.RepositoryAround(root)
	return !slices.ContainsFunc(names, func(name string) bool { return !repository.Holds(name) })
}

var errRemote = errors.New("it refers to something that is not on the disk, and nothing is fetched")

// readKustomization takes one that does not parse to alter the subject, so that kustomize says what is wrong with it.
func (e *expansion) readKustomization(name string) *kustomization {
	const maxWords = 1000
	src, err := e.open(name)
	var documents []document.Node
	if err == nil {
		documents, err = document.Parse(src)
	}
	if err != nil || len(documents) == 0 {
		k := &kustomization{alters: true, resources: []string{name}}
		for _, word := range fileName().FindAllString(src.Text, maxWords) { // any may name what it builds on
			e.addResource(k, filepath.Join(filepath.Dir(name), word))
		}
		k.isRemote, k.isIndirect = false, true
		return k
	}
	d, folder := documents[0], filepath.Dir(name)
	k := &kustomization{isComponent: d.Get("kind").Text() == "Component"}
	for _, key := range resourceKeys {
		for _, item := range d.Get(key).Items() {
			e.addResource(k, filepath.Join(folder, item.Text()))
		}
	}
	for _, key := range changeKeys {
		e.addChanges(k, folder, d.Get(key))
	}
	has := func(key string) bool { return d.Get(key).Present() }
	k.alters = k.alters || k.names || slices.ContainsFunc(broadKeys, has) || e.Subject.isWidespread()
	k.isIndirect = slices.ContainsFunc(indirectKeys, has)
	isInside := func(name string) bool {
		_, within := e.tree.Within(folder, name)
		return within
	}
	k.borrowed = slices.DeleteFunc(slices.Clone(k.resources), isInside)
	k.reachesOut = len(k.borrowed)+len(slices.DeleteFunc(slices.Clone(k.changes), isInside)) > 0
	return k
}

func (e *expansion) addResource(k *kustomization, name string) {
	if e.tree.IsFile(name) {
		k.resources = append(k.resources, name)
		return
	}
	for _, base := range kustomizationFiles {
		if base = filepath.Join(name, base); e.tree.IsFile(base) {
			k.bases = append(k.bases, base)
			return
		}
	}
	k.isRemote = true
}

var (
	address   = document.Pattern(`^(https?://|git@|ssh://|git::|github\.com/)\S+$`)
	fileName  = document.Pattern(`[\w./-]*\w`)
	plainKind = document.Pattern(`^\w+$`)
)

// selectsUnnamed is true of a patch's target that may take in nodes or their CNI without a word about them.
func selectsUnnamed(target document.Node) bool {
	kind := target.Get("kind").Text()
	return !plainKind().MatchString(kind) || (kind == "DaemonSet" || kind == "ConfigMap") && !target.Get("name").Present()
}

// addChanges goes through all that stands under a key. Any text there may be the name of a file.
func (e *expansion) addChanges(k *kustomization, folder string, n document.Node) {
	if target := n.Get("target"); target.Present() && selectsUnnamed(target) {
		k.alters = true
	}
	for _, child := range n.Children() {
		e.addChanges(k, folder, child)
	}
	text := n.Text()
	if text == "" {
		return
	}
	if name := filepath.Join(folder, text); !strings.Contains(text, "\n") && e.tree.IsFile(name) {
		k.changes = append(k.changes, name)
		src, _ := e.open(name) // kustomize says why it cannot be read
		text = src.Text
	} else if address().MatchString(text) && n.Key() != "repo" {
		k.isRemote, k.alters = true, true
	}
	k.names = k.names || !e.Subject.isWidespread() && e.Subject.names(text)
}
