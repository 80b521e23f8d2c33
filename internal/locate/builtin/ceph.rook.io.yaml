# Rook
locations:
  - select: {group: ceph.rook.io, kind: CephCluster}
    path: {image: spec.cephVersion.image, pullPolicy: spec.cephVersion.imagePullPolicy}
    optional: true
