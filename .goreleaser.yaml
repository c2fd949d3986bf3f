# `goreleaser release --snapshot --clean` builds the archives in dist/ and publishes nothing.
version: 2
project_name: nodesize
before:
  hooks:
    - scripts/release-files
builds:
  - main: ./cmd/nodesize
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"
archives:
  # scripts/action/install asks for these names.
  - name_template: "nodesize_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - LICENSE
      - NOTICE
      - README.md
      - CHANGELOG.md
      - docs/*
      - {src: .release/completions, dst: completions}
      - {src: .release/licenses, dst: licenses}
checksum:
  name_template: checksums.txt
changelog:
  disable: true
release:
  github: {owner: nodesize, name: nodesize}
  prerelease: auto
  header: See [CHANGELOG.md](https://github.com/nodesize/nodesize/blob/{{ .Tag }}/CHANGELOG.md) for what changed, and how to upgrade.
