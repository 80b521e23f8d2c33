# Zalando Postgres Operator
locations:
  - select: {group: acid.zalan.do, kind: postgresql}
    path: spec.dockerImage
    optional: true
  - select: {group: acid.zalan.do, kind: postgresql}
    path: spec.connectionPooler.dockerImage
    optional: true
  # These sidecars have no pull policy of their own.
  - select: {group: acid.zalan.do, kind: postgresql}
    path: spec.sidecars[].image
    optional: true
  - select: {group: acid.zalan.do, kind: postgresql}
    containers: spec.{initContainers,init_containers}[]
  - select: {group: acid.zalan.do, kind: postgresql}
    path:
      image: spec.additionalVolumes[].volumeSource.image.reference
      pullPolicy: spec.additionalVolumes[].volumeSource.image.pullPolicy
    optional: true
  - select: {group: acid.zalan.do, kind: OperatorConfiguration}
    path: configuration.**.{docker_image,logical_backup_docker_image,connection_pooler_image,scalyr_image}
    optional: true
  - select: {group: acid.zalan.do, kind: OperatorConfiguration}
    path: configuration.sidecar_docker_images.*
    optional: true
  - select: {group: acid.zalan.do, kind: OperatorConfiguration}
    containers: configuration.sidecars[]
