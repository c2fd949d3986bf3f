package script

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
	"github.com/nodesize/nodesize/nodeconfig/internal/nodeadm"
)

const dropInFolder = "/etc/eks/nodeadm.d"

// nodeadm follows nodeadm init.
func (sh *shell) nodeadm(arguments []string) {
	if !slices.Contains(arguments, "init") {
		return
	}
	sh.u.OS = nodesize.AL2023
	sh.reportOrder()
	var names []string
	sources := configSources(arguments)
	for _, source := range sources {
		name, isFile := strings.CutPrefix(source, "file://")
		switch name = sh.path(name); {
		case source == "imds://user-data", name == dropInFolder: // which is read in any case
		case isFile && sh.Machine.Files[name] != nil:
			names = append(names, name)
		case isFile && len(sh.filesIn(name)) > 0:
			names = append(names, sh.filesIn(name)...)
		default:
			sh.mayOverride("nodeadm init reads a NodeConfig that is not in the user data")
			return
		}
	}
	sh.wroteFiles = true
	config := cmp.Or(sh.readNodeConfigs(names), &model.UserData{})
	config.At = sh.at()
	if sh.isUncertain() || sh.Init != nil {
		if len(config.Layers)+len(config.Findings) > 0 || config.RAID0 {
			sh.mayOverride("The script runs nodeadm init under a condition, or more than once")
		}
		return
	}
	sh.Init, sh.InitAlone = config, len(sources) > 0 && !slices.Contains(sources, "imds://user-data")
}

func configSources(arguments []string) []string {
	var sources []string
	for i, word := range arguments {
		switch name, value, hasValue := strings.Cut(word, "="); {
		case name != "-c" && name != "--config-source":
		case hasValue:
			sources = append(sources, value)
		case i+1 < len(arguments):
			sources = append(sources, arguments[i+1])
		}
	}
	return sources
}

// readNodeConfigs merges files in order. It returns nil if there is none.
func (sh *shell) readNodeConfigs(names []string) *model.UserData {
	var all *model.UserData
	for _, name := range names {
		file := sh.Machine.Files[name]
		if !sh.spend(len(file.Text)) {
			break
		}
		file.Used = true
		if all == nil {
			all = &model.UserData{At: file.Location()}
		}
		if path.Dir(name) == dropInFolder &&
			!slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name))) {
			all.Add(finding.SettingIgnored.At(file.Location(), "nodeadm skips this file, because of its name").
				Advise("End it with .yaml"))
			continue
		}
		sh.u.OS = nodesize.AL2023
		addNodeConfig(all, file)
	}
	return all
}

func addNodeConfig(all *model.UserData, file *model.File) {
	one := model.UserData{RAID0: all.RAID0}
	if err := nodeadm.ReadText(&one, file.Source); err != nil {
		one.Unreadable(file.Source, err)
	}
	// The shell fills in what is a placeholder here, so it is no mistake.
	open := slices.IndexFunc(one.Findings, func(f finding.Finding) bool { return f.ID == finding.UnresolvedValue })
	switch {
	case open >= 0:
		all.Add(model.MayOverride(one.Findings[open].Location,
			"A part of this NodeConfig that may size the node is computed or not rendered"))
	case file.Uncertain && (len(one.Layers)+len(one.Findings) > 0 || one.RAID0 != all.RAID0):
		all.Add(model.MayOverride(file.Location(), "This NodeConfig is written under a condition, or edited afterwards"))
	default:
		all.Include(one.Scope)
		all.Slots = append(all.Slots, one.Slots...)
		all.Layers, all.RAID0 = append(all.Layers, one.Layers...), one.RAID0
	}
}
