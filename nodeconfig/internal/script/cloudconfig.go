package script

import (
	"cmp"
	"strings"

	"github.com/nodesize/nodesize"
	"github.com/nodesize/nodesize/finding"
	"github.com/nodesize/nodesize/internal/source/document"
	"github.com/nodesize/nodesize/nodeconfig/internal/model"
)

// readCloudConfig follows the modules that run commands or write files, in cloud-init's order.
func (sh *shell) readCloudConfig(src document.Source) {
	objects, err := document.Parse(src)
	if err != nil {
		if strings.Contains(src.Text, bootstrapPath) {
			sh.u.OS = cmp.Or(sh.u.OS, nodesize.AL2)
		}
		sh.report(finding.ScriptMayOverride.At(src.Location(),
			"The cloud-config does not parse as YAML, so the figures leave out what it does").
			Advise("Check its indentation, or render it if it is a template"))
		return
	}
	for _, config := range objects {
		sh.runCommands(config.Get("bootcmd"), model.BootcmdAndFiles)
		for _, file := range config.Get("write_files").Items() {
			sh.writeFile(file)
		}
		for _, mount := range config.Get("mounts").Items() {
			sh.line = mount.Value().Line
			sh.writeSetting("/etc/fstab", commandLine(mount, "")+"\n")
		}
		sh.runCommands(config.Get("runcmd"), model.Runcmd)
		for _, n := range []document.Node{config, config.Get("write_files")} {
			if n.Placeholder() != "" {
				sh.mayOverride("A part of the cloud-config is a template placeholder")
			}
		}
	}
}

func (sh *shell) writeFile(file document.Node) {
	content := file.Get("content").Embedded()
	var err error
	if encoding := file.Get("encoding").Text(); encoding != "" && encoding != "text/plain" {
		content, err = content.Unwrap()
	}
	if err != nil || !file.Get("content").IsScalar() && (file.Get("content").Present() || file.Get("source").Present()) {
		content.Text = downloaded
	}
	sh.enter(model.BootcmdAndFiles, content.Text)
	writer := sh.subshell()
	writer.src, writer.line = content, 1
	name := file.Get("path").Text()
	writer.write(name, stream{text: content.Text, line: 1}, file.Get("append").Text() == "true")
	if strings.HasPrefix(name, "/var/lib/cloud/scripts/per-") {
		writer.execute([]string{name}, stream{})
	}
}

// runCommands joins a list into one script as cloud-init does, with each command on the line that it has in the file.
func (sh *shell) runCommands(list document.Node, stage model.Stage) {
	var script strings.Builder
	line := 1
	items := list.Items()
	if list.Placeholder() != "" {
		items = []document.Node{list}
	}
	for _, item := range items {
		padding := max(item.Value().Line-line, 0)
		text := strings.Repeat("\n", padding) + strings.TrimSuffix(commandLine(item, "'"), "\n") + "\n"
		script.WriteString(text)
		line += strings.Count(text, "\n")
	}
	sh.enter(stage, script.String())
	process := sh.process(nil)
	process.run(sh.src.Part(script.String(), 1))
	process.reportUnusedVariables()
}

// commandLine returns a string as it is, and a list as words within quotes.
func commandLine(item document.Node, quote string) string {
	if item.IsScalar() {
		return item.Text()
	}
	if item.Kind() != document.List {
		return computed
	}
	var words []string
	for _, word := range item.Items() {
		words = append(words, quote+strings.ReplaceAll(word.Text(), "'", `'\''`)+quote)
	}
	return strings.Join(words, " ")
}
