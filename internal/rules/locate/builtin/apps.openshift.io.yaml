# OpenShift
locations:
  - select: {group: apps.openshift.io, kind: DeploymentConfig}
    podSpec: spec.template.spec
    runs: always
  - select: {group: apps.openshift.io, kind: DeploymentConfig}
    path: spec.strategy.customParams.image
    optional: true
