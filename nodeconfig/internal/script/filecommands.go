package script

import (
	"path"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/internal/source/document"
)

// fileCommand follows the commands that print, copy, fetch or edit text.
func (sh *shell) fileCommand(name string, arguments []string, in stream) (out stream, isOne bool) {
	switch names := operands(arguments); name {
	case "echo":
		return echo(arguments), true
	case "printf":
		return sh.printf(arguments), true
	case "cat":
		if len(names) == 0 || names[0] == "-" {
			return in, true
		}
		for _, file := range names {
			out.text += sh.contents(file)
		}
	case "tee", "sponge":
		for _, file := range names {
			sh.write(file, in, slices.Contains(arguments, "-a") || slices.Contains(arguments, "--append"))
		}
		in.fromKubeletConfig = false
		return in, true
	case "cp", "mv", "install":
		if name != "install" || !slices.Contains(arguments, "-d") { // which only makes folders
			sh.copy(name, names)
		}
	case "rm":
		for _, file := range names {
			sh.remove(sh.path(file))
		}
	case "curl", "wget":
		return sh.download(name, arguments), true
	case "aws":
		if i := slices.Index(arguments, "cp"); i > 0 && len(operands(arguments[i+1:])) >= 2 {
			names = operands(arguments[i+1:])
			return sh.save(names[0], names[1]), true
		}
		return out, false
	case "sed":
		return sh.sed(arguments, in), true
	case "jq":
		return sh.jq(arguments, in), true
	default:
		return out, false
	}
	return out, true
}

var echoOption = document.Pattern(`^-[neE]+$`)

func echo(arguments []string) stream {
	var options string
	for len(arguments) > 0 && echoOption().MatchString(arguments[0]) {
		options, arguments = options+arguments[0], arguments[1:]
	}
	text := strings.Join(arguments, " ")
	if strings.Contains(options, "e") {
		text = controlCharacters.Replace(text)
	}
	if !strings.Contains(options, "n") {
		text += "\n"
	}
	return stream{text: text}
}

var verb = document.Pattern(`%[sd]`)

func (sh *shell) printf(arguments []string) stream {
	all := hide(strings.Join(arguments, " "))
	if len(arguments) > 1 && arguments[0] == "-v" {
		sh.set(arguments[1], all)
		return stream{}
	}
	if len(arguments) == 0 || strings.Count(arguments[0], "%") != len(arguments)-1 ||
		len(verb().FindAllString(arguments[0], -1)) != len(arguments)-1 {
		return stream{text: all}
	}
	return stream{text: verb().ReplaceAllStringFunc(controlCharacters.Replace(arguments[0]), func(string) string {
		arguments = arguments[1:]
		return arguments[0]
	})}
}

// into returns the file that a copy makes, where the target may be a folder.
func (sh *shell) into(target, source string) string {
	isKnownFolder := slices.Contains([]string{".", "/tmp", dropInFolder, profileFolder}, target)
	if isKnownFolder || slices.Contains(programFolders, target) || strings.HasSuffix(target, "/") {
		return path.Join(target, path.Base(source))
	}
	return target
}

func (sh *shell) copy(command string, names []string) {
	if len(names) < 2 {
		return
	}
	source := sh.path(names[len(names)-2])
	target := sh.path(sh.into(names[len(names)-1], source))
	if command == "mv" && sh.isPodStorage(source) {
		sh.mayOverride(changesDiskMessage)
	}
	file, text := sh.Machine.Files[source], sh.contents(source)
	switch {
	case file == nil:
		isNewProgram := slices.Contains(programFolders, path.Dir(target)) && sh.Machine.Files[target] == nil
		mayBeScript := runsUnseen().MatchString(source) || sh.expand(source)[0] != source
		if isNewProgram && !mayBeScript {
			return // an unpacked tool is judged by its name and arguments, as a package's is
		}
	case !file.Uncertain:
		file.Used = true
	case text == computed && sh.isUncertain() && !sh.handedOver[file]: // the copy is marked uncertain too
		file.Used, text = true, file.Text
	}
	sh.write(target, stream{text: text}, false)
	if command == "mv" && source != target {
		sh.remove(source)
	}
}

// remove deletes the files that a pattern matches, or that are in a folder of that name.
func (sh *shell) remove(pattern string) {
	if !sh.spend(len(sh.Machine.Files) * len(pattern)) {
		return
	}
	isRemoved := func(name string) bool { return matches(pattern, name) || strings.HasPrefix(name, pattern+"/") }
	if isRemoved(flagsFile) {
		sh.reportLostFlags()
	}
	for name, file := range sh.Machine.Files {
		switch {
		case !isRemoved(name):
		case sh.isUncertain():
			file.Uncertain = true
		default:
			delete(sh.Machine.Files, name)
		}
	}
	sh.wroteFiles = true
}
