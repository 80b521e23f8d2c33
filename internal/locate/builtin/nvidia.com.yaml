# NVIDIA GPU Operator. Components nest, as driver.manager does.
locations:
  - select: {group: nvidia.com, kind: ClusterPolicy}
    path:
      repository: spec.**.repository
      image: spec.**.image
      tag: spec.**.version
      pullPolicy: spec.**.imagePullPolicy
    optional: true
