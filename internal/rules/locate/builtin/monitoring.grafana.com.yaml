# Grafana Agent
locations:
  - select: {group: monitoring.grafana.com, kind: GrafanaAgent}
    path: spec.{image,configReloaderImage}
    optional: true
  - select: {group: monitoring.grafana.com, kind: GrafanaAgent}
    containers: spec.{containers,initContainers}[]
  - select: {group: monitoring.grafana.com, kind: GrafanaAgent}
    pullSecrets: spec.imagePullSecrets
