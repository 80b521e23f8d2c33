version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocognit
    - gocritic
    - misspell
    - nilerr
    - noctx
    - revive
    - unconvert
    - unparam
    - usestdlibvars
  settings:
    gocognit:
      min-complexity: 30
  exclusions:
    # Closing what was only read, and printing to a buffer whose Flush is checked.
    presets: [std-error-handling]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
