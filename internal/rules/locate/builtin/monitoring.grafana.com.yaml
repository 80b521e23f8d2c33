# Grafana Agent
locations:
  - select: {group: monitoring.grafana.com, kind: GrafanaAgent}
    path: spec.{image,configReloaderImage}
    optional: true
  - select: {group: monitoring.grafana.com, kind: GrafanaAgent}
    containers: spec.{containers,initContainers}[]
  - select: {group: monitoring.grafana.com, kind: GrafanaAgent}
    pullSecrets: spec.imagePullSecrets
  - select: {group: monitoring.grafana.com, kind: GrafanaAgent}
    version: {path: spec.version, of: spec.image}
  - select: {group: monitoring.grafana.com, kind: GrafanaAgent}
    version: {path: spec.configReloaderVersion, of: spec.configReloaderImage}
