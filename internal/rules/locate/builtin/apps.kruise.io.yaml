# OpenKruise
locations:
  - select: {group: apps.kruise.io, kind: [CloneSet, StatefulSet, DaemonSet]}
    podSpec: spec.template.spec
    runs: always
  - select: {group: apps.kruise.io, kind: BroadcastJob}
    podSpec: spec.template.spec
    runs: once
  - select: {group: apps.kruise.io, kind: AdvancedCronJob}
    podSpec: spec.template.{jobTemplate,broadcastJobTemplate}.spec.template.spec
  - select: {group: apps.kruise.io, kind: SidecarSet}
    podSpec: spec
  - select: {group: apps.kruise.io, kind: SidecarSet}
    path:
      image: spec.{containers,initContainers}[].upgradeStrategy.hotUpgradeEmptyImage
      pullPolicy: spec.{containers,initContainers}[].imagePullPolicy
    optional: true
  - select: {group: apps.kruise.io, kind: ImagePullJob}
    path: {image: spec.image, pullPolicy: spec.imagePullPolicy}
    optional: true
  - select: {group: apps.kruise.io, kind: ImageListPullJob}
    path: {image: "spec.images[]", pullPolicy: spec.imagePullPolicy}
    optional: true
  - select: {group: apps.kruise.io, kind: UnitedDeployment}
    podSpec: spec.template.*.spec.template.spec
    runs: always
  - select: {group: apps.kruise.io, kind: EphemeralJob}
    containers: spec.template.ephemeralContainers[]
  - select: {group: apps.kruise.io, kind: SidecarSet}
    pullSecrets: spec.imagePullSecrets
  - select: {group: apps.kruise.io, kind: [ImagePullJob, ImageListPullJob]}
    pullSecretNames: spec.pullSecrets
