# VictoriaMetrics
locations:
  - select: {group: operator.victoriametrics.com, kind: VMAgent}
    path: {repository: spec.image.repository, tag: spec.image.tag, pullPolicy: spec.image.pullPolicy}
    optional: true
