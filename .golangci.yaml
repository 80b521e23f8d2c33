version: "2"
linters:
  default: standard
  enable:
    - bodyclose
    - errorlint
    - gocognit
    - gocritic
    - lll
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
    lll:
      line-length: 120
      tab-width: 4
  exclusions:
    # Closing what was only read, and printing to a buffer whose Flush is checked.
    presets: [std-error-handling]
    rules:
      # A manifest or a row of a table reads best on one line.
      - {linters: [lll], path: '_test\.go$|^test/|/testkit/'}
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
