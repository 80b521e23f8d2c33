# Rook
locations:
  - select: {group: ceph.rook.io, kind: CephCluster}
    path: {image: spec.cephVersion.image, pullPolicy: spec.cephVersion.imagePullPolicy}
    optional: true
  - select: {group: ceph.rook.io, kind: [CephCOSIDriver, CephNVMeOFGateway]}
    path: spec.{image,objectProvisionerImage}
    optional: true
  - select: {group: ceph.rook.io, kind: CephNFS}
    path: {image: spec.server.image, pullPolicy: spec.server.imagePullPolicy}
    optional: true
  - select: {group: ceph.rook.io, kind: CephNFS}
    path: spec.security.sssd.sidecar.image
    optional: true
