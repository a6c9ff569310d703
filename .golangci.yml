version: "2"
run:
  tests: true
  build-tags: [engines]
linters:
  default: standard
  enable: [errorlint, gocritic, misspell, nilerr, revive, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    misspell:
      ignore-rules: [sucess]
  exclusions:
    rules:
      # A deferred Close is used only on what was read, where it cannot lose anything.
      - linters: [errcheck]
        source: '^\s*defer \w+\.Close\(\)$'
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
