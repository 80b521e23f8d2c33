# Every key of pinfloat.dev/v1. Later releases must keep reading this file as it is.
apiVersion: pinfloat.dev/v1
kind: Policy
metadata: {name: every-key}
images:
  - match: [ghcr.io/acme/ingestor, "**:latest"]
    select: {group: apps, kind: [Deployment], name: "a*", namespace: prod, container: api, labels: {tier: 1}}
    mode: float
    tag: 1.10
    repository: ghcr.io/acme/other
    digest: ""
    pullPolicy: Never
    resolve: live
    rollOnChange: true
    platforms: [linux/amd64]
    mustMatch: true
mirrors:
  - {from: docker.io, to: mirror.example/hub, lookup: source}
locations:
  - env: RELATED_IMAGE_*
  - env: {registry: A, repository: B, image: C, tag: D, digest: E, pullPolicy: F}
    defaults: {repository: a, tag: 0123}
  - arg: --image
  - {path: spec.image, optional: true, needsVersion: true, placeholder: "{{"}
  - {path: {repository: spec.base, digest: spec.sha}, bareDigest: true}
  - {select: {kind: Widget}, podSpec: "spec.workers[].template.spec", runs: always}
  - containers: spec.steps[]
  - text: data["config.yaml"]
discover: [env, args, configMaps]
jobs:
  - {select: {name: "*-migrate"}, ttlSecondsAfterFinished: off, onChange: rename}
  - {ttlSecondsAfterFinished: 7d, completions: 2, parallelism: false, backoffLimit: 0, activeDeadlineSeconds: 60}
require:
  - {select: {kind: Job}, id: account, path: spec.a, equals: x, oneOf: [x], matches: x+, message: why, severity: warn, mustMatch: true}
  - expr: object.kind != ""
checks: {mutable-tag: error, stale-latest: off}
exempt:
  - {select: {name: legacy-*}, from: [images, jobs, mutable-tag, account], reason: vendor chart}
registries:
  - {host: "reg.internal:5000", insecure: true}
  - {host: reg.corp, caFile: ca.pem}
