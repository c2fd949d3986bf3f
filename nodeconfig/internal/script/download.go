package script

import (
	"path"
	"slices"
	"strings"

	"github.com/nodesize/nodesize/internal/source/document"
)

// The contents of a download, and of one whose address shows that it installs an agent.
const (
	downloaded = "${.download}"
	installer  = "${.installer}"
)

// region matches one of AWS's, or a value that is computed.
const region = `([a-z]{2}(-[a-z]+)+-\d|\$\{[\w.]*\})`

var (
	// agentAddress matches where their makers publish the installers that are known to leave the kubelet alone.
	agentAddress = document.Pattern(`(?i)^(https?://(` +
		`(inspector-agent|awscli)\.amazonaws\.com|bootstrap\.pypa\.io|install\.datadoghq\.com|download\.newrelic\.com|` +
		`(pkgs\.)?tailscale\.com|([\w-]+|\$\{[\w.]*\})\.live\.dynatrace\.com|sensor\.cloud\.tenable\.com|` +
		`raw\.githubusercontent\.com/(helm/helm|crowdstrike/falcon-scripts|datadog/datadog-agent))|` +
		`s3://(ec2-downloads-windows|aws-cloudwatch|amazoncloudwatch-agent|dd-agent|` +
		`(amazon-ssm|amazoncloudwatch-agent|aws-codedeploy)-` + region + `))/`)
	// s3Address matches a bucket's two addresses, with its name in the host or in the path.
	s3Address = document.Pattern(`^https?://(?:([^/@?#]+)\.)?s3(?:[.-]` + region + `)?\.amazonaws\.com/+`)
)

func isAgent(address string) bool {
	if host := s3Address().FindStringSubmatch(address); host != nil {
		address = "s3://" + path.Join(host[1], address[len(host[0]):])
	}
	return agentAddress().MatchString(address) && !strings.Contains(address, "..")
}

var (
	curlTarget   = document.Pattern(`^(-[a-zA-Z]*o|--output)$`)
	wgetTarget   = document.Pattern(`^(-[a-zA-Z]*O|--output-document)$`)
	wgetToOutput = document.Pattern(`^-[a-zA-Z]*O-$`)
)

func (sh *shell) download(command string, arguments []string) stream {
	address, target, targetOption := computed, "-", curlTarget()
	for _, word := range arguments {
		// Of several addresses, one that is no agent's decides.
		if strings.Contains(word, "://") && (address == computed || isAgent(address)) {
			address = word
		}
	}
	keepsName := slices.ContainsFunc(arguments, func(word string) bool { return isOption(word) && strings.Contains(word, "O") })
	if command == "wget" {
		targetOption, keepsName = wgetTarget(), !slices.ContainsFunc(arguments, wgetToOutput().MatchString)
	}
	if i := slices.IndexFunc(arguments, targetOption.MatchString); i >= 0 && i+1 < len(arguments) {
		target = arguments[i+1]
	} else if keepsName {
		target = "."
	}
	return sh.save(address, target)
}

func (sh *shell) save(address, target string) stream {
	content := stream{text: downloaded}
	if isAgent(address) {
		content.text = installer
	}
	if target == "-" {
		return content
	}
	sh.write(sh.into(target, address), content, false)
	return stream{}
}
