# Zalando Postgres Operator
locations:
  - select: {group: acid.zalan.do, kind: postgresql}
    path: spec.dockerImage
    optional: true
  - select: {group: acid.zalan.do, kind: postgresql}
    path: spec.connectionPooler.dockerImage
    optional: true
