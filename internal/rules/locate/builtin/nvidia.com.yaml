# NVIDIA GPU Operator
locations:
  # It adds -<os> to the tags of these.
  - select: {group: nvidia.com, kind: [ClusterPolicy, NVIDIADriver]}
    path:
      repository: spec.{driver,gds,gdrcopy,vgpuManager}.repository
      image: spec.{driver,gds,gdrcopy,vgpuManager}.image
      tag: spec.{driver,gds,gdrcopy,vgpuManager}.version
      pullPolicy: spec.{driver,gds,gdrcopy,vgpuManager}.imagePullPolicy
    optional: true
    changesTag: true
    enabledBy: enabled
  - select: {group: nvidia.com, kind: NVIDIADriver}
    path: {repository: spec.repository, image: spec.image, tag: spec.version, pullPolicy: spec.imagePullPolicy}
    optional: true
    changesTag: true
  # Components nest, as driver.manager does.
  - select: {group: nvidia.com, kind: [ClusterPolicy, NVIDIADriver, GPUCluster]}
    path:
      repository: spec.**.repository
      image: spec.**.image
      tag: spec.**.version
      pullPolicy: spec.**.imagePullPolicy
    optional: true
    enabledBy: enabled
  - select: {group: nvidia.com, kind: [ClusterPolicy, NVIDIADriver, GPUCluster]}
    pullSecretNames: spec.**.imagePullSecrets
