# KubeRay. ** reaches rayClusterSpec, rayClusterConfig and jobTemplate.
locations:
  - select: {group: ray.io, kind: [RayCluster, RayService]}
    podSpec: spec.**.headGroupSpec.template.spec
    runs: always
  - select: {group: ray.io, kind: [RayCluster, RayService]}
    podSpec: spec.**.workerGroupSpecs[].template.spec
    runs: always
  - select: {group: ray.io, kind: [RayJob, RayCronJob]}
    podSpec: spec.**.headGroupSpec.template.spec
    runs: once
  - select: {group: ray.io, kind: [RayJob, RayCronJob]}
    podSpec: spec.**.workerGroupSpecs[].template.spec
    runs: once
  - select: {group: ray.io, kind: [RayJob, RayCronJob]}
    podSpec: spec.**.submitterPodTemplate.spec
    runs: once
  - select: {group: ray.io, kind: [RayCluster, RayService, RayJob, RayCronJob]}
    containers: spec.**.autoscalerOptions
  - select: {group: ray.io, kind: [RayCluster, RayService, RayJob, RayCronJob]}
    containers: spec.**.historyServerOptions.collectorOptions
  # The autoscaler runs in the head's pod.
  - select: {group: ray.io, kind: [RayCluster, RayService, RayJob, RayCronJob]}
    pullSecrets: spec.**.{headGroupSpec}.template.spec.imagePullSecrets
  # Ray runs in a pod's first container.
  - select: {group: ray.io, kind: [RayCluster, RayService, RayJob, RayCronJob]}
    version: {path: spec.**.rayVersion, of: "spec.**.headGroupSpec.template.spec.containers[0].image"}
