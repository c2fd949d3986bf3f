version: "2"
run:
  build-tags: [e2e]
linters:
  enable: [bodyclose, copyloopvar, errorlint, gocritic, intrange, misspell, nolintlint, revive, testifylint, unconvert, unparam, usestdlibvars]
  settings:
    testifylint:
      # It does not see that WaitGroup.Go starts a goroutine, in which require must not be used.
      disable: [require-error]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/nodesize/nodesize]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
