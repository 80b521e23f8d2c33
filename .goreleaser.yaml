version: 2
project_name: pinfloat

before:
  hooks:
    - mkdir -p bin
    - >-
      sh -c "sed 's/^version: .*/version: {{ .Version }}/' internal/helmplugin/plugin.yaml > bin/plugin.yaml"

builds:
  - main: ./cmd/pinfloat
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.releaseVersion={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - id: binary
    name_template: "pinfloat_{{ .Version }}_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files: [LICENSE, README.md, CHANGELOG.md, CONTRIBUTING.md, docs/*]

  # Helm 4 takes the plugin's name from before the version, and wants a top folder of that name.
  - id: helm-plugin
    name_template: "pinfloat-{{ .Version }}-helm4-plugin-{{ .Os }}-{{ .Arch }}"
    formats: [tgz]
    wrap_in_directory: pinfloat
    files:
      - LICENSE
      - {src: bin/plugin.yaml, strip_parent: true}

checksum:
  name_template: checksums.txt

release:
  github: {owner: pinfloat, name: pinfloat}
  draft: true
  # The release workflow has pushed the image, and these two name it by its digest.
  extra_files:
    - glob: bin/repo-server-patch.yaml
    - {glob: bin/values.yaml, name_template: argo-cd-values.yaml}
