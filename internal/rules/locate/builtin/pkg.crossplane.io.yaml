# Crossplane
locations:
  - select: {group: pkg.crossplane.io, kind: [Provider, Function, Configuration]}
    path: {image: spec.package, pullPolicy: spec.packagePullPolicy}
    optional: true
    needsHost: true
  - select: {group: pkg.crossplane.io, kind: [Provider, Function, Configuration]}
    pullSecrets: spec.packagePullSecrets
  - select: {group: pkg.crossplane.io, kind: DeploymentRuntimeConfig}
    podSpec: spec.deploymentTemplate.spec.template.spec
    runs: always
  - select: {group: pkg.crossplane.io, kind: ControllerConfig}
    path: {image: spec.image, pullPolicy: spec.imagePullPolicy}
    optional: true
  - select: {group: pkg.crossplane.io, kind: ControllerConfig}
    pullSecrets: spec.imagePullSecrets
