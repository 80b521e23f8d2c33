# More keys of pinfloat.dev/v1. Later releases must keep reading this file as it is.
discover: [customResources, repositories, all]
mirrors:
  - {from: "*", to: "reg.corp.example/{registry}", pullSecret: regcred}
allowedRegistries: [reg.corp.example, docker.io/library, "*"]
locations:
  - {path: spec.package, needsHost: true, changesTag: true, enabledBy: enabled}
  - pullSecrets: spec.imagePullSecrets
  - pullSecretNames: spec.pullSecrets
checks: {image-unreached: error, pull-secret: warn, registry-not-allowed: note}
exempt:
  - {select: {kind: ConfigMap}, from: discover, reason: no images here}
