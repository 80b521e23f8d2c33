# CloudNativePG
locations:
  - select: {group: postgresql.cnpg.io, kind: Cluster}
    path: {image: spec.imageName, pullPolicy: spec.imagePullPolicy}
    optional: true
    needsVersion: true
  - select: {group: postgresql.cnpg.io, kind: Cluster}
    path:
      image: spec.postgresql.extensions[].image.reference
      pullPolicy: spec.postgresql.extensions[].image.pullPolicy
    optional: true
  - select: {group: postgresql.cnpg.io, kind: [ImageCatalog, ClusterImageCatalog]}
    path: spec.{images,componentImages}[].image
    optional: true
  - select: {group: postgresql.cnpg.io, kind: [ImageCatalog, ClusterImageCatalog]}
    path:
      image: spec.images[].extensions[].image.reference
      pullPolicy: spec.images[].extensions[].image.pullPolicy
    optional: true
  - select: {group: postgresql.cnpg.io, kind: Pooler}
    podSpec: spec.template.spec
    runs: always
  - select: {group: postgresql.cnpg.io, kind: Pooler}
    path: spec.pgbouncer.image
    optional: true
  - select: {group: postgresql.cnpg.io, kind: Cluster}
    pullSecrets: spec.imagePullSecrets
